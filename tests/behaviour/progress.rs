//! `a.progressed()`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, Attempt, Breaker, Budget, Bulkhead, Reason, Verdict, retry};

use crate::rig::{Call, Ended, Guards, Reply, Step};
use crate::support::{
    FAILS, HANGS, HOUR, NO_WAITS, P, SUCCEEDS, call, error_of, finish, guards, ms, replies,
    ways_with_attempt,
};

const ADVANCES: Step = Step { progresses: true, ..FAILS };

#[test]
fn progress_starts_the_count_and_the_waits_afresh_while_the_number_rises() {
    ways_with_attempt(|way| {
        let report = way.run(&call(P.with_attempts(3), [FAILS, FAILS, ADVANCES, FAILS]));
        assert_eq!(report.waits(), [8, 16, 8, 16].map(ms));
        assert_eq!(report.is_last(), [false, false, true, false, true]);
        assert_eq!((report.ended, report.reason()), (error_of(5), Some(Reason::Exhausted)));
    });
}

#[test]
fn only_the_retry_of_an_attempt_that_progressed_is_free() {
    ways_with_attempt(|way| {
        let guards = Guards { budget: Arc::new(Budget::new(0.0, 1)), ..guards() };
        let report = way.run(&call(P, [ADVANCES, FAILS, ADVANCES, FAILS]).under(&guards));
        assert_eq!((report.ended, report.reason()), (error_of(4), Some(Reason::Budget)));
    });
}

#[test]
fn progress_counts_in_an_attempt_that_then_times_out() {
    let stalls = Step { progresses: true, ..HANGS };
    ways_with_attempt(|way| {
        let steps = [stalls, stalls, stalls, SUCCEEDS];
        let report = way.run(&call(P.with_attempts(2), steps).timeout(ms(30)));
        assert_eq!(report.end(), (Ended::Ok(4), ms(3 * 38), None));
    });
}

#[test]
fn progress_overrules_neither_the_verdict_nor_the_deadline() {
    ways_with_attempt(|way| {
        for (reply, reason) in [
            (Reply::Error(Verdict::Final), Reason::Final),
            (Reply::Error(Verdict::GiveUp), Reason::GiveUp),
            (Reply::Permanent, Reason::Final),
        ] {
            let report = way.run(&call(P, [Step { progresses: true, ..replies(reply) }]));
            assert_eq!((report.starts(), report.reason()), (vec![0], Some(reason)));
        }
        let report = way.run(&Call::deadline(call(P, [ADVANCES]), ms(100)));
        assert_eq!(report.end(), (error_of(13), ms(96), Some(Reason::Deadline)));
    });
}

const MEGABYTE: usize = 1 << 20;

static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| (0..=250).cycle().take(10 * MEGABYTE).collect());

type Received = Result<u32, Option<Aborted>>;

/// The connection is cut after each megabyte.
#[derive(Default)]
struct Download {
    bytes: std::sync::Mutex<Vec<u8>>,
    connections: AtomicUsize,
}

impl Download {
    fn resume(&self, attempt: &Attempt) -> Received {
        self.connections.fetch_add(1, SeqCst);
        let mut bytes = self.bytes.lock().unwrap();
        let from = bytes.len();
        bytes.extend(&FILE[from..from + MEGABYTE]);
        attempt.progressed();
        if bytes.len() == FILE.len() { Ok(attempt.number()) } else { Err(None) }
    }
}

#[test]
fn a_download_that_is_cut_after_each_megabyte_arrives_whole_on_three_attempts_and_one_retry() {
    static BUDGET: Budget = Budget::new(0.0, 1);
    static WORKERS: Bulkhead = Bulkhead::new(2);

    #[retry(budget = BUDGET, attempt = a)]
    fn blocking(download: &Download) -> Received {
        download.resume(a)
    }
    #[retry(budget = BUDGET, attempt = a)]
    async fn future(download: &Download) -> Received {
        download.resume(a)
    }
    #[retry(budget = BUDGET, attempt = a, hedge = "1h")]
    async fn hedged(download: &Download) -> Received {
        download.resume(a)
    }
    #[retry(budget = BUDGET, attempt = a, isolate, timeout = "1h", bulkhead = WORKERS, clone(download))]
    fn isolated(download: Arc<Download>) -> Received {
        download.resume(a)
    }
    let retry = || NO_WAITS.with_attempts(3).builder().budget(&BUDGET);
    let ways: [&dyn Fn(Arc<Download>) -> Received; 8] = [
        &|download| blocking(&download),
        &|download| finish(future(&download)),
        &|download| finish(hedged(&download)),
        &isolated,
        &|download| retry().run_with(|a| download.resume(a)),
        &|download| finish(retry().run_async_with(|a| std::future::ready(download.resume(&a)))),
        &|download| finish(retry().run_hedged(HOUR, |a| std::future::ready(download.resume(&a)))),
        &|download| {
            retry().timeout(HOUR).bulkhead(&WORKERS).run_isolated(move |a| download.resume(a))
        },
    ];
    let _clock = VirtualClock::start();
    for (index, way) in ways.iter().enumerate() {
        let download = Arc::new(Download::default());
        assert_eq!((way(Arc::clone(&download)), BUDGET.available()), (Ok(10), 1), "way {index}");
        assert_eq!(download.connections.load(SeqCst), 10);
        assert!(*download.bytes.lock().unwrap() == *FILE);
    }
}

#[test]
fn an_endless_download_that_keeps_moving_does_not_open_its_breaker() {
    static BREAKER: Breaker = Breaker::consecutive(3, ms(60_000));

    #[retry(attempts = "unlimited", base = "0s", breaker = BREAKER, attempt = a)]
    fn fetch(download: &Download) -> Received {
        download.resume(a)
    }

    assert_eq!(fetch(&Download::default()), Ok(10));
}
