//! Short ways to write a scripted call, and to run it through each interface.

use std::sync::Arc;
use std::time::Duration;

use retry_runtime::{Breaker, Budget, Bulkhead, Policy, Verdict};

use super::HOUR;
use crate::rig::{Call, Guards, Mode, Reply, Step, Way};

fn ways(wanted: impl Fn(Way) -> bool, test: impl Fn(Way)) {
    for &way in Way::ALL.iter().filter(|&&way| wanted(way)) {
        println!("{way:?}"); // Shown if the test fails.
        way.on_its_clock(|| test(way));
    }
}

/// Runs `test` for the attribute and the closure API, blocking and async, and for the tower layer.
pub fn every_way(test: impl Fn(Way)) {
    ways(|_| true, test);
}

pub fn ways_with_attempt(test: impl Fn(Way)) {
    ways(Way::gives_attempt, test);
}

pub fn blocking_ways(test: impl Fn(Way)) {
    ways(|way| way.mode == Mode::Blocking, test);
}

pub fn async_ways(test: impl Fn(Way)) {
    ways(|way| way.mode == Mode::Async, test);
}

pub fn call(policy: Policy, steps: impl Into<Vec<Step>>) -> Call {
    Call {
        policy,
        steps: steps.into(),
        timeout: None,
        deadline: None,
        guards: None,
        on_timeout: Verdict::Retry,
        substitute: None,
        hedge: None,
        dropped_after: None,
        crowd: None,
        shutdown_after: None,
        slow_hooks: None,
    }
}

impl Call {
    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    pub fn deadline(self, limit: Duration) -> Self {
        Self { deadline: Some(limit), ..self }
    }

    pub fn hedge(self, delay: Duration) -> Self {
        Self { hedge: Some(delay), ..self }
    }

    pub fn under(self, guards: &Guards) -> Self {
        Self { guards: Some(guards.clone()), ..self }
    }
}

/// A breaker that one failed call opens for an hour, 10 retries that a success adds 1 to, and 4 slots.
pub fn guards() -> Guards {
    Guards {
        breaker: Arc::new(Breaker::consecutive(1, HOUR)),
        budget: Arc::new(Budget::new(1.0, 10)),
        bulkhead: Arc::new(Bulkhead::new(4)),
        rate_limit: None,
    }
}

pub const fn replies(reply: Reply) -> Step {
    Step {
        takes: Duration::ZERO,
        reply,
        heeds_limit: false,
        progresses: false,
        opens_breaker: false,
        opens_breaker_in_wait: false,
    }
}

pub const SUCCEEDS: Step = replies(Reply::Value(Verdict::Final));
pub const FAILS: Step = replies(Reply::Error(Verdict::Retry));
/// Blocking, it is a silent socket that was given `a.remaining()`.
pub const HANGS: Step = Step { heeds_limit: true, ..SUCCEEDS.after(Duration::from_hours(24)) };

pub const fn hints(wait: Duration) -> Step {
    replies(Reply::Error(Verdict::RetryAfter(wait)))
}

impl Step {
    pub const fn after(self, takes: Duration) -> Self {
        Self { takes, ..self }
    }
}
