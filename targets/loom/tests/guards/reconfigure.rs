//! Slots in use stay counted while their number changes.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use retry_runtime::{Bulkhead, Dependency, DependencySettings};

use crate::{Call, Fault, ONE_ATTEMPT, Reply, bounded_model, poll, race};

fn slots(slots: usize) -> DependencySettings {
    DependencySettings::new().with_bulkhead(&Bulkhead::new(slots).with_queue(1, Duration::MAX))
}

fn dependency(first: usize) -> Arc<Dependency> {
    Arc::new(Dependency::new("model", Duration::from_secs(3600)).with_settings(slots(first)))
}

/// A call that takes a slot, or the place in the queue, and stays. It is `None` if it is refused.
fn stay(dependency: &Arc<Dependency>) -> Option<Call> {
    let retry = ONE_ATTEMPT.builder().when(|_: &Fault| true).via(Arc::clone(dependency));
    let mut call: Call = Box::pin(retry.run_async(pending));
    poll(&mut call).is_pending().then_some(call)
}

/// The slots that are free, without the place in the queue.
fn free_slots(dependency: &Arc<Dependency>) -> usize {
    std::iter::from_fn(|| stay(dependency)).collect::<Vec<_>>().len() - 1
}

#[test]
fn a_cut_that_races_with_a_release_is_paid_off_by_it() {
    bounded_model(|| {
        let dependency = dependency(2);
        let (leaves, stays) = (stay(&dependency), stay(&dependency));
        race(&dependency, |_| drop(leaves), |it| it.reconfigure(slots(1)));
        assert_eq!(free_slots(&dependency), 0);
        drop(stays);
        assert_eq!(free_slots(&dependency), 1);
    });
}

#[test]
fn a_new_slot_reaches_a_caller_that_is_joining_the_queue() {
    bounded_model(|| {
        let dependency = dependency(1);
        let _holder = stay(&dependency);
        let visit = |dependency: &Arc<Dependency>| {
            let retry = ONE_ATTEMPT.builder().when(|_: &Fault| true).via(dependency);
            retry.run(|| Reply::Ok(()))
        };
        assert_eq!(race(&dependency, visit, |it| it.reconfigure(slots(2))).0, Ok(()));
        assert_eq!(free_slots(&dependency), 1);
    });
}
