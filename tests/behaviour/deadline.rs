//! The limit on a whole call.

use std::future::pending;
use std::time::Duration;

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, BreakerState, Deadline, Reason, retry};
use tokio::time::{Instant, sleep, timeout};

use crate::rig::Ended;
use crate::support::{
    DEADLINE, FAILS, HANGS, HOUR, NANO, NO_WAITS, P, SUCCEEDS, aborted, async_ways, blocking_ways,
    call, error_of, every_way, guards, ms,
};

#[test]
fn the_call_ends_on_its_last_error_as_soon_as_no_wait_fits() {
    every_way(|way| {
        let report = way.run(&call(P, [FAILS]).deadline(ms(30)));
        assert_eq!(report.starts(), [0, 8, 24]);
        assert_eq!(report.end(), (error_of(3), ms(24), Some(Reason::Deadline)));
    });
}

#[test]
fn a_wait_that_would_end_exactly_at_the_deadline_is_not_started() {
    every_way(|way| {
        assert_eq!(way.run(&call(P, [FAILS]).deadline(ms(24))).starts(), [0, 8]);
        assert_eq!(way.run(&call(P, [FAILS]).deadline(ms(24) + NANO)).starts(), [0, 8, 24]);
    });
}

#[test]
fn an_async_attempt_is_dropped_at_the_deadline() {
    let seconds = Duration::from_secs;
    async_ways(|way| {
        let guards = guards();
        let steps = [50, 50, 110].map(|time| FAILS.after(seconds(time)));
        let report = way.run(&call(NO_WAITS, steps).deadline(seconds(120)).under(&guards));
        assert_eq!(report.end(), (aborted(DEADLINE), seconds(120), Some(Reason::Deadline)));
        assert_eq!(report.cut_off, [(3, seconds(120))]);
        assert_eq!((guards.breaker.state(), guards.bulkhead.available()), (BreakerState::Open, 4));
    });
}

#[test]
fn a_result_that_is_ready_exactly_at_the_deadline_is_returned() {
    every_way(|way| {
        assert_eq!(
            way.run(&call(P, [SUCCEEDS.after(ms(30))]).deadline(ms(30))).ended,
            Ended::Ok(1)
        );
    });
}

#[test]
fn a_blocking_result_that_comes_late_is_returned() {
    blocking_ways(|way| {
        let report =
            way.run(&call(P.with_constant_backoff(), [FAILS.after(ms(20))]).deadline(ms(30)));
        assert_eq!(report.end(), (error_of(2), ms(48), Some(Reason::Deadline)));
        let report = way.run(&call(P, [SUCCEEDS.after(HOUR)]).deadline(ms(30)));
        assert_eq!(report.end(), (Ended::Ok(1), HOUR, None));
    });
}

#[test]
fn a_deadline_that_has_passed_admits_no_attempt_and_tells_the_breaker_nothing() {
    every_way(|way| {
        let guards = guards();
        let report = way.run(&call(P, [SUCCEEDS]).deadline(ms(0)).under(&guards));
        let refused = aborted(Aborted::Deadline { started: false });
        assert_eq!(
            (report.end(), report.starts()),
            ((refused, ms(0), Some(Reason::Deadline)), vec![])
        );
        assert_eq!(guards.breaker.state(), BreakerState::Closed);
    });
}

#[test]
fn the_longest_limits_act_as_none() {
    every_way(|way| {
        let steps = [FAILS.after(HOUR), HANGS];
        let report = way.run(&call(P, steps).deadline(Duration::MAX).timeout(Duration::MAX));
        assert_eq!(report.end(), (Ended::Ok(2), 25 * HOUR + ms(8), None));
        assert!(report.remaining().iter().all(|&left| left > Some(500 * 365 * 24 * HOUR)));
    });
}

#[test]
fn a_blocking_call_that_oversleeps_its_deadline_returns_its_last_error() {
    let clock = VirtualClock::start();
    for (oversleep, last) in [(ms(30), 1), (ms(30).saturating_sub(NANO), 2)] {
        let result = P
            .builder()
            .deadline(ms(30))
            .sleep(|_| clock.advance(oversleep))
            .map_abort(|_| 0)
            .run_with(|a| Err::<(), _>(a.number()));
        assert_eq!(result, Err(last));
    }
}

