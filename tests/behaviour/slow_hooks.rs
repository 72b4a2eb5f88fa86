//! Classifiers and hooks that take time, as async ones do.

use std::time::Duration;

use retry_runtime::{BreakerState, Reason, Verdict};

use crate::rig::{Call, Ended, Event, Mode, Reply, SlowHooks, Step, Way};
use crate::support::{FAILS, HOUR, P, SUCCEEDS, call, error_of, every_way, guards, ms, replies};

fn ways_with_slow_hooks(test: impl Fn(Way)) {
    every_way(|way| {
        if way.has_slow_hooks() {
            test(way);
        }
    });
}

fn with_async_hooks(test: impl Fn(Way)) {
    ways_with_slow_hooks(|way| {
        if way.mode == Mode::Async {
            test(way);
        }
    });
}

fn hooked(judging: Duration, on_retry: Duration, steps: impl Into<Vec<Step>>) -> Call {
    Call { slow_hooks: Some(SlowHooks { judging, on_retry }), ..call(P, steps) }
}

#[test]
fn the_wait_starts_once_the_hooks_are_done() {
    ways_with_slow_hooks(|way| {
        let report = way.run(&hooked(ms(100), ms(30), [FAILS, SUCCEEDS]));
        assert_eq!((report.starts(), report.took), (vec![0, 138], ms(238)));
    });
}

#[test]
fn a_slow_classifier_is_outside_the_timeout_and_is_not_blamed_on_the_dependency() {
    ways_with_slow_hooks(|way| {
        let (guards, answers) = (guards(), replies(Reply::Error(Verdict::Final)).after(ms(10)));
        let report = way.run(&hooked(ms(100), ms(0), [answers]).timeout(ms(30)).under(&guards));
        assert_eq!((report.took, report.reason()), (ms(110), Some(Reason::Final)));
        assert_eq!(guards.breaker.state(), BreakerState::Closed);
    });
}

#[test]
fn a_wait_that_no_longer_fits_after_a_hook_is_not_started() {
    ways_with_slow_hooks(|way| {
        let report = way.run(&hooked(ms(0), ms(95), [FAILS]).deadline(ms(100)));
        assert_eq!(report.end(), (error_of(1), ms(95), Some(Reason::Deadline)));
    });
}

#[test]
fn the_deadline_drops_an_async_hook_and_the_call_returns_its_own_result() {
    with_async_hooks(|way| {
        for (call, ended) in [
            (hooked(HOUR, ms(0), [FAILS]), error_of(1)),
            (hooked(HOUR, ms(0), [SUCCEEDS]), Ended::Ok(1)),
            (hooked(ms(0), HOUR, [FAILS]), error_of(1)),
        ] {
            for call in [call.clone(), call.hedge(ms(10))] {
                let guards = guards();
                let report = way.run(&call.deadline(ms(100)).under(&guards));
                assert_eq!(report.end(), (ended, ms(100), Some(Reason::Deadline)));
                assert_eq!((report.waits(), guards.bulkhead.available()), (vec![], 4));
            }
        }
    });
}

#[test]
fn a_hedged_attempt_is_polled_and_timed_while_another_is_judged() {
    with_async_hooks(|way| {
        // The first fails at 20 ms and is judged until 120 ms. The second is cut off meanwhile.
        let steps = [FAILS.after(ms(20)), SUCCEEDS.after(HOUR), SUCCEEDS];
        let report = way.run(&hooked(ms(100), ms(0), steps).hedge(ms(10)).timeout(ms(50)));
        assert_eq!((report.cut_off, report.ended), (vec![(2, ms(60))], Ended::Ok(3)));

        // One that succeeds meanwhile wins, though its timeout has passed when its turn comes.
        let steps = [FAILS.after(ms(20)), SUCCEEDS.after(ms(30))];
        let report = way.run(&hooked(ms(100), ms(0), steps).hedge(ms(10)).timeout(ms(50)));
        assert_eq!((report.starts(), report.end()), (vec![0, 10], (Ended::Ok(2), ms(220), None)));
    });
}

#[test]
fn a_caller_that_leaves_during_on_retry_frees_its_slot_and_its_failure_counts() {
    with_async_hooks(|way| {
        let guards = guards();
        let call = Call { dropped_after: Some(ms(5)), ..hooked(ms(0), HOUR, [FAILS]) };
        let report = way.run(&call.under(&guards));
        assert!(!report.events.iter().any(|(_, event)| matches!(event, Event::GaveUp { .. })));
        assert_eq!((guards.breaker.state(), guards.bulkhead.available()), (BreakerState::Open, 4));
    });
}
