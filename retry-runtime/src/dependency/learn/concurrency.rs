//! How many attempts may be in flight?
//!
//! Any number, until a queue builds up. A limit that was always tight would refuse bursts that the
//! dependency has room for.

use super::limit::{Limit, QUEUEING};
use super::onset::Onset;
use super::reply::Reply;
use crate::nanos::{Nanos, Time, ratio};

/// Latency within this share of the spare time is back to normal.
const QUICK: f64 = 0.15;
/// A limit is dropped after this many deadlines without a reply.
const MEMORY: u64 = 4;

#[derive(Default)]
pub struct Concurrency {
    onset: Onset,
    limit: Option<Limit>,
    /// How many attempts have started, and when the last did.
    started: u64,
    started_at: Time,
    /// When the newest attempt to have ended started, and when it ended.
    newest_start: Time,
    newest_end: Time,
}

/// An attempt that has ended. A quick failure does not count, since it never stood in the queue.
#[derive(Clone, Copy)]
pub struct Sample {
    pub started: Time,
    /// What [`Concurrency::start`] returned.
    pub crowd: f64,
    /// How long it could have taken.
    pub allowed: Nanos,
    pub is_answered: bool,
}

impl Concurrency {
    pub fn limit(&self) -> Option<f64> {
        self.limit.as_ref().map(|limit| limit.attempts)
    }

    /// Whether there is a limit, and the replies that it rests on are recent.
    #[inline]
    pub fn is_limiting(&self, now: Time, deadline: Nanos) -> bool {
        self.limit.is_some() && now.abs_diff(self.newest_end) / MEMORY <= deadline
    }

    #[inline]
    pub fn has_room(&mut self, now: Time, deadline: Nanos, in_flight: u32) -> bool {
        if !self.is_limiting(now, deadline) {
            self.limit = None;
        }
        let Some(limit) = &mut self.limit else { return true };
        // A limit of 1.25 allows a second attempt a quarter of the time. Steps of 5/8 spread that.
        let fraction = ratio(self.started % 8 * 5 % 8, 8);
        // Attempts that never end must not shut out the replies that would raise the limit.
        let has_room = f64::from(in_flight) + fraction < limit.attempts
            || now.abs_diff(self.started_at) > deadline;
        if !has_room {
            limit.turned_away();
        }
        has_room
    }

    /// Returns the crowd that the attempt is part of. `in_flight` counts it too.
    #[inline]
    pub fn start(&mut self, now: Time, in_flight: u32) -> f64 {
        (self.started, self.started_at) = (self.started + 1, now);
        self.limit().unwrap_or(in_flight.into())
    }

    #[inline]
    pub fn hear(&mut self, now: Time, sample: Sample, in_flight: u32) {
        let Sample { started, crowd, allowed, is_answered } = sample;
        let took = now.saturating_sub(started);
        let is_missed = !is_answered || took >= allowed;
        if let (Some(limit), true) = (&mut self.limit, is_missed) {
            limit.missed();
        }
        // A queue delays everyone. An attempt that another has overtaken was slow by itself.
        if started <= self.newest_start && self.newest_start <= now {
            return;
        }
        let latency = if is_missed { 1.0 } else { ratio(took.max(1), allowed) };
        let elapsed = ratio(now.saturating_sub(self.newest_end), allowed.max(1)).min(1.0);
        let reply = Reply { latency, is_missed, elapsed, crowd, in_flight: in_flight.into() };
        (self.newest_start, self.newest_end) = (started, now);
        if let Some(limit) = &mut self.limit {
            limit.hear(reply);
            self.limit.take_if(|limit| limit.is_needless(self.onset.beyond_usual(QUICK)));
        } else if let Some(first) = self.onset.hear(reply) {
            self.limit = Some(Limit::new(reply, self.onset.beyond_usual(QUEUEING), first));
        }
    }
}
