//! A bulkhead's count of free slots, and its fair queue.
//!
//! One counter holds the free slots less the callers that wait. While nobody waits it changes
//! freely. Otherwise it changes only under the lock, together with the queue, and a freed slot
//! passes straight to the first waiter, so nobody can overtake.

use core::fmt;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::task::Waker;
use core::time::Duration;
use std::borrow::Cow;
use std::sync::Arc;
use std::vec::Vec;

use crate::guard::healthy_time::HealthyTime;
use crate::guard::queue::{Queue, Ticket};
use crate::guard::shared::Core;
use crate::guard::sync::{AtomicI64, Mutex, lock};
use crate::invalid::{InvalidSetting, require};
use crate::nanos::{Nanos, nanos};
use crate::telemetry::Label;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub(crate) slots: usize,
    pub(crate) queue: usize,
    pub(crate) max_wait: Nanos,
}

impl Settings {
    pub(super) const fn new(slots: usize) -> Result<Self, InvalidSetting> {
        require!(slots > 0, "slots", "must be at least 1, or every call would be rejected");
        Ok(Self { slots, queue: 0, max_wait: 0 })
    }

    pub(super) const fn with_queue(
        self,
        queue: usize,
        max_wait: Duration,
    ) -> Result<Self, InvalidSetting> {
        require!(queue > 0, "queue", "must be at least 1; leave it out to reject at once");
        require!(!max_wait.is_zero(), "max_wait", "must be above zero");
        Ok(Self { queue, max_wait: nanos(max_wait), ..self })
    }
}

pub struct BulkheadCore {
    free: AtomicI64,
    /// A copy of the setting, so that a bulkhead with no queue refuses without the lock.
    has_queue: AtomicBool,
    waiting: Mutex<Waiting>,
    pub(super) healthy_time: HealthyTime,
    label: Label,
}

struct Waiting {
    /// To be taken out of it by another caller is to own a slot.
    queue: Queue,
    settings: Settings,
}

/// What one call keeps besides its claim, which counts its slots and those that it has lent.
#[derive(Default)]
pub struct Standing {
    pub(super) ticket: Option<Ticket>,
    /// Whether one of its slots is that of an enclosing call.
    pub(super) has_borrowed: bool,
    /// Whether it has overdrawn the bulkhead, against the idle slot of a call on another thread.
    pub(super) has_overdrawn: bool,
    /// Whether its slot has stayed with an abandoned worker.
    pub(super) has_left_a_worker: bool,
}

/// What a caller that is willing to queue gets.
pub(super) enum Entry {
    Slot,
    Queued(Ticket),
    Full,
}

/// More slots than this are as good as unlimited, and leave the counter room to spare.
const MOST_SLOTS: i64 = i64::MAX / 2;

fn signed(slots: usize) -> i64 {
    i64::try_from(slots).map_or(MOST_SLOTS, |slots| slots.min(MOST_SLOTS))
}

impl Core for BulkheadCore {
    type Settings = Settings;
    type Standing = Standing;

    fn new(&settings: &Settings) -> Self {
        Self {
            free: AtomicI64::new(signed(settings.slots)),
            has_queue: AtomicBool::new(settings.queue > 0),
            waiting: Mutex::new(Waiting { queue: Queue::default(), settings }),
            healthy_time: HealthyTime::default(),
            label: Label::default(),
        }
    }

    fn reconfigure(&self, &settings: &Settings) {
        let mut waiting = lock(&self.waiting);
        let added = signed(settings.slots) - signed(waiting.settings.slots);
        waiting.settings = settings;
        self.has_queue.store(settings.queue > 0, Relaxed);
        self.free.fetch_add(added, AcqRel);
        let granted: Vec<_> = core::iter::from_fn(|| self.grant(&mut waiting)).collect();
        drop(waiting);
        granted.into_iter().for_each(Waker::wake);
    }

    #[inline]
    fn label(&self) -> &Label {
        &self.label
    }
}

