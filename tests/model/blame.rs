//! What an attempt says of the dependency, which is blamed only for what it did.

use std::time::Duration;

use retry_runtime::Verdict;

use crate::rig::Call;

#[derive(Clone, Copy, PartialEq)]
pub enum Score {
    Healthy,
    Failed,
    Neither,
}

impl Score {
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Final | Verdict::Again => Self::Healthy,
            Verdict::Retry | Verdict::RetryAfter(_) | Verdict::GiveUp => Self::Failed,
            _ => Self::Neither,
        }
    }
}

/// An attempt's times, from the start of its call.
#[derive(Clone, Copy)]
pub struct Span {
    pub queued_for: Duration,
    pub start: Duration,
    pub end: Duration,
}

/// What the guards have learnt of how long healthy attempts take.
#[derive(Default)]
pub struct HealthyTime {
    slowest: Option<Duration>,
    /// When the latest attempt that they timed began. They skip one that began with it.
    timed_at: Option<Duration>,
}

/// A healthy attempt is taken to need at least this.
const INSTANT: Duration = Duration::from_nanos(1);

impl HealthyTime {
    pub fn get(&self) -> Duration {
        self.slowest.unwrap_or_default()
    }

    pub fn learn(&mut self, span: Span, call_start: Duration) {
        let start = Some(call_start + span.start);
        if start != self.timed_at {
            let faded = self.get().saturating_sub(self.get() / 32);
            self.slowest = Some(span.end.saturating_sub(span.start).max(faded).max(INSTANT));
            self.timed_at = self.timed_at.max(start);
        }
    }

    /// Whether an attempt that was cut off or dropped had a fair chance.
    pub fn was_fair(&mut self, span: Span, call: &Call) -> bool {
        let had = span.end.saturating_sub(span.start);
        let met_deadline = call.deadline.is_some_and(|deadline| span.end >= deadline);
        let was_fair = call.timeout.is_some_and(|timeout| had >= timeout)
            || match (self.slowest, met_deadline) {
                (Some(usual), true) => had > usual,
                (Some(usual), false) => had > 2 * usual,
                (None, true) => call.timeout.is_none() && had > span.queued_for,
                (None, false) => false,
            };
        // A dependency that has let a fair chance pass gets no more benefit of the doubt.
        self.slowest = self.slowest.or(was_fair.then_some(INSTANT));
        self.timed_at = None;
        was_fair
    }
}
