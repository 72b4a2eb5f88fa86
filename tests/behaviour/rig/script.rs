//! What a scripted call is given, and what is seen of it.

use std::sync::Arc;
use std::time::Duration;

use retry_runtime::{Aborted, Breaker, Budget, Bulkhead, Policy, RateLimit, Reason, Verdict};

#[derive(Clone, Debug)]
pub struct Call {
    pub policy: Policy,
    /// One for each attempt. The last repeats.
    pub steps: Vec<Step>,
    pub timeout: Option<Duration>,
    pub deadline: Option<Duration>,
    pub guards: Option<Guards>,
    /// What `when` says of a timeout.
    pub on_timeout: Verdict,
    /// What the fallback gives; without it, the fallback returns its error.
    pub substitute: Option<u32>,
    /// Async only.
    pub hedge: Option<Duration>,
    /// Async only: when the caller drops the future.
    pub dropped_after: Option<Duration>,
    /// Async only: slots that another caller holds at the start, and for how long.
    pub crowd: Option<(usize, Duration)>,
    /// From when an own `sleep` gives `Break`. A hedged call cannot have one.
    pub shutdown_after: Option<Duration>,
    /// Only for a way that [has them](super::Way::has_slow_hooks), and not with `shutdown_after`.
    pub slow_hooks: Option<SlowHooks>,
}

/// How long the hooks take. In an async call they are async closures.
#[derive(Clone, Copy, Debug, Default)]
pub struct SlowHooks {
    /// `when` and `when_ok`.
    pub judging: Duration,
    pub on_retry: Duration,
}

#[derive(Clone, Debug)]
pub struct Guards {
    pub breaker: Arc<Breaker>,
    pub budget: Arc<Budget>,
    pub bulkhead: Arc<Bulkhead>,
    pub rate_limit: Option<Arc<RateLimit>>,
}

#[derive(Clone, Copy, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Step {
    pub takes: Duration,
    pub reply: Reply,
    /// Blocking only: whether it stops at `a.remaining()`, as a socket would.
    pub heeds_limit: bool,
    /// Whether it calls `a.progressed()`, which a tower service cannot.
    pub progresses: bool,
    /// Whether the breaker is forced open as this attempt starts.
    pub opens_breaker: bool,
    /// Whether it is forced open as the wait after this attempt starts.
    pub opens_breaker_in_wait: bool,
}

/// Values and errors carry the number of their attempt, and what the classifiers will say of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Value(Verdict),
    Error(Verdict),
    /// A retryable error, passed through `a.permanent`.
    Permanent,
    Panic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Own(u32, Verdict),
    /// The body's own timeout, at `a.remaining()`.
    Silence,
    Aborted(Aborted),
}

impl From<Aborted> for Fault {
    fn from(aborted: Aborted) -> Self {
        Self::Aborted(aborted)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Started {
        attempt: u32,
        free_slots: Option<usize>,
    },
    /// What the attempt that has just started was told. A tower service is told nothing.
    Told {
        attempt: u32,
        is_last: bool,
        remaining: Option<Duration>,
    },
    Retrying {
        attempt: u32,
        error: Option<Fault>,
        wait: Duration,
    },
    GaveUp {
        attempts: u32,
        error: Option<Fault>,
        reason: Reason,
    },
    FellBack {
        error: Fault,
        free_slots: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ended {
    Ok(u32),
    Err(Fault),
    Dropped,
    Panicked,
}

/// Times count from the start of the call.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub ended: Ended,
    pub took: Duration,
    pub events: Vec<(Duration, Event)>,
    /// The attempts that were dropped before they finished, by number, and when.
    pub cut_off: Vec<(u32, Duration)>,
}

impl Report {
    /// Why the call gave up, if it did.
    pub fn reason(&self) -> Option<Reason> {
        self.events.iter().rev().find_map(|&(_, event)| match event {
            Event::GaveUp { reason, .. } => Some(reason),
            _ => None,
        })
    }
}
