//! The state of one key, or of the calls that give none.

use core::time::Duration;
use std::string::String;
use std::sync::Arc;

use super::fixed::Fixed;
use super::learnt::Learnt;
use super::report::{News, Report};
use super::status::KeyStatus;
use crate::guard::healthy_time::HealthyTime;
use crate::guard::sync::{Mutex, MutexGuard, lock};
use crate::nanos::{Nanos, Time};

/// How much of a key is kept to be shown, in bytes.
const SHOWN: usize = 128;

/// As much of a key as is shown.
pub(super) fn shorten(key: &str) -> Option<Arc<str>> {
    (0..=SHOWN).rev().find_map(|end| key.get(..end)).map(Arc::from)
}

pub struct Target {
    pub(super) report: Report,
    state: Mutex<State>,
    pub(super) healthy_time: HealthyTime,
}

pub(super) struct State {
    pub learnt: Learnt,
    pub fixed: Fixed,
}

impl Target {
    pub(super) fn new(report: Report, fixed: Fixed) -> Self {
        report.mark(fixed.labels());
        let state = Mutex::new(State { learnt: Learnt::default(), fixed });
        Self { report, state, healthy_time: HealthyTime::default() }
    }

    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Whether forgetting it would let through nothing that it would hold back.
    pub(super) fn is_as_new(&self, now: Time) -> bool {
        let State { learnt, fixed } = &*self.lock();
        !learnt.is_in_trouble(now, fixed.deadline)
            && !learnt.outage.has_failures(now, fixed.deadline)
            && fixed.is_as_new(now)
    }

    /// Passes news on to logs and metrics. The state must not be locked.
    #[inline]
    pub(super) fn tell(&self, now: Time, deadline: Nanos, news: News) {
        self.report.hear(now, deadline, news, || self.status_without_key(now));
    }

    pub(super) fn status(&self, now: Time) -> KeyStatus {
        KeyStatus {
            key: self.report.key.as_deref().map(String::from),
            ..self.status_without_key(now)
        }
    }

    /// It allocates nothing.
    fn status_without_key(&self, now: Time) -> KeyStatus {
        let State { learnt, fixed } = &*self.lock();
        let (deadline, time) = (fixed.deadline, Duration::from_nanos);
        let Learnt { outage, pace, concurrency, .. } = learnt;
        let rate = pace.rate().filter(|_| pace.is_braking(now, deadline));
        KeyStatus {
            key: None,
            is_in_trouble: learnt.is_in_trouble(now, deadline) || !fixed.is_breaker_closed(),
            down_for: outage.age(now).filter(|_| outage.has_failures(now, deadline)).map(time),
            banned_for: pace.banned_until(now).map(|until| time(until - now)),
            in_flight: learnt.in_flight,
            in_flight_limit: concurrency.limit().filter(|_| concurrency.is_limiting(now, deadline)),
            attempts_per_second: rate.map(|rate| rate / time(deadline).as_secs_f64()),
            are_retries_paying: learnt.payoff.is_paying(),
            hedge_delay: learnt.hedge.learnt().map(time),
            counts: learnt.counts,
        }
    }
}
