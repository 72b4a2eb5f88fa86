//! A panic is never retried, and is not blamed on the dependency.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use retry_runtime::{Aborted, BreakerState, GiveUpEvent, RetryEvent};

use crate::rig::{Ended, Reply};
use crate::support::{
    FAILS, HANGS, NO_WAITS, P, TIMEOUT, async_ways, call, every_way, guards, ms, replies,
};

#[test]
fn a_panic_reaches_the_caller_with_no_retry_hook_or_fallback() {
    every_way(|way| {
        let guards = guards();
        let panics = call(P, [FAILS, replies(Reply::Panic)]);
        for call in [panics.clone(), panics.timeout(ms(30)).under(&guards)] {
            let report = way.run(&call);
            assert_eq!(
                (report.end(), report.fallbacks()),
                ((Ended::Panicked, ms(8), None), vec![])
            );
        }
        assert_eq!(guards.bulkhead.available(), 4);
    });
}

#[test]
fn a_call_that_panics_counts_as_its_last_finished_attempt() {
    every_way(|way| {
        let (guards, panics) = (guards(), replies(Reply::Panic));
        way.run(&call(P, [panics]).under(&guards));
        assert_eq!(guards.breaker.state(), BreakerState::Closed);
        way.run(&call(P, [FAILS, panics]).under(&guards));
        assert_eq!(guards.breaker.state(), BreakerState::Open);
    });
}

#[test]
fn a_hedges_panic_drops_the_other_attempts_and_frees_their_slots() {
    async_ways(|way| {
        let guards = guards();
        let report = way.run(&call(P, [HANGS, replies(Reply::Panic)]).hedge(ms(20)).under(&guards));
        assert_eq!((report.ended, report.cut_off), (Ended::Panicked, vec![(1, ms(20))]));
        assert_eq!(guards.bulkhead.available(), 4);
    });
}

#[test]
fn a_panic_in_any_callback_frees_the_slot() {
    for culprit in ["when", "on_retry", "sleep", "on_give_up", "fallback"] {
        let guards = guards();
        let visit = |callback| {
            if callback == culprit {
                resume_unwind(Box::new(culprit));
            }
        };
        let retry = NO_WAITS
            .builder()
            .bulkhead(&guards.bulkhead)
            .when(|_: &Aborted| {
                visit("when");
                true
            })
            .on_retry(|_: &RetryEvent<'_, Aborted>| visit("on_retry"))
            .sleep(|_| visit("sleep"))
            .on_give_up(|_: &GiveUpEvent<'_, Aborted>| visit("on_give_up"))
            .fallback(|_| {
                visit("fallback");
                Ok(())
            });
        let panic = catch_unwind(AssertUnwindSafe(|| retry.run(|| Err(TIMEOUT)))).unwrap_err();
        assert_eq!((panic.downcast_ref(), guards.bulkhead.available()), (Some(&culprit), 4));
    }
}
