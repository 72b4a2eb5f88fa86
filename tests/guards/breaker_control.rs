//! Forcing a breaker open, resetting it, and hearing of its transitions.

use std::sync::{Arc, Mutex, Weak};

use retry_runtime::BreakerState::{self, Closed, HalfOpen, Open};
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Breaker, Bulkhead, Reason};

use crate::rig::{
    FAILURE, FIVE_ATTEMPTS, Fault, HOUR, OPEN_FOR, Reply, assert_crashes, crash, gave_up,
    on_every_front, open,
};

fn call(breaker: &Breaker, reply: Reply) -> Reply {
    FIVE_ATTEMPTS.builder().breaker(breaker).run(|| reply)
}

fn crashing_on(state: BreakerState, breaker: Breaker) -> Breaker {
    breaker.on_transition_with(move |change| {
        if change.to == state {
            crash::<()>();
        }
    })
}

#[test]
fn forced_open_it_never_probes_until_it_is_reset() {
    on_every_front(|rig, clock| {
        rig.watch(Breaker::consecutive(3, OPEN_FOR));
        rig.breaker.force_open();
        clock.advance(HOUR);
        assert_eq!(rig.succeed(), gave_up(open(OPEN_FOR), 0, Reason::BreakerOpen));
        assert_eq!(rig.state(), Open);
        rig.breaker.reset();
        assert_eq!(rig.fail().attempts, 5);
        assert_eq!(rig.transitions(), [Open, Closed]);
    });
}

#[test]
fn forcing_an_open_breaker_cancels_its_probe_without_a_transition() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        rig.breaker.force_open();
        assert_eq!(rig.succeed().reply, open(OPEN_FOR));
        assert_eq!(rig.transitions(), [Open]);
    });
}

#[test]
fn a_probe_in_flight_overrules_neither_force_nor_reset() {
    let overrides =
        [(Breaker::force_open as fn(&Breaker), Ok(()), Open), (Breaker::reset, FAILURE, Closed)];
    for (by_hand, reply, state) in overrides {
        on_every_front(|rig, clock| {
            rig.await_probe(clock);
            let probe = rig.start();
            by_hand(&rig.breaker);
            probe.finish(reply);
            assert_eq!(rig.transitions(), [Open, HalfOpen, state]);
        });
    }
}

#[test]
fn resetting_a_closed_breaker_forgets_past_calls_and_those_in_flight() {
    on_every_front(|rig, _| {
        rig.watch(Breaker::consecutive(2, OPEN_FOR));
        rig.fail();
        let earlier = rig.start();
        rig.breaker.reset();
        earlier.finish(FAILURE);
        rig.fail();
        assert_eq!(rig.transitions(), []);
        rig.fail();
        assert_eq!(rig.transitions(), [Open]);
    });
}

#[test]
fn reading_the_state_takes_no_probe_and_calls_no_hook() {
    on_every_front(|rig, clock| {
        rig.await_probe(clock);
        assert_eq!([rig.state(), rig.state()], [HalfOpen; 2]);
        assert_eq!(rig.transitions(), [Open]);
        assert_eq!(rig.succeed().reply, Ok(()));
    });
}

#[test]
fn the_hook_of_a_static_hears_both_ends_of_each_transition() {
    static HEARD: Mutex<Vec<String>> = Mutex::new(Vec::new());
    static BREAKER: Breaker = Breaker::consecutive(1, OPEN_FOR).on_transition(|change| {
        HEARD.lock().unwrap().push(format!("{}>{}", change.from, change.to));
    });

    let clock = VirtualClock::start();
    for reply in [FAILURE, FAILURE, Ok(())] {
        assert_eq!(call(&BREAKER, reply), reply);
        clock.advance(OPEN_FOR);
    }
    assert_eq!(
        HEARD.lock().unwrap().join(" "),
        "closed>open open>half_open half_open>open open>half_open half_open>closed"
    );
}

#[test]
fn a_hook_may_read_call_and_reset_its_own_breaker() {
    let _clock = VirtualClock::start();
    let seen = Arc::new(Mutex::new(Vec::new()));
    let breaker = Arc::new_cyclic(|itself: &Weak<Breaker>| {
        let (itself, seen) = (itself.clone(), Arc::clone(&seen));
        Breaker::consecutive(1, OPEN_FOR).on_transition_with(move |change| {
            let breaker = itself.upgrade().unwrap();
            seen.lock().unwrap().push((breaker.state(), call(&breaker, Ok(()))));
            if change.to == Open {
                breaker.reset();
            }
        })
    });
    assert_eq!(call(&breaker, FAILURE), FAILURE);
    assert_eq!(*seen.lock().unwrap(), [(Open, open(OPEN_FOR)), (Closed, Ok(()))]);
}

#[test]
fn a_hook_that_panics_on_opening_leaves_it_open_and_the_slot_free() {
    on_every_front(|rig, _| {
        rig.breaker = crashing_on(Open, Breaker::consecutive(1, OPEN_FOR));
        rig.bulkhead = Bulkhead::new(1);
        assert_crashes(|| rig.fail());
        assert_eq!((rig.succeed().reply, rig.bulkhead.available()), (open(OPEN_FOR), 1));
    });
}

#[test]
fn a_hook_that_panics_on_half_opening_loses_no_probe() {
    on_every_front(|rig, clock| {
        rig.breaker = crashing_on(HalfOpen, Breaker::consecutive(1, OPEN_FOR));
        rig.fail();
        clock.advance(OPEN_FOR);
        assert_crashes(|| rig.succeed());
        assert_eq!((rig.succeed().reply, rig.state()), (Ok(()), Closed));
    });
}

#[test]
fn a_hook_that_panics_while_its_call_is_unwinding_does_not_abort_the_process() {
    on_every_front(|rig, _| {
        rig.breaker = crashing_on(Open, Breaker::consecutive(1, OPEN_FOR));
        assert_crashes(|| rig.call(|number| if number == 1 { FAILURE } else { crash() }));
        assert_eq!(rig.state(), Open);
    });
}

#[test]
fn a_hook_that_panics_as_a_call_is_dropped_loses_no_slot() {
    on_every_front(|rig, clock| {
        rig.breaker = crashing_on(Open, Breaker::consecutive(1, OPEN_FOR).with_slow_call(HOUR));
        rig.bulkhead = Bulkhead::new(1);
        let call = rig.start();
        clock.advance(HOUR);
        assert_crashes(|| drop(call));
        assert_eq!(rig.bulkhead.available(), 1);
    });
}

#[test]
fn a_guarded_call_can_be_put_in_catch_unwind_as_it_is() {
    let breaker = Breaker::consecutive(1, OPEN_FOR).on_transition_with(|_| ());
    let bulkhead = Bulkhead::new(1).with_queue(1, HOUR);
    let outcome = std::panic::catch_unwind(|| {
        let guarded = FIVE_ATTEMPTS.builder().breaker(&breaker).bulkhead(&bulkhead);
        guarded.run(crash::<Result<(), Fault>>)
    });
    assert!(outcome.is_err());
    assert_eq!((breaker.state(), bulkhead.available()), (Closed, 1));
}
