//! Are retries paying off?
//!
//! Only a retry that fails is charged for. One that succeeds earns enough for two that do not, so
//! retries go on for as long as a third of them work, however many calls need one.

use crate::nanos::{Nanos, Time};

/// The retries that may fail before any has paid off.
const ALLOWANCE: f64 = 8.0;
const EARNED_BY_RETRY: f64 = 2.0;
/// When retries do not pay, they add this share of the successes to the load.
const EARNED_BY_FIRST_ATTEMPT: f64 = 0.1;
/// One retry is granted in this many deadlines, whatever else is known. Work that succeeds only
/// when it is retried, such as a body that reconnects, could otherwise never recover.
const GRACE_EVERY: u64 = 10;

#[derive(Default)]
pub struct Payoff {
    /// How much of the allowance is used. Below zero, there is more than the allowance.
    spent: f64,
    granted_at: Time,
}

impl Payoff {
    pub fn is_paying(&self) -> bool {
        self.spent + 1.0 <= ALLOWANCE
    }

    pub fn is_grace_due(&self, now: Time, deadline: Nanos) -> bool {
        now.abs_diff(self.granted_at) / GRACE_EVERY >= deadline
    }

    pub fn granted(&mut self, now: Time) {
        self.granted_at = now;
    }

    /// Failures are heard of sooner than successes, so a busy caller may save one more retry for
    /// each attempt in flight.
    #[inline]
    pub fn succeeded(&mut self, was_retry: bool, in_flight: u32) {
        let earned = if was_retry { EARNED_BY_RETRY } else { EARNED_BY_FIRST_ATTEMPT };
        self.spent = (self.spent - earned).max(self.spent.min(-f64::from(in_flight)));
    }

    /// A throttled retry costs double, since the dependency had asked for less.
    pub fn retry_failed(&mut self, was_throttled: bool) {
        self.spent = (self.spent + 1.0 + f64::from(was_throttled)).min(ALLOWANCE);
    }

    /// The retries that failed met an outage, and say nothing of those that come after it.
    pub fn forgive(&mut self) {
        self.spent = self.spent.min(0.0);
    }
}
