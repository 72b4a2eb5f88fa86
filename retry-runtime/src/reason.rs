//! Why a call gave up.

use core::fmt;

use crate::Aborted;

/// Why a call ended without success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// Every attempt was made.
    Exhausted,
    /// The error was [`Final`](crate::Verdict::Final), or marked permanent.
    Final,
    /// The classifier said [`GiveUp`](crate::Verdict::GiveUp).
    GiveUp,
    /// The server asked for a wait longer than `max_retry_after`.
    HintTooLong,
    /// The deadline passed, or would have during the next wait.
    Deadline,
    /// The budget had no retry left.
    Budget,
    /// The breaker was open.
    BreakerOpen,
    /// The bulkhead had no slot.
    BulkheadFull,
    /// The rate limit had no turn in time.
    RateLimit,
    /// The `sleep` returned `Break`.
    Interrupted,
    /// The system had no thread for the timer, or for an isolated attempt.
    NoThread,
    /// A `Dependency` has found that the other side is down.
    Down,
    /// A `Dependency` has as many calls in flight as the other side can serve in time.
    Overloaded,
    /// The other side has asked a `Dependency` for less.
    Throttled,
    /// The caller dropped the call, or it panicked. Logs and metrics report this, and no hook runs.
    Dropped,
}

impl Reason {
    /// Its name in logs and metrics, such as `"hint_too_long"`.
    #[must_use]
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Exhausted => "exhausted",
            Self::Final => "final",
            Self::GiveUp => "give_up",
            Self::HintTooLong => "hint_too_long",
            Self::Deadline => "deadline",
            Self::Budget => "budget",
            Self::BreakerOpen => "breaker_open",
            Self::BulkheadFull => "bulkhead_full",
            Self::RateLimit => "rate_limit",
            Self::Dropped => "dropped",
            Self::Interrupted => "interrupted",
            Self::NoThread => "no_thread",
            Self::Down => "down",
            Self::Overloaded => "overloaded",
            Self::Throttled => "throttled",
        }
    }

    /// `None` for a timeout, which ends an attempt and not the call.
    pub(crate) const fn of(aborted: Aborted) -> Option<Self> {
        match aborted {
            Aborted::Timeout { .. } => None,
            Aborted::Deadline { .. } => Some(Self::Deadline),
            Aborted::Open { .. } => Some(Self::BreakerOpen),
            Aborted::Full { .. } => Some(Self::BulkheadFull),
            Aborted::RateLimited { .. } => Some(Self::RateLimit),
            Aborted::NoThread { .. } => Some(Self::NoThread),
            Aborted::Interrupted { .. } => Some(Self::Interrupted),
            Aborted::Down { .. } => Some(Self::Down),
            Aborted::Overloaded { .. } => Some(Self::Overloaded),
            Aborted::Throttled { .. } => Some(Self::Throttled),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
