//! A rate limit's schedule and queue behind a lock, with a way past the lock while nobody waits.
//!
//! A turn is taken when its attempt starts, and is not reserved ahead. So a caller that leaves
//! wastes none, and callers that wake late cannot start in a bunch.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::task::Waker;

use super::schedule::{Schedule, Settings};
use crate::guard::healthy_time::HealthyTime;
use crate::guard::queue::{Queue, Ticket};
use crate::guard::shared::Core;
use crate::guard::sync::{AtomicU64, Mutex, lock};
use crate::nanos::{NEVER, Nanos, Time, after};
use crate::telemetry::Label;

/// A waiter that lets its turn lie for this long is passed over. Its future may be kept and not
/// polled, or its thread may be blocked by a caller behind it.
const PATIENCE: Nanos = 500_000_000;

pub struct RateLimitCore {
    /// When the next turn is due, or [`NEVER`] while only the schedule under the lock knows.
    due: AtomicU64,
    /// Copies of two settings, to be read without the lock.
    interval: core::sync::atomic::AtomicU64,
    lead: core::sync::atomic::AtomicU64,
    line: Mutex<Line>,
    pub(super) healthy_time: HealthyTime,
    label: Label,
}

struct Line {
    schedule: Schedule,
    queue: Queue,
}

/// A caller that is waiting for its turn.
#[derive(Clone, Copy)]
pub struct Waiter {
    ticket: Ticket,
    /// The latest turn that it will wait for.
    latest: Time,
    /// When it stops counting on those ahead to wake it.
    looks_at: Time,
}

/// What a caller that is willing to wait is told.
pub(super) enum Answer {
    Go,
    AskAt(Time),
    /// Its turn would come at this time, which is too late.
    TooLate(Time),
}

impl Core for RateLimitCore {
    type Settings = Settings;
    type Standing = Option<Waiter>;

    fn new(&settings: &Settings) -> Self {
        Self {
            due: AtomicU64::new(0),
            interval: settings.interval().into(),
            lead: settings.lead().into(),
            line: Mutex::new(Line { schedule: Schedule::new(settings), queue: Queue::default() }),
            healthy_time: HealthyTime::default(),
            label: Label::default(),
        }
    }

    fn reconfigure(&self, &settings: &Settings) {
        self.interval.store(settings.interval(), Relaxed);
        self.lead.store(settings.lead(), Relaxed);
        self.change(|line| line.schedule.settings = settings);
    }

    #[inline]
    fn label(&self) -> &Label {
        &self.label
    }
}

impl RateLimitCore {
    pub(crate) fn queued(&self) -> usize {
        lock(&self.line).queue.len()
    }

    /// Takes a turn if one has come and nobody waits.
    #[inline]
    pub(super) fn try_take(&self, now: Time) -> bool {
        let (interval, latest_due) =
            (self.interval.load(Relaxed), after(now, self.lead.load(Relaxed)));
        let take = |due: Time| (due <= latest_due).then(|| after(due.max(now), interval));
        self.due.fetch_update(AcqRel, Acquire, take).is_ok()
    }

    /// Whether a caller that came at `time` could expect a turn by `latest`.
    pub(crate) fn has_turn(&self, now: Time, time: Time, latest: Time) -> bool {
        self.change(|line| line.next_free_turn(now) <= line.latest_turn(time, latest).max(time))
    }

    /// Takes a turn, or a place in the queue. `waiter` is `None` unless the answer is to ask again.
    #[cold]
    pub(super) fn ask(
        &self,
        waiter: &mut Option<Waiter>,
        now: Time,
        latest: Time,
        waker: &Waker,
    ) -> Answer {
        let waker = waker.clone();
        let (answer, _replaced) = self.change(|line| line.ask(waiter, now, latest, waker));
        answer
    }

    #[cold]
    pub(super) fn leave(&self, waiter: Waiter) {
        drop(self.change(|line| line.queue.leave(waiter.ticket)));
    }