impl BulkheadCore {
    pub(crate) fn available(&self) -> usize {
        let (slots, free) = (self.settings().slots, self.free.load(Acquire));
        slots.saturating_sub(usize::try_from(signed(slots) - free).unwrap_or(0))
    }

    pub(crate) fn queued(&self) -> usize {
        lock(&self.waiting).queue.len()
    }

    #[inline]
    pub(super) fn has_queue(&self) -> bool {
        self.has_queue.load(Relaxed)
    }

    pub(super) fn settings(&self) -> Settings {
        lock(&self.waiting).settings
    }

    #[inline]
    pub(super) fn try_acquire(&self) -> bool {
        let take = |free| (free > 0).then(|| free - 1);
        let taken = self.free.fetch_update(AcqRel, Acquire, take).is_ok();
        self.report();
        taken
    }

    /// Takes a slot even if none is free. The next one that is freed pays it off.
    #[cold]
    pub(super) fn overdraw(&self) {
        let waiting = lock(&self.waiting);
        self.free.fetch_sub(1, AcqRel);
        drop(waiting);
        self.report();
    }

    #[cold]
    pub(super) fn enter(&self, waker: &Waker) -> Entry {
        let waker = waker.clone();
        let mut waiting = lock(&self.waiting);
        let has_room = waiting.queue.len() < waiting.settings.queue;
        let count_in = |free| (free > 0 || has_room).then(|| free - 1);
        let entry = match self.free.fetch_update(AcqRel, Acquire, count_in) {
            Ok(1..) => Entry::Slot,
            Ok(_) => Entry::Queued(waiting.queue.join(waker)),
            Err(_) => Entry::Full,
        };
        drop(waiting);
        self.report();
        entry
    }

    /// Whether a waiter has been given a slot. If not, `waker` will be woken when it is.
    pub(super) fn is_granted(&self, ticket: Ticket, waker: &Waker) -> bool {
        let mut waker = waker.clone();
        let is_queued = lock(&self.waiting).queue.renew(ticket, &mut waker);
        !is_queued
    }

    /// Leaves the queue, or gives back the slot that came too late.
    #[cold]
    pub(super) fn leave(&self, ticket: Ticket) {
        let mut waiting = lock(&self.waiting);
        let waker = waiting.queue.leave(ticket);
        if waker.is_some() {
            self.free.fetch_add(1, AcqRel);
        }
        drop(waiting);
        if waker.is_some() { self.report() } else { self.release() }
    }

    #[inline]
    pub(super) fn release(&self) {
        if self.free.fetch_update(AcqRel, Acquire, |free| (free >= 0).then(|| free + 1)).is_err() {
            self.pass_on();
        }
        self.report();
    }

    #[cold]
    fn pass_on(&self) {
        let mut waiting = lock(&self.waiting);
        self.free.fetch_add(1, AcqRel);
        let granted = self.grant(&mut waiting);
        drop(waiting);
        granted.into_iter().for_each(Waker::wake);
    }

    /// Gives the first waiter a slot, if one is not in use. After a cut in the number of slots, a
    /// freed one may only pay off the excess.
    fn grant(&self, waiting: &mut Waiting) -> Option<Waker> {
        let unused = self.free.load(Acquire) + signed(waiting.queue.len());
        if unused > 0 { waiting.queue.pop() } else { None }
    }

    #[inline]
    fn report(&self) {
        let free = || self.free.load(Acquire);
        self.label.gauge("retry_bulkhead_available", || free().max(0).unsigned_abs());
        if self.has_queue() {
            self.label.gauge("retry_bulkhead_queued", || free().min(0).unsigned_abs());
        }
    }
}

/// One slot of a [`Bulkhead`](crate::Bulkhead), given back when it is dropped.
#[must_use = "the slot is given back when this is dropped"]
pub struct Slot<'g>(pub(super) Cow<'g, Arc<BulkheadCore>>);

impl Drop for Slot<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.release();
    }
}

impl fmt::Debug for Slot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slot").finish_non_exhaustive()
    }
}
