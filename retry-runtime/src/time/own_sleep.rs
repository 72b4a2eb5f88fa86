//! What a sleep may be, whether it is built in or given with the `sleep` option.

use core::ops::ControlFlow;
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

use crate::nanos::Nanos;

/// The system refused to start the timer's thread.
#[derive(Debug)]
pub struct NoThread;

/// What a blocking `sleep` may return: `()`, or a [`ControlFlow`] whose `Break` ends the call
/// with its last result.
#[diagnostic::on_unimplemented(
    message = "the `sleep` of a blocking function must return `()` or `ControlFlow`, not `{Self}`",
    label = "a sleep that returns a future needs an `async fn`"
)]
pub trait Woke {
    #[doc(hidden)]
    const CAN_BREAK: bool = true;

    /// Whether the call goes on.
    fn flow(self) -> ControlFlow<()>;
}

#[diagnostic::do_not_recommend]
impl Woke for () {
    const CAN_BREAK: bool = false;

    #[inline]
    fn flow(self) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

#[diagnostic::do_not_recommend]
impl<B> Woke for ControlFlow<B> {
    #[inline]
    fn flow(self) -> ControlFlow<()> {
        self.map_break(drop)
    }
}

/// What the future of an async `sleep` may give: `()`, the `Instant` that smol's timer does, or a
/// [`ControlFlow`] whose `Break` ends the call with its last result.
///
/// A sleep that can break makes the call keep that result while it waits, so the call's future is
/// then `Send` only if the result is.
#[diagnostic::on_unimplemented(
    message = "the future of an async `sleep` must give `()` or `ControlFlow`, not `{Self}`",
    label = "this would be ignored; to end the call, give `ControlFlow::Break`"
)]
pub trait Slept {
    #[doc(hidden)]
    type Kept<R>: Kept<R>;

    #[doc(hidden)]
    const CAN_BREAK: bool = false;

    #[doc(hidden)]
    #[inline]
    fn breaks(&self) -> bool {
        false
    }
}

#[diagnostic::do_not_recommend]
impl Slept for () {
    type Kept<R> = ();
}

#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl Slept for std::time::Instant {
    type Kept<R> = ();
}

#[diagnostic::do_not_recommend]
impl<B> Slept for ControlFlow<B> {
    type Kept<R> = Option<R>;
    const CAN_BREAK: bool = true;

    #[inline]
    fn breaks(&self) -> bool {
        self.is_break()
    }
}

/// What a call keeps of a failed result while it waits: the result, or nothing.
pub trait Kept<R>: Default {
    fn keep(result: R) -> Self;
    fn take(&mut self) -> Option<R>;
}

impl<R> Kept<R> for () {
    #[inline]
    fn keep(_: R) {}

    #[inline]
    fn take(&mut self) -> Option<R> {
        None
    }
}

impl<R> Kept<R> for Option<R> {
    #[inline]
    fn keep(result: R) -> Self {
        Some(result)
    }

    #[inline]
    fn take(&mut self) -> Self {
        self.take()
    }
}

/// The future of a wait between attempts.
pub trait Wait: Future<Output: Slept> {
    /// Whether it is the user's, and so may take longer than it was asked to.
    const IS_OWN: bool;

    /// Whether a wait this long can start. The call asks while it still has a result to end on.
    #[inline]
    #[must_use]
    fn can_start(_wait: Nanos) -> bool {
        true
    }
}

/// Calls a user's blocking sleep, which may be good for only one call.
#[inline]
pub fn sleep_for<W>(sleep: impl FnOnce(Duration) -> W, wait: Duration) -> W {
    sleep(wait)
}

/// Gives a user's async sleep the signature of the built-in one.
#[inline]
pub fn own_pause<F: Future>(
    sleep: impl FnOnce(Duration) -> F,
) -> impl FnOnce(Nanos) -> Yielding<F> {
    |wait| Yielding::new(wait == 0, sleep(Duration::from_nanos(wait)))
}

pin_project_lite::pin_project! {
    /// A sleep that can yield to the executor first, since many timers do not on a wait of zero.
    pub struct Yielding<F> {
        must_yield: bool,
        #[pin]
        sleep: F,
    }
}

impl<F> Yielding<F> {
    #[inline]
    pub(super) fn new(must_yield: bool, sleep: F) -> Self {
        Self { must_yield, sleep }
    }
}

impl<F: Future<Output: Slept>> Wait for Yielding<F> {
    const IS_OWN: bool = true;
}

impl<F: Future> Future for Yielding<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        if core::mem::take(this.must_yield) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        this.sleep.poll(context)
    }
}

/// A time limit on a future. `()` is none, and takes no room.
pub trait Countdown: Send + Sync + Unpin {
    /// Ready at the limit, or at once if no timer can watch for it.
    fn poll_end(&mut self, context: &mut Context<'_>) -> Poll<Result<(), NoThread>>;
}

impl Countdown for () {
    #[inline]
    fn poll_end(&mut self, _: &mut Context<'_>) -> Poll<Result<(), NoThread>> {
        Poll::Pending
    }
}
