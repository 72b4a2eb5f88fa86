//! Test retried functions without waiting, and without changing them.
//!
//! ```
//! use retry_runtime::{retry, test_util::VirtualClock};
//!
//! #[retry(base = "1m", cap = "1h", attempts = 4, jitter = "none")]
//! fn connect() -> Result<(), &'static str> {
//!     Err("refused")
//! }
//!
//! let clock = VirtualClock::start();
//! assert_eq!(connect(), Err("refused"));
//! assert_eq!(clock.waits().len(), 3);
//! assert_eq!(clock.elapsed().as_secs(), 7 * 60);
//! ```

use core::cell::{Cell, RefCell};
use core::time::Duration;
use std::rc::Rc;
use std::vec::Vec;

use super::clock::{self, Instant};
use super::timeline::{self, CLOCKS, Timeline};
use crate::schedule::random::{Seeded, ThreadRandom};

/// While it is alive, backoff waits on this thread are recorded and take no real time, nor does
/// a wait for a rate limit, and deadlines, breakers and pacers read its time. Other threads are not affected, except that an
/// isolated worker gets a clock of its own, which starts at the same time.
///
/// Waiting on something that really runs still takes real time: a bulkhead's queue, an isolated
/// worker, a hedge, or an async attempt under a time limit. For async code, use tokio's paused time.
#[derive(Debug)]
#[must_use = "the real clock returns when this is dropped"]
pub struct VirtualClock {
    timeline: Rc<Timeline>,
}

impl VirtualClock {
    /// Stops this thread's clock. Waits stay random.
    pub fn start() -> Self {
        Self::at(clock::instant())
    }

    fn at(origin: Instant) -> Self {
        let timeline = Rc::new(Timeline {
            origin,
            elapsed: Cell::new(0),
            waits: RefCell::default(),
            outer_generator: Cell::new(None),
        });
        CLOCKS.with_borrow_mut(|clocks| clocks.push(Rc::clone(&timeline)));
        Self { timeline }
    }

    /// Also makes this thread's draws depend on `seed` alone.
    ///
    /// ```
    /// # use retry_runtime::{Policy, test_util::VirtualClock};
    /// let draw = || {
    ///     let _clock = VirtualClock::seeded(7);
    ///     Policy::DEFAULT.delay(0)
    /// };
    /// assert_eq!(draw(), draw());
    /// ```
    pub fn seeded(seed: u64) -> Self {
        let clock = Self::start();
        clock.timeline.outer_generator.set(Some(ThreadRandom::replace(Seeded::exactly(seed))));
        clock
    }

    /// The backoff waits so far, in order.
    #[must_use]
    pub fn waits(&self) -> Vec<Duration> {
        self.timeline.waits.borrow().clone()
    }

    /// The virtual time since the start.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.timeline.elapsed.get())
    }

    /// The virtual time, from which to build an `Instant` deadline.
    #[must_use]
    pub fn now(&self) -> Instant {
        self.timeline.now()
    }

    /// Lets time pass without recording a wait: a slow attempt, or a breaker's open period.
    pub fn advance(&self, by: Duration) {
        self.timeline.advance(by);
    }
}

impl Drop for VirtualClock {
    fn drop(&mut self) {
        let _ = CLOCKS.try_with(|clocks| {
            let is_ours = |other: &Rc<Timeline>| Rc::ptr_eq(other, &self.timeline);
            let mut clocks = clocks.borrow_mut();
            if let Some(generator) = self.timeline.outer_generator.take() {
                // A seeded clock that outlives this one keeps its draws, and restores ours for us.
                let mut later = clocks.iter().skip_while(|other| !is_ours(other));
                match later.find(|other| other.outer_generator.get().is_some()) {
                    Some(heir) => heir.outer_generator.set(Some(generator)),
                    None => _ = ThreadRandom::replace(generator),
                }
            }
            clocks.retain(|other| !is_ours(other));
        });
    }
}

/// Gives `work` a clock that starts at this thread's virtual time, if there is one, so that on
/// another thread it reads its time limit as this one does.
pub(crate) fn carried_into<R>(work: impl FnOnce() -> R) -> impl FnOnce() -> R {
    let now = timeline::now();
    move || {
        let _clock = now.map(VirtualClock::at);
        work()
    }
}
