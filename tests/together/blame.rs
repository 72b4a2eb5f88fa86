//! A dependency is blamed only for what it did.

use retry_runtime::BreakerState::{Closed, Open};
use retry_runtime::{Breaker, Bulkhead, RateLimit};
use tokio::task::spawn_local;

use crate::rig::{
    Counter, DOWN, Fault, HOUR, OPEN_FOR, Options, Try, Way, breaker_of, calls_to_open, each,
    evenly, leak, ms, now, pass, within,
};

#[test]
fn attempts_that_timed_out_count_though_the_caller_then_leaves() {
    each(Way::ASYNC, async |way| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.timeout(ms(20)).breaker(breaker);
        let call = async || assert_eq!(within(ms(35), way.call(options, Try::hangs)).await, None);
        assert_eq!(calls_to_open(breaker, call).await, Some(3));
    });
}

#[test]
fn a_failure_counts_though_the_call_is_dropped_in_its_first_wait() {
    each(Way::ASYNC, async |way| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.breaker(breaker);
        let call = async || assert_eq!(within(ms(5), way.replies(options, DOWN)).await, None);
        assert_eq!(calls_to_open(breaker, call).await, Some(3));
    });
}

#[test]
fn healthy_attempts_that_callers_drop_do_not_count() {
    each(Way::ASYNC, async |way| {
        let breaker = breaker_of(3);
        let call = || way.call(Options::THRICE.breaker(breaker), |a| a.takes(ms(20)));
        assert_eq!(calls_to_open(breaker, async || within(ms(15), call()).await).await, None);
        assert_eq!(call().await, Ok(()));
        assert_eq!(calls_to_open(breaker, async || within(ms(15), call()).await).await, None);
    });
}

#[test]
fn a_hang_counts_when_callers_leave_long_after_the_usual_answer() {
    each(Way::ASYNC, async |way| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.breaker(breaker);
        assert_eq!(way.call(options, |a| a.takes(ms(20))).await, Ok(()));
        let call = async || within(ms(1000), way.call(options, Try::hangs)).await;
        assert_eq!(calls_to_open(breaker, call).await, Some(3));
    });
}

#[test]
fn a_short_deadline_does_not_count_beside_a_longer_timeout() {
    each(Way::ALL, async |way| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.timeout(ms(100)).deadline(ms(5)).breaker(breaker);
        let call = async || way.call(options, |a| a.takes(ms(20))).await.unwrap_err();
        assert_eq!(calls_to_open(breaker, call).await, None);
    });
}

#[test]
fn a_short_deadline_does_not_count_once_healthy_calls_have_been_seen() {
    each(Way::ON_ONE_CLOCK, async |way| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.breaker(breaker);
        let call = |deadline| way.call(options.deadline(deadline), |a| a.takes(ms(20)));
        assert_eq!(call(HOUR).await, Ok(()));
        assert_eq!(calls_to_open(breaker, async || call(ms(5)).await.unwrap_err()).await, None);
    });
}

#[test]
fn slow_healthy_calls_are_seen_though_quick_ones_overtake_them() {
    each(Way::ASYNC, async |way| {
        let breaker = breaker_of(3);
        let options = Options::ONCE.breaker(breaker);
        let call = |deadline, takes| way.call(options.deadline(deadline), move |a| a.takes(takes));
        let slow = spawn_local(call(HOUR, ms(100)));
        pass(ms(10)).await;
        assert_eq!((call(HOUR, ms(2)).await, slow.await.unwrap()), (Ok(()), Ok(())));
        assert_eq!(calls_to_open(breaker, async || call(ms(50), ms(100)).await).await, None);
    });
}

#[test]
fn a_hang_counts_under_a_deadline_alone() {
    each(Way::ALL, async |way| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.deadline(ms(50)).breaker(breaker);
        let call = async || way.call(options, Try::hangs).await;
        assert_eq!(calls_to_open(breaker, call).await, Some(3));
    });
}

/// Offers 250 calls of 20 ms a second for a minute, and gives the number that were served.
async fn served_in_overload(way: Way, options: Options) -> u32 {
    let (served, opened) = (Counter::new(), Counter::new());
    let breaker = Breaker::consecutive(3, OPEN_FOR).on_transition_with(move |_| _ = opened.add());
    let options = options.deadline(ms(300)).breaker(leak(breaker));
    for _ in 0..15_000 {
        let call = way.call(options, |a| a.takes(ms(20)));
        spawn_local(async move { call.await.map(|()| served.add()) });
        pass(ms(4)).await;
    }
    pass(ms(300)).await;
    assert_eq!(opened.get(), 0);
    served.get()
}

