//! The questions that a call asks of its guards.
//!
//! A call holds all of its guards as one value, made of `()`, `Option` and pairs. Each question
//! goes to every guard before the next is asked, so the order in which they were named does not
//! matter. Every question has a default answer that lets the call through.

use core::task::Waker;
use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

use super::facts::{Facts, Role, Setup, Terms};
use super::healthy_time::HealthyTime;
use super::kind::Kind;
use crate::nanos::{Nanos, Time};
use crate::scope::Claim;
use crate::{Aborted, Reason, Verdict};

/// What one call holds of a guard or of a time limit.
pub trait Guard {
    /// What the compiler must know about it, such as whether it can abort a call.
    type Kind: Kind;

    /// The option that it stands for. Naming that option again replaces it.
    const ROLE: Option<Role> = None;

    /// Steps aside if it has this role.
    #[inline]
    fn give_way(&mut self, _: Role) {}

    /// Hears which key of a dependency the call is for.
    #[inline]
    fn set_key(&mut self, _: &str) {}

    /// Reads its settings for a call that is about to start. Only a dependency is asked.
    #[inline]
    fn set_up(&mut self, _: &mut Setup) {}

    /// Adds its time limits to those of a call that is starting.
    #[inline]
    fn describe(&self, _: &mut Terms) {}

    /// The key of the state that the call uses, for events.
    #[inline]
    fn key(&self) -> Option<Arc<str>> {
        None
    }

    /// May the call start, or go on? This is asked again after each failure and each wait.
    #[inline]
    fn admit(&mut self, _: &mut Facts<'_>) -> Result<(), Aborted> {
        Ok(())
    }

    /// Is there room for [`Facts::in_flight`] attempts of this call?
    ///
    /// A guard joins a queue only when it is given a waker. It is asked without one first.
    #[inline]
    fn enter(&mut self, _: &mut Facts<'_>, _: Option<&Waker>) -> Turn {
        Turn::Go
    }

    /// May the attempt start now? It has room, and starts as soon as the answer is `Go`.
    #[inline]
    fn pace(&mut self, _: &mut Facts<'_>, _: Option<&Waker>) -> Turn {
        Turn::Go
    }

    /// Hears how [`Facts::attempt`] went.
    #[inline]
    fn record(&mut self, _: &mut Facts<'_>, _: Health) {}

    /// May there be another attempt? Nothing should be spent yet, since another guard may refuse.
    #[inline]
    fn may_retry(&mut self, _: &mut Facts<'_>, _: &Repeat) -> Result<(), Reason> {
        Ok(())
    }

    /// Pays for an attempt that every guard has allowed.
    #[inline]
    fn pay(&mut self, _: &mut Facts<'_>, _: &Repeat) -> Result<(), Reason> {
        Ok(())
    }

    /// Hears, once, that the call is over: it returned, was dropped or panicked.
    #[inline]
    fn finish(&mut self, _: &mut Facts<'_>, _succeeded: bool) {}

    /// Leaves any queue, and keeps room for no more than [`Facts::in_flight`] attempts.
    ///
    /// At the end of a call this follows `finish`, or the next caller in a queue could start
    /// against a dependency that is known to be down.
    #[inline]
    fn release(&mut self, _: &mut Facts<'_>) {}

    /// Gives up the room of an attempt that was abandoned on its worker thread. The worker drops
    /// what is pushed here when it really ends.
    #[inline]
    fn leave_with_worker(&mut self, _: &mut Vec<Box<dyn Send>>) {}

    /// Shows each claim that nested calls on the same guard may use, always in the same order.
    #[inline]
    fn claims(&mut self, _: &mut impl FnMut(&mut Claim)) {}

    /// Shows each record of how long healthy attempts take, which the call reads and keeps up.
    #[inline]
    fn healthy_times(&self, _: &mut impl FnMut(&HealthyTime)) {}
}

/// When an attempt may start. A guard that says to wait is asked again when the time comes, or
/// sooner if it wakes the caller.
#[derive(Clone, Copy)]
pub enum Turn {
    Go,
    /// It waits for this time, which a virtual clock can skip to.
    At(Time),
    /// It waits for other calls, until this time at the latest.
    Queued(Time),
    Refused(Aborted),
}

impl Turn {
    /// Asks the next question if the answer to this one was `Go`.
    #[inline]
    pub(crate) fn then(self, next: impl FnOnce() -> Self) -> Self {
        if let Self::Go = self { next() } else { self }
    }
}

/// What an attempt says about the dependency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// It answered.
    Healthy,
    /// It failed, or had a fair chance and did not answer.
    Failed,
    /// It asked for less. The hint is zero if there was none, and at most `max_retry_after`.
    Throttled(Nanos),
    /// The attempt ended for a reason that is unknown.
    Unknown,
    /// The attempt was cut off before it had a fair chance, or a call nested in it was refused.
    CutShort,
}

/// An attempt beyond the first, that a call would like to make.
pub struct Repeat {
    /// The verdict on the attempt that failed, or `None` for a hedge.
    pub verdict: Option<Verdict>,
    /// How long from now it would start.
    pub wait: Nanos,
    /// Whether it adds no load worth limiting: the cause was mended, or the work moved forward.
    pub is_free: bool,
}
