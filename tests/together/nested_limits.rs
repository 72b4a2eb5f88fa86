//! The time limit that a nested call inherits.

use std::time::Duration;

use retry_runtime::{Aborted, Bulkhead, Dependency, Policy, RateLimit, retry};
use tower::{Layer, ServiceExt, service_fn};

use crate::rig::{
    Counter, DOWN, Fault, HOUR, Options, Reply, Try, Way, each, each_pair, evenly, leak, ms, now,
    pass,
};

const SLOW: Policy = evenly(10, ms(400));

#[test]
fn an_inner_call_returns_its_own_error_before_the_outer_limit() {
    each_pair(Way::ALL, async |outer, inner| {
        // Isolated attempts wait for their limits in real time, so these are long.
        let (limit, slow) = (100 * ms(1000), Options::ONCE.policy(evenly(10, 100 * ms(400))));
        for above in [Options::ONCE.deadline(limit), Options::ONCE.timeout(limit)] {
            let runs = Counter::new();
            let fails = move |_| async move { DOWN.inspect_err(|_| _ = runs.add()) };
            assert_eq!(outer.call(above, move |_| inner.call(slow, fails)).await, DOWN);
            assert_eq!(runs.get(), 3);
        }
    });
}

#[retry(policy = SLOW)]
fn plain() -> Reply {
    DOWN
}

#[retry(policy = SLOW)]
async fn plain_async() -> Reply {
    DOWN
}

#[test]
fn a_call_with_no_option_inherits_the_limit_too() {
    each(Way::ON_ONE_CLOCK, async |outer| {
        let layered = || SLOW.builder().idempotent_layer().layer(service_fn(async |()| DOWN));
        for inner in 0..if outer.is_blocking() { 2 } else { 3 } {
            let body = move |_| async move {
                match (outer.is_blocking(), inner) {
                    (true, 0) => plain(),
                    (true, _) => SLOW.run(|| DOWN),
                    (false, 0) => plain_async().await,
                    (false, 1) => SLOW.run_async(async || DOWN).await,
                    (false, _) => layered().oneshot(()).await,
                }
            };
            let start = now();
            assert_eq!(outer.call(Options::ONCE.deadline(ms(1000)), body).await, DOWN);
            assert_eq!(now() - start, ms(800));
        }
    });
}

#[test]
fn an_inner_call_does_not_queue_past_the_outer_limit() {
    each_pair(Way::ON_ONE_CLOCK, async |outer, inner| {
        let (options, start) = (Options::ONCE.rate_limit(leak(RateLimit::new(1, HOUR))), now());
        assert_eq!(inner.replies(options, Ok(())).await, Ok(()));
        let above = Options::ONCE.deadline(ms(10));
        let reply = outer.call(above, move |_| inner.replies(options, Ok(()))).await;
        assert!(matches!(reply, Err(Fault::Aborted(Aborted::RateLimited { .. }))), "{reply:?}");
        assert_eq!(now(), start);

        let slots = leak(Bulkhead::new(1).with_queue(1, HOUR));
        let _taken = slots.try_acquire();
        let body = move |_| inner.replies(Options::ONCE.bulkhead(slots), Ok(()));
        outer.call(above, body).await.unwrap_err();
        assert_eq!((now() - start, slots.queued()), (ms(10), 0));
    });
}

#[test]
fn remaining_gives_the_nearer_limit() {
    each_pair(Way::ALL, async |outer, inner| {
        for (above, below) in [(HOUR, 2 * HOUR), (2 * HOUR, HOUR)] {
            let check = move |a: Try| async move {
                assert_eq!(a.remaining, (!inner.is_layer()).then_some(HOUR));
                Ok(())
            };
            let body = move |_| inner.call(Options::ONCE.timeout(below), check);
            assert_eq!(outer.call(Options::ONCE.deadline(above), body).await, Ok(()));
        }
    });
}

#[test]
fn a_dependency_sees_the_nearer_limit() {
    each_pair(Way::ON_ONE_CLOCK, async |outer, inner| {
        let via = Options::ONCE.policy(SLOW).via(leak(Dependency::new("inner", HOUR)));
        let (start, body) = (now(), move |_| inner.replies(via, DOWN));
        assert_eq!(outer.call(Options::ONCE.deadline(ms(1000)), body).await, DOWN);
        assert!(now() - start < ms(1000));
    });
}

/// Makes a call from a blocking attempt whose deadline has passed.
fn too_late(call: impl Fn(Option<Duration>) -> crate::rig::Boxed) -> Reply {
    let body = |a: &retry_runtime::Attempt| {
        futures_executor::block_on(async {
            pass(2 * HOUR).await;
            call(a.remaining()).await
        })
    };
    evenly(1, ms(1)).builder().deadline(HOUR).run_with(body)
}

#[test]
fn an_inherited_limit_never_refuses_a_first_attempt() {
    each(&[Way::Blocking, Way::BlockingClosure], async |inner| {
        let options = Options::THRICE.bulkhead(leak(Bulkhead::new(1)));
        let options = options.rate_limit(leak(RateLimit::new(1, HOUR)));
        assert_eq!(too_late(|_| inner.replies(options, Ok(()))), Ok(()));
    });
}

#[test]
fn a_deadline_that_is_handed_down_after_it_has_passed_lets_nothing_run() {
    each(&[Way::Blocking], async |_| {
        for inner in Way::ALL {
            let write = |deadline| {
                inner.call(Options { deadline, ..Options::THRICE }, |_| async { panic!("it ran") })
            };
            assert_eq!(too_late(write), Err(Aborted::Deadline { started: false }.into()));
        }
    });
}

#[test]
fn a_detached_call_inherits_no_limit_and_passes_none_on() {
    #[retry(policy = SLOW, detached, attempt = a)]
    fn cleans_up() -> Reply {
        assert_eq!(a.remaining(), None);
        if a.number() == 10 { Ok(()) } else { DOWN }
    }

    each(Way::BLOCKING, async |outer| {
        let body = async |_| {
            let start = now();
            assert_eq!(evenly(1, ms(1)).builder().detached().run(plain), DOWN);
            assert_eq!(now() - start, 9 * ms(400));
            cleans_up()
        };
        // Only the last half second is left, on a limit that is long in real time.
        let nearly_late = move |a| async move {
            pass(HOUR.saturating_sub(ms(500))).await;
            body(a).await
        };
        assert_eq!(outer.call(Options::ONCE.deadline(HOUR), nearly_late).await, Ok(()));
    });
}

#[test]
fn a_detached_async_call_waits_on_until_the_outer_call_drops_it() {
    #[retry(policy = SLOW, detached)]
    async fn shared() -> Reply {
        DOWN
    }

    each(Way::ASYNC, async |outer| {
        for inner in 0..3 {
            let body = move |_| async move {
                let retry = SLOW.builder().detached();
                match inner {
                    0 => shared().await,
                    1 => retry.run_async(async || DOWN).await,
                    _ => {
                        retry
                            .idempotent_layer()
                            .layer(service_fn(async |()| DOWN))
                            .oneshot(())
                            .await
                    }
                }
            };
            let reply = outer.call(Options::ONCE.deadline(ms(1000)), body).await;
            assert_eq!(reply, Err(Aborted::Deadline { started: true }.into()));
        }
    });
}
