//! What failed, in a word that logs and metrics can use.

use core::fmt;

use crate::Aborted;

/// What failed, as far as a [ready classifier](crate::classify) or an [`Aborted`] shows. The set
/// is small and fixed, so it is safe as a metric's label.
///
/// ```
/// use retry_runtime::{Aborted, Cause};
///
/// assert_eq!(Cause::from(Aborted::Full { started: false }).as_str(), "bulkhead_full");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// An attempt took too long, by our clock, the client's or the server's.
    Timeout,
    /// The call's deadline passed.
    Deadline,
    /// No connection could be made.
    Connect,
    /// A connection failed after it was made.
    ConnectionLost,
    /// The server reported a fault of its own, such as a 500.
    ServerError,
    /// The server, or a proxy before it, cannot serve now, as a 502 or a 503 says.
    Unavailable,
    /// The server asked for fewer requests.
    Throttled,
    /// The work met a lock or a rival transaction.
    Conflict,
    /// Something ran out, such as disk space, memory, threads or a pool's connections.
    Resources,
    /// The dependency answered, or the mistake is the caller's.
    Answer,
    /// A circuit breaker refused the call.
    BreakerOpen,
    /// A bulkhead had no slot for the call.
    BulkheadFull,
    /// A rate limit had no turn for the call.
    RateLimited,
    /// The error does not say.
    Unknown,
}

impl Cause {
    /// The name in snake case, such as `connection_lost`.
    #[must_use]
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Deadline => "deadline",
            Self::Connect => "connect",
            Self::ConnectionLost => "connection_lost",
            Self::ServerError => "server_error",
            Self::Unavailable => "unavailable",
            Self::Throttled => "throttled",
            Self::Conflict => "conflict",
            Self::Resources => "resources",
            Self::Answer => "answer",
            Self::BreakerOpen => "breaker_open",
            Self::BulkheadFull => "bulkhead_full",
            Self::RateLimited => "rate_limited",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

// The classifiers judge an `Aborted` by its cause, so a new one needs an arm only here.
impl From<Aborted> for Cause {
    fn from(aborted: Aborted) -> Self {
        match aborted {
            Aborted::Timeout { .. } => Self::Timeout,
            Aborted::Deadline { .. } => Self::Deadline,
            Aborted::Open { .. } => Self::BreakerOpen,
            Aborted::Full { .. } => Self::BulkheadFull,
            Aborted::RateLimited { .. } => Self::RateLimited,
            Aborted::NoThread { .. } => Self::Resources,
            Aborted::Down { .. } | Aborted::Overloaded { .. } => Self::Unavailable,
            Aborted::Throttled { .. } => Self::Throttled,
            Aborted::Interrupted { .. } => Self::Unknown,
        }
    }
}

#[cfg(feature = "std")]
std::thread_local! {
    static NOTED: core::cell::Cell<Option<Cause>> = const { core::cell::Cell::new(None) };
}

/// Leaves the cause for the loop. A classifier returns only a verdict, and a ready one may be
/// called from inside the user's own, so the cause has to travel beside it.
#[cfg(feature = "std")]
#[inline]
pub(crate) fn note(cause: Cause) {
    NOTED.set(Some(cause));
}

/// Removes the cause that a ready classifier last noted on this thread. One that ran outside any
/// loop leaves its note behind, so take it before running a classifier as well as after.
#[cfg(feature = "std")]
#[inline]
pub(crate) fn take() -> Option<Cause> {
    NOTED.take()
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::{Aborted, Cause, take};
    use crate::classify::{error, idempotent};

    #[test]
    fn each_form_notes_its_cause_for_one_reader() {
        let _ = error(&Aborted::Timeout { started: true });
        assert_eq!([take(), take()], [Some(Cause::Timeout), None]);
        let _ = idempotent::error(&Aborted::Full { started: false });
        assert_eq!(take(), Some(Cause::BulkheadFull));
    }
}
