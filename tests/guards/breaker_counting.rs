//! What a call counts as: a failure, healthy, or neither.

use std::future::{pending, ready};

use retry_runtime::BreakerState::{Closed, Open};
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, Breaker, Bulkhead, Reason, retry};

use crate::in_flight::Task;
use crate::rig::{
    FAILURE, FIVE_ATTEMPTS, FULL, Fault, HOUR, OPEN_FOR, Reply, Rig, TIMED_OUT, assert_crashes,
    crash, gave_up, ms, on_every_front, on_paused_tokio, open,
};

/// Between two failures, a failure would open the breaker early and a success would keep it closed.
fn assert_counts_as_neither(call: impl Fn(&Rig)) {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(2, OPEN_FOR);
        rig.bulkhead = Bulkhead::new(1);
        rig.fail();
        call(rig);
        assert_eq!(rig.state(), Closed);
        rig.fail();
        assert_eq!(rig.state(), Open);
    });
}

fn assert_counts_as_one_failure(call: impl Fn(&Rig)) {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(2, OPEN_FOR);
        for state in [Closed, Open] {
            call(rig);
            assert_eq!(rig.state(), state);
        }
    });
}

#[test]
fn it_counts_calls_and_not_attempts() {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(2, OPEN_FOR);
        assert_eq!(rig.fail(), gave_up(FAILURE, 5, Reason::Exhausted));
        assert_eq!(rig.state(), Closed);
        assert_eq!(rig.fail(), gave_up(FAILURE, 5, Reason::Exhausted));
        assert_eq!(rig.succeed(), gave_up(open(OPEN_FOR), 0, Reason::BreakerOpen));
    });
}

#[test]
fn a_call_that_succeeds_at_its_last_attempt_is_healthy() {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(2, OPEN_FOR);
        rig.fail();
        assert_eq!(rig.call(|number| if number < 5 { FAILURE } else { Ok(()) }).reply, Ok(()));
        rig.fail();
        assert_eq!(rig.state(), Closed);
    });
}

#[test]
fn three_give_ups_open_it_and_three_final_errors_do_not() {
    for (fault, state) in [(Fault::GiveUp, Open), (Fault::Final, Closed)] {
        on_every_front(|rig, _| {
            rig.breaker = Breaker::consecutive(3, OPEN_FOR);
            for _ in 0..3 {
                assert_eq!(rig.call(|_| Err(fault)).attempts, 1);
            }
            assert_eq!(rig.state(), state);
        });
    }
}

#[test]
fn a_final_error_ends_a_run_of_failures_even_after_failed_attempts() {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(2, OPEN_FOR);
        rig.fail();
        rig.call(|number| if number < 3 { FAILURE } else { Err(Fault::Final) });
        rig.fail();
        assert_eq!(rig.state(), Closed);
    });
}

#[test]
fn a_permanent_error_is_healthy() {
    #[retry(attempt = a, breaker = breaker)]
    fn refused(breaker: &Breaker) -> Reply {
        Err(a.permanent(Fault::Transient))
    }
    let breaker = Breaker::consecutive(1, OPEN_FOR);
    assert_eq!(refused(&breaker), FAILURE);
    assert_eq!(breaker.state(), Closed);
}

#[test]
fn an_ok_that_is_retried_to_the_end_is_a_failure() {
    let _clock = VirtualClock::start();
    let breaker = Breaker::consecutive(1, OPEN_FOR);
    let polling = FIVE_ATTEMPTS.builder().when_ok(|ready: &bool| !ready).breaker(&breaker);
    assert_eq!(polling.run(|| Ok::<_, Fault>(false)), Ok(false));
    assert_eq!(breaker.state(), Open);
}

#[test]
fn a_call_that_runs_out_of_deadline_is_a_failure() {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR);
        rig.deadline = Some(ms(30));
        assert_eq!(rig.fail(), gave_up(FAILURE, 3, Reason::Deadline));
        assert_eq!(rig.state(), Open);
    });
    on_paused_tokio(async |mut rig| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR);
        rig.deadline = Some(ms(30));
        let cut_off = Err(Aborted::Deadline { started: true }.into());
        assert_eq!(rig.call_async(|_| pending()).await, gave_up(cut_off, 1, Reason::Deadline));
        assert_eq!(rig.state(), Open);
    });
}

