//! A sleep that can break also ends a wait for the guards, so that a shutdown need not sit it out.

use core::ops::ControlFlow;
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

use super::admission::{Admission, Admits};
use super::steps::Call;
use crate::Aborted;
use crate::nanos::Nanos;
use crate::time::own_sleep::{Slept, Wait, Woke};

/// What a sleep is given when the call has no limit. Any timer can take it.
const A_YEAR: Nanos = 365 * 24 * 3600 * 1_000_000_000;

impl<S: Admits, R> Call<S, R> {
    /// [`admit`](Self::admit) for a call with its own sleep, which is asked for waits of zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn admit_beside<W: Woke>(
        &mut self,
        mut sleep: impl FnMut(Duration) -> W,
    ) -> Option<Aborted> {
        let interrupts = &mut || sleep(Duration::ZERO).flow().is_break();
        self.supervisor.admit(W::CAN_BREAK.then_some(interrupts))
    }

    /// The first half of an async admission. After `Continue`, [`queue_beside`] does the rest.
    ///
    /// [`queue_beside`]: Self::queue_beside
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_admit(&mut self) -> ControlFlow<Option<Aborted>> {
        self.supervisor.try_admit()
    }

    /// Waits for the guards, while a sleep that can break runs for all of the time that is left.
    #[cold]
    pub fn queue_beside<F: Wait>(
        &mut self,
        sleep: impl FnOnce(Nanos) -> F,
    ) -> Interruptible<'_, S, F> {
        let sleep = F::Output::CAN_BREAK.then(|| sleep(self.supervisor.time_left().min(A_YEAR)));
        Interruptible { started: self.engine.made > 0, admission: self.admit_async(), sleep }
    }
}

pin_project_lite::pin_project! {
    /// Gives `None` when the attempt may start.
    pub struct Interruptible<'c, S: Admits, F> {
        started: bool,
        admission: Admission<'c, S>,
        #[pin]
        sleep: Option<F>,
    }
}

impl<S: Admits, F: Wait> Future for Interruptible<'_, S, F> {
    type Output = Option<Aborted>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        if let Some(Poll::Ready(slept)) =
            this.sleep.as_mut().as_pin_mut().map(|it| it.poll(context))
        {
            this.sleep.set(None);
            if slept.breaks() {
                return Poll::Ready(Some(Aborted::Interrupted { started: *this.started }));
            }
        }
        Pin::new(this.admission).poll(context)
    }
}
