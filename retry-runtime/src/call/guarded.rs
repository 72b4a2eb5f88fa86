//! A call that has time limits or guards. It puts the protocol's questions to them in order.

use core::mem::ManuallyDrop;
use core::task::{Context, Poll};
use core::time::Duration;

use super::blame;
use super::engine::Ending;
use super::supervisor::{Part, Supervisor};
use crate::event::{About, Event};
use crate::guard::facts::{Facts, Flight, Terms, UNREAD};
use crate::guard::kind::{Flag, Kind};
use crate::guard::protocol::{Guard, Health, Repeat};
use crate::nanos::{NEVER, Nanos, Time};
use crate::plan::Plan;
use crate::scope::{self, Claim, Claims, Notes};
use crate::time::own_sleep::{Countdown, NoThread};
use crate::time::sleep::Timer;
use crate::{Aborted, Cause, Reason, Verdict, telemetry};

pub struct Guarded<'p, G: Guard> {
    pub(super) guards: G,
    pub(super) facts: Facts<'p>,
    /// See [`Supervisor::granted`].
    pub(super) granted: u32,
    /// When the call began, or [`UNREAD`].
    began: Time,
}

impl<G: Guard> Claims for G {
    #[inline]
    fn each(&mut self, visit: &mut impl FnMut(&mut Claim)) {
        self.claims(visit);
    }
}

impl<'p, G: Guard> Guarded<'p, G> {
    /// Starts the call's clock, if a limit needs it.
    #[inline(always)]
    pub fn new(guards: G, plan: &'p Plan<'p>) -> Self {
        let mut terms = Terms::default();
        guards.describe(&mut terms);
        // Were they to be dropped if the clock panicked, they could not be built in place.
        let guards = ManuallyDrop::new(guards);
        let facts = Facts::new(plan, &terms);
        Self { guards: ManuallyDrop::into_inner(guards), facts, granted: 0, began: UNREAD }
    }

    /// Which of its limits the attempt ran into.
    pub(super) fn out_of_time(&self, limit: Time) -> Aborted {
        if limit == self.facts.cut_off_time() && limit != self.facts.deadline {
            Aborted::Timeout { started: true }
        } else {
            Aborted::Deadline { started: true }
        }
    }

    #[inline]
    fn own_limit(&self, part: Part) -> Time {
        match part {
            _ if !G::Kind::IS_TIMED => NEVER,
            Part::Attempt => self.facts.cut_off_time(),
            Part::Hook => self.facts.deadline,
        }
    }

    #[inline]
    fn wants_timing(&self, start: Time) -> bool {
        let mut is_wanted = false;
        self.guards.healthy_times(&mut |time| is_wanted |= time.wants(start));
        is_wanted
    }

    #[inline(always)]
    fn report(&mut self, health: Health) {
        let start = self.facts.attempt.start;
        if health == Health::Healthy && start != UNREAD && self.wants_timing(start) {
            self.sample();
        }
        self.guards.record(&mut self.facts, health);
    }

    #[cold]
    fn sample(&mut self) {
        let (start, took) = (self.facts.attempt.start, self.facts.time_had());
        self.guards.healthy_times(&mut |time| time.sample(start, took));
    }

    /// Ends a call that was dropped, or that panicked.
    #[cold]
    #[inline(never)]
    fn abandon(&mut self) {
        self.facts.time_has_passed();
        if self.facts.inherited_limit() == scope::DISMISSED {
            self.report(Health::Unknown);
        } else if self.facts.attempt.is_running && !std::thread::panicking() {
            let health = blame::cut_off(&self.guards, &mut self.facts);
            self.report(health);
        }
        self.leave_queue();
        self.release(Some(Reason::Dropped));
        if let Some(cause) = self.facts.failure.filter(|_| telemetry::IS_ON) {
            let (name, attempt) = (self.facts.plan.name, self.facts.attempt.number);
            let about = self.about();
            telemetry::giving_up(&Event {
                name,
                attempt,
                cause,
                about,
                error: None,
                next: Reason::Dropped,
            });
        }
    }

    #[inline(always)]
    fn release(&mut self, reason: Option<Reason>) {
        /// Gives the guards back what the call holds, even if a hook of theirs panics.
        struct Release<'a, 'p, G: Guard>(&'a mut Guarded<'p, G>);

        impl<G: Guard> Drop for Release<'_, '_, G> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.guards.release(&mut self.0.facts);
            }
        }

        self.facts.in_flight = 0;
        let Release(call) = &mut Release(self);
        call.guards.finish(&mut call.facts, reason.is_none());
        telemetry::call_ended(call.facts.plan, reason.map_or("success", Reason::as_str), || {
            call.facts.now()
        });
    }

    /// Tells the enclosing attempt that the wait for the guards is over, and says how long it was.
    #[cold]
    pub(super) fn leave_queue(&mut self) -> Nanos {
        match core::mem::replace(&mut self.facts.queued_since, UNREAD) {
            UNREAD => 0,
            since => {
                let now = self.facts.now();
                self.tell_of_queue(now);
                now.saturating_sub(since)
            }
        }
    }

    /// While a hedge waits beside a running attempt, the enclosing attempt's time is still the
    /// dependency's.
    pub(super) fn tell_of_queue(&self, until: Time) {
        if self.facts.in_flight <= self.granted.max(1) {
            self.facts.enclosing().queued_until(until);
        }
    }
}

impl<G: Guard> Drop for Guarded<'_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.facts.in_flight != 0 {
            self.abandon();
        }
    }
}

