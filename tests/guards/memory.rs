//! A guard's memory does not grow with its traffic.

use std::future::ready;
use std::pin::pin;
use std::task::{Context, Waker};

use allocation_counter::measure;
use retry_runtime::{Breaker, Budget, Bulkhead};

use crate::rig::{FAILURE, FIVE_ATTEMPTS, HOUR, OPEN_FOR, ms, on_every_front, on_paused_tokio};

#[test]
fn after_its_first_use_a_guard_keeps_no_more_memory_in_any_state() {
    let rules = [
        || Breaker::consecutive(3, OPEN_FOR).with_slow_call(HOUR),
        || Breaker::failure_rate(0.5, 100, OPEN_FOR),
    ];
    for rule in rules {
        on_every_front(|rig, clock| {
            rig.breaker = rule();
            rig.budget = Budget::new(0.1, 10);
            rig.bulkhead = Bulkhead::new(1).with_queue(1, HOUR);
            rig.policy = FIVE_ATTEMPTS.with_attempts(1);
            let mut random = fastrand::Rng::with_seed(1);
            let mut rejected = 0;
            let mut traffic = || {
                for _ in 0..2000 {
                    let reply = if random.bool() { FAILURE } else { Ok(()) };
                    rejected += u32::from(rig.call_blocking(|_| reply).attempts == 0);
                    let call = pin!(rig.call_async(|_| ready(reply)));
                    assert!(call.poll(&mut Context::from_waker(Waker::noop())).is_ready());
                    clock.advance(ms(2000));
                }
            };
            // The thread keeps a handle to the counter of each way in which a call can end.
            traffic();
            assert_eq!(measure(traffic).bytes_current, 0);
            assert!(rejected > 20, "the breaker hardly opened");
        });
    }
}

#[test]
fn a_queue_keeps_nothing_of_those_who_left_it() {
    on_paused_tokio(async |mut rig| {
        rig.bulkhead = Bulkhead::new(1).with_queue(2, HOUR);
        let crowd = || {
            let [holder, dropped, served] = [(); 3].map(|()| rig.start());
            drop([dropped, holder]);
            assert_eq!(served.finish(Ok(())).reply, Ok(()));
        };
        crowd();
        assert_eq!(measure(|| (0..200).for_each(|_| crowd())).bytes_current, 0);
    });
}

#[test]
fn a_guard_frees_its_memory_when_it_is_dropped() {
    let lifetime = || {
        let breaker = Breaker::failure_rate(0.5, 100, OPEN_FOR).on_transition_with(|_| ());
        let (budget, bulkhead) = (Budget::new(0.1, 10), Bulkhead::new(1).with_queue(1, HOUR));
        let retry = FIVE_ATTEMPTS.with_attempts(1).builder();
        let guarded = retry.breaker(&breaker).budget(&budget).bulkhead(&bulkhead);
        assert_eq!(guarded.run(|| FAILURE), FAILURE);
    };
    lifetime();
    assert_eq!(measure(lifetime).bytes_current, 0);
}
