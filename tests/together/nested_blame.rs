//! Nested calls on one breaker, budget or rate limit do not fight.

use retry_runtime::BreakerState::{Closed, Open};
use retry_runtime::{Aborted, Breaker, Budget, Bulkhead, Dependency, RateLimit};
use tokio::task::spawn_local;

use crate::rig::{
    Counter, DOWN, Fault, HOUR, OPEN_FOR, Options, Try, Way, breaker_of, calls_to_open, each,
    each_pair, leak, ms, now, pass, within,
};

#[test]
fn a_failure_counts_once_and_the_first_probe_closes_the_breaker() {
    each_pair(Way::ALL, async |outer, inner| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.breaker(breaker);
        let get = |token| outer.call(options, move |_| inner.replies(options, token));
        assert_eq!(calls_to_open(breaker, async || get(DOWN).await).await, Some(3));
        pass(OPEN_FOR).await;
        assert_eq!((get(Ok(())).await, breaker.state()), (Ok(()), Closed));
    });
}

#[test]
fn a_hang_counts_once_whichever_level_has_the_limit() {
    each_pair(Way::ON_ONE_CLOCK, async |outer, inner| {
        let plain = Options::THRICE.hedge(ms(5));
        let (timeout, deadline) = (plain.timeout(ms(20)), plain.deadline(ms(20)));
        for (above, below) in [(timeout, plain), (deadline, plain), (plain, timeout)] {
            let breaker = breaker_of(3);
            let (above, below) = (above.breaker(breaker), below.breaker(breaker));
            let get = async || outer.call(above, move |_| inner.call(below, Try::hangs)).await;
            assert_eq!(calls_to_open(breaker, get).await, Some(3), "{above:?}");
        }
    });
}

#[test]
fn a_hang_counts_once_when_the_caller_leaves() {
    each_pair(Way::ASYNC, async |outer, inner| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.hedge(ms(50)).breaker(breaker);
        let get =
            |takes| outer.call(options, move |_| inner.call(options, move |a| a.takes(takes)));
        assert_eq!(get(ms(20)).await, Ok(()));
        let call = async || within(ms(1000), get(HOUR)).await;
        assert_eq!(calls_to_open(breaker, call).await, Some(3));
    });
}

#[test]
fn a_hang_counts_once_when_a_worker_is_abandoned() {
    each(Way::ISOLATED, async |outer| {
        let (breaker, workers) = (breaker_of(3), leak(Bulkhead::new(3)));
        let options = Options::THRICE.breaker(breaker);
        let call = async || {
            let gate = leak(std::sync::Barrier::new(4));
            let fails_late = move |a: Try| async move {
                gate.wait();
                a.hangs().await
            };
            let body = move |_| Way::Blocking.call(options, fails_late);
            outer.call(options.timeout(ms(5)).bulkhead(workers), body).await.unwrap_err();
            gate.wait();
            while workers.available() < 3 {
                std::thread::sleep(ms(1));
            }
        };
        call().await;
        assert_eq!(breaker.state(), Closed);
        let fails = async || outer.replies(options, DOWN).await;
        assert_eq!(calls_to_open(breaker, fails).await, Some(2));
    });
}

#[test]
fn an_inner_call_of_a_hedge_that_lost_does_not_count() {
    each(Way::HEDGED, async |outer| {
        let breaker = breaker_of(1);
        let inner = Options::ONCE.breaker(breaker);
        let body = move |a: Try| {
            Way::Async.call(inner, move |b| b.takes(if a.number == 1 { HOUR } else { ms(5) }))
        };
        let call = async || outer.call(Options::THRICE.hedge(ms(50)), body).await.unwrap();
        assert_eq!(calls_to_open(breaker, call).await, None);
    });
}

#[test]
fn an_inner_success_does_not_hide_the_outer_failure() {
    each_pair(Way::ALL, async |outer, inner| {
        for breaker in [breaker_of(3), leak(Breaker::failure_rate(0.9, 3, OPEN_FOR))] {
            let options = Options::THRICE.breaker(breaker);
            let body = move |_| async move { inner.replies(options, Ok(())).await.and(DOWN) };
            let get = async || outer.call(options, body).await;
            assert_eq!(calls_to_open(breaker, get).await, Some(3));
        }
    });
}

