//! A bulkhead's answers to a call.
//!
//! The call's claim counts the slots that it has, and those of them that nested calls are using.
//! A nested call borrows its slot from an enclosing one where it can. If it outlives the lender,
//! it keeps the slot, and gives it to the bulkhead when it ends.
//!
//! A worker's caller cannot tell what an abandoned worker has borrowed. So a call on a worker
//! overdraws the bulkhead instead, and has a slot of its own to give back.

use core::task::Waker;
use std::borrow::Cow;
use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

use super::core::{BulkheadCore, Entry, Slot, Standing};
use crate::guard::facts::{Facts, Role, UNREAD};
use crate::guard::healthy_time::HealthyTime;
use crate::guard::kind;
use crate::guard::protocol::{Guard, Repeat, Turn};
use crate::guard::shared::{Core, Hold};
use crate::nanos::after;
use crate::scope::Claim;
use crate::{Aborted, Reason};

impl Guard for Hold<'_, BulkheadCore> {
    type Kind = kind::Bounding;
    const ROLE: Option<Role> = Some(Role::Bulkhead);

    #[inline]
    fn enter(&mut self, call: &mut Facts<'_>, waker: Option<&Waker>) -> Turn {
        self.core.label().is_first_use(call.plan);
        if self.standing.ticket.is_none() && self.take_slots(call) {
            return Turn::Go;
        }
        self.queue(call, waker)
    }

    fn may_retry(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason> {
        if call.in_flight == 1 {
            // The attempt is over, so a nested call that still has a slot has outlived it.
            write_off_loans(&mut self.claim);
        }
        // A hedge that had to queue would be too late, and abandoned workers may never end.
        let may_queue =
            self.core.has_queue() && repeat.verdict.is_some() && !self.standing.has_left_a_worker;
        (self.take_slots(call) || may_queue).then_some(()).ok_or(Reason::BulkheadFull)
    }

    #[inline]
    fn release(&mut self, call: &mut Facts<'_>) {
        if let Some(ticket) = self.standing.ticket.take() {
            self.core.leave(ticket);
        }
        while self.claim.has > call.in_flight.max(self.claim.used) {
            self.claim.has -= 1;
            let is_returned = core::mem::take(&mut self.standing.has_borrowed)
                && call.enclosing().find_here(&self.claim, take_back);
            if core::mem::take(&mut self.standing.has_overdrawn) {
                call.enclosing().stop_drawing(&self.claim);
            }
            if !is_returned {
                self.core.release();
            }
        }
    }

    fn leave_with_worker(&mut self, kept: &mut Vec<Box<dyn Send>>) {
        self.standing = Standing { has_left_a_worker: true, ..Standing::default() };
        for _ in 0..core::mem::take(&mut self.claim.has) {
            kept.push(Box::new(Slot(Cow::Owned(Arc::clone(&self.core)))));
        }
    }

    #[inline]
    fn claims(&mut self, visit: &mut impl FnMut(&mut Claim)) {
        visit(&mut self.claim);
    }

    #[inline]
    fn healthy_times(&self, visit: &mut impl FnMut(&HealthyTime)) {
        visit(&self.core.healthy_time);
    }
}

impl Hold<'_, BulkheadCore> {
    /// Takes a slot for each attempt in flight, as far as that needs no waiting.
    #[inline]
    fn take_slots(&mut self, call: &Facts<'_>) -> bool {
        while self.claim.has < call.in_flight {
            if !self.standing.has_borrowed && call.enclosing().find_here(&self.claim, lend) {
                self.standing.has_borrowed = true;
            } else if call.enclosing().draw_on_copy(&self.claim) {
                self.standing.has_overdrawn = true;
                self.core.overdraw();
            } else if !self.core.try_acquire() {
                return false;
            }
            self.claim.has += 1;
        }
        true
    }

    #[cold]
    fn queue(&mut self, call: &mut Facts<'_>, waker: Option<&Waker>) -> Turn {
        if self.standing.ticket.is_none() && !self.core.has_queue() {
            return self.refuse(call);
        }
        let since = if call.queued_since == UNREAD { call.now() } else { call.queued_since };
        let patience = after(since, self.core.settings().max_wait);
        let Some(waker) = waker else { return Turn::Queued(patience) };
        let entry = match self.standing.ticket {
            Some(ticket) if self.core.is_granted(ticket, waker) => Entry::Slot,
            Some(_) if call.now() >= patience => Entry::Full,
            Some(ticket) => Entry::Queued(ticket),
            None => self.core.enter(waker),
        };
        match entry {
            Entry::Slot => {
                self.standing.ticket = None;
                self.claim.has += 1;
                Turn::Go
            }
            Entry::Queued(ticket) => {
                self.standing.ticket = Some(ticket);
                // A slot that went back to an enclosing call would lie idle while this one waits.
                call.enclosing().find_here(&self.claim, |outer| {
                    write_off_loans(outer);
                    false
                });
                Turn::Queued(patience)
            }
            Entry::Full => self.refuse(call),
        }
    }

    fn refuse(&self, call: &mut Facts<'_>) -> Turn {
        self.core.label().refusing(Reason::BulkheadFull, || call.now());
        Turn::Refused(Aborted::Full { started: call.has_started })
    }
}

#[inline]
fn lend(outer: &mut Claim) -> bool {
    let can_lend = outer.used < outer.has;
    outer.used += u32::from(can_lend);
    can_lend
}

fn take_back(outer: &mut Claim) -> bool {
    let has_lent = outer.used > 0;
    outer.used -= u32::from(has_lent);
    has_lent
}

/// Lets the borrowers keep their slots.
fn write_off_loans(claim: &mut Claim) {
    claim.has -= core::mem::take(&mut claim.used);
}
