//! The turns of a rate limit. Times are on the guards' clock.

use std::time::Duration;

use crate::generate::Quota;

pub struct Turns {
    pub quota: Quota,
    /// When the next turn would come if there were no burst.
    due: Duration,
}

impl Turns {
    pub fn new(quota: Quota) -> Self {
        Self { quota, due: Duration::ZERO }
    }

    fn lead(&self) -> Duration {
        self.quota.interval * (self.quota.burst - 1)
    }

    /// The turn of an attempt that has so many ahead of it.
    pub fn next(&self, ahead: u32, now: Duration) -> Duration {
        (self.due.max(now) + self.quota.interval * ahead).saturating_sub(self.lead()).max(now)
    }

    pub fn take(&mut self, now: Duration) {
        self.due = self.due.max(now) + self.quota.interval;
    }

    /// No turn comes before `time`, and no burst comes then.
    pub fn hold_until(&mut self, time: Duration) {
        self.due = self.due.max(time + self.lead());
    }
}