#[test]
fn an_outer_success_does_not_hide_the_inner_failure() {
    each_pair(Way::ALL, async |outer, inner| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.breaker(breaker);
        let body = move |_| async move { inner.replies(options, DOWN).await.or(Ok(())) };
        let get = async || outer.call(options, body).await;
        assert_eq!(calls_to_open(breaker, get).await, Some(3));
    });
}

#[test]
fn many_inner_failures_open_the_breaker_before_the_outer_call_ends() {
    each_pair(Way::ALL, async |outer, inner| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.breaker(breaker);
        let batch = move |_| async move {
            let item = async || inner.replies(options, DOWN).await;
            assert_eq!(calls_to_open(breaker, item).await, Some(3));
            Ok(())
        };
        assert_eq!((outer.call(options, batch).await, breaker.state()), (Ok(()), Open));
    });
}

#[test]
fn a_probe_that_needs_a_spawned_call_closes_the_breaker_in_the_second_open_period() {
    each_pair(Way::ASYNC, async |outer, inner| {
        let breaker = breaker_of(1);
        let options = Options::THRICE.breaker(breaker);
        assert_eq!(outer.replies(options, DOWN).await, DOWN);
        let body =
            move |_| async move { spawn_local(inner.replies(options, Ok(()))).await.unwrap() };
        for state in [Open, Closed] {
            pass(OPEN_FOR).await;
            _ = outer.call(options, body).await;
            assert_eq!(breaker.state(), state);
        }
    });
}

#[test]
fn an_inner_breaker_that_is_open_ends_the_outer_call_at_once_and_opens_no_other() {
    each_pair(Way::ALL, async |outer, inner| {
        let (ours, theirs, start) = (breaker_of(1), breaker_of(1), now());
        theirs.force_open();
        let body = move |_| inner.replies(Options::THRICE.breaker(theirs), Ok(()));
        let reply = outer.call(Options::THRICE.breaker(ours), body).await;
        assert!(matches!(reply, Err(Fault::Aborted(Aborted::Open { .. }))));
        assert_eq!((now(), ours.state()), (start, Closed));
    });
}

#[test]
fn a_refusal_that_the_body_gets_over_does_not_excuse_a_later_inner_failure() {
    each_pair(Way::ALL, async |outer, inner| {
        let (ours, cache) = (breaker_of(3), breaker_of(1));
        cache.force_open();
        let body = move |_| async move {
            inner.replies(Options::ONCE.breaker(cache), Ok(())).await.unwrap_err();
            inner.replies(Options::ONCE, DOWN).await
        };
        let get = async || outer.call(Options::THRICE.breaker(ours), body).await;
        assert_eq!(calls_to_open(ours, get).await, Some(3));
    });
}

#[test]
fn a_refusal_that_the_body_gets_over_does_not_excuse_its_own_failure() {
    each_pair(Way::ON_ONE_CLOCK, async |outer, inner| {
        let (ours, cache) = (breaker_of(3), breaker_of(1));
        cache.force_open();
        let body = move |a: Try| async move {
            inner.replies(Options::ONCE.breaker(cache), Ok(())).await.unwrap_err();
            a.takes(ms(20)).await.and(DOWN)
        };
        let get = async || outer.call(Options::THRICE.breaker(ours), body).await;
        assert_eq!(calls_to_open(ours, get).await, Some(3));
    });
}

#[test]
fn time_in_the_queue_of_a_nested_call_does_not_count_at_any_depth() {
    each_pair(Way::ASYNC, async |outer, inner| {
        let (breaker, slots) = (breaker_of(1), leak(Bulkhead::new(1).with_queue(1, HOUR)));
        let above = Options::ONCE.timeout(ms(100)).breaker(breaker);
        let queues = move |_| inner.call(Options::ONCE.bulkhead(slots), |a| a.takes(ms(20)));
        let between = move |_| inner.call(Options::ONCE.deadline(HOUR), queues);
        for is_deep in [false, true] {
            let slot = slots.try_acquire();
            let frees = async {
                pass(ms(90)).await;
                drop(slot);
            };
            let call = if is_deep { outer.call(above, between) } else { outer.call(above, queues) };
            assert!(tokio::join!(call, frees).0.is_err());
            assert_eq!(breaker.state(), Closed, "{is_deep}");
        }
    });
}

