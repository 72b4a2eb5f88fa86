//! What a hedge needs from each guard, and gives back.

use std::sync::Arc;

use retry_runtime::{Aborted, Breaker, BreakerState, Budget, Bulkhead, RateLimit, Reason};

use crate::rig::{Call, Ended, Event, Guards, Report, Step, advance};
use crate::support::{
    FAILS, HANGS, HOUR, P, SUCCEEDS, aborted, async_ways, call, guards, hints, ms,
};

fn hedged(steps: impl Into<Vec<Step>>, guards: &Guards) -> Call {
    call(P, steps).hedge(ms(20)).under(guards)
}

fn free_slots(report: &Report) -> Vec<usize> {
    report.pick(
        |_, event| if let Event::Started { free_slots, .. } = event { free_slots } else { None },
    )
}

#[test]
fn a_hedge_takes_a_token_and_a_slot_and_the_losers_count_as_nothing() {
    async_ways(|way| {
        let guards = guards();
        let report = way.run(&hedged([HANGS, HANGS, SUCCEEDS], &guards));
        assert_eq!((report.ended, free_slots(&report)), (Ended::Ok(3), vec![3, 2, 1]));
        assert_eq!(guards.budget.available(), 10 - 2 + 1);
        assert_eq!(
            (guards.breaker.state(), guards.bulkhead.available()),
            (BreakerState::Closed, 4)
        );
    });
}

#[test]
fn a_hedge_with_no_token_is_skipped_and_holds_no_slot() {
    async_ways(|way| {
        let guards = Guards { budget: Arc::new(Budget::new(0.0, 1)), ..guards() };
        let report = way.run(&hedged([SUCCEEDS.after(HOUR)], &guards));
        assert_eq!((report.starts(), report.ended), (vec![0, 20], Ended::Ok(1)));
        assert_eq!(guards.bulkhead.available(), 4);
    });
}

#[test]
fn a_hedge_with_no_slot_is_skipped_for_good_and_neither_queues_nor_pays() {
    async_ways(|way| {
        let guards = Guards {
            bulkhead: Arc::new(Bulkhead::new(2).with_queue(1, HOUR)),
            budget: Arc::new(Budget::new(0.0, 10)),
            ..guards()
        };
        let slow = hedged([SUCCEEDS.after(HOUR)], &guards);
        assert_eq!(way.run(&Call { crowd: Some((1, ms(25))), ..slow }).starts(), [0]);
        assert_eq!(guards.budget.available(), 10);
    });
}

#[test]
fn a_retry_reuses_the_slot_of_the_hedge_that_failed() {
    async_ways(|way| {
        let report = way.run(&hedged([HANGS, FAILS, FAILS, SUCCEEDS], &guards()));
        assert_eq!(free_slots(&report), [3, 2, 2, 2]);
    });
}

#[tokio::test(start_paused = true)]
async fn a_hedge_that_fails_for_good_frees_its_slot_at_once() {
    let bulkhead = &Bulkhead::new(4);
    let retry = P.with_attempts(3).builder().bulkhead(bulkhead);
    let free = retry.run_hedged(ms(20), |a| async move {
        tokio::time::sleep(ms([100, 200, 5][a.number() as usize - 1])).await;
        if a.is_last() { Err(None::<Aborted>) } else { Ok(bulkhead.available()) }
    });
    assert_eq!(tokio::time::timeout(HOUR, free).await, Ok(Ok(2)));
}

#[test]
fn a_refused_retry_leaves_the_running_attempt_to_finish() {
    async_ways(|way| {
        let guards = Guards { budget: Arc::new(Budget::new(0.0, 1)), ..guards() };
        let report = way.run(&hedged([SUCCEEDS.after(ms(90)), FAILS], &guards));
        assert_eq!(report.end(), (Ended::Ok(1), ms(90), None));
        assert_eq!(guards.breaker.state(), BreakerState::Closed);
    });
}

#[test]
fn the_breaker_counts_an_endless_calls_attempts_after_one_was_refused_a_retry() {
    async_ways(|way| {
        let guards = Guards {
            breaker: Arc::new(Breaker::consecutive(2, HOUR)),
            budget: Arc::new(Budget::new(0.0, 1)),
            ..guards()
        };
        let both_fail = hedged([FAILS.after(ms(90)), FAILS], &guards);
        way.run(&Call { policy: P.with_unlimited_attempts(), ..both_fail });
        assert_eq!(guards.breaker.state(), BreakerState::Open);
    });
}

#[test]
fn a_probe_never_hedges() {
    async_ways(|way| {
        let guards = guards();
        way.run(&hedged([FAILS], &guards));
        advance(HOUR);
        let report = way.run(&hedged([SUCCEEDS.after(ms(90))], &guards));
        assert_eq!(report.starts(), [0]);
        assert_eq!(guards.breaker.state(), BreakerState::Closed);
    });
}

#[test]
fn an_open_breaker_stops_hedges_and_retries_but_not_what_is_running() {
    async_ways(|way| {
        let slow = SUCCEEDS.after(ms(90));
        let report = way.run(&hedged([Step { opens_breaker: true, ..slow }], &guards()));
        assert_eq!((report.starts(), report.ended), (vec![0], Ended::Ok(1)));

        let trips = Step { opens_breaker_in_wait: true, ..FAILS };
        let report = way.run(&hedged([slow, trips], &guards()));
        assert_eq!((report.starts(), report.ended), (vec![0, 20], Ended::Ok(1)));

        let open = aborted(Aborted::Open { retry_after: HOUR, started: true });
        assert_eq!(
            way.run(&hedged([trips], &guards())).end(),
            (open, ms(8), Some(Reason::BreakerOpen))
        );
    });
}

#[test]
fn the_delay_counts_from_the_end_of_the_queue() {
    async_ways(|way| {
        let guards =
            Guards { bulkhead: Arc::new(Bulkhead::new(2).with_queue(1, HOUR)), ..guards() };
        let queued = Call { crowd: Some((2, ms(50))), ..hedged([HANGS, SUCCEEDS], &guards) };
        assert_eq!(way.run(&queued).starts(), [50, 70]);
    });
}

/// A turn comes every 100 ms, so a hedge waits for its own while the first attempt runs.
fn paced() -> Guards {
    Guards { rate_limit: Some(Arc::new(RateLimit::new(1, ms(100)))), ..guards() }
}

#[test]
fn a_hedge_that_is_waiting_for_its_turn_still_runs_if_it_is_the_last_attempt() {
    async_ways(|way| {
        let steps = [FAILS.after(ms(50)), SUCCEEDS];
        let report = way.run(&call(P.with_attempts(2), steps).hedge(ms(10)).under(&paced()));
        assert_eq!(report.end(), (Ended::Ok(2), ms(100), None));
    });
}

#[test]
fn a_hint_holds_back_a_hedge_that_is_waiting_for_its_turn() {
    async_ways(|way| {
        let steps = [hints(ms(500)).after(ms(50)), SUCCEEDS];
        assert_eq!(way.run(&call(P, steps).hedge(ms(10)).under(&paced())).starts(), [0, 550]);
    });
}