#[tokio::test(start_paused = true)]
async fn an_async_call_that_oversleeps_its_deadline_is_aborted() {
    #[retry(policy = P, deadline = "30ms", sleep = |_| sleep(oversleep))]
    async fn failing(oversleep: Duration, attempts: &mut u32) -> Result<(), Option<Aborted>> {
        *attempts += 1;
        Err(None)
    }
    for (oversleep, expected) in [(ms(30), (Err(Some(DEADLINE)), 1)), (ms(29), (Err(None), 2))] {
        let mut attempts = 0;
        assert_eq!((failing(oversleep, &mut attempts).await, attempts), expected);
    }
}

#[test]
fn an_instant_is_the_same_deadline_for_each_call_that_is_handed_it() {
    #[retry(policy = P, deadline = until, attempt = a)]
    fn left(until: std::time::Instant) -> Result<Option<Duration>, Aborted> {
        Ok(a.remaining())
    }
    let clock = VirtualClock::start();
    let until = clock.now() + ms(30);
    assert_eq!(left(until), Ok(Some(ms(30))));
    clock.advance(ms(29));
    assert_eq!(left(until), Ok(Some(ms(1))));
    let closure =
        P.builder().deadline(Deadline::At(until)).run_with(retry_runtime::Attempt::remaining);
    assert_eq!(closure, Some(ms(1)));
    for _ in 0..2 {
        clock.advance(ms(1));
        assert_eq!(left(until), Err(Aborted::Deadline { started: false }));
    }
}

#[test]
fn an_inner_call_inherits_what_remains_of_an_outer_one() {
    #[retry(policy = P, deadline = limit, attempt = a, map_abort = |_| 0)]
    fn inner(limit: Option<Duration>) -> Result<(), u32> {
        Err(a.number())
    }
    #[retry(attempts = 1, deadline = "30ms", attempt = a)]
    fn outer() -> Result<(), u32> {
        inner(a.remaining())
    }
    let _clock = VirtualClock::start();
    assert_eq!((outer(), inner(None)), (Err(3), Err(5)));
}

#[tokio::test(start_paused = true)]
async fn a_duration_counts_from_the_first_poll_and_an_instant_does_not_move() {
    let start = Instant::now();
    let relative = P.builder().deadline(ms(30)).run_async(pending::<Result<(), Aborted>>);
    let absolute = P.builder().deadline(start + ms(30)).run_async(pending::<Result<(), Aborted>>);
    sleep(ms(20)).await;
    assert_eq!((timeout(HOUR, absolute).await, start.elapsed()), (Ok(Err(DEADLINE)), ms(30)));
    assert_eq!((timeout(HOUR, relative).await, start.elapsed()), (Ok(Err(DEADLINE)), ms(60)));
}

#[tokio::test(start_paused = true)]
async fn the_deadline_cuts_off_a_sleep_that_takes_too_long() {
    #[retry(policy = P, deadline = "30ms", sleep = |_| pending::<()>())]
    async fn attribute() -> Result<(), Option<Aborted>> {
        Err(None)
    }
    let builder = P.builder().deadline(ms(30)).sleep(|_| pending::<()>());
    let closure = builder.run_async(|| async { Err::<(), Option<Aborted>>(None) });

    let start = Instant::now();
    assert_eq!(timeout(HOUR, attribute()).await, Ok(Err(Some(DEADLINE))));
    assert_eq!(timeout(HOUR, closure).await, Ok(Err(Some(DEADLINE))));
    assert_eq!(start.elapsed(), ms(60));
}

#[test]
fn a_wait_that_a_slow_hook_has_pushed_past_the_deadline_is_not_started() {
    #[retry(base = "900ms", jitter = "none", deadline = "1s", on_retry = |_| clock.advance(ms(800)))]
    fn fails(clock: &VirtualClock) -> Result<(), Duration> {
        Err(clock.elapsed())
    }
    let clock = VirtualClock::start();
    assert_eq!((fails(&clock), clock.elapsed()), (Err(Duration::ZERO), ms(800)));
}

#[test]
fn a_hedged_call_does_not_wait_out_a_hint_that_a_slow_hook_has_pushed_past_the_deadline() {
    #[retry(policy = P, hedge = "1h", deadline = "1s", on_retry = |_| clock.advance(ms(950)),
            when = |_| retry_runtime::Verdict::RetryAfter(ms(900)))]
    async fn fails(clock: &VirtualClock) -> Result<(), Option<Aborted>> {
        Err(None)
    }
    let clock = VirtualClock::start();
    let ended = crate::support::finish(fails(&clock));
    assert_eq!((ended, clock.elapsed()), (Err(None), ms(950)));
}
