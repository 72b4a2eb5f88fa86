//! The wait between two attempts. `Break` ends the call with the result that it carries, and
//! `Continue` gives what was kept of that result.

use core::marker::PhantomData;
use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

use super::steps::Call;
use super::supervisor::{Part, Supervisor};
use crate::nanos::Nanos;
use crate::schedule::random::Random;
use crate::time::own_sleep::{Countdown, Kept, Slept, Wait, Woke};
use crate::{Outcome, Reason};

type KeptBy<F, R> = <<F as Future>::Output as Slept>::Kept<R>;

impl<S: Supervisor, G: Random> Call<S, G> {
    /// Blocks for the wait.
    ///
    /// A result may hold a lock or a connection, so it is dropped first unless it could yet be
    /// returned. Only a sleep that can break keeps an `Ok`, since that has no other way to end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sleep<R: Outcome, W: Woke>(
        &mut self,
        result: R,
        wait: Nanos,
        sleep: impl FnOnce(Duration) -> W,
    ) -> ControlFlow<R, Option<R>> {
        let is_needed = W::CAN_BREAK || (self.supervisor.can_refuse() && result.value().is_none());
        let kept = is_needed.then_some(result);
        let is_interrupted = sleep(Duration::from_nanos(wait)).flow().is_break();
        let has_overslept = self.supervisor.has_overslept();
        match kept {
            Some(result) if is_interrupted => Break(result),
            Some(result) if has_overslept => {
                self.stop::<()>(Reason::Deadline);
                Break(result)
            }
            kept => Continue(kept),
        }
    }

    /// Starts an async wait.
    #[inline]
    #[expect(clippy::type_complexity, reason = "the parts have no better names")]
    pub fn pause<R, F: Wait>(
        &mut self,
        result: R,
        wait: Nanos,
        sleep: impl FnOnce(Nanos) -> F,
    ) -> ControlFlow<R, Pause<F, S::Timer, KeptBy<F, R>, R>> {
        if !F::can_start(wait) {
            self.stop::<()>(Reason::NoThread);
            return Break(result);
        }
        let kept = Kept::keep(result);
        let deadline = self.supervisor.timer(F::IS_OWN.then_some(Part::Hook));
        Continue(Pause { sleep: sleep(wait), deadline, kept, result: PhantomData })
    }
}

pin_project_lite::pin_project! {
    /// An async wait, which ends early at the deadline.
    pub struct Pause<F, T, K, R> {
        #[pin]
        sleep: F,
        deadline: T,
        kept: K,
        result: PhantomData<fn() -> R>,
    }
}

impl<F: Wait, T: Countdown, K: Kept<R>, R> Future for Pause<F, T, K, R> {
    type Output = ControlFlow<R, K>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let breaks = match this.sleep.poll(context) {
            Poll::Ready(slept) => slept.breaks(),
            // With no timer to watch the deadline, the sleep runs its course.
            Poll::Pending if matches!(this.deadline.poll_end(context), Poll::Ready(Ok(()))) => {
                false
            }
            Poll::Pending => return Poll::Pending,
        };
        let last = if breaks { this.kept.take() } else { None };
        Poll::Ready(last.map_or_else(|| Continue(core::mem::take(this.kept)), Break))
    }
}
