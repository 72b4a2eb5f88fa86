//! Asking the guards whether an attempt may start, and waiting for them if they say to.

use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::Pin;
use core::task::{Context, Poll, Waker, ready};
use core::time::Duration;

use super::blame;
use super::guarded::Guarded;
use super::steps::Call;
use super::supervisor::{Stopwatch, Supervisor, Unguarded};
use crate::Aborted;
use crate::guard::facts::UNREAD;
use crate::guard::kind::{Flag, Kind};
use crate::guard::protocol::{Guard, Turn};
use crate::guard::sync::park;
use crate::nanos::{NEVER, Nanos, Time};
use crate::time::own_sleep::{Countdown, NoThread};
use crate::time::sleep::{Timer, skip_to};

/// Says whether a blocked caller should stop waiting.
pub type Interrupts<'a> = &'a mut dyn FnMut() -> bool;

/// A sleep cannot be woken by a guard, so a blocked caller asks it this often instead.
const ASKS_EVERY: Nanos = 50_000_000;

/// A supervisor that can hold an attempt back. The defaults are those of one that never does.
pub trait Admits: Supervisor {
    #[inline(always)]
    fn admit(&mut self, _: Option<Interrupts<'_>>) -> Option<Aborted> {
        None
    }

    /// Asks for an async attempt without queueing. `Continue` means that it would have to wait.
    #[inline(always)]
    fn try_admit(&mut self) -> ControlFlow<Option<Aborted>> {
        Break(None)
    }

    #[inline(always)]
    fn poll_admission(
        &mut self,
        _: &mut Self::Timer,
        _: &mut Context<'_>,
    ) -> Poll<Option<Aborted>> {
        Poll::Ready(None)
    }

    /// When it is too late to send the attempt that has begun, if it has had to queue since.
    #[inline]
    fn latest_send(&self) -> Time {
        NEVER
    }
}

impl<W: Stopwatch> Admits for Unguarded<'_, W> {}

impl<S: Admits, R> Call<S, R> {
    /// Blocks until the next attempt may start, or says why it may not.
    #[inline(always)]
    pub fn admit(&mut self) -> Option<Aborted> {
        self.supervisor.admit(None)
    }

    /// [`admit`](Self::admit) for an async call.
    #[inline]
    pub fn admit_async(&mut self) -> Admission<'_, S> {
        Admission { timer: self.supervisor.timer(None), supervisor: &mut self.supervisor }
    }

    #[cfg(feature = "tower")]
    #[inline]
    pub(crate) fn latest_send(&self) -> Time {
        self.supervisor.latest_send()
    }
}

/// Gives `None` when the attempt may start.
pub struct Admission<'c, S: Admits> {
    supervisor: &'c mut S,
    timer: S::Timer,
}

impl<S: Admits> Future for Admission<'_, S> {
    type Output = Option<Aborted>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { supervisor, timer } = self.get_mut();
        supervisor.poll_admission(timer, context)
    }
}

impl<G: Guard> Admits for Guarded<'_, G> {
    #[inline(always)]
    fn admit(&mut self, interrupts: Option<Interrupts<'_>>) -> Option<Aborted> {
        // A call that cannot abort has looked at the time while it still had a result to return.
        match self.ask(<G::Kind as Kind>::Refuses::IS_SET, None) {
            Turn::Go => None,
            Turn::Refused(aborted) => Some(aborted),
            Turn::At(_) | Turn::Queued(_) => self.block(interrupts),
        }
    }

    #[inline(always)]
    fn try_admit(&mut self) -> ControlFlow<Option<Aborted>> {
        if self.facts.has_started {
            self.facts.time_has_passed();
        }
        match self.ask(true, None) {
            Turn::Go => Break(None),
            Turn::Refused(aborted) => Break(Some(aborted)),
            Turn::At(_) | Turn::Queued(_) => Continue(()),
        }
    }

    #[inline(always)]
    fn poll_admission(
        &mut self,
        timer: &mut Timer,
        context: &mut Context<'_>,
    ) -> Poll<Option<Aborted>> {
        if self.facts.queued_since == UNREAD {
            if let Break(refusal) = self.try_admit() {
                return Poll::Ready(refusal);
            }
        }
        self.poll_queue(timer, context)
    }

    #[inline]
    fn latest_send(&self) -> Time {
        match self.facts.cut_off_time() {
            NEVER => NEVER,
            limit => limit.saturating_sub(blame::healthy_time(&self.guards)),
        }
    }
}

impl<G: Guard> Guarded<'_, G> {
    #[inline(always)]
    fn ask(&mut self, heeds_deadline: bool, waker: Option<&Waker>) -> Turn {
        let Self { guards, facts, .. } = self;
        let too_late = Turn::Refused(Aborted::Deadline { started: facts.has_started });
        if heeds_deadline && G::Kind::IS_TIMED && facts.is_past_deadline() {
            return too_late;
        }
        if let Err(aborted) = guards.admit(facts) {
            return Turn::Refused(aborted);
        }
        if waker.is_some() && facts.now() >= facts.latest_start() {
            return too_late;
        }
        guards.enter(facts, waker).then(|| guards.pace(facts, waker))
    }

    /// Asks as a caller that is willing to wait. `Continue` gives the time at which to ask again.
    fn ask_and_queue(&mut self, waker: &Waker) -> ControlFlow<Option<Aborted>, Time> {
        if self.facts.queued_since == UNREAD {
            self.facts.queued_since = self.facts.now();
            self.tell_of_queue(NEVER);
        }
        loop {
            self.facts.healthy_time = blame::healthy_time(&self.guards);
            let (turn, latest) = (self.ask(true, Some(waker)), self.facts.latest_start());
            match turn {
                Turn::Go => return Break(None),
                Turn::Refused(aborted) => return Break(Some(aborted)),
                Turn::At(time) if skip_to(time.min(latest)) => self.facts.time_has_passed(),
                Turn::At(time) | Turn::Queued(time) => return Continue(time.min(latest)),
            }
        }
    }

    #[cold]
    fn block(&mut self, mut interrupts: Option<Interrupts<'_>>) -> Option<Aborted> {
        let (parker, unparker) = parking::pair();
        let waker = Waker::from(unparker);
        loop {
            let until = match self.ask_and_queue(&waker) {
                Break(refusal) => return refusal,
                Continue(until) => until,
            };
            let mut wait = until.saturating_sub(self.facts.now());
            let mut is_whole = true;
            if let Some(interrupts) = &mut interrupts {
                if interrupts() {
                    return Some(Aborted::Interrupted { started: self.facts.has_started });
                }
                (is_whole, wait) = (wait <= ASKS_EVERY, wait.min(ASKS_EVERY));
            }
            if park(&parker, Duration::from_nanos(wait)) || !is_whole {
                self.facts.time_has_passed();
            } else {
                skip_to(until);
                self.facts.reached(until);
            }
        }
    }

    #[cold]
    fn poll_queue(
        &mut self,
        timer: &mut Timer,
        context: &mut Context<'_>,
    ) -> Poll<Option<Aborted>> {
        self.facts.time_has_passed();
        loop {
            let until = match self.ask_and_queue(context.waker()) {
                Break(refusal) => return Poll::Ready(refusal),
                Continue(until) => until,
            };
            if let Err(NoThread) = ready!(timer.move_to(until).poll_end(context)) {
                return Poll::Ready(Some(Aborted::NoThread { started: self.facts.has_started }));
            }
            self.facts.reached(until);
        }
    }
}
