//! What a call has done so far, and what its policy allows next. It does no I/O, and is handed
//! the time.

use crate::nanos::{NEVER, Nanos};
use crate::schedule::cursor::Cursor;
use crate::schedule::random::Random;
use crate::{Cause, Policy, Reason, Verdict};

pub(super) struct Engine {
    cursor: Cursor,
    /// Attempts started so far.
    pub(super) made: u32,
    /// Those of them that came before the work last moved forward, and no longer count.
    forgiven: u32,
    pub(super) ending: Ending,
    pub(super) has_progressed: bool,
    /// What failed in the latest attempt.
    pub(super) cause: Cause,
    heard: Heard,
}

/// What must be remembered of the latest verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heard {
    Again,
    Throttled,
    Other,
}

/// How the latest attempt ended, apart from its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Returned,
    /// The body marked its error as permanent.
    Permanent,
    /// It was cut off by the `timeout`.
    TimedOut,
    /// It was cut off by the `deadline`.
    PastDeadline,
    /// The call is over, whatever a classifier would say.
    Over(Reason),
}

impl Engine {
    pub(super) const START: Self = Self {
        cursor: Cursor::START,
        made: 0,
        forgiven: 0,
        ending: Ending::Returned,
        has_progressed: false,
        cause: Cause::Unknown,
        heard: Heard::Other,
    };

    /// Makes way for the ending of another attempt.
    #[inline]
    pub(super) fn clear_ending(&mut self) {
        (self.ending, self.has_progressed, self.cause) = (Ending::Returned, false, Cause::Unknown);
    }

    #[cfg(feature = "std")]
    pub(super) fn was_throttled(&self) -> bool {
        self.heard == Heard::Throttled
    }

    /// Notes the verdict on a failed attempt, and gives the one that the call goes by.
    #[inline(always)]
    pub(super) fn hear(&mut self, verdict: Verdict) -> Verdict {
        let (heard, cause) = match verdict {
            Verdict::Again => (Heard::Again, Cause::Unknown),
            Verdict::Throttled(_) | Verdict::GiveUpThrottled(_) => {
                (Heard::Throttled, Cause::Throttled)
            }
            Verdict::Final => (Heard::Other, Cause::Answer),
            _ => (Heard::Other, Cause::Unknown),
        };
        let was_mended = core::mem::replace(&mut self.heard, heard) == Heard::Again;
        if self.cause == Cause::Unknown {
            self.cause = cause;
        }
        if self.has_progressed {
            (self.cursor, self.forgiven) = (Cursor::START, self.made - 1);
        }
        match verdict {
            _ if self.ending == Ending::Permanent => Verdict::Final,
            Verdict::Again if was_mended => Verdict::Retry,
            verdict => verdict,
        }
    }

    /// Whether the count allows another attempt, beside some that are granted and not yet started.
    #[inline]
    pub(super) fn has_attempts(&self, policy: &Policy, granted: u32) -> bool {
        policy.allows_more_than((self.made - self.forgiven).saturating_add(granted))
    }

    /// Draws the usual wait, after an attempt that ran for so long.
    #[inline(always)]
    pub(super) fn backoff(
        &mut self,
        policy: &Policy,
        ran_for: Nanos,
        random: &mut impl Random,
    ) -> Nanos {
        if policy.reset_after.is_some_and(|healthy_for| ran_for >= healthy_for.get()) {
            self.cursor = Cursor::START;
        }
        self.cursor.advance(policy, random)
    }
}

/// Checks that a server's hint is one to wait for.
#[inline]
pub(super) fn obeys(policy: &Policy, hint: Nanos, time_left: Nanos) -> Result<(), Reason> {
    if hint > policy.max_retry_after {
        return Err(Reason::HintTooLong);
    }
    if hint == 0 { Ok(()) } else { fits(hint, time_left) }
}

/// Checks that a wait would end while there is still time.
#[inline]
pub(super) fn fits(wait: Nanos, time_left: Nanos) -> Result<(), Reason> {
    if wait < time_left || time_left == NEVER { Ok(()) } else { Err(Reason::Deadline) }
}
