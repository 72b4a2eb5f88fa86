//! The open period, slow calls, and clocks that misbehave.

use std::future::{pending, ready};
use std::time::Duration;

use retry_runtime::BreakerState::{Closed, HalfOpen, Open};
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, Breaker, Bulkhead};

use crate::rig::{
    FAILURE, FIVE_ATTEMPTS, FULL, Fault, HOUR, NANOSECOND, OPEN_FOR, Rig, ms, on_every_front,
    on_paused_tokio, open,
};

const SLOW: Duration = ms(500);

/// Runs `work` an hour ahead, so that the clock steps back when it is done.
fn in_the_future<T>(work: impl FnOnce() -> T) -> T {
    let ahead = VirtualClock::start();
    ahead.advance(HOUR);
    work()
}

#[test]
fn retry_after_is_what_is_left_of_the_open_period() {
    on_every_front(|rig, clock| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR);
        rig.fail();
        clock.advance(ms(4000));
        assert_eq!(rig.succeed().reply, open(ms(6000)));
        clock.advance(ms(6000).saturating_sub(NANOSECOND));
        assert_eq!((rig.succeed().reply, rig.state()), (open(NANOSECOND), Open));
        clock.advance(NANOSECOND);
        assert_eq!(rig.state(), HalfOpen);
        assert_eq!(rig.succeed().reply, Ok(()));
    });
}

#[test]
fn the_open_period_runs_on_tokios_paused_clock() {
    on_paused_tokio(async |mut rig| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR);
        rig.call_async(|_| ready(FAILURE)).await;
        tokio::time::sleep(ms(4000)).await;
        assert_eq!(rig.call_async(|_| ready(Ok(()))).await.reply, open(ms(6000)));
        tokio::time::sleep(ms(6000)).await;
        assert_eq!(rig.call_async(|_| ready(Ok(()))).await.reply, Ok(()));
    });
}

#[test]
fn the_longest_open_period_lasts_for_centuries() {
    const CENTURY: Duration = HOUR.saturating_mul(100 * 365 * 24);
    on_every_front(|rig, clock| {
        rig.breaker = Breaker::consecutive(1, Duration::MAX).with_slow_call(Duration::MAX);
        rig.fail();
        for _ in 0..4 {
            let Err(Fault::Aborted(Aborted::Open { retry_after, .. })) = rig.succeed().reply else {
                panic!("the call was admitted");
            };
            assert!(retry_after > CENTURY);
            clock.advance(CENTURY);
        }
    });
}

#[test]
fn after_a_step_back_it_stays_open_for_one_period_and_no_longer() {
    on_every_front(|rig, clock| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR);
        in_the_future(|| rig.fail());
        assert_eq!(rig.succeed().reply, open(OPEN_FOR));
        clock.advance(ms(4000));
        assert_eq!(rig.succeed().reply, open(ms(6000)));
        clock.advance(ms(6000));
        assert_eq!(rig.succeed().reply, Ok(()));
    });
}

#[test]
fn after_a_step_back_a_hung_probe_is_replaced_in_one_period() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        let _hung = in_the_future(|| rig.start());
        assert_eq!(rig.succeed().reply, open(OPEN_FOR));
        clock.advance(OPEN_FOR);
        assert_eq!(rig.succeed().reply, Ok(()));
    });
}

#[test]
fn a_step_back_does_not_make_a_call_slow() {
    on_every_front(|rig, _| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR).with_slow_call(SLOW);
        in_the_future(|| rig.start()).finish(Ok(()));
        assert_eq!(rig.state(), Closed);
    });
}

/// `call` lets time pass by calling its second argument.
fn assert_fails_from_the_threshold(call: impl Fn(&Rig, &dyn Fn())) {
    on_every_front(|rig, clock| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR).with_slow_call(SLOW);
        for (taken, state) in [(SLOW.saturating_sub(NANOSECOND), Closed), (SLOW, Open)] {
            call(rig, &|| clock.advance(taken));
            assert_eq!(rig.state(), state);
        }
    });
}

#[test]
fn a_slow_answer_is_returned_and_counts_as_a_failure() {
    for answer in [Ok(()), Err(Fault::Final)] {
        assert_fails_from_the_threshold(|rig, take_time| {
            let report = rig.call(|_| {
                take_time();
                answer
            });
            assert_eq!(report.reply, answer);
        });
    }
}

#[test]
fn a_slow_call_that_is_dropped_is_a_failure() {
    assert_fails_from_the_threshold(|rig, take_time| {
        let _call = rig.start();
        take_time();
    });
}

#[test]
fn waits_between_attempts_do_not_make_a_call_slow() {
    for policy in [FIVE_ATTEMPTS, FIVE_ATTEMPTS.with_unlimited_attempts()] {
        on_every_front(|rig, _| {
            rig.breaker = Breaker::consecutive(2, OPEN_FOR).with_slow_call(ms(8));
            rig.policy = policy;
            for _ in 0..2 {
                let report = rig.call(|number| if number == 1 { FAILURE } else { Ok(()) });
                assert_eq!((report.attempts, rig.state()), (2, Closed));
            }
        });
    }
}

#[test]
fn a_wait_in_our_own_queue_does_not_make_a_call_slow() {
    on_paused_tokio(async |mut rig| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR).with_slow_call(SLOW);
        rig.bulkhead = Bulkhead::new(1).with_queue(1, 2 * SLOW);
        let held = rig.bulkhead.try_acquire();
        assert_eq!(rig.call_async(|_| pending()).await.reply, FULL);
        let release = async {
            tokio::time::sleep(SLOW).await;
            drop(held);
        };
        let (report, ()) = tokio::join!(rig.call_async(|_| async { Ok(()) }), release);
        assert_eq!((report.reply, rig.state()), (Ok(()), Closed));
    });
}

#[test]
fn a_slow_probe_opens_it_again() {
    on_every_front(|rig, clock| {
        rig.watch(Breaker::consecutive(1, OPEN_FOR).with_slow_call(SLOW));
        rig.fail();
        clock.advance(OPEN_FOR);
        let probe = rig.start();
        clock.advance(SLOW);
        assert_eq!(probe.finish(Ok(())).reply, Ok(()));
        assert_eq!(rig.transitions(), [Open, HalfOpen, Open]);
    });
}

#[test]
fn without_a_threshold_no_call_is_slow() {
    on_every_front(|rig, clock| {
        rig.breaker = Breaker::consecutive(1, OPEN_FOR);
        let call = rig.start();
        clock.advance(HOUR);
        call.finish(Ok(()));
        assert_eq!(rig.state(), Closed);
    });
}

#[test]
fn a_dropped_probe_is_replaced_even_when_the_clock_has_run_to_its_end() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        clock.advance(HOUR * 24 * 365 * 300);
        drop(rig.start());
        assert_eq!((rig.succeed().reply, rig.state()), (Ok(()), Closed));
    });
}
