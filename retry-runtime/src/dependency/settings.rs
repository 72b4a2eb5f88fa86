//! What a dependency is told, in place of what it would learn.

use core::time::Duration;

use crate::guard::{breaker, budget, bulkhead, rate_limit};
use crate::invalid::{InvalidSetting, or_panic, require};
use crate::nanos::{Nanos, nanos};
use crate::schedule::part::PartPolicy;
use crate::{Breaker, Budget, Bulkhead, Policy, RateLimit};

const USUAL_MAX_KEYS: usize = 10_000;

/// What is set by hand for a [`Dependency`](crate::Dependency). Whatever is left out is learnt.
///
/// A guard is given as a model. The dependency copies its settings and none of its state, and
/// makes one like it for each key. With the `serde` feature, this loads from a config file.
///
/// ```
/// use retry_runtime::{Bulkhead, Dependency, DependencySettings, Policy};
/// use std::time::Duration;
///
/// let settings = DependencySettings::new()
///     .with_policy(Policy::DEFAULT.with_attempts(2))
///     .with_bulkhead(&Bulkhead::new(20));
/// let payments = Dependency::new("payments", Duration::from_secs(5)).with_settings(settings);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use = "settings do nothing until a dependency is given them"]
pub struct DependencySettings {
    pub(super) deadline: Option<Nanos>,
    pub(super) timeout: Option<Nanos>,
    pub(super) hedge: Option<Nanos>,
    pub(super) max_keys: Option<usize>,
    pub(super) policy: Option<PartPolicy>,
    pub(super) breaker: Option<breaker::settings::Setup>,
    pub(super) budget: Option<budget::core::Settings>,
    pub(super) bulkhead: Option<bulkhead::core::Settings>,
    pub(super) rate_limit: Option<rate_limit::schedule::Settings>,
}

pub(super) const fn checked_deadline(deadline: Duration) -> Result<Nanos, InvalidSetting> {
    require!(!deadline.is_zero(), "deadline", "must be above zero, or no call would ever start");
    Ok(nanos(deadline))
}

const fn checked_timeout(timeout: Duration) -> Result<Nanos, InvalidSetting> {
    require!(!timeout.is_zero(), "timeout", "must be above zero, or every attempt would fail");
    Ok(nanos(timeout))
}

impl DependencySettings {
    /// Nothing is set by hand.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the deadline that the dependency was made with.
    ///
    /// # Panics
    ///
    /// If it is zero.
    #[track_caller]
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(or_panic(checked_deadline(deadline))), ..self }
    }

    /// Limits each attempt. That is never learnt, since only you know whether an attempt that is
    /// cut off is better than one that is slow.
    ///
    /// # Panics
    ///
    /// If it is zero.
    #[track_caller]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(or_panic(checked_timeout(timeout))), ..self }
    }

    /// Fixes the delay for calls that name `hedge` without one. It makes no other call hedge.
    pub fn with_hedge(self, delay: Duration) -> Self {
        Self { hedge: Some(nanos(delay)), ..self }
    }

    /// Bounds the keys that have state of their own. The default is 10,000.
    pub fn with_max_keys(self, keys: usize) -> Self {
        Self { max_keys: Some(keys).filter(|&keys| keys != USUAL_MAX_KEYS), ..self }
    }

    /// Fixes the waits and the count of attempts.
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy: Some(PartPolicy::whole(policy)), ..self }
    }

    /// Lets a breaker like this one decide when the dependency is down.
    pub fn with_breaker(self, like: &Breaker) -> Self {
        Self { breaker: Some(like.0.settings().clone()), ..self }
    }

    /// Lets a budget like this one decide whether to retry.
    pub fn with_budget(self, like: &Budget) -> Self {
        Self { budget: Some(*like.0.settings()), ..self }
    }

    /// Lets a bulkhead like this one decide how many calls may be in flight.
    pub fn with_bulkhead(self, like: &Bulkhead) -> Self {
        Self { bulkhead: Some(*like.0.settings()), ..self }
    }

    /// Lets a rate limit like this one decide how fast to send.
    pub fn with_rate_limit(self, like: &RateLimit) -> Self {
        Self { rate_limit: Some(*like.0.settings()), ..self }
    }

    pub(super) fn max_keys(&self) -> usize {
        self.max_keys.unwrap_or(USUAL_MAX_KEYS)
    }
}
