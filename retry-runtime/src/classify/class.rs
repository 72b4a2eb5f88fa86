//! What a result shows. Both forms of every ready classifier start from this.

use core::time::Duration;

use crate::{Cause, Verdict};

/// What an error shows: whether it will pass, whether the work may have been done, how long the
/// server asked us to wait, and what failed.
///
/// ```
/// use retry_runtime::{Cause, Verdict, classify::Class};
/// use std::time::Duration;
///
/// let second = Duration::from_secs(1);
/// let class = Class::MAY_HAVE_RUN.with_hint(second).with_cause(Cause::Unavailable);
/// assert_eq!(class.plain(), Verdict::GiveUp);
/// assert_eq!(class.idempotent(), Verdict::RetryAfter(second));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Class {
    kind: Kind,
    no_effect: bool,
    hint: Option<Duration>,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Answer,
    Transient,
    Throttled,
    Lasting,
    Unknown,
}

impl Class {
    /// The dependency answered, or the mistake is the caller's. Neither form repeats it, and a
    /// breaker counts it as healthy.
    pub const ANSWER: Self = Self::new(Kind::Answer, Cause::Answer);

    /// A passing failure of work that was never sent, was refused or was rolled back. Both forms
    /// repeat it.
    pub const NO_EFFECT: Self = Self { no_effect: true, ..Self::MAY_HAVE_RUN };

    /// A passing failure of work that may have been done. Only the idempotent form repeats it.
    pub const MAY_HAVE_RUN: Self = Self::new(Kind::Transient, Cause::Unknown);

    /// A failure that another attempt will not mend soon. Neither form repeats it, and a breaker
    /// counts it as failed.
    pub const LASTING: Self = Self::new(Kind::Lasting, Cause::Unknown);

    /// The dependency refused the work, and asks for less. Both forms repeat it.
    pub const THROTTLED: Self = Self { no_effect: true, ..Self::THROTTLED_MAY_HAVE_RUN };

    /// The dependency asks for less, and the work may have been done. It slows the callers under
    /// both forms, and only the idempotent one repeats it.
    pub const THROTTLED_MAY_HAVE_RUN: Self = Self::new(Kind::Throttled, Cause::Throttled);

    /// Nothing is known of the error. Only the idempotent form repeats it, and the guards count it
    /// as neither healthy nor failed.
    pub const UNKNOWN: Self = Self::new(Kind::Unknown, Cause::Unknown);

    const fn new(kind: Kind, cause: Cause) -> Self {
        Self { kind, no_effect: false, hint: None, cause }
    }

    /// Sets the least wait before another attempt, from a `Duration` or an `Option` of one. A hint
    /// sets only the timing: it never makes a form repeat what it otherwise would not.
    pub fn with_hint(self, hint: impl Into<Option<Duration>>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Says what failed, for logs and metrics. It changes no verdict.
    pub const fn with_cause(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    /// Withdraws any proof that the work had no effect. Use it when the error comes from a later
    /// step, so that an earlier one may have run.
    pub const fn unproven(self) -> Self {
        Self { no_effect: false, ..self }
    }

    /// What failed.
    #[must_use]
    pub const fn cause(self) -> Cause {
        self.cause
    }

    /// Whether the failure will pass and provably had no effect, so that any work may be repeated.
    #[must_use]
    pub const fn had_no_effect(self) -> bool {
        self.no_effect
    }

    /// The verdict for work that must not run twice.
    #[must_use]
    pub fn plain(self) -> Verdict {
        self.verdict(false)
    }

    /// The verdict for work that is safe to run twice.
    #[must_use]
    pub fn idempotent(self) -> Verdict {
        self.verdict(true)
    }

    pub(crate) fn verdict(self, is_idempotent: bool) -> Verdict {
        #[cfg(feature = "std")]
        crate::cause::note(self.cause);
        let may_repeat = is_idempotent || self.no_effect;
        match self.kind {
            Kind::Answer => Verdict::Final,
            Kind::Transient if may_repeat => self.hint.map_or(Verdict::Retry, Verdict::RetryAfter),
            Kind::Transient | Kind::Lasting => Verdict::GiveUp,
            Kind::Throttled if may_repeat => Verdict::Throttled(self.hint),
            Kind::Throttled => Verdict::GiveUpThrottled(self.hint),
            Kind::Unknown if may_repeat => Verdict::RetryUnknown,
            Kind::Unknown => Verdict::GiveUpUnknown,
        }
    }
}
