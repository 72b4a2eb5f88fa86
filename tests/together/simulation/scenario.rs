//! What a seed draws. The limits are all long enough for a healthy call that is alone.

use std::time::Duration;

use fastrand::Rng;
use retry_runtime::{Breaker, Budget, Bulkhead, Dependency, Jitter, Policy, RateLimit};

use crate::rig::{Counter, Options, Way, leak, ms};

/// Every caller of an async call leaves after this long.
pub const PATIENCE: Duration = ms(4000);
/// A blocking socket gives up after this long.
pub const SOCKET_TIMEOUT: Duration = ms(450);
/// The longest time between two calls, outside a burst.
pub const GAP: Duration = ms(600);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outage {
    None,
    Refuses,
    Hangs,
    Throttles,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    /// Outermost first. The last one calls the dependency.
    pub levels: Vec<Level>,
    pub guards: Guards,
    /// A healthy answer takes this long, or up to half as long again if no burst makes calls queue
    /// until their limits. The guards go by recent answers, and a slower one would then be a failure.
    pub latency: Duration,
    pub outage: Outage,
    /// The level whose retry mends the connection that the outage broke, if it did break it.
    pub reconnects_at: Option<usize>,
    /// How many calls come at once, now and then, until the outage ends.
    pub burst: u32,
    /// The share of callers that leave, or hand down a deadline, before an answer could come.
    pub impatience: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub way: Way,
    pub options: Options,
    /// Whether its body makes two inner calls side by side.
    pub forks: bool,
}

/// One of each, which any of the levels may name.
#[derive(Clone, Copy, Debug)]
pub struct Guards {
    pub breaker: &'static Breaker,
    pub open_for: Duration,
    pub openings: Counter,
    pub budget: &'static Budget,
    pub bulkhead: &'static Bulkhead,
    pub slots: usize,
    pub rate_limit: &'static RateLimit,
    /// The time between two turns.
    pub interval: Duration,
    pub dependency: &'static Dependency,
    /// The dependency's deadline.
    pub deadline: Duration,
}

fn one_of<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

impl Scenario {
    pub fn draw(random: &mut Rng) -> Self {
        let is_blocking = random.u8(..5) == 0;
        let ways = if is_blocking { &[Way::Blocking, Way::BlockingClosure] } else { Way::ASYNC };
        let depth = random.usize(1..=3);
        let forks_at = Some(random.usize(..4)).filter(|&level| !is_blocking && level + 1 < depth);
        let guards = Guards::draw(random, is_blocking, forks_at.is_some());
        let may_learn = random.u8(..3) == 0;
        let levels = (0..depth).map(|level| Level {
            way: one_of(random, ways),
            options: guards.draw_options(random, may_learn),
            forks: forks_at == Some(level),
        });
        let levels: Vec<_> = levels.collect();
        Self {
            reconnects_at: Some(random.usize(..4)).filter(|&level| can_reconnect(&levels, level)),
            levels,
            guards,
            latency: ms(random.u64(6..=20)),
            outage: one_of(
                random,
                &[Outage::None, Outage::Refuses, Outage::Hangs, Outage::Throttles],
            ),
            burst: one_of(random, &[1, 5, 60]),
            impatience: one_of(random, &[0.0, 0.2, 0.7]),
        }
    }

    pub fn is_blocking(&self) -> bool {
        self.levels[0].way.is_blocking()
    }

    pub fn names(&self, guard: impl Fn(&Options) -> bool) -> bool {
        self.levels.iter().any(|level| guard(&level.options))
    }
}

/// Whether this level is sure of a retry now and then, however long the outage has been.
fn can_reconnect(levels: &[Level], level: usize) -> bool {
    let mut attempts = levels.iter().skip(level).map(|level| level.options.policy.attempts());
    let retries = attempts.next().is_some_and(|own| own != Some(1));
    let has_time = attempts.product::<Option<u32>>().is_some_and(|inner| inner <= 4);
    // A level in between can turn each failed probe into a refusal, which is not retried.
    let breaker_at = levels.iter().position(|level| level.options.breaker.is_some());
    let hears_of_failures = breaker_at.is_none_or(|at| at <= level.max(1));
    let via_at = levels.iter().rposition(|level| level.options.via.is_some());
    let hears_of_failures = hears_of_failures && via_at.is_none_or(|at| at <= level + 1);
    // A budget and a dependency each grant a retry in their own time.
    let has_one_payer = levels.iter().all(|level| level.options.budget.is_none())
        || levels.iter().all(|level| level.options.via.is_none());
    retries && has_time && hears_of_failures && has_one_payer
}

impl Guards {
    fn draw(random: &mut Rng, is_blocking: bool, needs_two_slots: bool) -> Self {
        // Blocking calls come one at a time, and must not be so far apart that they are forgotten.
        let (open_for, openings) =
            (ms(random.u64(if is_blocking { 4000 } else { 500 }..5000)), Counter::new());
        let breaker = if random.bool() {
            Breaker::consecutive(random.u32(1..=4), open_for)
        } else {
            Breaker::failure_rate(0.5, random.u32(2..=8), open_for)
        };
        let slots = random.usize(1..=4) + usize::from(needs_two_slots);
        let mut bulkhead = Bulkhead::new(slots);
        if random.bool() {
            bulkhead = bulkhead.with_queue(random.usize(1..100), ms(random.u64(10..2000)));
        }
        let (interval, deadline) = (ms(random.u64(1..=10)), ms(random.u64(250..1500)));
        Self {
            breaker: leak(breaker.on_transition_with(move |_| _ = openings.add())),
            open_for,
            openings,
            budget: leak(Budget::new(0.1, random.u32(1..10))),
            bulkhead: leak(bulkhead),
            slots,
            rate_limit: leak(RateLimit::new(1, interval)),
            interval,
            dependency: leak(Dependency::new("simulated", deadline)),
            deadline,
        }
    }

    fn draw_options(&self, random: &mut Rng, may_learn: bool) -> Options {
        let via = (may_learn && random.u8(..3) > 0).then_some(self.dependency);
        let mut policy = Policy::new(ms(random.u64(1..40)), ms(100), random.u32(1..=4));
        if via.is_some() && random.bool() {
            policy = policy.with_unlimited_attempts();
        }
        // A guard that is named takes the place of what the dependency would learn.
        let share = if via.is_some() { 0.15 } else { 0.5 };
        Options {
            // Only the seed may decide what happens.
            policy: policy.with_jitter(Jitter::NONE),
            timeout: random.bool().then(|| ms(random.u64(200..400))),
            deadline: random.bool().then(|| ms(random.u64(250..1500))),
            hedge: ms(random.u64(5..100)),
            breaker: (random.f64() < share).then_some(self.breaker),
            budget: (random.f64() < share).then_some(self.budget),
            bulkhead: (random.f64() < share).then_some(self.bulkhead),
            rate_limit: (random.f64() < share).then_some(self.rate_limit),
            via,
        }
    }
}