impl<G: Guard> Supervisor for Guarded<'_, G> {
    type Abort = Aborted;
    type Timer = Timer;

    #[inline]
    fn plan(&self) -> &Plan<'_> {
        self.facts.plan
    }

    #[inline]
    fn aborted(aborted: Aborted) -> Aborted {
        aborted
    }

    #[inline]
    fn timer(&mut self, part: Option<Part>) -> Timer {
        if part != Some(Part::Attempt) {
            self.facts.attempt_is_over();
        }
        Timer::at(part.map_or(NEVER, |part| self.own_limit(part)))
    }

    #[inline(always)]
    fn begin(&mut self, number: u32) {
        let queued_for = if self.facts.queued_since == UNREAD { 0 } else { self.leave_queue() };
        let is_timed = (G::Kind::IS_TIMED && self.facts.timeout.min(self.facts.deadline) != NEVER)
            || self.facts.inherited_limit() != NEVER
            || (number > 1 && self.facts.policy().reset_after.is_some())
            || self.wants_timing(UNREAD);
        let start = if is_timed { self.facts.now() } else { self.facts.reading() };
        self.facts.attempt = Flight { number, start, queued_for, ..Flight::NONE };
        if !core::mem::replace(&mut self.facts.has_started, true) {
            self.began = start.saturating_sub(queued_for);
        }
    }

    #[inline(always)]
    fn enter<T>(&mut self, part: Part, work: impl FnOnce() -> T) -> T {
        let (limit, mut unread) = (self.limit(part), Notes::NONE);
        if part == Part::Hook {
            self.facts.attempt_is_over();
        }
        self.facts.time_has_passed();
        let notes = if part == Part::Attempt { &mut self.facts.attempt.notes } else { &mut unread };
        let before = *notes;
        let output = scope::enter(self.facts.plan.is_async, limit, notes, &mut self.guards, work);
        // The attempts around this one have waited in that queue too.
        if *notes != before {
            scope::view(self.facts.plan.is_async).queued_until(notes.queued_until());
        }
        output
    }

    fn poll_limit(
        &mut self,
        part: Part,
        timer: &mut Timer,
        context: &mut Context<'_>,
    ) -> Poll<Aborted> {
        if part == Part::Attempt {
            self.facts.attempt.is_running = true;
            // Its caller may drop it, and a guard will then want to know how long it had.
            if self.facts.attempt.start == UNREAD {
                self.facts.attempt.start = self.facts.now();
            }
        }
        timer.poll_end(context).map(|ended| match ended {
            Ok(()) => self.out_of_time(self.own_limit(part)),
            Err(NoThread) => Aborted::NoThread { started: true },
        })
    }

    #[inline]
    fn end(&mut self) {
        self.facts.attempt.is_running = false;
    }

    #[inline]
    fn limit(&self, part: Part) -> Time {
        self.own_limit(part).min(self.facts.inherited_limit())
    }

    fn time_left(&mut self) -> Nanos {
        match self.facts.limit() {
            NEVER => NEVER,
            limit => limit.saturating_sub(self.facts.now()),
        }
    }

    fn ran_for(&mut self) -> Nanos {
        if self.facts.policy().reset_after.is_some() { self.facts.ran_for() } else { 0 }
    }

    #[inline]
    fn number(&self, _: u32) -> u32 {
        self.facts.attempt.number
    }

    #[inline]
    fn granted(&self) -> u32 {
        self.granted
    }

    fn record(&mut self, verdict: Verdict, ending: Ending, cause: Cause, has_progressed: bool) {
        self.facts.attempt.has_progressed = has_progressed;
        self.facts.failure = Some(cause);
        if self.facts.attempt.notes.is_queued() {
            self.facts.enclosing().queued_until(self.facts.now());
        }
        let health = blame::failure(&self.guards, &mut self.facts, verdict, ending, cause);
        self.report(health);
    }

    fn is_excused(&self) -> bool {
        self.facts.attempt.notes.is_excused()
    }

    fn may_go_on(&mut self) -> Result<(), Reason> {
        let refusal = self.guards.admit(&mut self.facts).err();
        refusal.and_then(Reason::of).map_or(Ok(()), Err)
    }

    fn grant(
        &mut self,
        verdict: Option<Verdict>,
        wait: Nanos,
        is_free: bool,
    ) -> Result<(), Reason> {
        let repeat = Repeat { verdict, wait, is_free };
        self.guards.may_retry(&mut self.facts, &repeat)?;
        self.guards.pay(&mut self.facts, &repeat)
    }

    #[inline]
    fn can_refuse(&self) -> bool {
        <G::Kind as Kind>::Refuses::IS_SET || self.facts.deadline != NEVER
    }

    #[inline]
    fn has_overslept(&mut self) -> bool {
        self.facts.time_has_passed();
        self.facts.is_past_deadline()
    }

    #[inline]
    fn about(&mut self) -> About {
        let elapsed = (self.began != UNREAD).then(|| self.facts.now().saturating_sub(self.began));
        About { elapsed: elapsed.map(Duration::from_nanos), key: self.guards.key() }
    }

    #[inline(always)]
    fn finish(&mut self, reason: Option<Reason>) {
        if reason.is_none() {
            self.report(Health::Healthy);
        } else {
            // An interrupted wait has taken time too.
            self.facts.time_has_passed();
            self.leave_queue();
            let is_excused = !self.facts.has_started || self.facts.attempt.notes.is_excused();
            self.facts.enclosing().excuse(is_excused);
        }
        self.release(reason);
    }
}
