//! What a breaker is told.

use core::time::Duration;
use std::sync::Arc;

use super::state::Transition;
use super::tally::Rule;
use crate::invalid::{InvalidSetting, require};
use crate::nanos::{Nanos, nanos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub(crate) rule: Rule,
    pub(crate) open_for: Nanos,
    pub(crate) slow_call: Option<Nanos>,
}

impl Settings {
    pub(super) const fn new(
        rule: Result<Rule, InvalidSetting>,
        open_for: Duration,
    ) -> Result<Self, InvalidSetting> {
        require!(
            !open_for.is_zero(),
            "open_for",
            "must be above zero, or no call would ever be rejected"
        );
        match rule {
            Ok(rule) => Ok(Self { rule, open_for: nanos(open_for), slow_call: None }),
            Err(invalid) => Err(invalid),
        }
    }

    pub(super) const fn with_slow_call(self, threshold: Duration) -> Result<Self, InvalidSetting> {
        require!(!threshold.is_zero(), "slow_call", "must be above zero, or every call would fail");
        Ok(Self { slow_call: Some(nanos(threshold)), ..self })
    }
}

/// The settings, and the code that hears of each change of state.
#[derive(Clone)]
pub struct Setup {
    pub(crate) settings: Settings,
    pub(super) hook: Option<fn(Transition)>,
    pub(super) closure: Option<Arc<dyn Fn(Transition) + Send + Sync>>,
}

impl Setup {
    pub(crate) const fn of(settings: Settings) -> Self {
        Self { settings, hook: None, closure: None }
    }
}

/// Hooks cannot be compared or shown, so only the settings are.
impl PartialEq for Setup {
    fn eq(&self, other: &Self) -> bool {
        self.settings == other.settings
    }
}

impl core::fmt::Debug for Setup {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.settings.fmt(f)
    }
}
