//! The primitives under the guards, in one place so that loom can stand in for them. Only
//! `targets/loom` builds that way.

use core::time::Duration;
#[cfg(not(loom))]
use std::sync as primitives;

#[cfg(loom)]
use loom::sync as primitives;
use parking::Parker;
pub(crate) use primitives::atomic::{AtomicI64, AtomicU64};
pub(crate) use primitives::{Mutex, MutexGuard};

/// Nothing under a guard's lock can panic half way through a change, so its data stays sound.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Blocks this thread, and says whether it was woken before the time was up.
pub(crate) fn park(parker: &Parker, at_most: Duration) -> bool {
    // No time passes in a model.
    #[cfg(not(loom))]
    if let Some(until) = std::time::Instant::now().checked_add(at_most) {
        loop {
            if parker.park_deadline(until) {
                return true;
            } else if std::time::Instant::now() >= until {
                return false;
            }
        }
    }
    let _ = at_most;
    parker.park();
    true
}
