//! A policy's wait after each failure: cap first, then jitter.

use core::time::Duration;

use super::backoff::Backoff;
use super::jitter::Spread;
use super::policy::Policy;
use super::random::Range;
use crate::nanos::{Nanos, min, scale};

impl Policy {
    /// The limit of the wait after failure `n`, where the first failure is 0.
    ///
    /// ```
    /// # use {retry_runtime::Policy, std::time::Duration};
    /// let policy = Policy::new(Duration::from_millis(8), Duration::from_millis(40), 5);
    /// assert_eq!([0, 1, 2, 3].map(|n| policy.ceiling(n).as_millis()), [8, 16, 32, 40]);
    /// ```
    #[inline]
    #[must_use]
    pub const fn ceiling(&self, n: u32) -> Duration {
        let Range { low, span } = self.range(n, None);
        Duration::from_nanos(low + span)
    }

    /// A fresh random wait after failure `n`. It takes no lock, and differs from this thread's
    /// previous wait whenever the range holds more than one value.
    ///
    /// Decorrelated jitter takes `ceiling(n - 1)` for the previous wait; a call and a
    /// [`Pacer`](crate::Pacer) use the real one.
    ///
    /// ```
    /// let policy = retry_runtime::Policy::DEFAULT;
    /// assert!(policy.delay(3) < policy.ceiling(3));
    /// ```
    #[cfg(feature = "std")]
    #[inline]
    #[must_use]
    pub fn delay(&self, n: u32) -> Duration {
        use super::random::{Random, ThreadRandom};
        Duration::from_nanos(ThreadRandom.draw(self.range(n, None)))
    }

    /// The wait after failure `n` for a draw of your own: 0.0 gives the shortest, and 1.0 the
    /// ceiling. Other values are clamped, NaN to 1.
    ///
    /// ```
    /// let policy = retry_runtime::Policy::DEFAULT;
    /// assert_eq!(policy.delay_at(1, 0.25).as_millis(), 50);
    /// ```
    #[must_use]
    pub const fn delay_at(&self, n: u32, fraction: f64) -> Duration {
        let Range { low, span } = self.range(n, None);
        let offset = if fraction < 1.0 { min(scale(span, fraction), span) } else { span };
        Duration::from_nanos(low + offset)
    }

    #[inline(always)]
    pub(crate) const fn range(&self, n: u32, previous: Option<Nanos>) -> Range {
        if let (0, Some(wait)) = (n, self.first_wait) {
            return Range { low: min(wait, self.cap), span: 0 };
        }
        let ceiling = match self.jitter.0 {
            Spread::Decorrelated => self.decorrelated_ceiling(n, previous),
            _ => self.backoff.ceiling(self.base, self.cap, n),
        };
        self.jitter.range(self.base, ceiling)
    }

    #[inline]
    const fn decorrelated_ceiling(&self, n: u32, previous: Option<Nanos>) -> Nanos {
        let previous = match previous {
            // `first_wait` must not change the wait after it.
            Some(previous) if n != 1 || self.first_wait.is_none() => previous,
            _ => Backoff::Exponential(3.0).ceiling(self.base, self.cap, n),
        };
        min(previous.saturating_mul(3), self.cap)
    }
}
