//! All that is learnt about one key, and how its parts decide together. It is handed the time.

use super::learn::concurrency::{Concurrency, Sample};
use super::learn::hedge::Hedge;
use super::learn::outage::{Gate, Outage};
use super::learn::pace::{Pace, Slot};
use super::learn::payoff::Payoff;
use super::status::Counts;
use crate::Reason;
use crate::guard::facts::{Role, Roles};
use crate::guard::protocol::Health;
use crate::nanos::{Nanos, Time};

#[derive(Default)]
pub(super) struct Learnt {
    pub outage: Outage,
    pub pace: Pace,
    pub concurrency: Concurrency,
    pub payoff: Payoff,
    pub hedge: Hedge,
    pub in_flight: u32,
    pub counts: Counts,
}

/// The call that is asking.
#[derive(Clone, Copy, Default)]
pub(super) struct Caller {
    pub began: Time,
    /// The dependency's deadline, or the call's own if that is longer.
    pub deadline: Nanos,
    /// The questions that other guards answer for this call.
    pub by_hand: Roles,
    /// The turn that it has been given, or the end of the ban that it is sitting out.
    pub slot: Option<Slot>,
    pub slot_given_at: Time,
    /// Whether its next attempt is the rare retry of a probe, which needs no turn as a probe.
    pub has_grace: bool,
}

/// What a nested call may use of the attempt around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Loan {
    pub probe: bool,
    pub room: bool,
    /// Its turn. A slow pace would otherwise leave no time for a second, and so never rise.
    pub turn: bool,
}

pub(super) enum Answer {
    Go {
        crowd: f64,
        is_probe: bool,
    },
    /// Ask again at this time.
    At(Time),
    /// It may be worth coming back after this long.
    Refused(Trouble, Nanos),
}

#[derive(Clone, Copy)]
pub(super) enum Trouble {
    Down,
    Throttled,
    Overloaded,
}

/// An attempt that has ended.
#[derive(Clone, Copy)]
pub(super) struct Ended {
    pub health: Health,
    /// What it shows about an outage, and about whether retries pay.
    pub shows: Health,
    pub sample: Sample,
    pub is_retry: bool,
    /// Whether it began as a probe.
    pub is_probe: bool,
    /// Whether it says something about an outage that no call around or inside it says better.
    pub is_news: bool,
}

impl Learnt {
    /// Starts an attempt, if it may start now. It may wait until `latest`.
    #[inline]
    pub fn ask(&mut self, now: Time, latest: Time, caller: &mut Caller, loan: Loan) -> Answer {
        if let Err(answer) = self.check(now, latest, caller, loan) {
            self.counts.refused += u64::from(matches!(answer, Answer::Refused(..)));
            return answer;
        }
        (caller.slot, caller.has_grace) = (None, false);
        self.in_flight += 1;
        self.counts.attempts += 1;
        self.outage.start(now, self.in_flight);
        // A call that goes by a breaker must not put off the probes of those that are nested in it.
        if !caller.by_hand.has(Role::Breaker) {
            self.outage.probed(now);
        }
        let is_probe = self.is_down_for(caller);
        Answer::Go { crowd: self.concurrency.start(now, self.in_flight), is_probe }
    }

    #[inline]
    fn check(
        &mut self,
        now: Time,
        latest: Time,
        caller: &mut Caller,
        loan: Loan,
    ) -> Result<(), Answer> {
        let Caller { began, deadline, by_hand, .. } = *caller;
        if !by_hand.has(Role::Breaker) && !loan.probe && !caller.has_grace {
            match self.outage.ask(now, began, deadline, self.in_flight) {
                Gate::Open => {}
                Gate::Wait(until) if until < latest => return Err(Answer::At(until)),
                // Silence is only a suspicion, which is no reason to refuse.
                Gate::Wait(_) if !self.outage.is_down() => {}
                Gate::Wait(until) => {
                    let due = self.outage.next_look(deadline).max(until);
                    return Err(Answer::Refused(Trouble::Down, due - now));
                }
                Gate::Shut(left) => return Err(Answer::Refused(Trouble::Down, left)),
            }
        }
        let has_turn = loan.turn && self.pace.banned_until(now).is_none();
        if !by_hand.has(Role::RateLimit) && !has_turn {
            let slot = match caller.slot {
                Some(Slot::Banned(until)) if until > now => Slot::Banned(until),
                Some(Slot::At(turn)) if self.pace.honours_turn_from(caller.slot_given_at) => {
                    Slot::At(turn)
                }
                _ => {
                    caller.slot_given_at = now;
                    self.pace.take_turn(now, deadline, latest)
                }
            };
            caller.slot = Some(slot);
            match slot {
                Slot::At(turn) if turn <= now => {}
                Slot::At(time) | Slot::Banned(time) => return Err(Answer::At(time)),
                Slot::TooLate(left) => return Err(Answer::Refused(Trouble::Throttled, left)),
            }
        }
        let needs_room = !by_hand.has(Role::Bulkhead) && !loan.room;
        if needs_room && !self.concurrency.has_room(now, deadline, self.in_flight) {
            // Waiting would only move the queue here. The limit aims at about this latency.
            return Err(Answer::Refused(Trouble::Overloaded, deadline / 3));
        }
        Ok(())
    }

