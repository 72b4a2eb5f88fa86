//! Random scripts. Their times are a few multiples of 10 ms, so that limits are often met exactly.
//! What comes from outside a call is off that grid, since the order of such a tie is the executor's.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use retry_runtime::{Breaker, Budget, Bulkhead, Jitter, Policy, RateLimit, Verdict};

use crate::rig::{Call, Guards, Reply, SlowHooks, Step, Way};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Blocking,
    Async,
    Hedged,
}

pub struct Script {
    pub guards: Option<GuardSettings>,
    pub turns: Vec<Turn>,
}

#[derive(Debug)]
pub struct Turn {
    pub idle_before: Duration,
    pub resets_breaker: bool,
    pub plan: Plan,
}

/// A call, and the settings that its `Policy` was made from.
#[derive(Debug)]
pub struct Plan {
    pub schedule: Schedule,
    pub call: Call,
}

#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub attempts: Option<u32>,
    pub base: Duration,
    pub cap: Duration,
    pub growth: Growth,
    pub first_wait: Option<Duration>,
    pub reset_after: Option<Duration>,
    pub max_retry_after: Duration,
}

#[derive(Clone, Copy, Debug)]
pub enum Growth {
    Factor(u32),
    Step(Duration),
}

#[derive(Clone, Copy, Debug)]
pub struct GuardSettings {
    pub failures: u32,
    pub open_for: Duration,
    pub slow_call: Option<Duration>,
    pub ratio_in_thousandths: u32,
    pub reserve: u32,
    pub slots: usize,
    pub max_wait: Option<Duration>,
    pub quota: Option<Quota>,
}

#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub interval: Duration,
    pub burst: u32,
    pub max_wait: Option<Duration>,
}

impl Quota {
    fn build(self) -> RateLimit {
        let limit = RateLimit::new(3, 3 * self.interval).with_burst(self.burst);
        self.max_wait.into_iter().fold(limit, RateLimit::with_max_wait)
    }
}

impl Schedule {
    fn build(self) -> Policy {
        let policy = Policy::from_base(self.base)
            .with_cap(self.cap)
            .with_jitter(Jitter::NONE)
            .with_max_retry_after(self.max_retry_after);
        let policy = match self.growth {
            Growth::Factor(factor) => policy.with_factor(factor.into()),
            Growth::Step(step) => policy.with_step(step),
        };
        let policy = self
            .attempts
            .map_or(policy.with_unlimited_attempts(), |count| policy.with_attempts(count));
        let policy = self.first_wait.map_or(policy, |wait| policy.with_first_wait(wait));
        self.reset_after.map_or(policy, |healthy_for| policy.with_reset_after(healthy_for))
    }
}

impl GuardSettings {
    pub fn build(self) -> Guards {
        let mut breaker = Breaker::consecutive(self.failures, self.open_for);
        if let Some(threshold) = self.slow_call {
            breaker = breaker.with_slow_call(threshold);
        }
        let mut bulkhead = Bulkhead::new(self.slots);
        if let Some(max_wait) = self.max_wait {
            bulkhead = bulkhead.with_queue(1, max_wait);
        }
        let budget = Budget::new(f64::from(self.ratio_in_thousandths) / 1000.0, self.reserve);
        Guards {
            breaker: Arc::new(breaker),
            budget: Arc::new(budget),
            bulkhead: Arc::new(bulkhead),
            rate_limit: self.quota.map(|quota| Arc::new(quota.build())),
        }
    }
}

pub fn script(seed: u64, kind: Kind, way: Way) -> Script {
    let mut dice = Dice { rng: Rng::with_seed(seed), kind, way, limits: Limits::Any };
    let guards = dice.maybe(65, Dice::guards);
    if guards.is_some() {
        dice.limits = if dice.chance(75) { Limits::Always } else { Limits::Never };
    }
    let calls = if guards.is_some() { 6 } else { 2 };
    Script { guards, turns: (0..calls).map(|_| dice.turn(guards)).collect() }
}

struct Dice {
    rng: Rng,
    kind: Kind,
    way: Way,
    limits: Limits,
}

/// Which calls have a time limit.
///
/// Guards learn how long healthy attempts take, but are free not to time one that has no limit and
/// never yields. So no script on guards has such an attempt beside one that could be cut off.
#[derive(Clone, Copy, PartialEq)]
enum Limits {
    Any,
    Always,
    Never,
}

impl Dice {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn maybe<T>(&mut self, percent: u32, roll: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.chance(percent).then(|| roll(self))
    }

    fn time(&mut self, tens: RangeInclusive<u64>) -> Duration {
        Duration::from_millis(10 * self.rng.u64(tens))
    }

    fn guards(&mut self) -> GuardSettings {
        GuardSettings {
            failures: self.rng.u32(1..=4),
            open_for: self.time(1..=8),
            slow_call: self.maybe(25, |dice| dice.time(3..=15)),
            ratio_in_thousandths: self.rng.choice([0, 400, 1000, 2500]).unwrap(),
            reserve: self.rng.u32(1..=12),
            slots: self.rng.usize(1..=4),
            max_wait: self.maybe(50, |dice| dice.time(1..=5)),
            quota: self.maybe(40, |dice| Quota {
                interval: dice.time(1..=8),
                burst: dice.rng.u32(1..=3),
                max_wait: dice.maybe(40, |dice| dice.time(0..=5)),
            }),
        }
    }

