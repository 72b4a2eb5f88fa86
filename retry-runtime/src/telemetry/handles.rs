//! The metrics that healthy calls write. Looking one up in a recorder is slow and can allocate, so
//! its handle is kept.

use core::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use metrics::{Counter, Gauge};

use crate::nanos::{Nanos, Time};
use crate::plan::Name;
use crate::time::sleep::is_virtual;

/// A handle that has lain idle for this long is looked up again, since a recorder may have evicted
/// its metric.
const LONGEST_IDLE: Nanos = 2_000_000_000;

struct Handle<M> {
    metric: M,
    /// The recorder's address, so that one that is installed late is noticed.
    recorder: usize,
    used_at: Time,
}

#[inline]
fn recorder() -> usize {
    metrics::with_recorder(|recorder| core::ptr::from_ref(recorder).addr())
}

impl<M> Handle<M> {
    fn new(metric: M, now: Time) -> Self {
        Self { metric, recorder: recorder(), used_at: now }
    }

    #[inline]
    fn if_fresh(&mut self, now: Time) -> Option<&M> {
        // Each test has a recorder of its own, perhaps where the last one was, and a clock with it.
        let idle = now.checked_sub(core::mem::replace(&mut self.used_at, now))?;
        let is_recent = idle == 0 || (idle < LONGEST_IDLE && !is_virtual());
        (is_recent && self.recorder == recorder()).then_some(&self.metric)
    }
}

/// The addresses of a call's name, a label's value and a metric.
type Identity = [usize; 4];

std::thread_local! {
    static COUNTERS: RefCell<BTreeMap<Identity, Handle<Counter>>> =
        const { RefCell::new(BTreeMap::new()) };
}

/// Adds one to a counter.
pub(super) fn count(
    metric: &'static str,
    name: Name,
    (label, value): (&'static str, &'static str),
    now: Time,
) {
    let [address, length] = name.identity();
    let identity = [address, length, value.as_ptr().addr(), metric.as_ptr().addr()];
    let is_counted = COUNTERS.try_with(|counters| {
        counters.borrow_mut().get_mut(&identity)?.if_fresh(now).map(|counter| counter.increment(1))
    });
    if is_counted != Ok(Some(())) {
        let counter = metrics::counter!(target: "retry_runtime", metric, "name" => name.get(), label => value);
        counter.increment(1);
        let handle = Handle::new(counter, now);
        // A thread that is ending has nowhere left to keep it.
        let _ = COUNTERS.try_with(|counters| counters.borrow_mut().insert(identity, handle));
    }
}

/// The gauges of one guard.
#[derive(Default)]
pub(super) struct Gauges(Mutex<BTreeMap<&'static str, Handle<Gauge>>>);

impl Gauges {
    /// The value is read under the lock, or a slower thread could leave a stale one behind.
    pub(super) fn set(
        &self,
        metric: &'static str,
        name: &'static str,
        now: Time,
        read: impl FnOnce() -> f64,
    ) {
        let mut gauges = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gauge) = gauges.get_mut(metric).and_then(|handle| handle.if_fresh(now)) {
            return gauge.set(read());
        }
        let gauge = metrics::gauge!(target: "retry_runtime", metric, "name" => name);
        gauge.set(read());
        gauges.insert(metric, Handle::new(gauge, now));
    }
}