    #[inline]
    fn is_down_for(&self, caller: &Caller) -> bool {
        self.outage.is_down() && !caller.by_hand.has(Role::Breaker)
    }

    #[inline]
    pub fn hear(&mut self, now: Time, deadline: Nanos, ended: Ended) {
        let Ended { health, shows, sample, is_retry, is_probe, is_news } = ended;
        let in_flight = self.in_flight;
        self.in_flight = in_flight.saturating_sub(1);
        let hung = now.saturating_sub(sample.started) > sample.allowed / 4;
        match health {
            Health::Healthy => {
                self.counts.answered += 1;
                self.concurrency.hear(now, sample, self.in_flight);
                self.pace.accepted(now, deadline);
                self.payoff.succeeded(is_retry, self.in_flight);
            }
            Health::Throttled(hint) => {
                self.counts.throttled += 1;
                self.pace.throttled(now, deadline, hint);
            }
            Health::Failed => {
                self.counts.failed += 1;
                if hung {
                    self.concurrency.hear(now, sample, self.in_flight);
                }
            }
            Health::Unknown | Health::CutShort => {}
        }
        // Probes are spaced by the outage, and retries after a hint by the hint.
        if is_retry
            && !is_probe
            && matches!(shows, Health::Failed | Health::Unknown | Health::Throttled(0))
        {
            self.payoff.retry_failed(health == Health::Throttled(0));
        }
        match shows {
            Health::Failed if is_news => self.outage.failed(now, sample.started, hung, in_flight),
            Health::Healthy | Health::Throttled(_) if is_news => {
                // A shorter one may be only a run of bad luck, for which the retries must answer.
                if self.outage.age(now).is_some_and(|age| age > deadline / 10) {
                    self.payoff.forgive();
                }
                self.outage.answered(now);
            }
            _ => self.outage.ended(),
        }
    }

    /// These attempts were dropped, or never started.
    pub fn forget(&mut self, attempts: u32) {
        self.in_flight = self.in_flight.saturating_sub(attempts);
        self.outage.ended();
    }

    /// Whether a retry is worth making, if it must start by `latest`.
    pub fn may_retry(
        &self,
        now: Time,
        latest: Time,
        caller: &mut Caller,
        is_free: bool,
    ) -> Result<(), Reason> {
        let Caller { began, deadline, by_hand, .. } = *caller;
        let is_granted = is_free || self.payoff.is_grace_due(now, deadline);
        if self.is_down_for(caller) {
            let is_lasting = self.outage.is_lasting(began, deadline);
            caller.has_grace = is_lasting && is_granted;
            let is_worth_it =
                if is_lasting { is_granted } else { self.outage.next_look(deadline) < latest };
            return is_worth_it.then_some(()).ok_or(Reason::Down);
        }
        let is_paid = is_granted || by_hand.has(Role::Budget) || self.payoff.is_paying();
        is_paid.then_some(()).ok_or(Reason::Budget)
    }

    /// A hedge is more load, which a dependency that is in trouble does not need.
    pub fn may_hedge(&self, now: Time, deadline: Nanos) -> Result<(), Reason> {
        let is_fine = !self.is_in_trouble(now, deadline) && self.hedge.is_affordable();
        is_fine.then_some(()).ok_or(Reason::Budget)
    }

    /// Whether calls are being held back, or would be if they came.
    pub fn is_in_trouble(&self, now: Time, deadline: Nanos) -> bool {
        (self.outage.is_down() && self.outage.has_failures(now, deadline))
            || self.pace.is_braking(now, deadline)
            || self.concurrency.is_limiting(now, deadline)
    }
}