#[test]
fn a_throttle_at_another_dependency_holds_nobody_here() {
    each_pair(Way::ALL, async |outer, inner| {
        let [ours, theirs] =
            [(); 2].map(|()| Options::ONCE.rate_limit(leak(RateLimit::new(1, ms(1)))));
        let (throttled, start) = (Err(Fault::Throttled(ms(5000))), now());
        assert_eq!(outer.call(ours, move |_| inner.replies(theirs, throttled)).await, throttled);
        assert_eq!((outer.replies(ours, Ok(())).await, now() - start), (Ok(()), ms(1)));
        assert_eq!((outer.replies(theirs, Ok(())).await, now() - start), (Ok(()), ms(5000)));
    });
}

#[test]
fn a_throttle_at_another_dependency_bans_nobody_from_this_one() {
    each_pair(Way::ALL, async |outer, inner| {
        let [ours, theirs] = ["ours", "theirs"].map(|name| leak(Dependency::new(name, HOUR)));
        let body =
            move |_| inner.replies(Options::ONCE.via(theirs), Err(Fault::Throttled(ms(5000))));
        outer.call(Options::ONCE.via(ours), body).await.unwrap_err();
        assert_eq!([ours, theirs].map(|it| it.status().unkeyed.banned_for), [None, Some(ms(5000))]);
    });
}

#[test]
fn the_time_in_which_an_inner_call_waits_out_a_throttle_does_not_count() {
    each_pair(Way::ASYNC, async |outer, inner| {
        let breaker = breaker_of(1);
        let get = |reply| {
            outer.call(Options::ONCE.breaker(breaker), move |_| {
                inner.replies(Options::THRICE, reply)
            })
        };
        assert_eq!(get(Ok(())).await, Ok(()));
        assert_eq!(within(ms(1500), get(Err(Fault::Throttled(ms(1000))))).await, None);
        assert_eq!(breaker.state(), Closed);
    });
}

#[test]
fn a_failure_still_counts_when_the_inner_call_of_its_retry_is_refused() {
    each_pair(Way::ALL, async |outer, inner| {
        let (breaker, quota) = (breaker_of(1), leak(RateLimit::new(1, HOUR).with_max_wait(ms(0))));
        let body = move |_| inner.replies(Options::ONCE.rate_limit(quota), DOWN);
        outer.call(Options::THRICE.breaker(breaker), body).await.unwrap_err();
        assert_eq!(breaker.state(), Open);
    });
}

#[test]
fn an_inner_hedge_that_waits_for_its_turn_does_not_make_answers_look_quick() {
    each(Way::HEDGED, async |inner| {
        let breaker = breaker_of(1);
        let below = Options::THRICE.hedge(ms(5)).rate_limit(leak(RateLimit::new(1, ms(19))));
        let get = || {
            Way::Async.call(Options::ONCE.breaker(breaker), move |_| {
                inner.call(below, |a| a.takes(ms(20)))
            })
        };
        assert_eq!(get().await, Ok(()));
        pass(HOUR).await;
        assert_eq!((within(ms(4), get()).await, breaker.state()), (None, Closed));
    });
}

#[test]
fn each_level_takes_a_turn_of_a_shared_rate_limit_and_a_throttle_holds_both() {
    each_pair(Way::ON_ONE_CLOCK, async |outer, inner| {
        let options = Options::ONCE.rate_limit(leak(RateLimit::new(1, ms(100))));
        let get = |reply| outer.call(options, move |_| inner.replies(options, reply));
        let (throttled, start) = (Err(Fault::Throttled(ms(5000))), now());
        assert_eq!((get(throttled).await, now() - start), (throttled, ms(100)));
        assert_eq!((get(Ok(())).await, now() - start), (Ok(()), ms(5200)));
    });
}

#[test]
fn one_success_earns_once_from_a_shared_budget() {
    each_pair(Way::ALL, async |outer, inner| {
        let budget = leak(Budget::new(1.0, 5));
        assert!((0..5).all(|_| budget.try_withdraw()));
        let options = Options::THRICE.budget(budget);
        assert_eq!(outer.call(options, move |_| inner.replies(options, Ok(()))).await, Ok(()));
        assert_eq!(budget.available(), 1);
    });
}

#[test]
fn a_shared_budget_keeps_attempts_from_multiplying() {
    each_pair(Way::ALL, async |outer, inner| {
        let (options, runs) = (Options::THRICE.budget(leak(Budget::new(0.1, 3))), Counter::new());
        let fails = move |_| async move { DOWN.inspect_err(|_| _ = runs.add()) };
        assert_eq!(outer.call(options, move |_| inner.call(options, fails)).await, DOWN);
        assert_eq!(runs.get(), 4);
    });
}
