//! The half-open state.

use std::future::pending;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread;

use retry_runtime::BreakerState::{Closed, HalfOpen, Open};
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Breaker, Budget, Bulkhead, Reason};

use crate::rig::{
    FAILURE, FIVE_ATTEMPTS, FULL, Fault, NANOSECOND, OPEN_FOR, Rig, TIMED_OUT, assert_crashes,
    crash, eventually, gave_up, ms, on_every_front, open,
};

#[test]
fn a_probe_that_gets_an_answer_closes_it() {
    for answer in [Ok(()), Err(Fault::Final)] {
        on_every_front(|rig, clock| {
            rig.await_probe(clock);
            assert_eq!(rig.call(|_| answer).reply, answer);
            assert_eq!(rig.transitions(), [Open, HalfOpen, Closed]);
            assert_eq!(rig.fail().attempts, 5);
        });
    }
}

#[test]
fn a_probe_that_fails_every_attempt_opens_it_for_a_whole_period() {
    for (policy, ended) in [
        (FIVE_ATTEMPTS, gave_up(FAILURE, 5, Reason::Exhausted)),
        (FIVE_ATTEMPTS.with_unlimited_attempts(), gave_up(FAILURE, 3, Reason::BreakerOpen)),
    ] {
        on_every_front(|rig, clock| {
            rig.await_probe(clock);
            rig.policy = policy;
            let probe = rig.call(|_| {
                clock.advance(ms(3000));
                FAILURE
            });
            assert_eq!(probe, ended);
            assert_eq!(rig.transitions(), [Open, HalfOpen, Open]);
            assert_eq!(rig.succeed().reply, open(OPEN_FOR));
        });
    }
}

#[test]
fn a_probe_that_succeeds_on_a_retry_closes_it_though_the_budget_is_empty() {
    for policy in [FIVE_ATTEMPTS, FIVE_ATTEMPTS.with_unlimited_attempts()] {
        on_every_front(|rig, clock| {
            rig.budget = Budget::new(0.0, 1);
            rig.await_probe(clock);
            rig.policy = policy;
            assert_eq!(rig.budget.available(), 0);
            assert_eq!(rig.call(|number| if number < 3 { FAILURE } else { Ok(()) }).reply, Ok(()));
            assert_eq!(rig.transitions(), [Open, HalfOpen, Closed]);
        });
    }
}

#[test]
fn each_failed_probe_lets_one_more_run_beside_the_next_up_to_four_until_it_closes() {
    let admitted = |rig: &Rig| [(); 8].map(|()| rig.try_start()).iter().flatten().count();
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        for probes in [1, 2, 3, 4, 4] {
            assert_eq!(admitted(rig), probes);
            rig.fail();
            clock.advance(OPEN_FOR);
        }
        rig.succeed();
        rig.fail();
        clock.advance(OPEN_FOR);
        assert_eq!(admitted(rig), 1);
    });
}

#[test]
fn one_failed_probe_is_enough_whatever_the_threshold() {
    on_every_front(|rig, clock| {
        rig.breaker = Breaker::failure_rate(1.0, 2, OPEN_FOR);
        rig.fail();
        rig.fail();
        clock.advance(OPEN_FOR);
        assert_eq!(rig.fail().attempts, 5);
        assert_eq!(rig.state(), Open);
    });
}

#[test]
fn a_probe_is_told_of_its_last_attempt_as_any_call_is() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        let mut told = Vec::new();
        let reply = FIVE_ATTEMPTS.builder().breaker(&rig.breaker).run_with(|attempt| {
            told.push(attempt.is_last());
            FAILURE
        });
        assert_eq!((reply, told), (FAILURE, vec![false, false, false, false, true]));
    });
}

#[test]
fn of_64_async_callers_one_probes() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        let calls = [(); 64].map(|()| rig.try_start());
        let rejected = calls.iter().filter_map(|call| call.as_ref().err());
        assert_eq!(rejected.filter(|report| report.reply == open(OPEN_FOR)).count(), 63);
        assert_eq!(rig.state(), HalfOpen);
    });
}

