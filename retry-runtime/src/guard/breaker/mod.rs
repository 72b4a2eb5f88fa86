//! Failing at once while a dependency is down.

mod circuit;
#[cfg(feature = "serde")]
mod config;
pub(crate) mod core;
mod hold;
pub(crate) mod settings;
mod state;
mod tally;

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use self::core::BreakerCore;
use self::settings::{Settings, Setup};
pub use self::state::{BreakerState, Transition};
use self::tally::Rule;
use super::shared::{Lazy, shared_guard};
use crate::invalid::{InvalidSetting, or_panic};

/// Fails calls at once while a dependency is down, and lets one through now and then to find out
/// whether it is back.
///
/// It counts calls, not attempts. A call fails if it ends on a retryable error,
/// [`GiveUp`](crate::Verdict::GiveUp) or a time limit; a [`Final`](crate::Verdict::Final) error
/// is an answer, and counts as healthy. A call that was throttled, or cut off before it had a fair
/// chance, counts as neither.
///
/// ```
/// use retry_runtime::{Breaker, BreakerState, retry};
/// use std::{io, time::Duration};
///
/// static BREAKER: Breaker = Breaker::consecutive(2, Duration::from_secs(5));
///
/// #[retry(base = "1ms", breaker = BREAKER)]
/// fn connect() -> io::Result<()> {
///     Err(io::ErrorKind::ConnectionRefused.into())
/// }
///
/// assert!(connect().is_err() && connect().is_err());
/// assert_eq!(BREAKER.state(), BreakerState::Open);
/// ```
#[must_use = "a breaker does nothing until calls share it"]
pub struct Breaker(pub(crate) Lazy<BreakerCore>);

shared_guard!(Breaker, BreakerCore);

// A hook runs after its transition is complete, so its panic leaves nothing half done.
impl UnwindSafe for Breaker {}
impl RefUnwindSafe for Breaker {}

impl Breaker {
    /// Opens after `failures` failed calls in a row, and probes after `open_for`.
    ///
    /// # Panics
    ///
    /// If either is zero. In a `static`, that is a compile error.
    #[track_caller]
    pub const fn consecutive(failures: u32, open_for: Duration) -> Self {
        Self::with(or_panic(Settings::new(Rule::consecutive(failures), open_for)))
    }

    /// [`consecutive`](Self::consecutive), for values that are known only at run time.
    ///
    /// # Errors
    ///
    /// If either is zero.
    pub fn try_consecutive(failures: u32, open_for: Duration) -> Result<Self, InvalidSetting> {
        Settings::new(Rule::consecutive(failures), open_for).map(Self::with)
    }

    /// Opens when at least `rate` of the last `window` calls have failed, and probes after
    /// `open_for`. It stays closed until the window is full, or holds
    /// [`with_min_calls`](Self::with_min_calls).
    ///
    /// ```
    /// # use {retry_runtime::{Breaker, BreakerState}, std::time::Duration};
    /// static BREAKER: Breaker =
    ///     Breaker::failure_rate(0.5, 100, Duration::from_secs(5)).with_min_calls(20);
    /// assert_eq!(BREAKER.state(), BreakerState::Closed);
    /// ```
    ///
    /// # Panics
    ///
    /// If `rate` is not above 0 and at most 1, `window` is not from 1 to 100,000, or `open_for`
    /// is zero. In a `static`, that is a compile error.
    #[track_caller]
    pub const fn failure_rate(rate: f64, window: u32, open_for: Duration) -> Self {
        Self::with(or_panic(Settings::new(Rule::failure_rate(rate, window), open_for)))
    }

    /// [`failure_rate`](Self::failure_rate), for values that are known only at run time.
    ///
    /// # Errors
    ///
    /// Where `failure_rate` would panic.
    pub fn try_failure_rate(
        rate: f64,
        window: u32,
        open_for: Duration,
    ) -> Result<Self, InvalidSetting> {
        Settings::new(Rule::failure_rate(rate, window), open_for).map(Self::with)
    }

    const fn with(settings: Settings) -> Self {
        Self(Lazy::new(Setup::of(settings)))
    }

    /// Sets the least number of calls that a failure rate is judged on.
    ///
    /// # Panics
    ///
    /// If `calls` is not from 1 to the window, or the rule is [`consecutive`](Self::consecutive).
    #[track_caller]
    pub const fn with_min_calls(mut self, calls: u32) -> Self {
        let settings = &mut self.0.change().settings;
        settings.rule = or_panic(settings.rule.with_min_calls(calls));
        self
    }

    /// [`with_min_calls`](Self::with_min_calls), for a value that is known only at run time.
    ///
    /// # Errors
    ///
    /// Where `with_min_calls` would panic.
    pub fn try_with_min_calls(self, calls: u32) -> Result<Self, InvalidSetting> {
        self.0.settings().settings.rule.with_min_calls(calls).map(|_| self.with_min_calls(calls))
    }

    /// Counts an attempt that takes `threshold` or longer as failed, even if it succeeds or is
    /// dropped. Time in our own queues and between attempts is left out.
    ///
    /// # Panics
    ///
    /// If `threshold` is zero.
    #[track_caller]
    pub const fn with_slow_call(mut self, threshold: Duration) -> Self {
        let settings = &mut self.0.change().settings;
        *settings = or_panic(settings.with_slow_call(threshold));
        self
    }

    /// [`with_slow_call`](Self::with_slow_call), for a value that is known only at run time.
    ///
    /// # Errors
    ///
    /// If `threshold` is zero.
    pub fn try_with_slow_call(self, threshold: Duration) -> Result<Self, InvalidSetting> {
        self.0.settings().settings.with_slow_call(threshold).map(|_| self.with_slow_call(threshold))
    }

    /// Calls `hook` after each change of state, on the thread that caused it, with no lock held.
    ///
    /// ```
    /// # use {retry_runtime::Breaker, std::time::Duration};
    /// static BREAKER: Breaker = Breaker::consecutive(3, Duration::from_secs(5))
    ///     .on_transition(|change| eprintln!("inventory: {} to {}", change.from, change.to));
    /// BREAKER.force_open();
    /// ```
    pub const fn on_transition(mut self, hook: fn(Transition)) -> Self {
        self.0.change().hook = Some(hook);
        self
    }

    /// [`on_transition`](Self::on_transition) for a closure that captures, which cannot be `const`.
    pub fn on_transition_with(mut self, hook: impl Fn(Transition) + Send + Sync + 'static) -> Self {
        self.0.change().closure = Some(Arc::new(hook));
        self
    }

    /// What a call would find now. Once the open period is over this is `HalfOpen`, though the
    /// hook hears of that only when a call arrives.
    #[must_use]
    pub fn state(&self) -> BreakerState {
        self.0.core().state()
    }

    /// Rejects every call, with no probes, until [`reset`](Self::reset).
    pub fn force_open(&self) {
        self.0.core().force_open();
    }

    /// Closes it, and forgets past calls.
    pub fn reset(&self) {
        self.0.core().reset();
    }
}

impl fmt::Debug for Breaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Breaker").field("state", &self.state()).finish_non_exhaustive()
    }
}
