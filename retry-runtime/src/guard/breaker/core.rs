//! The circuit behind a lock, with a summary in atomics: a healthy call and a rejected one only
//! read.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::circuit::{Circuit, Pass, Score, left_of};
use super::settings::Setup;
use super::state::{BreakerState, Transition};
use crate::guard::healthy_time::HealthyTime;
use crate::guard::shared::Core;
use crate::guard::sync::{AtomicU64, Mutex, lock};
use crate::nanos::{NEVER, Nanos, Time};
use crate::telemetry::label::{Edge, Label};
use crate::time::clock;

const CLOSED: u64 = 1;
const HALF_OPEN: u64 = 2;
/// One more healthy call would change nothing.
const SPOTLESS: u64 = 4;
/// Closed, and with no slow-call threshold, so that a call need not read the clock.
const UNTIMED: u64 = 8;
/// No healthy call can open the breaker, so they are counted here and told to the circuit later.
const DEFERS: u64 = 16;
const ONE_DEFERRED: u64 = 32;
const DEFERRED: u64 = 63 * ONE_DEFERRED;
const GENERATION_SHIFT: u32 = 11;

/// The circuit at one moment: its generation, and the flags and the count above.
#[derive(Clone, Copy)]
pub(super) struct Summary(u64);

impl Summary {
    fn of(circuit: &Circuit) -> Self {
        let is_closed = circuit.state() == BreakerState::Closed;
        let flags = [
            (is_closed, CLOSED),
            (circuit.state() == BreakerState::HalfOpen, HALF_OPEN),
            (circuit.is_spotless(), SPOTLESS),
            (is_closed && circuit.settings.slow_call.is_none(), UNTIMED),
            (circuit.can_defer(), DEFERS),
        ];
        let flags = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag);
        Self(flags.fold(circuit.generation << GENERATION_SHIFT, |summary, flag| summary | flag))
    }

    #[inline]
    pub(super) fn generation(self) -> u64 {
        self.0 >> GENERATION_SHIFT
    }

    #[inline]
    pub(super) fn is_closed(self) -> bool {
        self.0 & CLOSED != 0
    }

    pub(super) fn is_half_open(self) -> bool {
        self.0 & HALF_OPEN != 0
    }

    #[inline]
    pub(super) fn is_untimed(self) -> bool {
        self.0 & UNTIMED != 0
    }

    /// Whether only a failure could change anything.
    #[inline]
    pub(super) fn is_at_rest(self) -> bool {
        self.0 & (SPOTLESS | UNTIMED) == SPOTLESS | UNTIMED
    }
}

pub struct BreakerCore {
    summary: AtomicU64,
    /// [`NEVER`] when there is no such time.
    blocked_since: AtomicU64,
    /// Copies of two settings, to be read without the lock.
    open_for: core::sync::atomic::AtomicU64,
    slow_call: core::sync::atomic::AtomicU64,
    circuit: Mutex<Circuit>,
    setup: std::sync::Mutex<Setup>,
    pub(super) healthy_time: HealthyTime,
    label: Label,
}

/// What one call keeps besides its claim.
#[derive(Default)]
pub struct Standing {
    pub(super) pass: Pass,
    /// What the call's latest attempt says, while the call has yet to be counted.
    pub(super) score: Option<Score>,
}

impl Core for BreakerCore {
    type Settings = Setup;
    type Standing = Standing;

    fn new(setup: &Setup) -> Self {
        let circuit = Circuit::new(setup.settings);
        Self {
            summary: AtomicU64::new(Summary::of(&circuit).0),
            blocked_since: AtomicU64::new(NEVER),
            open_for: setup.settings.open_for.into(),
            slow_call: setup.settings.slow_call.unwrap_or(NEVER).into(),
            circuit: Mutex::new(circuit),
            setup: std::sync::Mutex::new(setup.clone()),
            healthy_time: HealthyTime::default(),
            label: Label::default(),
        }
    }

    fn reconfigure(&self, setup: &Setup) {
        drop(self.setup.lock().map(|mut old| core::mem::replace(&mut *old, setup.clone())));
        self.open_for.store(setup.settings.open_for, Relaxed);
        self.slow_call.store(setup.settings.slow_call.unwrap_or(NEVER), Relaxed);
        self.change(|circuit| circuit.reconfigure(setup.settings));
    }

