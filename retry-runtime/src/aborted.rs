//! The library's own failure.

use core::fmt;
use core::time::Duration;

/// Why a call has no result of its own: an attempt was cut off, or never admitted.
///
/// It reaches the caller as the function's own error, through `From<Aborted>` or `map_abort`.
///
/// ```
/// use retry_runtime::Aborted;
/// use std::io;
///
/// let aborted = Aborted::Timeout { started: true };
/// assert!(aborted.may_have_run());
/// assert_eq!(io::Error::from(aborted).kind(), io::ErrorKind::TimedOut);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aborted {
    /// An attempt ran for its whole `timeout`.
    Timeout {
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// The call's `deadline` passed.
    Deadline {
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// The breaker is open.
    Open {
        /// How long until the breaker might admit a call.
        retry_after: Duration,
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// The bulkhead had no slot in time.
    Full {
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// The rate limit had no turn in time.
    RateLimited {
        /// How long until the call would have had its turn.
        retry_after: Duration,
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// The system refused to start a thread, for the timer or for an isolated attempt.
    NoThread {
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// The call's own `sleep` gave `Break` while the call was waiting for a guard.
    Interrupted {
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// A `Dependency` has found that the other side is down.
    Down {
        /// How long until it will look again, at most.
        retry_after: Duration,
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// A `Dependency` has as many calls in flight as the other side can serve in time.
    Overloaded {
        /// About how long those calls will take.
        retry_after: Duration,
        /// Whether any attempt of the call had started.
        started: bool,
    },
    /// The other side has asked a `Dependency` for less, and the call's turn would come too late.
    Throttled {
        /// How long until that turn.
        retry_after: Duration,
        /// Whether any attempt of the call had started.
        started: bool,
    },
}

impl Aborted {
    /// Whether any attempt of the call had started, so that its work may have taken effect.
    #[must_use]
    pub const fn may_have_run(&self) -> bool {
        let (Self::Timeout { started }
        | Self::Deadline { started }
        | Self::Open { started, .. }
        | Self::Down { started, .. }
        | Self::Overloaded { started, .. }
        | Self::Throttled { started, .. }
        | Self::Full { started }
        | Self::RateLimited { started, .. }
        | Self::Interrupted { started }
        | Self::NoThread { started }) = *self;
        started
    }
}

impl fmt::Display for Aborted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Timeout { .. } => f.write_str("the attempt timed out"),
            Self::Deadline { .. } => f.write_str("the call's deadline passed"),
            Self::Open { retry_after, .. } => {
                write!(f, "the circuit breaker is open; try again in {retry_after:.1?}")
            }
            Self::Down { retry_after, .. } => {
                write!(f, "the dependency is down; try again in {retry_after:.1?}")
            }
            Self::Overloaded { retry_after, .. } => {
                write!(f, "the dependency is overloaded; try again in {retry_after:.1?}")
            }
            Self::Throttled { retry_after, .. } => {
                write!(
                    f,
                    "the dependency has asked for fewer calls; try again in {retry_after:.1?}"
                )
            }
            Self::Full { .. } => f.write_str("the bulkhead is full"),
            Self::RateLimited { retry_after, .. } => {
                write!(f, "the rate limit has no turn in time; try again in {retry_after:.1?}")
            }
            Self::Interrupted { .. } => f.write_str("the call was interrupted while it waited"),
            Self::NoThread { .. } => f.write_str("the system refused to start a thread"),
        }
    }
}

impl core::error::Error for Aborted {}

/// A time limit becomes `TimedOut`, and a rejection `Other`. The `Aborted` is the inner error.
#[cfg(feature = "std")]
impl From<Aborted> for std::io::Error {
    fn from(aborted: Aborted) -> Self {
        let kind = match aborted {
            Aborted::Timeout { .. } | Aborted::Deadline { .. } => std::io::ErrorKind::TimedOut,
            _ => std::io::ErrorKind::Other,
        };
        Self::new(kind, aborted)
    }
}