#[tokio::test(start_paused = true)]
async fn a_timeout_is_a_failure_even_if_its_verdict_is_final() {
    #[retry(timeout = "30ms", when = |_| false, breaker = breaker)]
    async fn hang(breaker: &Breaker) -> Reply {
        pending().await
    }
    let breaker = Breaker::consecutive(1, OPEN_FOR);
    assert_eq!(hang(&breaker).await, TIMED_OUT);
    assert_eq!(breaker.state(), Open);
}

#[test]
fn a_hundred_bulkhead_rejections_count_as_neither() {
    assert_counts_as_neither(|rig| {
        let _held = rig.bulkhead.try_acquire();
        for _ in 0..100 {
            assert_eq!(rig.fail().reply, FULL);
        }
    });
}

#[test]
fn a_dropped_call_counts_as_neither() {
    assert_counts_as_neither(|rig| drop(rig.start()));
}

#[test]
fn a_call_dropped_in_the_wait_after_a_failure_counts_as_one_failure() {
    assert_counts_as_one_failure(|rig| {
        assert_eq!(Task::new(rig.call_async(|_| ready(FAILURE))).step(), None);
    });
}

#[test]
fn a_panic_in_the_first_attempt_counts_as_neither() {
    assert_counts_as_neither(|rig| assert_crashes(|| rig.call(|_| crash())));
}

#[test]
fn a_panic_after_failed_attempts_counts_as_one_failure() {
    assert_counts_as_one_failure(|rig| {
        assert_crashes(|| rig.call(|number| if number < 3 { FAILURE } else { crash() }));
    });
}

#[test]
fn a_deadline_spent_queueing_counts_as_neither() {
    on_paused_tokio(async |mut rig| {
        rig.breaker = Breaker::consecutive(2, OPEN_FOR);
        rig.bulkhead = Bulkhead::new(1).with_queue(1, HOUR);
        rig.deadline = Some(ms(20));
        rig.call_async(|_| ready(FAILURE)).await;
        let held = rig.bulkhead.try_acquire();
        assert_eq!(rig.call_async(|_| ready(FAILURE)).await.attempts, 0);
        assert_eq!(rig.state(), Closed);
        drop(held);
        rig.call_async(|_| ready(FAILURE)).await;
        assert_eq!(rig.state(), Open);
    });
}

#[test]
fn an_unlimited_call_with_no_deadline_counts_each_attempt() {
    on_every_front(|rig, _| {
        rig.watch(Breaker::consecutive(7, OPEN_FOR));
        rig.policy = FIVE_ATTEMPTS.with_unlimited_attempts();
        let report = rig.call(|number| if number < 100 { FAILURE } else { Ok(()) });
        assert_eq!(report, gave_up(FAILURE, 7, Reason::BreakerOpen));
        assert_eq!(rig.transitions(), [Open]);
    });
}

#[test]
fn the_last_attempt_of_an_unlimited_call_is_counted_once() {
    for (last, state) in [(Ok(()), Closed), (Err(Fault::GiveUp), Open)] {
        on_every_front(|rig, _| {
            rig.breaker = Breaker::consecutive(4, OPEN_FOR);
            rig.policy = FIVE_ATTEMPTS.with_unlimited_attempts();
            rig.call(|number| if number < 3 { FAILURE } else { last });
            assert_eq!(rig.state(), Closed);
            rig.call(|_| Err(Fault::GiveUp));
            assert_eq!(rig.state(), state);
        });
    }
}

#[test]
fn an_unlimited_call_with_a_deadline_counts_once() {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(2, OPEN_FOR);
        rig.policy = FIVE_ATTEMPTS.with_unlimited_attempts();
        rig.deadline = Some(ms(200));
        assert_eq!(rig.fail(), gave_up(FAILURE, 7, Reason::Deadline));
        assert_eq!(rig.state(), Closed);
    });
}