    #[inline]
    fn label(&self) -> &Label {
        &self.label
    }
}

impl BreakerCore {
    #[inline]
    pub(super) fn summary(&self) -> Summary {
        Summary(self.summary.load(Acquire))
    }

    /// The slow-call threshold, or [`NEVER`].
    pub(super) fn slow_call(&self) -> Nanos {
        self.slow_call.load(Relaxed)
    }

    /// Admits a call to a breaker that was not closed, or says how long until one might be.
    /// `admitted` runs before the hooks do, so that a hook that panics loses no probe.
    pub(super) fn admit(&self, now: Time, admitted: impl FnOnce(Pass)) -> Result<(), Nanos> {
        match left_of(self.open_for.load(Relaxed), self.blocked_since.load(Acquire), now) {
            Some(left) => Err(left),
            None => self.change(|circuit| circuit.admit(clock::now()).map(admitted)),
        }
    }

    pub(super) fn retry_after(&self) -> Nanos {
        self.change(|circuit| circuit.blocked_for(clock::now())).unwrap_or(0)
    }

    pub(super) fn record(&self, pass: Pass, score: Score) {
        let is_counted = match score {
            Score::Failed => false,
            _ if self.summary().0 & SPOTLESS != 0 => true,
            Score::Healthy => self.defer(pass),
            Score::Neither => !pass.is_probe,
        };
        if !is_counted {
            self.change(|circuit| circuit.record(pass, score, clock::now));
        }
    }

    /// Counts a healthy call without the lock, if it can.
    fn defer(&self, pass: Pass) -> bool {
        let count = |summary: u64| {
            let is_current = Summary(summary).generation() == pass.generation;
            (is_current && summary & DEFERS != 0 && summary & DEFERRED != DEFERRED)
                .then(|| summary + ONE_DEFERRED)
        };
        self.summary.fetch_update(AcqRel, Acquire, count).is_ok()
    }

    pub(crate) fn state(&self) -> BreakerState {
        // A health check that polls this must not make healthy calls contend.
        if self.summary().is_closed() {
            return BreakerState::Closed;
        }
        self.change(|circuit| match circuit.state() {
            BreakerState::Open if circuit.blocked_for(clock::now()).is_none() => {
                BreakerState::HalfOpen
            }
            state => state,
        })
    }

    pub(super) fn force_open(&self) {
        self.change(Circuit::force_open);
    }

    pub(super) fn reset(&self) {
        self.change(Circuit::reset);
    }

    /// The time is read inside `step`, under the lock, so that a race never looks like a step back.
    fn change<T>(&self, step: impl FnOnce(&mut Circuit) -> T) -> T {
        let mut circuit = lock(&self.circuit);
        if circuit.can_defer() {
            // From here on, healthy calls wait for the lock, so none is lost.
            let summary = self.summary.fetch_and(!DEFERS, AcqRel);
            circuit.catch_up((summary & DEFERRED) / ONE_DEFERRED);
        }
        let from = circuit.state();
        let outcome = step(&mut circuit);
        let to = circuit.state();
        self.blocked_since.store(circuit.blocked_since().unwrap_or(NEVER), Release);
        self.summary.store(Summary::of(&circuit).0, Release);
        drop(circuit);
        if from != to {
            self.announce(Transition { from, to });
        }
        outcome
    }

    #[cold]
    fn announce(&self, transition: Transition) {
        let Ok(setup) = self.setup.lock().map(|setup| setup.clone()) else { return };
        let tell = || {
            let Transition { from, to } = transition;
            let outage = match (from, to) {
                (BreakerState::Closed, _) => Some(Edge::Start),
                (_, BreakerState::Closed) => Some(Edge::End),
                _ => None,
            };
            self.label.changed_state(from, to, outage);
            self.report();
            setup.hook.into_iter().for_each(|hook| hook(transition));
            setup.closure.into_iter().for_each(|hook| hook(transition));
        };
        if std::thread::panicking() {
            // A second panic, out of a destructor, would abort the process.
            let _ = catch_unwind(AssertUnwindSafe(tell));
        } else {
            tell();
        }
    }

    /// The gauge is 0 when closed, 1 when half-open and 2 when open.
    pub(super) fn report(&self) {
        self.label.gauge("retry_breaker_state", || lock(&self.circuit).state() as u64);
    }
}
