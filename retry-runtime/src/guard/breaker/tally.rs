//! When a closed breaker opens.

use std::collections::VecDeque;

use crate::invalid::{InvalidSetting, require};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rule {
    Consecutive { failures: u32 },
    FailureRate { rate: f64, window: u32, min_calls: u32 },
}

impl Rule {
    pub(super) const fn consecutive(failures: u32) -> Result<Self, InvalidSetting> {
        require!(failures > 0, "failures", "must be at least 1");
        Ok(Self::Consecutive { failures })
    }

    pub(super) const fn failure_rate(rate: f64, window: u32) -> Result<Self, InvalidSetting> {
        require!(
            rate > 0.0 && rate <= 1.0,
            "failure_rate",
            "must be above 0 and at most 1; write 0.5 for 50 %"
        );
        require!(window > 0 && window <= 100_000, "window", "must be from 1 to 100,000 calls");
        Ok(Self::FailureRate { rate, window, min_calls: window })
    }

    pub(super) const fn with_min_calls(self, min_calls: u32) -> Result<Self, InvalidSetting> {
        let Self::FailureRate { rate, window, .. } = self else {
            return Err(InvalidSetting::new(
                "min_calls",
                "`min_calls` needs a `failure_rate` rule",
            ));
        };
        require!(min_calls > 0 && min_calls <= window, "min_calls", "must be from 1 to `window`");
        Ok(Self::FailureRate { rate, window, min_calls })
    }
}

/// The recent calls, as far as a rule needs them.
pub(super) struct Tally {
    rule: Rule,
    window: usize,
    failures: u32,
    /// Whether each call in the window failed, oldest first. Empty under the consecutive rule.
    recent: VecDeque<bool>,
}

impl Tally {
    pub(super) fn new(rule: Rule) -> Self {
        let window = match rule {
            Rule::Consecutive { .. } => 0,
            Rule::FailureRate { window, .. } => window as usize,
        };
        Self { rule, window, failures: 0, recent: VecDeque::with_capacity(window) }
    }

    /// Counts a call, and says whether the breaker should open.
    #[inline]
    pub(super) fn trips_on(&mut self, failed: bool) -> bool {
        match self.rule {
            Rule::Consecutive { failures } => {
                self.failures = if failed { self.failures + 1 } else { 0 };
                self.failures >= failures
            }
            Rule::FailureRate { rate, window, min_calls } => {
                self.slide(failed);
                let calls = u32::try_from(self.recent.len()).unwrap_or(window);
                calls >= min_calls && f64::from(self.failures) / f64::from(calls) >= rate
            }
        }
    }

    #[inline]
    pub(super) fn slide(&mut self, failed: bool) {
        if self.recent.len() == self.window && self.recent.pop_front() == Some(true) {
            self.failures -= 1;
        }
        self.recent.push_back(failed);
        self.failures += u32::from(failed);
    }

    /// Once the window has its least number of calls, a healthy one can only lower the rate. An
    /// open breaker's window is empty.
    #[inline]
    pub(super) fn can_defer(&self) -> bool {
        matches!(self.rule, Rule::FailureRate { min_calls, .. } if self.recent.len() >= min_calls as usize)
    }

    /// Whether one more healthy call would change nothing.
    #[inline]
    pub(super) fn is_spotless(&self) -> bool {
        self.failures == 0 && self.recent.len() == self.window
    }

    pub(super) fn has_failures(&self) -> bool {
        self.failures > 0
    }

    pub(super) fn clear(&mut self) {
        self.failures = 0;
        self.recent.clear();
    }
}
