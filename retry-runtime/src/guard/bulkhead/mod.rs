//! A limit on the calls in flight.

#[cfg(feature = "serde")]
mod config;
pub(crate) mod core;
mod hold;

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

pub use self::core::Slot;
use self::core::{BulkheadCore, Settings};
use super::shared::{Lazy, shared_guard};
use crate::invalid::{InvalidSetting, or_panic};

/// Stops one slow dependency from tying up every thread or task.
///
/// A call holds its slot from its first attempt to its result, waits included. Blocking and async
/// callers can share one bulkhead.
///
/// ```
/// use retry_runtime::{Bulkhead, retry};
/// use std::io;
///
/// static SLOTS: Bulkhead = Bulkhead::new(20);
///
/// #[retry(bulkhead = SLOTS)]
/// fn free_during_call() -> io::Result<usize> {
///     Ok(SLOTS.available())
/// }
///
/// assert_eq!(free_during_call()?, 19);
/// assert_eq!(SLOTS.available(), 20);
/// # io::Result::Ok(())
/// ```
#[must_use = "a bulkhead does nothing until calls share it"]
pub struct Bulkhead(pub(crate) Lazy<BulkheadCore>);

shared_guard!(Bulkhead, BulkheadCore);

impl Bulkhead {
    /// Admits `slots` calls at a time, and rejects others at once with
    /// [`Aborted::Full`](crate::Aborted::Full).
    ///
    /// # Panics
    ///
    /// If `slots` is 0. In a `static`, that is a compile error.
    #[track_caller]
    pub const fn new(slots: usize) -> Self {
        Self(Lazy::new(or_panic(Settings::new(slots))))
    }

    /// [`new`](Self::new), for a value that is known only at run time.
    ///
    /// # Errors
    ///
    /// If `slots` is 0.
    pub fn try_new(slots: usize) -> Result<Self, InvalidSetting> {
        Settings::new(slots).map(Lazy::new).map(Self)
    }

    /// Lets up to `queue` calls wait for a slot, first come first served, for at most `max_wait`.
    ///
    /// ```
    /// # use {retry_runtime::Bulkhead, std::time::Duration};
    /// static SLOTS: Bulkhead = Bulkhead::new(20).with_queue(100, Duration::from_millis(50));
    /// assert_eq!(SLOTS.queued(), 0);
    /// ```
    ///
    /// # Panics
    ///
    /// If `queue` or `max_wait` is zero. In a `static`, that is a compile error.
    #[track_caller]
    pub const fn with_queue(mut self, queue: usize, max_wait: Duration) -> Self {
        let settings = self.0.change();
        *settings = or_panic(settings.with_queue(queue, max_wait));
        self
    }

    /// [`with_queue`](Self::with_queue), for values that are known only at run time.
    ///
    /// # Errors
    ///
    /// If `queue` or `max_wait` is zero.
    pub fn try_with_queue(self, queue: usize, max_wait: Duration) -> Result<Self, InvalidSetting> {
        self.0.settings().with_queue(queue, max_wait).map(|_| self.with_queue(queue, max_wait))
    }

    /// The slots that are free now.
    #[must_use]
    pub fn available(&self) -> usize {
        self.0.core().available()
    }

    /// The calls that are waiting for a slot now.
    #[must_use]
    pub fn queued(&self) -> usize {
        self.0.core().queued()
    }

    /// Takes a slot if one is free, for work that is not retried. It never queues.
    ///
    /// ```
    /// let bulkhead = retry_runtime::Bulkhead::new(1);
    /// let slot = bulkhead.try_acquire();
    /// assert!(slot.is_some() && bulkhead.try_acquire().is_none());
    /// ```
    #[inline]
    #[must_use]
    pub fn try_acquire(&self) -> Option<Slot<'_>> {
        let core = self.0.core();
        core.try_acquire().then(|| Slot(Cow::Borrowed(core)))
    }
}

impl fmt::Debug for Bulkhead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bulkhead")
            .field("available", &self.available())
            .field("queued", &self.queued())
            .finish_non_exhaustive()
    }
}
