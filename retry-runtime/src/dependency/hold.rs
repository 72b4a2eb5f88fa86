//! The answers to a call from what has been learnt.
//!
//! An attempt takes one lock as it starts and one as it ends. The call's claim has [`PROBING`]
//! while its attempt is a probe, and nested calls mark in it what they have used.

use core::task::Waker;
use core::time::Duration;
use std::borrow::Cow;
use std::sync::Arc;

use super::learn::concurrency::Sample;
use super::learnt::{Answer, Caller, Ended, Loan, Trouble};
use super::report::News;
use super::target::Target;
use crate::guard::facts::{Facts, Roles, UNREAD};
use crate::guard::healthy_time::HealthyTime;
use crate::guard::kind;
use crate::guard::protocol::{Guard, Health, Repeat, Turn};
use crate::nanos::{NEVER, Nanos};
use crate::scope::Claim;
use crate::{Aborted, Policy, Reason, Verdict};

const PROBING: u32 = 1;
/// A nested call has the attempt's room.
const LENT: u32 = 1;
/// A nested call has counted a failure.
const FAILED: u32 = 2;

/// A retry in the last fiftieth of a call's time would only trade its own error for a timeout.
const LAST_MOMENTS: u64 = 50;
/// A nested call has taken the one retry that is granted while retries do not pay.
const GRANTED: u32 = 4;
/// The attempt is itself that retry, or is nested in it.
const GRACED: u32 = 8;

pub struct Learner<'d> {
    pub(super) target: Cow<'d, Arc<Target>>,
    caller: Caller,
    claim: Claim,
    /// The attempts that have been paid for, and not yet let in.
    due: u32,
    /// The attempts that have been let in, and have not ended.
    running: u32,
    crowd: f64,
    has_borrowed: bool,
    grace: Grace,
    /// The errors of which nothing was known.
    unknown: u32,
    hedging: Hedging,
}

/// Nested calls share the one retry that is granted, since any level's may be the one that mends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grace {
    None,
    /// An enclosing call took it, so this call's first retry is free.
    Inherited,
    /// The call's latest retry took it.
    Taken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hedging {
    /// The call does not hedge, or has named its own delay.
    NotOurs,
    Waiting,
    OutlastedDelay,
}

impl<'d> Learner<'d> {
    #[inline]
    pub(super) fn new(
        target: Cow<'d, Arc<Target>>,
        deadline: Nanos,
        by_hand: Roles,
        hedging: Hedging,
    ) -> Self {
        Self {
            claim: Claim::on(&**target),
            target,
            caller: Caller { began: UNREAD, deadline, by_hand, ..Caller::default() },
            due: 1,
            running: 0,
            crowd: 0.0,
            has_borrowed: false,
            grace: Grace::None,
            unknown: 0,
            hedging,
        }
    }

    /// The time that an attempt of this call has.
    #[inline]
    fn allowed(&self, call: &Facts<'_>) -> Nanos {
        call.limit().saturating_sub(self.caller.began).min(call.timeout)
    }

    /// Whether an attempt adds to what the calls around and inside it say about an outage. A
    /// failure counts once, and a nested success speaks only against its neighbours' failures.
    #[inline]
    fn is_news(&self, call: &Facts<'_>, health: Health, is_probe: bool) -> bool {
        if health == Health::Failed {
            call.enclosing().find(&self.claim, |outer| {
                outer.used |= FAILED;
                false
            });
            return self.claim.used & FAILED == 0;
        }
        let is_hidden =
            |outer: &mut Claim| outer.used & FAILED == 0 && (!is_probe || outer.has == PROBING);
        !call.enclosing().find(&self.claim, is_hidden)
    }

    #[inline]
    fn give_back_room(&mut self, call: &Facts<'_>) {
        if core::mem::take(&mut self.has_borrowed) {
            call.enclosing().find(&self.claim, |outer| {
                outer.used &= !LENT;
                true
            });
        }
    }
}

