//! The breaker's state machine. It does no I/O and is handed the time.

use super::settings::Settings;
use super::state::BreakerState;
use super::tally::Tally;
use crate::nanos::{Nanos, Time};

/// Failures are forgotten after this many open periods without one.
const MEMORY: u64 = 10;

/// Each probe that fails lets one more go beside the next, up to this many. A probe may need a
/// second call on the same breaker that is not nested in it, such as one in a spawned task.
const MOST_PROBES: u32 = 4;

#[derive(Clone, Copy)]
enum Phase {
    Closed,
    Open { since: Time },
    Forced,
    HalfOpen { latest_probe: Time, probing: u32 },
}

/// How a call counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Score {
    Healthy,
    Failed,
    Neither,
}

/// What a call was admitted with.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pass {
    pub(super) generation: u64,
    pub(super) is_probe: bool,
}

pub(super) struct Circuit {
    phase: Phase,
    /// Rises with each change of phase, so that late results can be told from current ones.
    pub(super) generation: u64,
    /// How many probes may run side by side.
    probes: u32,
    tally: Tally,
    last_failure: Time,
    pub(super) settings: Settings,
}

/// How much of a period that began at `since` is left; `None` if it is over or has not begun.
#[inline]
pub(super) fn left_of(period: Nanos, since: Time, now: Time) -> Option<Nanos> {
    period.checked_sub(now.checked_sub(since)?).filter(|&left| left > 0)
}

impl Circuit {
    pub(super) fn new(settings: Settings) -> Self {
        let tally = Tally::new(settings.rule);
        Self { phase: Phase::Closed, generation: 0, probes: 1, tally, last_failure: 0, settings }
    }

    /// Another rule cannot judge the calls that the old one counted, but the phase stays.
    pub(super) fn reconfigure(&mut self, settings: Settings) {
        if settings.rule != self.settings.rule {
            self.tally = Tally::new(settings.rule);
        }
        self.settings = settings;
    }

    /// Admits a call, or says how long until one might be admitted.
    pub(super) fn admit(&mut self, now: Time) -> Result<Pass, Nanos> {
        if let Some(left) = self.blocked_for(now) {
            return Err(left);
        }
        match self.phase {
            Phase::Closed => return Ok(Pass { generation: self.generation, is_probe: false }),
            Phase::HalfOpen { probing, .. } => {
                self.phase =
                    Phase::HalfOpen { latest_probe: now, probing: probing.saturating_add(1) };
            }
            _ => self.enter(Phase::HalfOpen { latest_probe: now, probing: 1 }),
        }
        Ok(Pass { generation: self.generation, is_probe: true })
    }

    /// How long until a call might be admitted; `None` if it would be now.
    pub(super) fn blocked_for(&mut self, now: Time) -> Option<Nanos> {
        match &mut self.phase {
            Phase::Closed => None,
            Phase::HalfOpen { probing, .. } if *probing < self.probes => None,
            Phase::Forced => Some(self.settings.open_for),
            Phase::Open { since } | Phase::HalfOpen { latest_probe: since, .. } => {
                // After a step back, wait one period from now, not until the clock catches up.
                *since = now.min(*since);
                left_of(self.settings.open_for, *since, now)
            }
        }
    }

    pub(super) fn record(&mut self, pass: Pass, score: Score, mut now: impl FnMut() -> Time) {
        if pass.generation != self.generation {
            return;
        }
        match (&mut self.phase, score) {
            (Phase::HalfOpen { probing, .. }, Score::Neither) => {
                *probing = probing.saturating_sub(1);
            }
            (Phase::HalfOpen { .. }, Score::Healthy) => self.reset(),
            (Phase::HalfOpen { .. }, Score::Failed) => {
                self.probes = MOST_PROBES.min(self.probes + 1);
                self.enter(Phase::Open { since: now() });
            }
            (_, Score::Neither) => {}
            _ => {
                if self.trips_on(score == Score::Failed, &mut now) {
                    self.enter(Phase::Open { since: now() });
                }
            }
        }
    }

    fn trips_on(&mut self, failed: bool, now: impl FnOnce() -> Time) -> bool {
        if failed || self.tally.has_failures() {
            let (now, memory) = (now(), self.settings.open_for.saturating_mul(MEMORY));
            if self.tally.has_failures() && now.saturating_sub(self.last_failure) >= memory {
                self.tally.clear();
            }
            if failed {
                self.last_failure = now;
            }
        }
        self.tally.trips_on(failed)
    }

    /// Whether healthy calls matter only to how later failures are judged.
    pub(super) fn can_defer(&self) -> bool {
        self.tally.can_defer()
    }

    /// Records the healthy calls that were deferred.
    pub(super) fn catch_up(&mut self, healthy_calls: u64) {
        (0..healthy_calls).for_each(|_| self.tally.slide(false));
    }

    pub(super) fn force_open(&mut self) {
        self.enter(Phase::Forced);
    }

    pub(super) fn reset(&mut self) {
        self.probes = 1;
        self.enter(Phase::Closed);
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.generation += 1;
        self.tally.clear();
    }

    pub(super) fn state(&self) -> BreakerState {
        match self.phase {
            Phase::Closed => BreakerState::Closed,
            Phase::Open { .. } | Phase::Forced => BreakerState::Open,
            Phase::HalfOpen { .. } => BreakerState::HalfOpen,
        }
    }

    /// When the period of rejecting calls began, if one that will end is under way.
    pub(super) fn blocked_since(&self) -> Option<Time> {
        match self.phase {
            Phase::Open { since } => Some(since),
            Phase::HalfOpen { latest_probe, probing } if probing >= self.probes => {
                Some(latest_probe)
            }
            _ => None,
        }
    }

    pub(super) fn is_spotless(&self) -> bool {
        matches!(self.phase, Phase::Closed) && self.tally.is_spotless()
    }
}
