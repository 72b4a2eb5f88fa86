//! The settings of a schedule. `waits` turns them into durations.

use core::num::{NonZeroU32, NonZeroU64};
use core::time::Duration;

use super::backoff::Backoff;
use super::jitter::Jitter;
use crate::invalid::{InvalidSetting, or_panic, require};
use crate::nanos::{Nanos, min, nanos};

/// How many attempts to make, and how long to wait between them.
///
/// It is `Copy`, and every constructor is `const`. The `with_` methods never panic: a value that
/// makes no sense acts as the nearest one that does. Durations saturate at about 584 years.
///
/// ```
/// use retry_runtime::{Jitter, Policy};
/// use std::time::Duration;
///
/// const POLICY: Policy = Policy::new(Duration::from_millis(8), Duration::from_millis(40), 5)
///     .with_jitter(Jitter::HALF);
///
/// assert_eq!(POLICY.ceiling(2), Duration::from_millis(32));
/// assert!(POLICY.delay(2) >= Duration::from_millis(16));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a policy does nothing until it is run"]
pub struct Policy {
    /// As given, even above the cap, so that the order of the `with_` calls does not matter.
    pub(crate) base: Nanos,
    pub(crate) cap: Nanos,
    pub(crate) backoff: Backoff,
    pub(crate) first_wait: Option<Nanos>,
    pub(crate) reset_after: Option<NonZeroU64>,
    pub(crate) max_retry_after: Nanos,
    pub(crate) jitter: Jitter,
    /// `None` is unlimited.
    pub(crate) attempts: Option<NonZeroU32>,
}

impl Policy {
    /// 3 attempts, with full jitter under a ceiling that doubles from 100 ms up to 20 s.
    pub const DEFAULT: Self = Self::from_base(Duration::from_millis(100));

    /// Exponential backoff with full jitter. `attempts` includes the first.
    ///
    /// # Panics
    ///
    /// If `attempts` is 0 or `base` is above `cap`. In a `const`, that is a compile error.
    #[inline]
    #[track_caller]
    pub const fn new(base: Duration, cap: Duration, attempts: u32) -> Self {
        or_panic(Self::try_new(base, cap, attempts))
    }

    /// [`new`](Self::new), for values that are known only at run time.
    ///
    /// # Errors
    ///
    /// If `attempts` is 0 or `base` is above `cap`.
    #[inline]
    pub const fn try_new(
        base: Duration,
        cap: Duration,
        attempts: u32,
    ) -> Result<Self, InvalidSetting> {
        require!(attempts > 0, "attempts", "must be at least 1: it includes the first attempt");
        require!(base.as_nanos() <= cap.as_nanos(), "base", "must not be above `cap`");
        Ok(Self::from_base(base).with_cap(cap).with_attempts(attempts))
    }

    /// The defaults with another base. The cap is 20 s, or `base` if that is higher.
    #[inline]
    pub const fn from_base(base: Duration) -> Self {
        const USUAL_CAP: Nanos = nanos(Duration::from_secs(20));
        let base = nanos(base);
        Self {
            base,
            cap: if base > USUAL_CAP { base } else { USUAL_CAP },
            backoff: Backoff::Doubling,
            first_wait: None,
            reset_after: None,
            max_retry_after: nanos(Duration::from_secs(60)),
            jitter: Jitter::FULL,
            attempts: NonZeroU32::new(3),
        }
    }

    /// Sets the number of attempts, the first included. 0 acts as 1.
    #[inline]
    pub const fn with_attempts(mut self, attempts: u32) -> Self {
        self.attempts = NonZeroU32::new(if attempts == 0 { 1 } else { attempts });
        self
    }

    /// Removes the limit on attempts.
    #[inline]
    pub const fn with_unlimited_attempts(mut self) -> Self {
        self.attempts = None;
        self
    }

    /// Sets the ceiling of the first wait. A base above the cap acts as the cap.
    #[inline]
    pub const fn with_base(mut self, base: Duration) -> Self {
        self.base = nanos(base);
        self
    }

    /// Sets the longest that a backoff wait can be.
    #[inline]
    pub const fn with_cap(mut self, cap: Duration) -> Self {
        self.cap = nanos(cap);
        self
    }

