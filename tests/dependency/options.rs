//! What `via` gives a call, and what the call's other options replace.

use std::future::pending;
use std::sync::Arc;

use retry_runtime::{Aborted, Breaker, Dependency, Policy, Verdict, retry};
use tokio::time::Instant;

use crate::rig::{Counter, Error, Reply, SECOND, after, dependency, ms, take_down};

fn fails_once(attempts: &Counter, error: Error) -> Reply {
    if attempts.add() == 1 { Err(error) } else { Ok(()) }
}

#[test]
fn only_idempotent_repeats_what_may_have_run() {
    static VIA: Dependency = Dependency::new("quick", ms(500));

    #[retry(via = VIA)]
    fn plain(attempts: &Counter, error: Error) -> Reply {
        fails_once(attempts, error)
    }

    #[retry(via = VIA, idempotent)]
    fn idempotent(attempts: &Counter, error: Error) -> Reply {
        fails_once(attempts, error)
    }

    let _clock = retry_runtime::test_util::VirtualClock::start();
    let forms: [fn(&Counter, Error) -> Reply; 4] = [
        plain,
        |attempts, error| VIA.builder().run(|| fails_once(attempts, error)),
        idempotent,
        |attempts, error| VIA.builder().idempotent().run(|| fails_once(attempts, error)),
    ];
    let repeats = forms.map(|form| {
        [Error::Refused, Error::Lost, Error::NotFound]
            .map(|error| form(&Counter::default(), error).is_ok())
    });
    assert_eq!(
        repeats,
        [[true, false, false], [true, false, false], [true, true, false], [true, true, false]]
    );
}

#[tokio::test(start_paused = true)]
async fn with_when_the_error_needs_no_classify() {
    #[derive(Debug, PartialEq)]
    struct Opaque;

    let (via, attempts) = (dependency(), Counter::default());
    let attempt = || async { if attempts.add() % 2 == 1 { Err(Opaque) } else { Ok(()) } };
    let builder = Policy::DEFAULT.builder().map_abort(|_| Opaque);
    assert_eq!(builder.when(|_: &Opaque| true).via(via).run_async(attempt).await, Ok(()));
    assert_eq!(builder.via(via).when(|_: &Opaque| true).run_async(attempt).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn an_unknown_error_gets_three_attempts_and_no_blame() {
    let (via, mut attempts) = (dependency(), 0);
    let call = via.builder().when(|_: &Error| Verdict::RetryUnknown).count_attempts(&mut attempts);
    assert_eq!(call.run_async(|| after(ms(1), Err(Error::Lost))).await, Err(Error::Lost));
    assert_eq!((attempts, via.status().counts.failed), (3, 0));
}

#[tokio::test(start_paused = true)]
async fn the_deadline_is_the_dependencys_unless_the_call_names_one() {
    #[retry(via = via)]
    async fn usual(via: &Dependency) -> Reply {
        pending().await
    }

    #[retry(deadline = "3s", via = via)]
    async fn patient(via: &Dependency) -> Reply {
        pending().await
    }

    let (via, start) = (dependency(), Instant::now());
    assert_eq!(usual(via).await, Err(Aborted::Deadline { started: true }.into()));
    assert_eq!(start.elapsed(), SECOND);
    assert!(patient(via).await.is_err());
    assert_eq!(start.elapsed(), 4 * SECOND);
    let before = Policy::DEFAULT.builder().deadline(2 * SECOND).via(via);
    assert!(before.run_async(pending::<Reply>).await.is_err());
    assert!(via.builder().deadline(None::<Instant>).run_async(pending::<Reply>).await.is_err());
    assert_eq!(start.elapsed(), 7 * SECOND);
}

#[tokio::test(start_paused = true)]
async fn a_named_count_replaces_only_the_count() {
    #[retry(via = via, attempts = 2, jitter = "none")]
    async fn twice(via: &Dependency) -> Reply {
        Err(Error::Refused)
    }

    let (via, start) = (dependency(), Instant::now());
    assert_eq!(twice(via).await, Err(Error::Refused));
    assert_eq!((via.status().counts.attempts, start.elapsed()), (2, ms(20)));
}

#[tokio::test(start_paused = true)]
async fn a_named_breaker_decides_in_place_of_what_is_learnt() {
    #[retry(via = via, breaker = breaker)]
    async fn guarded(via: &Dependency, breaker: Option<&Breaker>) -> Reply {
        Ok(())
    }

    let (via, breaker) = (dependency(), Breaker::consecutive(3, SECOND));
    take_down(via).await;
    let _probe_if_due = via.builder().run(|| Reply::Err(Error::Refused));
    assert!(matches!(guarded(via, None).await, Err(Error::Aborted(Aborted::Down { .. }))));
    assert_eq!(guarded(via, Some(&breaker)).await, Ok(()));
    breaker.force_open();
    assert!(matches!(
        guarded(via, Some(&breaker)).await,
        Err(Error::Aborted(Aborted::Open { .. }))
    ));
}

#[tokio::test(start_paused = true)]
async fn it_can_be_a_field_beside_mut_self_or_be_missing() {
    struct Client {
        via: Option<Arc<Dependency>>,
        host: String,
        attempts: u32,
    }

    impl Client {
        #[retry(via = self.via, key = self.host)]
        async fn fetch(&mut self) -> Reply {
            self.attempts += 1;
            Err(Error::Refused)
        }
    }

    for (via, attempts) in
        [(Some(Arc::new(Dependency::new("field", SECOND))), 6..=15), (None, 3..=3)]
    {
        let mut client = Client { via, host: "a".into(), attempts: 0 };
        let client = tokio::spawn(async move { (client.fetch().await, client).1 }).await.unwrap();
        assert!(attempts.contains(&client.attempts), "{}", client.attempts);
    }
}

#[test]
fn a_deadline_of_zero_is_refused_and_any_other_works() {
    assert_eq!(Dependency::try_new("x", ms(0)).unwrap_err().setting(), "deadline");
    let _clock = retry_runtime::test_util::VirtualClock::start();
    for deadline in [std::time::Duration::from_nanos(2), ms(1), std::time::Duration::MAX] {
        let via = Dependency::new("x", deadline);
        for _ in 0..20 {
            let call = Policy::new(ms(0), ms(0), 3).builder().via(&via);
            assert!(call.run(|| Reply::Err(Error::Refused)).is_err());
        }
        assert_eq!(via.status().unkeyed.in_flight, 0);
    }
}
