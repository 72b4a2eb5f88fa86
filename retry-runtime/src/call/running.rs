//! Running an async attempt or hook, inside the call's scope and within its limit.

use core::pin::Pin;
use core::task::{Context, Poll};

use super::engine::Ending;
use super::steps::Call;
use super::supervisor::{Part, Supervisor};
use crate::schedule::random::Random;
use crate::{Aborted, Reason, telemetry};

pin_project_lite::pin_project! {
    /// Gives the work's output, or what stands for it if the limit comes first.
    pub struct Running<'c, S: Supervisor, F> {
        supervisor: &'c mut S,
        part: Part,
        timer: S::Timer,
        #[pin]
        work: Option<F>,
    }

    impl<S: Supervisor, F> PinnedDrop for Running<'_, S, F> {
        #[inline]
        fn drop(this: Pin<&mut Self>) {
            let this = this.project();
            if this.work.is_some() {
                drop_part(*this.supervisor, *this.part, this.work);
            }
        }
    }
}

/// Nested calls that are dropped with the work must still find the call that they are in.
#[cold]
pub(super) fn drop_part<F>(
    supervisor: &mut impl Supervisor,
    part: Part,
    mut work: Pin<&mut Option<F>>,
) {
    supervisor.enter(part, || work.set(None));
}

impl<S: Supervisor, F: Future> Future for Running<'_, S, F> {
    type Output = Result<F::Output, S::Abort>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        poll_part(*this.supervisor, *this.part, this.work, this.timer, context)
    }
}

/// The one place where async work is polled. It leaves `work` empty once that has an output.
#[inline(always)]
pub(super) fn poll_part<S: Supervisor, F: Future>(
    supervisor: &mut S,
    part: Part,
    mut work: Pin<&mut Option<F>>,
    timer: &mut S::Timer,
    context: &mut Context<'_>,
) -> Poll<Result<F::Output, S::Abort>> {
    let running = work.as_mut().as_pin_mut().expect("a future was polled after its end");
    match supervisor.enter(part, || running.poll(context)) {
        Poll::Ready(output) => {
            work.set(None);
            Poll::Ready(Ok(output))
        }
        Poll::Pending => supervisor.poll_limit(part, timer, context).map(Err),
    }
}

impl<S: Supervisor, G: Random> Call<S, G> {
    /// Runs an async body.
    #[inline]
    pub fn run_async<F: Future>(&mut self, body: F) -> Running<'_, S, F> {
        self.start(Part::Attempt, body)
    }

    /// Runs an async classifier or hook, and gives `None` if the deadline ends the call first.
    pub async fn hook_async<F: Future>(&mut self, hook: F) -> Option<F::Output> {
        let output = self.start(Part::Hook, hook).await;
        self.unless_cut_off(output)
    }

    #[inline]
    fn start<F>(&mut self, part: Part, work: F) -> Running<'_, S, F> {
        let timer = self.supervisor.timer(Some(part));
        Running { supervisor: &mut self.supervisor, part, timer, work: Some(work) }
    }

    pub(super) fn unless_cut_off<T>(&mut self, output: Result<T, S::Abort>) -> Option<T> {
        let reason = |abort| Reason::of(S::aborted(abort)).unwrap_or(Reason::Deadline);
        output.map_or_else(|abort| self.stop(reason(abort)), Some)
    }

    /// The result of an attempt that could have been cut off, or what stands in for it.
    #[inline]
    pub fn result_or<R>(
        &mut self,
        output: Result<R, S::Abort>,
        abort: impl FnOnce(Aborted) -> R,
    ) -> R {
        self.supervisor.end();
        output.unwrap_or_else(|cut_off| abort(self.cut_off(S::aborted(cut_off))))
    }

    #[cold]
    fn cut_off(&mut self, aborted: Aborted) -> Aborted {
        telemetry::aborting(self.supervisor.plan(), aborted);
        self.engine.cause = aborted.into();
        self.engine.ending = match (self.engine.ending, Reason::of(aborted)) {
            // It was refused, and never ran.
            (refused @ Ending::Over(_), _) => refused,
            (_, None) => Ending::TimedOut,
            (_, Some(Reason::Deadline)) => Ending::PastDeadline,
            (_, Some(reason)) => Ending::Over(reason),
        };
        aborted
    }
}