    /// Makes the ceiling `base × 2^n`, or keeps the factor if it is exponential already.
    #[inline]
    pub const fn with_exponential_backoff(mut self) -> Self {
        if !matches!(self.backoff, Backoff::Exponential(_)) {
            self.backoff = Backoff::Doubling;
        }
        self
    }

    /// Makes the ceiling `base × factor^n`. A factor below 1, or NaN, acts as 1.
    #[inline]
    pub const fn with_factor(mut self, factor: f64) -> Self {
        self.backoff = Backoff::exponential(factor);
        self
    }

    /// Makes the ceiling `base + n × base`, or keeps the step if it is linear already.
    #[inline]
    pub const fn with_linear_backoff(mut self) -> Self {
        if !matches!(self.backoff, Backoff::Linear(_)) {
            self.backoff = Backoff::Multiples;
        }
        self
    }

    /// Makes the ceiling `base + n × step`.
    #[inline]
    pub const fn with_step(mut self, step: Duration) -> Self {
        self.backoff =
            if step.is_zero() { Backoff::Constant } else { Backoff::Linear(nanos(step)) };
        self
    }

    /// Makes every ceiling `base`.
    #[inline]
    pub const fn with_constant_backoff(mut self) -> Self {
        self.backoff = Backoff::Constant;
        self
    }

    /// Sets how each wait is spread under its ceiling.
    #[inline]
    pub const fn with_jitter(mut self, jitter: Jitter) -> Self {
        self.jitter = jitter;
        self
    }

    /// Replaces the first wait with exactly `wait`, or the cap if that is lower. Zero gives one
    /// immediate retry. Later waits are unchanged.
    #[inline]
    pub const fn with_first_wait(mut self, wait: Duration) -> Self {
        self.first_wait = Some(nanos(wait));
        self
    }

    /// Starts the waits afresh when an attempt ran for `healthy_for` before it failed. The count
    /// of attempts and the deadline go on. It needs a clock, so it has no effect without `std`.
    #[inline]
    pub const fn with_reset_after(mut self, healthy_for: Duration) -> Self {
        self.reset_after =
            NonZeroU64::new(if healthy_for.is_zero() { 1 } else { nanos(healthy_for) });
        self
    }

    /// Sets the longest server hint that is obeyed; a longer one ends the call. The default is 60 s.
    #[inline]
    pub const fn with_max_retry_after(mut self, longest: Duration) -> Self {
        self.max_retry_after = nanos(longest);
        self
    }

    /// The number of attempts, the first included; `None` if unlimited.
    #[must_use]
    pub const fn attempts(&self) -> Option<u32> {
        match self.attempts {
            Some(attempts) => Some(attempts.get()),
            None => None,
        }
    }

    /// The ceiling that the backoff grows from.
    #[must_use]
    pub const fn base(&self) -> Duration {
        Duration::from_nanos(min(self.base, self.cap))
    }

    /// The longest that a backoff wait can be.
    #[must_use]
    pub const fn cap(&self) -> Duration {
        Duration::from_nanos(self.cap)
    }

    /// The same waits, less the settings that have no effect. Equality and saving go by it.
    pub(crate) fn in_effect(mut self) -> Self {
        self.base = min(self.base, self.cap);
        let decorrelated = self.jitter == Jitter::DECORRELATED;
        if decorrelated || (self.base == 0 && self.backoff == Backoff::Multiples) {
            self.backoff = Backoff::Doubling;
        }
        if decorrelated && self.base == 0 {
            self.jitter = Jitter::FULL;
        }
        self
    }

    /// Whether another attempt may follow `made` of them.
    #[inline]
    pub(crate) const fn allows_more_than(&self, made: u32) -> bool {
        match self.attempts {
            Some(attempts) => made < attempts.get(),
            None => true,
        }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl PartialEq for Policy {
    fn eq(&self, other: &Self) -> bool {
        let in_effect = |policy: &Self| {
            let Self {
                base,
                cap,
                backoff,
                jitter,
                attempts,
                first_wait,
                reset_after,
                max_retry_after,
            } = policy.in_effect();
            (base, cap, backoff, jitter, attempts, first_wait, reset_after, max_retry_after)
        };
        in_effect(self) == in_effect(other)
    }
}

impl Eq for Policy {}
