//! No second probe, no lost probe, and each transition once.

use std::future::poll_fn;
use std::mem::replace;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use retry_runtime::BreakerState::{self, Closed, HalfOpen, Open};
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, Breaker};

use crate::{Call, Fault, ONE_ATTEMPT, Reply, bounded_model, model, poll, race};

const OPEN_FOR: Duration = Duration::from_secs(10);
const FAILURE: Reply = Err(Fault::Down);
const REJECTED: Reply =
    Err(Fault::Refused(Aborted::Open { retry_after: OPEN_FOR, started: false }));

/// Std's lock, which loom does not see, so that it adds no ordering to the model.
type Transitions = Arc<Mutex<Vec<BreakerState>>>;

fn watched(breaker: Breaker) -> (Arc<Breaker>, Transitions) {
    let transitions = Transitions::default();
    let log = Arc::clone(&transitions);
    let breaker = breaker.on_transition_with(move |change| log.lock().unwrap().push(change.to));
    assert_eq!(breaker.state(), Closed);
    (Arc::new(breaker), transitions)
}

fn awaiting_a_probe(clock: &VirtualClock) -> (Arc<Breaker>, Transitions) {
    let (breaker, transitions) = watched(Breaker::consecutive(1, OPEN_FOR));
    assert_eq!(call(&breaker, FAILURE), FAILURE);
    clock.advance(OPEN_FOR);
    (breaker, transitions)
}

fn call(breaker: &Breaker, reply: Reply) -> Reply {
    ONE_ATTEMPT.builder().breaker(breaker).run(|| reply)
}

/// A call that stays in flight until it is polled again, and then gives `reply`; `None` if rejected.
fn start(breaker: &Arc<Breaker>, reply: Reply) -> Option<Call> {
    let attempt = move || {
        let mut begun = false;
        poll_fn(move |_| if replace(&mut begun, true) { Poll::Ready(reply) } else { Poll::Pending })
    };
    let mut call: Call =
        Box::pin(ONE_ATTEMPT.builder().breaker(Arc::clone(breaker)).run_async(attempt));
    poll(&mut call).is_pending().then_some(call)
}

fn finish(mut call: Call) {
    assert!(poll(&mut call).is_ready());
}

#[test]
fn of_three_callers_one_probes() {
    bounded_model(|| {
        let clock = VirtualClock::start();
        let (breaker, transitions) = awaiting_a_probe(&clock);
        let arrive = |breaker: &Arc<Breaker>| start(breaker, Ok(()));
        let (first, (second, third)) = race(&breaker, arrive, |it| race(it, arrive, arrive));
        assert_eq!([&first, &second, &third].into_iter().flatten().count(), 1);
        assert_eq!(*transitions.lock().unwrap(), [Open, HalfOpen]);
    });
}

#[test]
fn a_hung_probe_is_joined_by_only_one_more() {
    model(|clock| {
        let (breaker, _) = awaiting_a_probe(clock);
        let _hung = start(&breaker, Ok(())).unwrap();
        clock.advance(OPEN_FOR);
        let (first, second) = race(&breaker, |it| start(it, Ok(())), |it| start(it, Ok(())));
        assert_ne!(first.is_some(), second.is_some());
    });
}

#[test]
fn a_dropped_probe_is_replaced_by_exactly_one() {
    model(|clock| {
        let (breaker, _) = awaiting_a_probe(clock);
        let probe = start(&breaker, Ok(())).unwrap();
        let ((), racing) = race(&breaker, |_| drop(probe), |it| start(it, Ok(())));
        assert_ne!(racing.is_some(), start(&breaker, Ok(())).is_some());
    });
}

#[test]
fn no_call_slips_in_as_the_probe_fails() {
    model(|clock| {
        let (breaker, _) = awaiting_a_probe(clock);
        let probe = start(&breaker, FAILURE).unwrap();
        let ((), racing) = race(&breaker, |_| finish(probe), |it| call(it, Ok(())));
        assert_eq!((racing, call(&breaker, Ok(()))), (REJECTED, REJECTED));
    });
}

