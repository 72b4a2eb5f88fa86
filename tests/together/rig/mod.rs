//! Runs one scenario through each interface, on virtual time.
//!
//! A scenario is written once, as async code. A blocking way polls its body once, and time passes
//! there on a `VirtualClock`. Guards are leaked, so that a body can copy what it needs.

mod time;
mod ways;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use retry_runtime::{Aborted, Breaker, Bulkhead, Jitter, Policy, Verdict, classify};
pub use time::{now, on_virtual_time, pass, within};
pub use ways::{Boxed, Options, Try, Way};

pub const HOUR: Duration = Duration::from_hours(1);
pub const OPEN_FOR: Duration = Duration::from_secs(30);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// So many attempts, with waits of exactly this length.
pub const fn evenly(attempts: u32, wait: Duration) -> Policy {
    Policy::new(wait, wait, attempts).with_jitter(Jitter::NONE)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Down,
    Throttled(Duration),
    Aborted(Aborted),
}

pub type Reply = Result<(), Fault>;

pub const DOWN: Reply = Err(Fault::Down);
pub const FULL: Reply = Err(Fault::Aborted(Aborted::Full { started: false }));

impl From<Aborted> for Fault {
    fn from(aborted: Aborted) -> Self {
        Self::Aborted(aborted)
    }
}

impl Fault {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Down => Verdict::Retry,
            Self::Throttled(hint) => Verdict::Throttled(Some(*hint)),
            Self::Aborted(aborted) => classify::idempotent::error(aborted),
        }
    }
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn breaker_of(failures: u32) -> &'static Breaker {
    leak(Breaker::consecutive(failures, OPEN_FOR))
}

/// The slots that can really be taken, which shows one too many as well as one too few.
pub fn free_slots(bulkhead: &Bulkhead) -> usize {
    std::iter::from_fn(|| bulkhead.try_acquire()).collect::<Vec<_>>().len()
}

#[derive(Clone, Copy, Debug)]
pub struct Counter(&'static AtomicU32);

impl Counter {
    pub fn new() -> Self {
        Self(leak(AtomicU32::new(0)))
    }

    /// Gives the new count.
    pub fn add(self) -> u32 {
        self.0.fetch_add(1, Relaxed) + 1
    }

    pub fn get(self) -> u32 {
        self.0.load(Relaxed)
    }
}

/// Runs a scenario once for each way, on a clock of its own.
pub fn each(ways: &[Way], scenario: impl AsyncFn(Way)) {
    for &way in ways {
        println!("{way:?}");
        on_virtual_time(way.is_blocking(), scenario(way));
    }
}

/// Runs a scenario for each outer way with each inner one that it can nest.
pub fn each_pair(ways: &[Way], scenario: impl AsyncFn(Way, Way)) {
    for &outer in ways {
        for &inner in ways.iter().filter(|inner| inner.is_blocking() == outer.is_blocking()) {
            println!("{inner:?} in {outer:?}");
            on_virtual_time(outer.is_blocking(), scenario(outer, inner));
        }
    }
}

/// How many calls it takes to open the breaker, or `None` if forty do not.
pub async fn calls_to_open<T>(breaker: &Breaker, call: impl AsyncFn() -> T) -> Option<u32> {
    for calls in 1..=40 {
        call().await;
        if breaker.state() != retry_runtime::BreakerState::Closed {
            return Some(calls);
        }
    }
    None
}