impl Guard for Learner<'_> {
    type Kind = kind::Refusing;

    #[inline]
    fn enter(&mut self, call: &mut Facts<'_>, _: Option<&Waker>) -> Turn {
        // The attempt has been let in already, and another guard has made it wait since.
        if self.due == 0 {
            return Turn::Go;
        }
        let (now, started) = (call.now(), call.has_started);
        if self.caller.began == UNREAD {
            self.caller.began = now;
            if call.deadline != NEVER {
                self.caller.deadline = self.caller.deadline.max(call.deadline.saturating_sub(now));
            }
        }
        let mut loan = Loan::default();
        call.enclosing().find(&self.claim, |outer| {
            let room = outer.used & LENT == 0;
            loan = Loan { probe: outer.has == PROBING, room, turn: room && !started };
            if outer.used & GRACED != 0 && !started {
                self.grace = Grace::Inherited;
            }
            outer.used |= LENT;
            true
        });
        self.has_borrowed |= loan.room;
        let latest = call.limit().saturating_sub(self.target.healthy_time.get());
        let answer = self.target.lock().learnt.ask(now, latest, &mut self.caller, loan);
        if !matches!(answer, Answer::Go { .. }) {
            self.give_back_room(call);
        }
        match answer {
            Answer::Go { crowd, is_probe } => {
                (self.due, self.running, self.crowd) = (self.due - 1, self.running + 1, crowd);
                self.claim.has = if is_probe { PROBING } else { 0 };
                self.claim.used = if self.grace == Grace::None { 0 } else { GRACED };
                Turn::Go
            }
            Answer::At(time) => Turn::At(time),
            Answer::Refused(trouble, left) => {
                self.due -= 1;
                self.target.tell(now, self.caller.deadline, News::Refused(trouble));
                let retry_after = Duration::from_nanos(left);
                Turn::Refused(match trouble {
                    Trouble::Down => Aborted::Down { retry_after, started },
                    Trouble::Throttled => Aborted::Throttled { retry_after, started },
                    Trouble::Overloaded => Aborted::Overloaded { retry_after, started },
                })
            }
        }
    }

    #[inline]
    fn record(&mut self, call: &mut Facts<'_>, health: Health) {
        let Some(running) = self.running.checked_sub(1) else { return };
        self.running = running;
        self.give_back_room(call);
        let (now, started, is_probe) =
            (call.attempt_end(), call.attempt.start, self.claim.has == PROBING);
        let (allowed, is_answered) = (self.allowed(call), health == Health::Healthy);
        // Work that moved forward was served, so its failure is no sign of an outage.
        let shows = if health == Health::Failed && call.attempt.has_progressed {
            Health::Healthy
        } else {
            health
        };
        let ended = Ended {
            health,
            shows,
            sample: Sample { started, crowd: self.crowd, allowed, is_answered },
            is_retry: call.attempt.number > 1 && self.hedging != Hedging::OutlastedDelay,
            is_probe,
            is_news: self.is_news(call, shows, is_probe),
        };
        self.target.lock().learnt.hear(now, self.caller.deadline, ended);
        self.target.tell(now, self.caller.deadline, News::Ended(health, call.failure));
    }

    fn may_retry(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason> {
        let now = call.now();
        match repeat.verdict {
            None if self.hedging == Hedging::NotOurs => return Ok(()),
            None => {
                self.hedging = Hedging::OutlastedDelay;
                return self.target.lock().learnt.may_hedge(now, self.caller.deadline);
            }
            // It may be an error that no retry mends, so it must not use up the whole deadline.
            Some(Verdict::RetryUnknown) if call.policy().attempts.is_none() => {
                self.unknown += 1;
                if !Policy::DEFAULT.allows_more_than(self.unknown) {
                    return Err(Reason::Exhausted);
                }
            }
            Some(_) => {}
        }
        let last_moments = call.limit().saturating_sub(self.caller.began) / LAST_MOMENTS;
        if repeat.wait.saturating_add(last_moments) >= call.limit().saturating_sub(now) {
            return Err(Reason::Deadline);
        }
        let latest = call.limit().saturating_sub(self.target.healthy_time.get());
        let is_hinted =
            matches!(repeat.verdict, Some(Verdict::Throttled(Some(hint))) if !hint.is_zero());
        let grace = core::mem::replace(&mut self.grace, Grace::None);
        let is_shared = grace == Grace::Inherited || self.claim.used & GRANTED != 0;
        let is_free = repeat.is_free || call.is_probe || is_hinted || is_shared;
        let state = self.target.lock();
        let answer = state.learnt.may_retry(now, latest, &mut self.caller, is_free);
        let is_paying = state.learnt.payoff.is_paying();
        drop(state);
        if answer == Err(Reason::Down) {
            self.target.tell(now, self.caller.deadline, News::Refused(Trouble::Down));
        }
        answer?;
        if !is_free && (self.caller.has_grace || !is_paying) {
            self.grace = Grace::Taken;
            call.enclosing().find(&self.claim, |outer| {
                outer.used |= GRANTED;
                false
            });
        }
        Ok(())
    }

    fn pay(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason> {
        let now = call.now();
        let learnt = &mut self.target.lock().learnt;
        if repeat.verdict.is_some() {
            // A breaker's probe must not put off the retry that a call nested in it is due.
            if !call.is_probe {
                learnt.payoff.granted(now);
            }
            learnt.counts.retries += 1;
        } else {
            if self.hedging != Hedging::NotOurs {
                learnt.hedge.spend().then_some(()).ok_or(Reason::Budget)?;
            }
            learnt.counts.hedges += 1;
        }
        self.due += 1;
        Ok(())
    }

    #[inline]
    fn finish(&mut self, call: &mut Facts<'_>, succeeded: bool) {
        if self.hedging != Hedging::NotOurs && call.has_started {
            let took = succeeded.then(|| call.ran_for());
            let has_outlasted = self.hedging == Hedging::OutlastedDelay;
            self.target.lock().learnt.hedge.hear(has_outlasted, took, self.caller.deadline);
        }
    }

    #[inline]
    fn release(&mut self, call: &mut Facts<'_>) {
        if self.running > call.in_flight {
            self.target.lock().learnt.forget(self.running - call.in_flight);
            self.running = call.in_flight;
            self.give_back_room(call);
        }
    }

    #[inline]
    fn claims(&mut self, visit: &mut impl FnMut(&mut Claim)) {
        visit(&mut self.claim);
    }

    #[inline]
    fn healthy_times(&self, visit: &mut impl FnMut(&HealthyTime)) {
        visit(&self.target.healthy_time);
    }
}
