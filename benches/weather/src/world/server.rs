//! Workers behind a first-in first-out queue.
//!
//! The server works on a request even if its caller has left, so the fate of each one is known as
//! it arrives, and the server needs no task of its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use retry_runtime::{Aborted, Verdict};

use super::shape::World;
use super::weather::{PERIOD, STALL, TROUBLE, Weather};

const WIRE: f64 = 0.002;
/// With more work than this in the queue, new requests fail at once.
const LONGEST_QUEUE: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Failed,
    Throttled,
}

impl Fault {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Failed => Verdict::Retry,
            Self::Throttled => Verdict::Throttled(None),
        }
    }
}

impl From<Aborted> for Fault {
    fn from(_: Aborted) -> Self {
        Self::Failed
    }
}

pub struct Server {
    world: World,
    weather: Weather,
    random: Rng,
    speed: Speed,
    /// When each worker is next free, by [`Speed::work_by`]. The bits of a positive float sort as
    /// the float does.
    free_at: BinaryHeap<Reverse<u64>>,
    quota: f64,
    quota_at: f64,
}

impl Server {
    pub fn new(world: World, weather: Weather, random: Rng) -> Self {
        let speed = match weather {
            Weather::Stall => Speed { during: STALL, share: 0.0 },
            Weather::Brownout => Speed { during: TROUBLE, share: world.load / 2.0 },
            _ => Speed { during: TROUBLE, share: 1.0 },
        };
        let free_at = (0..world.workers).map(|_| Reverse(0)).collect();
        Self { world, weather, random, speed, free_at, quota: 0.0, quota_at: 0.0 }
    }

    /// When the reply to a request arrives, and what it says. `None` if there never is one.
    pub fn request(&mut self, now: f64) -> Option<(f64, Result<(), Fault>)> {
        if self.weather == Weather::BlackHole && TROUBLE.contains(&now) {
            return None;
        }
        if let Some(fault) = self.fault(now) {
            return Some((now + WIRE, Err(fault)));
        }
        Some((self.work(now) + WIRE + self.detour(now), Ok(())))
    }

    fn fault(&mut self, now: f64) -> Option<Fault> {
        let (happens, fault) = match self.weather {
            _ if self.is_full(now) => (true, Fault::Failed),
            _ if !TROUBLE.contains(&now) => return None,
            Weather::Flaky10 => (self.random.f64() < 0.1, Fault::Failed),
            Weather::Flaky40 => (self.random.f64() < 0.4, Fault::Failed),
            Weather::Blips => ((now - TROUBLE.start) % PERIOD < 0.3, Fault::Failed),
            Weather::Outage => (true, Fault::Failed),
            Weather::Quota => (!self.takes_quota(now), Fault::Throttled),
            Weather::FalseAlarms => (self.random.f64() < 0.05, Fault::Throttled),
            _ => return None,
        };
        happens.then_some(fault)
    }

    /// A slow server measures its queue at its present speed, and a stopped one at its usual speed.
    fn is_full(&self, now: f64) -> bool {
        let Speed { during, share } = &self.speed;
        let speed = if during.contains(&now) && *share > 0.0 { *share } else { 1.0 };
        self.next_free() - self.speed.work_by(now) > LONGEST_QUEUE * speed
    }

    fn next_free(&self) -> f64 {
        self.free_at.peek().map_or(0.0, |first| f64::from_bits(first.0))
    }

    fn takes_quota(&mut self, now: f64) -> bool {
        let rate = self.world.demand() / 2.0;
        self.quota = (self.quota + (now - self.quota_at) * rate).min((0.1 * rate).max(1.0));
        self.quota_at = now;
        let allowed = self.quota >= 1.0;
        self.quota -= f64::from(allowed);
        allowed
    }

    /// Gives the request to the first free worker, and says when it is done.
    fn work(&mut self, now: f64) -> f64 {
        let World { service, spread, .. } = self.world;
        let radius = (-2.0 * (1.0 - self.random.f64()).ln()).sqrt();
        let normal = radius * (TAU * self.random.f64()).cos();
        let work = service * (spread * normal - spread * spread / 2.0).exp();
        let done = self.next_free().max(self.speed.work_by(now)) + work;
        self.free_at.pop();
        self.free_at.push(Reverse(done.to_bits()));
        self.speed.time_for(done)
    }

    fn detour(&mut self, now: f64) -> f64 {
        match self.weather {
            Weather::Mixed if self.random.f64() < 0.1 => 0.6,
            Weather::Farther if now >= TROUBLE.start => self.world.farther,
            _ => 0.0,
        }
    }
}

/// Workers run at a `share` of their usual speed `during` one span.
struct Speed {
    during: Range<f64>,
    share: f64,
}

impl Speed {
    /// The work that a worker could have done by `time`.
    fn work_by(&self, time: f64) -> f64 {
        let Range { start, end } = self.during;
        time - (time.clamp(start, end) - start) * (1.0 - self.share)
    }

    /// The inverse of [`work_by`](Self::work_by).
    fn time_for(&self, work: f64) -> f64 {
        let Range { start, end } = self.during;
        if work <= start {
            work
        } else if work < self.work_by(end) {
            start + (work - start) / self.share
        } else {
            end + work - self.work_by(end)
        }
    }
}
