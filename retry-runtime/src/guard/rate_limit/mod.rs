//! A limit on attempts in a span of time.

#[cfg(feature = "serde")]
mod config;
pub(crate) mod core;
mod hold;
pub(crate) mod schedule;

use std::fmt;
use std::time::Duration;

use self::core::RateLimitCore;
use self::schedule::Settings;
use super::shared::{Lazy, shared_guard};
use crate::invalid::{InvalidSetting, or_panic};

/// Keeps to a quota, by making each attempt wait for its turn.
///
/// Turns are evenly spaced, and callers get them in the order in which they came. Retries and
/// hedges need a turn too. When an attempt is [throttled](crate::Verdict::Throttled) with a hint,
/// every caller waits for that long.
///
/// ```
/// use retry_runtime::{RateLimit, retry};
/// use std::io;
/// use std::time::{Duration, Instant};
///
/// static QUOTA: RateLimit = RateLimit::new(100, Duration::from_secs(1));
///
/// #[retry(rate_limit = QUOTA)]
/// fn search() -> io::Result<()> {
///     Ok(())
/// }
///
/// let start = Instant::now();
/// (0..4).try_for_each(|_| search())?;
/// assert!(start.elapsed() >= Duration::from_millis(30));
/// # io::Result::Ok(())
/// ```
#[must_use = "a rate limit does nothing until calls share it"]
pub struct RateLimit(pub(crate) Lazy<RateLimitCore>);

shared_guard!(RateLimit, RateLimitCore);

impl RateLimit {
    /// Lets no span of length `per` hold more than `calls` attempts, even after an idle time.
    ///
    /// A caller whose turn would come too late for its deadline is refused at once with
    /// [`Aborted::RateLimited`](crate::Aborted::RateLimited), and uses no turn.
    ///
    /// # Panics
    ///
    /// If either is zero. In a `static`, that is a compile error.
    #[track_caller]
    pub const fn new(calls: u32, per: Duration) -> Self {
        Self(Lazy::new(or_panic(Settings::new(calls, per))))
    }

    /// [`new`](Self::new), for values that are known only at run time.
    ///
    /// # Errors
    ///
    /// If either is zero.
    pub fn try_new(calls: u32, per: Duration) -> Result<Self, InvalidSetting> {
        Settings::new(calls, per).map(Lazy::new).map(Self)
    }

    /// Lets `burst` attempts go at once, after a quiet time. A span of length `per` can then hold
    /// `calls + burst - 1` of them.
    ///
    /// ```
    /// # use {retry_runtime::RateLimit, std::time::Duration};
    /// // A server that allows 100 in any second sees no more than that.
    /// static QUOTA: RateLimit = RateLimit::new(91, Duration::from_secs(1)).with_burst(10);
    /// assert_eq!(QUOTA.queued(), 0);
    /// ```
    ///
    /// # Panics
    ///
    /// If `burst` is 0. In a `static`, that is a compile error.
    #[track_caller]
    pub const fn with_burst(mut self, burst: u32) -> Self {
        let settings = self.0.change();
        *settings = or_panic(settings.with_burst(burst));
        self
    }

    /// [`with_burst`](Self::with_burst), for a value that is known only at run time.
    ///
    /// # Errors
    ///
    /// If `burst` is 0.
    pub fn try_with_burst(self, burst: u32) -> Result<Self, InvalidSetting> {
        self.0.settings().with_burst(burst).map(|_| self.with_burst(burst))
    }

    /// Also refuses a caller whose turn is further off than `max_wait`. With zero, nobody waits.
    ///
    /// ```
    /// # use {retry_runtime::{Aborted, Policy, RateLimit}, std::time::Duration};
    /// let quota = RateLimit::new(1, Duration::from_secs(3600)).with_max_wait(Duration::ZERO);
    /// let call = || Policy::DEFAULT.builder().rate_limit(&quota).run(|| Ok(()));
    /// assert!(matches!((call(), call()), (Ok(()), Err(Aborted::RateLimited { .. }))));
    /// ```
    pub const fn with_max_wait(mut self, max_wait: Duration) -> Self {
        let settings = self.0.change();
        *settings = settings.with_max_wait(max_wait);
        self
    }

    /// The callers that are waiting for a turn now.
    #[must_use]
    pub fn queued(&self) -> usize {
        self.0.core().queued()
    }
}

impl fmt::Debug for RateLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RateLimit").field("queued", &self.queued()).finish_non_exhaustive()
    }
}
