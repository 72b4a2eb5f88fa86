//! Outermost first: fallback, deadline, breaker, bulkhead, and the loop with its budget.

use std::future::ready;
use std::time::Duration;

use retry_runtime::BreakerState::{Closed, HalfOpen, Open};
use retry_runtime::{Aborted, Breaker, Budget, Bulkhead, Reason, retry};

use crate::in_flight::Task;
use crate::rig::{
    FAILURE, FIVE_ATTEMPTS, FULL, HOUR, OPEN_FOR, Reply, Rig, gave_up, ms, on_every_front, open,
};

#[test]
fn the_fallback_runs_once_outside_the_breaker_and_after_the_slot_is_freed() {
    /// What a fallback was given, and the free slots at that time.
    type Seen = Vec<(Reply, usize)>;

    #[retry(policy = FIVE_ATTEMPTS, breaker = rig.breaker, bulkhead = rig.bulkhead,
            fallback = |fault| { seen.push((Err(fault), rig.bulkhead.available())); Ok(()) })]
    fn attribute(rig: &Rig, attempts: &mut u32, seen: &mut Seen) -> Reply {
        *attempts += 1;
        FAILURE
    }

    fn closure(rig: &Rig, attempts: &mut u32, seen: &mut Seen) -> Reply {
        let retry = FIVE_ATTEMPTS.builder().breaker(&rig.breaker).bulkhead(&rig.bulkhead);
        let retry = retry.fallback(|fault| {
            seen.push((Err(fault), rig.bulkhead.available()));
            Ok(())
        });
        let call = retry.run_async(|| {
            *attempts += 1;
            ready(FAILURE)
        });
        Task::new(call).run().unwrap()
    }

    for call in [attribute, closure] {
        on_every_front(|rig, _| {
            (rig.breaker, rig.bulkhead) = (Breaker::consecutive(1, OPEN_FOR), Bulkhead::new(1));
            let (mut attempts, mut seen) = (0, Seen::new());
            let held = rig.bulkhead.try_acquire();
            assert_eq!(call(rig, &mut attempts, &mut seen), Ok(()));
            drop(held);
            assert_eq!([(); 2].map(|()| call(rig, &mut attempts, &mut seen)), [Ok(()); 2]);
            assert_eq!((attempts, seen), (5, vec![(FULL, 0), (FAILURE, 1), (open(OPEN_FOR), 1)]));
        });
    }
}

#[test]
fn a_deadline_that_has_passed_is_reported_before_the_breaker_is_asked() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        rig.deadline = Some(Duration::ZERO);
        let too_late =
            gave_up(Err(Aborted::Deadline { started: false }.into()), 0, Reason::Deadline);
        assert_eq!((rig.succeed(), rig.transitions()), (too_late, vec![Open]));
        rig.breaker.force_open();
        assert_eq!(rig.succeed(), too_late);
    });
}

#[test]
fn an_open_breaker_rejects_before_the_bulkhead_can_reject_or_queue() {
    for bulkhead in [|| Bulkhead::new(1), || Bulkhead::new(1).with_queue(1, ms(50))] {
        on_every_front(|rig, clock| {
            rig.bulkhead = bulkhead();
            let _held = rig.bulkhead.try_acquire();
            rig.breaker.force_open();
            assert_eq!((rig.succeed().reply, clock.elapsed()), (open(OPEN_FOR), Duration::ZERO));
        });
    }
}

#[test]
fn queued_calls_do_not_start_once_the_call_ahead_has_opened_the_breaker() {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR);
        rig.bulkhead = Bulkhead::new(1).with_queue(2, HOUR);
        let [ahead, second, third] = [(); 3].map(|()| rig.start());
        ahead.finish(FAILURE);
        for queued in [second, third] {
            assert_eq!(queued.finish(Ok(())), gave_up(open(OPEN_FOR), 0, Reason::BreakerOpen));
        }
        assert_eq!(rig.bulkhead.available(), 1);
    });
}

#[test]
fn a_probe_may_wait_in_the_queue() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        rig.bulkhead = Bulkhead::new(1).with_queue(2, HOUR);
        let (held, probe) = (rig.bulkhead.try_acquire(), rig.start());
        assert_eq!(rig.try_start().err().map(|report| report.reply), Some(open(OPEN_FOR)));
        drop(held);
        assert_eq!(probe.finish(Ok(())).reply, Ok(()));
        assert_eq!(rig.transitions(), [Open, HalfOpen, Closed]);
    });
}

#[test]
fn a_retry_that_the_breaker_refuses_costs_no_budget() {
    on_every_front(|rig, _| {
        rig.budget = Budget::new(0.1, 3);
        let report = rig.call(|_| {
            rig.breaker.force_open();
            FAILURE
        });
        assert_eq!((report.reason, rig.budget.available()), (Some(Reason::BreakerOpen), 3));
    });
}

#[test]
fn a_probes_retries_cost_no_budget() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        rig.budget = Budget::new(0.1, 3);
        assert_eq!((rig.fail().attempts, rig.budget.available()), (5, 3));
    });
}

#[test]
fn a_call_that_the_budget_ends_is_a_failure_to_the_breaker() {
    on_every_front(|rig, _| {
        (rig.breaker, rig.budget) = (Breaker::consecutive(1, OPEN_FOR), Budget::new(0.1, 1));
        assert_eq!((rig.fail().reason, rig.state()), (Some(Reason::Budget), Open));
    });
}