#[test]
fn a_long_queue_for_slots_under_a_deadline_wastes_no_capacity() {
    each(Way::ASYNC, async |way| {
        let slots = leak(Bulkhead::new(4).with_queue(100, ms(1000)));
        let served = served_in_overload(way, Options::THRICE.bulkhead(slots)).await;
        assert!(served >= 11_400, "{served}");
    });
}

#[test]
fn a_long_queue_for_turns_under_a_deadline_wastes_no_capacity() {
    each(&[Way::Async, Way::HedgedLayer], async |way| {
        let quota = leak(RateLimit::new(200, ms(1000)));
        let served = served_in_overload(way, Options::THRICE.rate_limit(quota)).await;
        assert!(served >= 11_400, "{served}");
    });
}

#[test]
fn an_attempt_with_no_fair_chance_after_queueing_is_not_started() {
    each(Way::ASYNC, async |way| {
        let slots = leak(Bulkhead::new(1).with_queue(1, HOUR));
        let quota = leak(RateLimit::new(1, ms(100)));
        for options in [Options::ONCE.bulkhead(slots), Options::ONCE.rate_limit(quota)] {
            let slow = || way.call(options, |a| a.takes(ms(100)));
            assert_eq!(slow().await, Ok(()));
            let late = way.call(options.deadline(ms(150)), |_| async { panic!("it started") });
            let (first, late) = tokio::join!(biased; slow(), late);
            assert_eq!(first, Ok(()));
            assert!(matches!(late, Err(Fault::Aborted(aborted)) if !aborted.may_have_run()));
        }
    });
}

#[test]
fn failures_are_forgotten_after_ten_open_periods_without_one() {
    each(Way::ALL, async |way| {
        for (quiet, state) in [(9 * OPEN_FOR, Open), (10 * OPEN_FOR, Closed), (24 * HOUR, Closed)] {
            let breaker = leak(Breaker::failure_rate(0.5, 10, OPEN_FOR));
            let options = Options::ONCE.breaker(breaker);
            for _ in 0..9 {
                assert_eq!(way.replies(options, DOWN).await, DOWN);
            }
            pass(quiet).await;
            assert_eq!((way.replies(options, Ok(())).await, breaker.state()), (Ok(()), state));
        }
    });
}

#[test]
fn a_throttle_is_neither_a_failure_nor_health() {
    each(Way::ALL, async |way| {
        let breaker = breaker_of(3);
        let options = Options::THRICE.breaker(breaker);
        let throttled = async || way.replies(options, Err(Fault::Throttled(ms(2000)))).await;
        let failing = async || (way.replies(options, DOWN).await, throttled().await);
        assert_eq!(calls_to_open(breaker, throttled).await, None);
        assert_eq!(calls_to_open(breaker, failing).await, Some(3));
    });
}

#[test]
fn a_throttle_holds_all_callers_for_its_hint_or_for_max_retry_after() {
    each(Way::ALL, async |way| {
        for (hint, held) in [(ms(2000), ms(2000)), (HOUR, ms(5000))] {
            let policy = evenly(1, ms(10)).with_max_retry_after(ms(5000));
            let options = Options::ONCE.policy(policy).rate_limit(leak(RateLimit::new(1, ms(1))));
            let start = now();
            way.replies(options, Err(Fault::Throttled(hint))).await.unwrap_err();
            assert_eq!((way.replies(options, Ok(())).await, now() - start), (Ok(()), held));
        }
    });
}

#[test]
fn refusals_by_our_own_guards_do_not_count() {
    each(Way::ALL, async |way| {
        let (breaker, slots) = (breaker_of(1), leak(Bulkhead::new(1)));
        let quota = leak(RateLimit::new(1, HOUR).with_max_wait(ms(0)));
        let options = Options::THRICE.breaker(breaker);
        assert_eq!(way.replies(options.rate_limit(quota), Ok(())).await, Ok(()));
        let _taken = slots.try_acquire();
        for options in [options.bulkhead(slots), options.rate_limit(quota), options.deadline(ms(0))]
        {
            let call = async || way.replies(options, Ok(())).await.unwrap_err();
            assert_eq!(calls_to_open(breaker, call).await, None);
        }
    });
}