#[test]
fn of_64_threads_one_probes() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        let (ran, rejected, together) = (AtomicU32::new(0), AtomicU32::new(0), Barrier::new(64));
        let now = clock.now();
        let caller = || {
            let clock = VirtualClock::start();
            clock.advance(now - clock.now());
            together.wait();
            let report = rig.call(|_| {
                ran.fetch_add(1, SeqCst);
                eventually(|| ran.load(SeqCst) + rejected.load(SeqCst) == 64);
                Ok(())
            });
            rejected.fetch_add(u32::from(report.reason == Some(Reason::BreakerOpen)), SeqCst);
        };
        thread::scope(|scope| (0..64).for_each(|_| drop(scope.spawn(caller))));
        assert_eq!((ran.into_inner(), rejected.into_inner()), (1, 63));
    });
}

fn assert_next_call_probes(after: impl Fn(&Rig)) {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        rig.bulkhead = Bulkhead::new(1);
        after(rig);
        assert_eq!(rig.state(), HalfOpen);
        assert_eq!(rig.fail(), gave_up(FAILURE, 5, Reason::Exhausted));
        assert_eq!(rig.transitions(), [Open, HalfOpen, Open]);
    });
}

#[test]
fn the_next_call_probes_if_the_probe_is_dropped() {
    assert_next_call_probes(|rig| (0..3).for_each(|_| drop(rig.start())));
}

#[test]
fn the_next_call_probes_if_the_probe_panics() {
    assert_next_call_probes(|rig| assert_crashes(|| rig.call(|_| crash())));
}

#[test]
fn the_next_call_probes_if_the_probe_finds_the_bulkhead_full() {
    assert_next_call_probes(|rig| {
        let _held = rig.bulkhead.try_acquire();
        assert_eq!(rig.succeed().reply, FULL);
    });
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_times_out_opens_it_again() {
    let breaker = Breaker::consecutive(1, OPEN_FOR);
    let hang = || FIVE_ATTEMPTS.builder().timeout(ms(30)).breaker(&breaker).run_async(pending);
    assert_eq!(hang().await, TIMED_OUT);
    tokio::time::sleep(OPEN_FOR).await;
    let start = tokio::time::Instant::now();
    assert_eq!((hang().await, start.elapsed()), (TIMED_OUT, ms(5 * 30 + 96)));
    assert_eq!(hang().await, open(OPEN_FOR));
}

#[test]
fn a_probe_that_hangs_is_joined_by_one_more_after_each_open_period() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        let mut probes = Vec::new();
        for _ in 0..3 {
            probes.push(rig.start());
            clock.advance(OPEN_FOR.saturating_sub(NANOSECOND));
            assert_eq!(rig.succeed().reply, open(NANOSECOND));
            clock.advance(NANOSECOND);
        }
        assert_eq!(rig.transitions(), [Open, HalfOpen]);
    });
}

#[test]
fn the_first_of_two_probes_to_finish_decides() {
    for (first, second, state) in [(Ok(()), FAILURE, Closed), (FAILURE, Ok(()), Open)] {
        for stale_one_first in [true, false] {
            on_every_front(|rig, clock| {
                rig.await_probe(clock);
                let stale = rig.start();
                clock.advance(OPEN_FOR);
                let fresh = rig.start();
                let (winner, loser) = if stale_one_first { (stale, fresh) } else { (fresh, stale) };
                winner.finish(first);
                // Once the breaker has closed, the loser retries as any call does.
                assert_eq!(loser.finish(second).attempts, if state == Closed { 5 } else { 1 });
                assert_eq!(rig.transitions(), [Open, HalfOpen, state]);
            });
        }
    }
}

#[test]
fn dropping_a_stale_probe_admits_no_third_beside_the_fresh_one() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        let stale = rig.start();
        clock.advance(OPEN_FOR);
        let fresh = rig.start();
        drop(stale);
        assert_eq!(rig.succeed().reply, open(OPEN_FOR));
        drop(fresh);
        assert_eq!(rig.succeed().reply, Ok(()));
    });
}

#[test]
fn dropping_a_probe_of_an_earlier_outage_admits_no_further_probe() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        let earlier = rig.start();
        clock.advance(OPEN_FOR);
        rig.fail();
        clock.advance(OPEN_FOR);
        let _probes = [rig.start(), rig.start()];
        drop(earlier);
        assert_eq!(rig.succeed().reply, open(OPEN_FOR));
    });
}