    fn turn(&mut self, guards: Option<GuardSettings>) -> Turn {
        let schedule = self.schedule();
        let mut steps: Vec<_> =
            (0..self.rng.usize(1..=6)).map(|_| self.step(guards.is_some())).collect();
        // Every call must end.
        if schedule.attempts.is_none() || steps.last().unwrap().progresses {
            let reply = Reply::Value(Verdict::Final);
            steps.push(Step { takes: self.instant(), reply, progresses: false, ..steps[0] });
        }
        let (timeout, deadline) = self.time_limits();
        let has_quota = guards.is_some_and(|guards| guards.quota.is_some());
        // A shutdown during a wait for a guard has tests of its own.
        let can_queue = has_quota || guards.is_some_and(|guards| guards.max_wait.is_some());
        let shutdown_after = self
            .maybe(15, |dice| dice.time(0..=10) + Duration::from_millis(7))
            .filter(|_| self.kind != Kind::Hedged && !can_queue);
        // Turns stay on the grid, so nothing may delay one: neither a crowd, nor a hook beside a hedge.
        let slow_hooks = self
            .maybe(30, |dice| SlowHooks { judging: dice.time(0..=3), on_retry: dice.time(0..=3) })
            .filter(|_| self.way.has_slow_hooks() && shutdown_after.is_none())
            .filter(|_| !(has_quota && self.kind == Kind::Hedged));
        let is_async = self.kind != Kind::Blocking;
        let call = Call {
            policy: schedule.build(),
            steps,
            timeout,
            deadline,
            shutdown_after,
            slow_hooks,
            guards: None,
            on_timeout: self.verdict(),
            substitute: self.maybe(20, |_| 0),
            hedge: (self.kind == Kind::Hedged).then(|| self.time(1..=3)),
            dropped_after: self
                .maybe(15, |dice| dice.time(0..=10) + Duration::from_millis(5))
                .filter(|_| is_async),
            crowd: guards.filter(|_| is_async && !has_quota && self.chance(25)).map(|guards| {
                (self.rng.usize(1..=guards.slots), self.time(0..=6) + Duration::from_millis(2))
            }),
        };
        Turn {
            // Long enough, at times, for an empty budget to grant a retry.
            idle_before: if self.chance(5) { self.time(990..=1000) } else { self.time(0..=5) },
            resets_breaker: self.chance(15),
            plan: Plan { schedule, call },
        }
    }

    /// A `timeout` and a `deadline`.
    fn time_limits(&mut self) -> (Option<Duration>, Option<Duration>) {
        let timeout = self.maybe(45, |dice| dice.time(1..=6));
        let deadline = self.maybe(45, |dice| dice.time(0..=20));
        match self.limits {
            Limits::Never => (None, None),
            Limits::Always if timeout.or(deadline).is_none() => self.time_limits(),
            _ => (timeout, deadline),
        }
    }

    /// The least time that an attempt takes.
    fn instant(&mut self) -> Duration {
        if self.limits == Limits::Never { self.time(1..=1) } else { Duration::ZERO }
    }

    fn schedule(&mut self) -> Schedule {
        Schedule {
            attempts: self.maybe(80, |dice| dice.rng.u32(1..=6)),
            base: self.time(0..=3),
            cap: self.time(1..=8),
            growth: if self.rng.bool() {
                Growth::Factor(self.rng.u32(1..=3))
            } else {
                Growth::Step(self.time(0..=2))
            },
            first_wait: self.maybe(20, |dice| dice.time(0..=5)),
            reset_after: self.maybe(25, |dice| dice.time(1..=5)),
            max_retry_after: self.time(2..=8),
        }
    }

    fn step(&mut self, guarded: bool) -> Step {
        let reply = match self.rng.u32(..100) {
            0..15 => Reply::Value(Verdict::Final),
            15..27 => Reply::Value(self.verdict()),
            27..30 if self.way.gives_attempt() => Reply::Permanent,
            30..32 => Reply::Panic,
            _ => Reply::Error(self.verdict()),
        };
        Step {
            takes: if self.chance(25) { self.instant() } else { self.time(1..=8) },
            reply,
            heeds_limit: self.rng.bool(),
            progresses: self.way.gives_attempt() && self.chance(12),
            opens_breaker: guarded && self.chance(2),
            opens_breaker_in_wait: guarded && self.chance(3),
        }
    }

    fn verdict(&mut self) -> Verdict {
        match self.rng.u32(..100) {
            0..7 => Verdict::Final,
            7..12 => Verdict::GiveUp,
            12..14 => Verdict::RetryAfter(Duration::MAX),
            14..28 => Verdict::RetryAfter(self.time(0..=6)),
            28..38 => Verdict::Throttled(self.maybe(70, |dice| dice.time(0..=6))),
            38..40 => Verdict::GiveUpThrottled(self.maybe(70, |dice| dice.time(0..=9))),
            40..52 => Verdict::Again,
            52..57 => Verdict::RetryUnknown,
            57..59 => Verdict::GiveUpUnknown,
            _ => Verdict::Retry,
        }
    }
}
