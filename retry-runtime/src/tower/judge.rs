//! The builder's classifiers, overruled where a request must not or cannot be sent again.

use super::attempts::Progress;
use super::protocol::{Judges, Safety};
use crate::Verdict;
use crate::closure::hooks::Hooks;
use crate::closure::otherwise::RetryAll;

#[inline]
fn repeats(verdict: Verdict) -> bool {
    verdict.hint().is_ok()
}

/// Ends the call, and still tells the guards what `verdict` would have.
fn without_retry(verdict: Verdict) -> Verdict {
    match verdict {
        Verdict::Throttled(hint) => Verdict::GiveUpThrottled(hint),
        Verdict::RetryUnknown => Verdict::GiveUpUnknown,
        Verdict::Again => Verdict::Final,
        _ => Verdict::GiveUp,
    }
}

/// The outermost layer of a call's hooks.
pub(super) struct Judge<'call, H, P> {
    pub(super) hooks: H,
    pub(super) replies: P,
    pub(super) safety: Safety,
    pub(super) progress: &'call Progress,
    /// Whether an attempt that has failed may have been carried out.
    pub(super) may_have_run: bool,
}

impl<H, P> Judge<'_, H, P> {
    #[inline]
    fn judge<T, E>(&mut self, result: Result<&T, &E>) -> Verdict
    where
        P: Judges<T, E>,
        H: Hooks<Result<T, E>>,
    {
        let verdict = match result {
            Ok(response) if H::HAS_WHEN_OK => self.hooks.when_ok(response),
            Err(error) if H::HAS_WHEN => self.hooks.when(error),
            Err(error) if !P::READS_ERRORS => {
                self.hooks.when_idempotent(error).unwrap_or_else(|| self.replies.classify(result))
            }
            // With no earlier attempt that could be running, a conflict is the server's answer.
            Ok(response) if self.may_have_run && self.safety == Safety::Keyed => {
                let verdict = self.replies.if_still_running(response);
                verdict.unwrap_or_else(|| self.replies.classify(result))
            }
            _ => self.replies.classify(result),
        };
        if !repeats(verdict) {
            return verdict;
        }
        self.may_have_run |= !self.replies.took_no_effect(result);
        if self.may_have_run && self.safety == Safety::Unsafe {
            without_retry(verdict)
        } else if self.progress.is_out_of_requests() {
            self.give_up_if_alone(verdict)
        } else {
            verdict
        }
    }

    /// Giving up would drop the hedged attempts that are in flight, and one may yet succeed.
    fn give_up_if_alone(&self, otherwise: Verdict) -> Verdict {
        if self.progress.is_idle() { without_retry(otherwise) } else { otherwise }
    }
}

impl<T, E, H, P> Hooks<Result<T, E>> for Judge<'_, H, P>
where
    P: Judges<T, E>,
    H: Hooks<Result<T, E>>,
{
    type InnerRule = RetryAll;
    type Inner = H;

    #[inline]
    fn inner(&mut self) -> &mut H {
        &mut self.hooks
    }

    #[inline]
    fn when(&mut self, error: &E) -> Verdict {
        // By tower's contract, a service whose `poll_ready` fails will serve no more requests.
        if self.progress.take_unready() {
            return self.give_up_if_alone(Verdict::Retry);
        }
        self.judge(Err(error))
    }

    #[inline]
    fn when_ok(&mut self, response: &T) -> Verdict {
        self.judge(Ok(response))
    }
}
