//! Counters that every call adds to. Looking one up in a recorder is slow and can allocate, so
//! each thread keeps the handles that it has used lately.

use core::cell::RefCell;
use std::collections::BTreeMap;

use metrics::Counter;

use crate::nanos::{Nanos, Time};
use crate::plan::Name;
use crate::time::sleep::is_virtual;

/// A handle is looked up again after this long, since a recorder may evict an idle counter.
const FRESH_FOR: Nanos = 1_000_000_000;

/// The addresses of the call's name, the metric and the label's value.
type Key = [usize; 4];

struct Handle {
    counter: Counter,
    /// The recorder's address, so that one that is installed late is noticed.
    recorder: usize,
    since: Time,
}

std::thread_local! {
    static HANDLES: RefCell<BTreeMap<Key, Handle>> = const { RefCell::new(BTreeMap::new()) };
}

pub(super) fn add(
    metric: &'static str,
    name: Name,
    (label, value): (&'static str, &'static str),
    now: Time,
) {
    let recorder = metrics::with_recorder(|recorder| core::ptr::from_ref(recorder).addr());
    let [address, length] = name.identity();
    let key = [address, length, metric.as_ptr().addr(), value.as_ptr().addr()];
    // Each test has a recorder of its own, perhaps where the last one was, and a clock to go with it.
    let is_fresh = |handle: &Handle| {
        handle.recorder == recorder
            && (now == handle.since || (now.abs_diff(handle.since) < FRESH_FOR && !is_virtual()))
    };
    let is_counted = HANDLES.try_with(|handles| {
        handles
            .borrow()
            .get(&key)
            .filter(|handle| is_fresh(handle))
            .map(|handle| handle.counter.increment(1))
    });
    if is_counted != Ok(Some(())) {
        let counter = metrics::counter!(target: "retry_runtime", metric, "name" => name.get(), label => value);
        counter.increment(1);
        let _ = HANDLES.try_with(|handles| {
            handles.borrow_mut().insert(key, Handle { counter, recorder, since: now })
        });
    }
}