#[test]
fn the_first_of_two_probes_to_finish_decides() {
    model(|clock| {
        let (breaker, transitions) = awaiting_a_probe(clock);
        let healthy = start(&breaker, Ok(())).unwrap();
        clock.advance(OPEN_FOR);
        let failing = start(&breaker, FAILURE).unwrap();
        race(&breaker, |_| finish(healthy), |_| finish(failing));
        let state = breaker.state();
        assert_eq!(*transitions.lock().unwrap(), [Open, HalfOpen, state]);
    });
}

#[test]
fn racing_failures_are_all_counted_and_open_it_once() {
    let rules: [fn() -> Breaker; 2] =
        [|| Breaker::consecutive(2, OPEN_FOR), || Breaker::failure_rate(1.0, 2, OPEN_FOR)];
    for rule in rules {
        model(move |_| {
            let (breaker, transitions) = watched(rule());
            let [first, second, third] = [(); 3].map(|()| start(&breaker, FAILURE).unwrap());
            race(&breaker, |_| finish(first), |it| race(it, |_| finish(second), |_| finish(third)));
            assert_eq!(call(&breaker, Ok(())), REJECTED);
            assert_eq!(*transitions.lock().unwrap(), [Open]);
        });
    }
}

#[test]
fn successes_that_race_with_a_failure_are_each_counted_once() {
    // Four failures in six calls open it, so one success more or less changes the state.
    for (later_successes, state) in [(0, Open), (1, Closed)] {
        model(move |_| {
            let (breaker, _) = watched(Breaker::failure_rate(0.6, 6, OPEN_FOR).with_min_calls(5));
            for reply in [Ok(()), Ok(()), Ok(()), FAILURE, FAILURE] {
                assert_eq!(call(&breaker, reply), reply);
            }
            let [first, second, third] =
                [Ok(()), Ok(()), FAILURE].map(|reply| start(&breaker, reply).unwrap());
            race(&breaker, |_| [first, second].map(finish), |_| finish(third));
            (0..later_successes).for_each(|_| assert_eq!(call(&breaker, Ok(())), Ok(())));
            assert_eq!(call(&breaker, FAILURE), FAILURE);
            assert_eq!(breaker.state(), state);
        });
    }
}

#[test]
fn a_reset_that_races_with_a_failure_leaves_calls_and_hooks_in_agreement() {
    model(|_| {
        let (breaker, transitions) = watched(Breaker::consecutive(1, OPEN_FOR));
        let failing = start(&breaker, FAILURE).unwrap();
        race(&breaker, |_| finish(failing), |it| it.reset());
        assert_eq!(call(&breaker, Ok(())), Ok(()));
        let heard = |state| transitions.lock().unwrap().iter().filter(|&&to| to == state).count();
        assert_eq!(heard(Open), heard(Closed));
    });
}

#[test]
fn after_a_failed_probe_two_of_three_callers_probe() {
    bounded_model(|| {
        let clock = VirtualClock::start();
        let (breaker, _) = awaiting_a_probe(&clock);
        assert_eq!(call(&breaker, FAILURE), FAILURE);
        clock.advance(OPEN_FOR);
        let arrive = |breaker: &Arc<Breaker>| start(breaker, Ok(()));
        let (first, (second, third)) = race(&breaker, arrive, |it| race(it, arrive, arrive));
        assert_eq!([&first, &second, &third].into_iter().flatten().count(), 2);
    });
}

#[test]
fn a_probe_lets_in_its_own_nested_call_and_no_other() {
    model(|clock| {
        let (breaker, _) = awaiting_a_probe(clock);
        let probe = ONE_ATTEMPT.builder().breaker(&breaker).run(|| {
            let (stranger, nested) = race(&breaker, |it| call(it, Ok(())), |it| call(it, Ok(())));
            assert_eq!(stranger, REJECTED);
            nested
        });
        assert_eq!((probe, breaker.state()), (Ok(()), Closed));
    });
}
