//! `Again`, `Throttled` and the unknown verdicts, and what the guards make of them.

use std::sync::Arc;

use retry_runtime::BreakerState::{Closed, Open};
use retry_runtime::{Breaker, Budget, RateLimit, Reason, Verdict};

use crate::rig::{Ended, Fault, Guards, Reply, Step, Way};
use crate::support::{FAILS, HOUR, P, SUCCEEDS, call, every_way, guards, ms, replies};

const fn fails_with(verdict: Verdict) -> Step {
    replies(Reply::Error(verdict))
}

const MENDED: Step = fails_with(Verdict::Again);

/// The state of a breaker of two after a failed call, one that ends on `step`, and another failed one.
fn breaker_around(way: Way, step: Step) -> [retry_runtime::BreakerState; 2] {
    let guards = Guards { breaker: Arc::new(Breaker::consecutive(2, HOUR)), ..guards() };
    let state_after = |step| {
        way.run(&call(P.with_attempts(1), [step]).under(&guards));
        guards.breaker.state()
    };
    state_after(FAILS);
    [step, FAILS].map(state_after)
}

#[test]
fn again_starts_the_next_attempt_at_once_and_leaves_the_schedule_where_it_was() {
    every_way(|way| {
        for mended in [MENDED, replies(Reply::Value(Verdict::Again))] {
            let report = way.run(&call(P, [FAILS, mended, FAILS, SUCCEEDS]));
            assert_eq!((report.starts(), report.ended), (vec![0, 8, 8, 24], Ended::Ok(4)));
        }
    });
}

#[test]
fn again_needs_no_budget() {
    every_way(|way| {
        let guards = Guards { budget: Arc::new(Budget::new(0.0, 1)), ..guards() };
        let report = way.run(&call(P, [MENDED, FAILS, MENDED, SUCCEEDS]).under(&guards));
        assert_eq!((report.ended, guards.budget.available()), (Ended::Ok(4), 0));
    });
}

#[test]
fn again_counts_as_healthy() {
    every_way(|way| assert_eq!(breaker_around(way, MENDED), [Closed, Closed]));
}

#[test]
fn again_after_again_is_an_ordinary_retry_and_all_count_towards_attempts() {
    every_way(|way| {
        let guards = guards();
        let report = way.run(&call(P, [MENDED]).under(&guards));
        assert_eq!(report.waits(), [0, 8, 16, 32].map(ms));
        assert_eq!(report.reason(), Some(Reason::Exhausted));
        assert_eq!((guards.budget.available(), guards.breaker.state()), (7, Open));
    });
}

#[test]
fn a_throttled_attempt_is_retried_after_any_hint_and_is_paid_for() {
    let steps = [None, Some(ms(100))].map(|hint| fails_with(Verdict::Throttled(hint)));
    every_way(|way| {
        let guards = guards();
        let report = way.run(&call(P.with_attempts(3), steps).under(&guards));
        assert_eq!((report.waits(), guards.budget.available()), (vec![ms(8), ms(116)], 8));
    });
}

#[test]
fn throttled_and_unknown_errors_count_as_neither_healthy_nor_failed() {
    every_way(|way| {
        for verdict in [
            Verdict::Throttled(None),
            Verdict::Throttled(Some(ms(2000))),
            Verdict::GiveUpThrottled(None),
            Verdict::RetryUnknown,
            Verdict::GiveUpUnknown,
        ] {
            assert_eq!(breaker_around(way, fails_with(verdict)), [Closed, Open], "{verdict:?}");
        }
    });
}

#[test]
fn work_that_must_not_be_repeated_ends_the_call_and_an_unknown_error_otherwise_does_not() {
    every_way(|way| {
        for verdict in [Verdict::GiveUpThrottled(Some(ms(10))), Verdict::GiveUpUnknown] {
            let ended = (Ended::Err(Fault::Own(1, verdict)), ms(0), Some(Reason::GiveUp));
            assert_eq!(way.run(&call(P, [fails_with(verdict)])).end(), ended);
        }
        let unknown = fails_with(Verdict::RetryUnknown);
        assert_eq!(way.run(&call(P, [unknown])).starts(), [0, 8, 24, 56, 96]);
    });
}

#[test]
fn a_throttle_holds_the_next_caller_for_its_hint_or_for_max_retry_after() {
    every_way(|way| {
        for (verdict, held) in [
            (Verdict::Throttled(Some(ms(300))), 300),
            (Verdict::GiveUpThrottled(Some(ms(300))), 300),
            (Verdict::Throttled(Some(HOUR)), 500),
            (Verdict::RetryAfter(ms(300)), 10),
        ] {
            let rate_limit = Some(Arc::new(RateLimit::new(1, ms(10))));
            let guards = Guards { rate_limit, ..guards() };
            let once = P.with_attempts(1).with_max_retry_after(ms(500));
            way.run(&call(once, [fails_with(verdict)]).under(&guards));
            guards.breaker.reset();
            assert_eq!(way.run(&call(P, [SUCCEEDS]).under(&guards)).starts(), [held]);
        }
    });
}
