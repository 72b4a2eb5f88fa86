//! A graceful shutdown, through a `sleep` that gives `Break`.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use retry_runtime::{BreakerState, Reason, Verdict, retry};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::rig::{Call, Ended, Fault, Reply, Step};
use crate::support::{
    FAILS, HANGS, P, SUCCEEDS, TIMEOUT, aborted, async_ways, call, error_of, every_way, guards, ms,
    replies,
};

fn shuts_down_at(millis: u64, steps: impl Into<Vec<Step>>) -> Call {
    Call { shutdown_after: Some(ms(millis)), ..call(P, steps) }
}

const INTERRUPTED: Option<Reason> = Some(Reason::Interrupted);

#[test]
fn a_shutdown_during_a_wait_ends_the_call_at_once_with_its_real_error() {
    every_way(|way| {
        let report = way.run(&shuts_down_at(30, [FAILS]));
        assert_eq!(report.end(), (error_of(3), ms(30), INTERRUPTED));
        assert_eq!(report.fallbacks(), [Fault::Own(3, Verdict::Retry)]);
    });
}

#[test]
fn a_shutdown_during_an_attempt_lets_it_finish_and_starts_no_other() {
    every_way(|way| {
        let report = way.run(&shuts_down_at(30, [FAILS, FAILS.after(ms(100))]));
        assert_eq!((report.end(), report.cut_off), ((error_of(2), ms(108), INTERRUPTED), vec![]));
        let report = way.run(&shuts_down_at(30, [FAILS, SUCCEEDS.after(ms(100))]));
        assert_eq!(report.end(), (Ended::Ok(2), ms(108), None));
    });
}

#[test]
fn a_shutdown_returns_an_ok_that_was_to_be_retried_and_stops_a_retry_that_needs_no_wait() {
    every_way(|way| {
        for verdict in [Verdict::Retry, Verdict::Again] {
            let report = way.run(&shuts_down_at(0, [replies(Reply::Value(verdict))]));
            assert_eq!(report.end(), (Ended::Ok(1), ms(0), INTERRUPTED));
        }
    });
}

#[test]
fn a_shutdown_after_a_timeout_returns_the_timeout() {
    async_ways(|way| {
        let report = way.run(&shuts_down_at(5, [HANGS]).timeout(ms(30)));
        assert_eq!(report.end(), (aborted(TIMEOUT), ms(30), INTERRUPTED));
    });
}

#[test]
fn an_interrupted_call_counts_as_its_last_attempt_and_frees_its_slot() {
    every_way(|way| {
        let guards = guards();
        way.run(&shuts_down_at(5, [FAILS]).under(&guards));
        assert_eq!((guards.breaker.state(), guards.bulkhead.available()), (BreakerState::Open, 4));
    });
}

#[tokio::test(start_paused = true)]
async fn one_signal_ends_the_waits_of_many_tasks() {
    #[derive(Clone)]
    struct Worker(watch::Receiver<bool>);
    impl Worker {
        async fn pause(mut self, wait: Duration) -> ControlFlow<()> {
            tokio::select! {
                _ = self.0.wait_for(|&stops| stops) => Break(()),
                () = sleep(wait) => Continue(()),
            }
        }

        #[retry(attempts = "unlimited", base = "1h", cap = "1h", jitter = "none",
                sleep = |wait| self.clone().pause(wait))]
        async fn deliver(&self, takes: u64) -> Result<(), u64> {
            sleep(ms(takes)).await;
            Err(takes)
        }
    }
    let ((stop, stops), start) = (watch::channel(false), Instant::now());
    let tasks = [10, 20, 300].map(|takes| {
        let worker = Worker(stops.clone());
        tokio::spawn(async move { (worker.deliver(takes).await, start.elapsed()) })
    });
    sleep(ms(100)).await;
    stop.send(true).unwrap();
    for (task, ended) in tasks.into_iter().zip([(10, 100), (20, 100), (300, 300)]) {
        assert_eq!(task.await.unwrap(), (Err(ended.0), ms(ended.1)));
    }
}