    pub(super) fn hold_until(&self, time: Time) {
        self.change(|line| line.schedule.hold_until(time));
    }

    /// Runs `step` under the lock, and wakes the first waiter if that has changed.
    fn change<T>(&self, step: impl FnOnce(&mut Line) -> T) -> T {
        let mut line = lock(&self.line);
        match self.due.swap(NEVER, AcqRel) {
            NEVER => {}
            due => line.schedule.due = due,
        }
        let (queued, first) = (line.queue.len(), line.queue.first().map(|(ticket, _)| ticket));
        let outcome = step(&mut line);
        if line.queue.len() == 0 && !line.schedule.is_catching_up() {
            self.due.store(line.schedule.due, Release);
        }
        let promoted =
            line.queue.first().filter(|&(ticket, _)| first.is_some_and(|first| ticket > first));
        let (promoted, has_changed) =
            (promoted.map(|(_, waker)| waker.clone()), line.queue.len() != queued);
        drop(line);
        promoted.into_iter().for_each(Waker::wake);
        if has_changed {
            self.report();
        }
        outcome
    }

    pub(super) fn report(&self) {
        self.label.gauge("retry_rate_limit_queued", || self.queued() as u64);
    }
}

impl Line {
    fn next_free_turn(&self, now: Time) -> Time {
        self.schedule.turn(self.queue.len() as u64, now)
    }

    fn latest_turn(&self, since: Time, latest: Time) -> Time {
        after(since, self.schedule.settings.max_wait).min(latest)
    }

    /// Also gives the wakers to drop once the lock is free.
    fn ask(
        &mut self,
        waiter: &mut Option<Waiter>,
        now: Time,
        latest: Time,
        waker: Waker,
    ) -> (Answer, [Option<Waker>; 2]) {
        let Some(Waiter { ticket, latest, looks_at }) = *waiter else {
            let (turn, latest) = (self.next_free_turn(now), self.latest_turn(now, latest));
            return if turn == now && self.queue.len() == 0 {
                self.schedule.take(now, false);
                (Answer::Go, [Some(waker), None])
            } else if turn > latest.max(now) {
                (Answer::TooLate(turn), [Some(waker), None])
            } else {
                let ticket = self.queue.join(waker);
                (self.wait(waiter, ticket, latest, now), [None, None])
            };
        };
        // A waiter that was passed over gets its old place back.
        let replaced = self.queue.put(ticket, waker);
        let has_lain = now >= after(self.schedule.turn(0, 0), PATIENCE) && now >= looks_at;
        let passed_over =
            if has_lain && self.queue.ahead_of(ticket) > 0 { self.queue.pop() } else { None };
        let turn = self.schedule.turn(0, now);
        let answer = if turn == now && (has_lain || self.queue.ahead_of(ticket) == 0) {
            self.schedule.take(now, true);
            Answer::Go
        } else if turn > latest || now > latest {
            Answer::TooLate(self.schedule.turn(self.queue.ahead_of(ticket), now))
        } else {
            return (self.wait(waiter, ticket, latest, now), [replaced, None]);
        };
        *waiter = None;
        // The caller holds a waker of its own, so this is not the last.
        drop(self.queue.leave(ticket));
        (answer, [replaced, passed_over])
    }

    /// Only the first waiter sleeps until its turn. The others are woken when they become first.
    fn wait(&self, waiter: &mut Option<Waiter>, ticket: Ticket, latest: Time, now: Time) -> Answer {
        let ahead = self.queue.ahead_of(ticket);
        let turn = self.schedule.turn(ahead, now);
        let looks_at = match *waiter {
            _ if ahead == 0 => turn,
            Some(Waiter { looks_at, .. }) if looks_at > now => looks_at,
            _ => after(turn, PATIENCE),
        };
        *waiter = Some(Waiter { ticket, latest, looks_at });
        Answer::AskAt(looks_at.min(after(latest, 1)))
    }
}
