//! Callers that wait for a guard, in the order in which they came.
//!
//! The crates that have such a queue wake a waiter while they hold their lock, which deadlocks an
//! executor that drops its task when it is woken. This one lives under the guard's own lock, and
//! hands out each waker to be woken or dropped once that lock is free.

use core::num::NonZeroU64;
use core::task::Waker;
use std::collections::BTreeMap;

/// A caller's place. Earlier callers have lower tickets.
pub(crate) type Ticket = NonZeroU64;

#[derive(Default)]
pub(crate) struct Queue {
    waiters: BTreeMap<Ticket, Waker>,
    issued: u64,
}

impl Queue {
    pub(crate) fn len(&self) -> usize {
        self.waiters.len()
    }

    pub(crate) fn join(&mut self, waker: Waker) -> Ticket {
        let ticket = Ticket::MIN.saturating_add(self.issued);
        self.issued += 1;
        self.waiters.insert(ticket, waker);
        ticket
    }

    /// Swaps `waker` with the one that a ticket has, and says whether the ticket is still queued.
    pub(crate) fn renew(&mut self, ticket: Ticket, waker: &mut Waker) -> bool {
        self.waiters.get_mut(&ticket).map(|old| core::mem::swap(old, waker)).is_some()
    }

    /// Gives a ticket this waker, and its place back if it has lost that.
    #[must_use = "drop the waker once the lock is free"]
    pub(crate) fn put(&mut self, ticket: Ticket, waker: Waker) -> Option<Waker> {
        self.waiters.insert(ticket, waker)
    }

    pub(crate) fn first(&self) -> Option<(Ticket, &Waker)> {
        self.waiters.first_key_value().map(|(&ticket, waker)| (ticket, waker))
    }

    /// How many are ahead of a ticket that is queued, at most: some between may have left.
    pub(crate) fn ahead_of(&self, ticket: Ticket) -> u64 {
        let gap = self.first().map_or(0, |(first, _)| ticket.get() - first.get());
        gap.min(self.len().saturating_sub(1) as u64)
    }

    #[must_use = "drop the waker once the lock is free"]
    pub(crate) fn leave(&mut self, ticket: Ticket) -> Option<Waker> {
        self.waiters.remove(&ticket)
    }

    #[must_use = "wake it once the lock is free"]
    pub(crate) fn pop(&mut self) -> Option<Waker> {
        self.waiters.pop_first().map(|(_, waker)| waker)
    }
}
