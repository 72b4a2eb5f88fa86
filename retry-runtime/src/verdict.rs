//! A classifier's answer.

use core::time::Duration;

use crate::Reason;
use crate::nanos::{Nanos, nanos};

/// What `when` or `when_ok` says of a result. `true` is [`Retry`](Self::Retry), and `false` is
/// [`Final`](Self::Final).
///
/// ```
/// use retry_runtime::Verdict;
/// use std::time::Duration;
///
/// fn classify(status: &u16) -> Verdict {
///     match status {
///         429 => Verdict::RetryAfter(Duration::from_secs(1)),
///         503 => Verdict::Retry,
///         504 => Verdict::GiveUp,
///         _ => Verdict::Final,
///     }
/// }
/// assert_eq!(classify(&404), false.into());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Try again after the usual wait.
    Retry,
    /// Try again after this long plus the usual wait, so that clients told the same time do not
    /// return together. A hint over `max_retry_after`, or past the deadline, ends the call.
    RetryAfter(Duration),
    /// The dependency is up, and asks for less. It is retried like [`Retry`](Self::Retry), or with
    /// a hint like [`RetryAfter`](Self::RetryAfter). A breaker counts it as neither healthy nor
    /// failed, and a rate limit holds all of its callers for the hint.
    Throttled(Option<Duration>),
    /// The caller has mended the cause, as by refreshing a token. The next attempt starts at once,
    /// costs no budget, and counts as healthy. It still counts towards `attempts`, and a second
    /// `Again` in a row acts as [`Retry`](Self::Retry).
    Again,
    /// The dependency answered, and that is the answer. A breaker counts it as healthy.
    Final,
    /// It failed, but must not be repeated, like a POST that timed out. A breaker counts a failure.
    GiveUp,
    /// [`Throttled`](Self::Throttled), for work that may have run and must not be repeated. It
    /// ends this call, and still slows the other callers.
    GiveUpThrottled(Option<Duration>),
    /// Nothing is known of this error, and the work is safe to repeat. It is retried, and the
    /// guards count it as neither healthy nor failed.
    RetryUnknown,
    /// Nothing is known of this error, and the work must not be repeated. It ends the call, and
    /// the guards count it as neither healthy nor failed.
    GiveUpUnknown,
}

impl Verdict {
    /// The least wait before another attempt, or why there is none.
    #[inline]
    pub(crate) fn hint(self) -> Result<Nanos, Reason> {
        match self {
            Self::Retry | Self::Again | Self::RetryUnknown | Self::Throttled(None) => Ok(0),
            Self::RetryAfter(hint) | Self::Throttled(Some(hint)) => Ok(nanos(hint)),
            Self::Final => Err(Reason::Final),
            Self::GiveUp | Self::GiveUpThrottled(_) | Self::GiveUpUnknown => Err(Reason::GiveUp),
        }
    }
}

impl From<bool> for Verdict {
    #[inline]
    fn from(retry: bool) -> Self {
        if retry { Self::Retry } else { Self::Final }
    }
}

/// What a classifier may return: `bool` or [`Verdict`].
#[diagnostic::on_unimplemented(
    message = "a classifier must return `bool` or `Verdict`, not `{Self}`",
    label = "return `true` to retry",
    note = "to await a future in the attribute, write `when = async |error| decide(error).await`"
)]
pub trait IntoVerdict {
    /// The verdict that this stands for.
    fn into_verdict(self) -> Verdict;
}

#[diagnostic::do_not_recommend]
impl<V: Into<Verdict>> IntoVerdict for V {
    #[inline]
    fn into_verdict(self) -> Verdict {
        self.into()
    }
}
