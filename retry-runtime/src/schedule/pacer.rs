//! A schedule stepped by hand.

use core::fmt;
use core::time::Duration;
use std::sync::Arc;

use super::cursor::Cursor;
use super::random::ThreadRandom;
use crate::invalid::{InvalidSetting, require};
use crate::nanos::nanos;
use crate::time::clock::{self, Instant};
use crate::time::own_sleep::Wait;
use crate::time::sleep::{self, Alarm};
use crate::{Jitter, Policy};

/// A schedule stepped by hand, for a loop that you own, such as one that reconnects.
///
/// It never runs out: the policy's count of attempts is not used.
///
/// ```
/// use retry_runtime::{Pacer, Policy};
/// use std::time::Duration;
///
/// let mut pacer = Pacer::new(Policy::from_base(Duration::from_millis(1)));
/// for connected in [false, false, true] {
///     if connected { pacer.reset() } else { pacer.wait() }
/// }
/// assert_eq!(pacer.step(), 0);
/// ```
#[derive(Clone)]
#[must_use = "a pacer does nothing until it is stepped"]
pub struct Pacer {
    policy: Policy,
    cursor: Cursor,
    idle_reset: Option<Duration>,
    /// The last advance, and how long after it the schedule starts afresh.
    lapses: Option<(Instant, Duration)>,
    clock: Option<Arc<dyn Fn() -> Instant + Send + Sync>>,
}

impl Pacer {
    /// Steps through `policy`. Its `reset_after` counts from the end of the last wait.
    pub const fn new(policy: Policy) -> Self {
        Self { policy, cursor: Cursor::START, idle_reset: None, lapses: None, clock: None }
    }

    /// Ceilings of `min(first + n × step, max)`.
    ///
    /// ```
    /// # use {retry_runtime::{Jitter, Pacer}, std::time::Duration};
    /// let second = Duration::from_secs(1);
    /// let mut pacer = Pacer::linear(Duration::ZERO, second, 3 * second, Jitter::NONE)?;
    /// assert_eq!([(); 5].map(|()| pacer.advance().as_secs()), [0, 1, 2, 3, 3]);
    /// # Ok::<(), retry_runtime::InvalidSetting>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `step` or `max` is zero: such a loop would never slow down.
    pub const fn linear(
        first: Duration,
        step: Duration,
        max: Duration,
        jitter: Jitter,
    ) -> Result<Self, InvalidSetting> {
        require!(!step.is_zero(), "step", "must be above zero");
        require!(!max.is_zero(), "max", "must be above zero");
        Ok(Self::new(Policy::from_base(first).with_step(step).with_cap(max).with_jitter(jitter)))
    }

    /// No wait at first, then exactly `interval` each time.
    ///
    /// # Errors
    ///
    /// If `interval` is zero.
    pub const fn constant(interval: Duration) -> Result<Self, InvalidSetting> {
        require!(!interval.is_zero(), "interval", "must be above zero");
        Self::linear(Duration::ZERO, interval, interval, Jitter::NONE)
    }

    /// Starts afresh once `idle` has passed since the last [`advance`](Self::advance). That time
    /// includes the wait, so choose a multiple of the cap.
    pub const fn with_idle_reset(mut self, idle: Duration) -> Self {
        self.idle_reset = Some(idle);
        self
    }

    /// Replaces the clock that idle time is read from, for tests.
    pub fn with_clock(mut self, now: impl Fn() -> Instant + Send + Sync + 'static) -> Self {
        self.clock = Some(Arc::new(now));
        self
    }

    /// The number of advances since the last reset.
    #[must_use]
    pub fn step(&self) -> u32 {
        self.position().step
    }

    /// Draws a wait for the current step, and stays there. Each draw is fresh.
    #[inline]
    #[must_use]
    pub fn peek(&self) -> Duration {
        Duration::from_nanos(self.position().advance(&self.policy, &mut ThreadRandom))
    }

    /// Draws a wait for the current step, and moves to the next.
    #[inline]
    pub fn advance(&mut self) -> Duration {
        self.cursor = self.position();
        let wait = Duration::from_nanos(self.cursor.advance(&self.policy, &mut ThreadRandom));
        if self.idle_reset.is_some() || self.policy.reset_after.is_some() {
            self.start_idling(wait);
        }
        wait
    }

    /// [Advances](Self::advance), and blocks this thread for that wait.
    pub fn wait(&mut self) {
        sleep::block(self.advance());
    }

    /// [Advances](Self::advance) at once, and returns that wait as a future for any executor.
    pub fn wait_async(&mut self) -> impl Future<Output = ()> + Send + use<> {
        let wait = self.advance();
        let alarm = Alarm::can_start(nanos(wait)).then(|| Alarm::after(nanos(wait)));
        // With no timer, blocking the task is better than letting its loop spin.
        async move {
            match alarm {
                Some(alarm) => alarm.await,
                None => sleep::block(wait),
            }
        }
    }

    /// Goes back to step 0.
    pub fn reset(&mut self) {
        (self.cursor, self.lapses) = (Cursor::START, None);
    }

    /// Goes back to step 1, so that a schedule that starts at zero waits before the next attempt.
    pub fn reset_to_delay(&mut self) {
        self.reset();
        self.advance();
    }

    /// A copy at step 0.
    pub fn fresh(&self) -> Self {
        let mut copy = self.clone();
        copy.reset();
        copy
    }

    #[inline]
    fn position(&self) -> Cursor {
        match self.lapses {
            Some((since, idle)) if self.now().saturating_duration_since(since) >= idle => {
                Cursor::START
            }
            _ => self.cursor,
        }
    }

    fn start_idling(&mut self, wait: Duration) {
        let healthy = self.policy.reset_after.map(|after| wait + Duration::from_nanos(after.get()));
        let idle = healthy.into_iter().chain(self.idle_reset).min();
        self.lapses = idle.map(|idle| (self.now(), idle));
    }

    fn now(&self) -> Instant {
        self.clock.as_ref().map_or_else(clock::instant, |now| now())
    }
}

impl fmt::Debug for Pacer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pacer")
            .field("policy", &self.policy)
            .field("step", &self.step())
            .finish_non_exhaustive()
    }
}
