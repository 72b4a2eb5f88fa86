//! The count of attempts and the waits between them.

use std::time::Duration;

use retry_runtime::Verdict;

use crate::generate::{Growth, Schedule};

pub struct Tries {
    pub schedule: Schedule,
    pub made: u32,
    /// The attempts that count towards the limit, which are those since the latest progress.
    counted: u32,
    /// Waits since the schedule last started afresh.
    waits: u32,
    was_mended: bool,
}

impl Tries {
    pub fn new(schedule: Schedule) -> Self {
        Self { schedule, made: 0, counted: 0, waits: 0, was_mended: false }
    }

    pub fn begin(&mut self) -> u32 {
        self.counted += 1;
        self.made += 1;
        self.made
    }

    /// Whether one is left, beside those that are `promised`.
    pub fn has_more(&self, promised: usize) -> bool {
        self.schedule.attempts.is_none_or(|most| self.counted as usize + promised < most as usize)
    }

    pub fn progress(&mut self) {
        (self.counted, self.waits) = (1, 0);
    }

    /// The verdict that the call acts on.
    pub fn hear(&mut self, verdict: Verdict) -> Verdict {
        let is_repeated = self.was_mended && verdict == Verdict::Again;
        self.was_mended = verdict == Verdict::Again;
        if is_repeated { Verdict::Retry } else { verdict }
    }

    /// The usual wait, after an attempt that ran for so long.
    pub fn backoff(&mut self, ran_for: Duration) -> Duration {
        let Schedule { base, cap, growth, first_wait, reset_after, .. } = self.schedule;
        if reset_after.is_some_and(|healthy_for| ran_for >= healthy_for) {
            self.waits = 0;
        }
        let wait = match (first_wait, growth) {
            (Some(first), _) if self.waits == 0 => first,
            (_, Growth::Factor(factor)) => base * factor.saturating_pow(self.waits),
            (_, Growth::Step(step)) => base + step * self.waits,
        };
        self.waits += 1;
        wait.min(cap)
    }
}
