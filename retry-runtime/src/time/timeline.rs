//! The state of this thread's virtual clocks.

use core::cell::{Cell, RefCell};
use core::time::Duration;
use std::rc::Rc;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time::Instant;
use std::vec::Vec;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time::Instant;

use crate::nanos::{Nanos, nanos};
use crate::schedule::random::Seeded;

std::thread_local! {
    /// The clocks that are alive on this thread, innermost last.
    pub(super) static CLOCKS: RefCell<Vec<Rc<Timeline>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Debug)]
pub(super) struct Timeline {
    pub(super) origin: Instant,
    pub(super) elapsed: Cell<Nanos>,
    pub(super) waits: RefCell<Vec<Duration>>,
    /// What a seeded clock took the place of.
    pub(super) outer_generator: Cell<Option<Seeded>>,
}

impl Timeline {
    pub(super) fn now(&self) -> Instant {
        self.origin + Duration::from_nanos(self.elapsed.get())
    }

    pub(super) fn advance(&self, by: Duration) {
        self.elapsed.set(self.elapsed.get().saturating_add(nanos(by)));
    }
}

fn innermost<T>(read: impl FnOnce(&Timeline) -> T) -> Option<T> {
    CLOCKS.try_with(|clocks| clocks.borrow().last().map(|timeline| read(timeline))).ok()?
}

pub(super) fn now() -> Option<Instant> {
    innermost(Timeline::now)
}

/// Whether there was a clock to move.
pub(super) fn skip(by: Duration) -> bool {
    innermost(|timeline| timeline.advance(by)).is_some()
}

/// Whether there was a clock to record the wait.
pub(super) fn record(wait: Duration) -> bool {
    skip(wait);
    innermost(|timeline| timeline.waits.borrow_mut().push(wait)).is_some()
}
