//! The rules of the guards, for calls that come one at a time. Times are on the guards' clock.

use std::time::Duration;

use retry_runtime::BreakerState;

use crate::blame::{HealthyTime, Score};
use crate::generate::GuardSettings;
use crate::quota::Turns;

pub struct GuardModel {
    pub settings: GuardSettings,
    pub healthy_time: HealthyTime,
    pub turns: Option<Turns>,
    circuit: Circuit,
    /// The current call, while the breaker has yet to count it.
    uncounted: Option<Score>,
    thousandths: u32,
    last_grant: Duration,
}

#[derive(Clone, Copy)]
enum Circuit {
    Closed {
        failures: u32,
        latest: Duration,
    },
    /// Half-open from `until` on.
    Open {
        until: Duration,
    },
    Forced,
}

const CLOSED: Circuit = Circuit::Closed { failures: 0, latest: Duration::ZERO };

impl GuardModel {
    pub fn new(settings: GuardSettings) -> Self {
        Self {
            settings,
            healthy_time: HealthyTime::default(),
            turns: settings.quota.map(Turns::new),
            circuit: CLOSED,
            uncounted: None,
            thousandths: settings.reserve * 1000,
            last_grant: Duration::ZERO,
        }
    }

    pub fn state(&self, now: Duration) -> BreakerState {
        match self.circuit {
            Circuit::Closed { .. } => BreakerState::Closed,
            _ if self.rejects_for(now).is_zero() => BreakerState::HalfOpen,
            _ => BreakerState::Open,
        }
    }

    fn rejects_for(&self, now: Duration) -> Duration {
        match self.circuit {
            Circuit::Closed { .. } => Duration::ZERO,
            Circuit::Open { until } => until.saturating_sub(now),
            Circuit::Forced => self.settings.open_for,
        }
    }

    /// Admits a new call, or says how long until it might.
    pub fn admit(&mut self, now: Duration) -> Result<(), Duration> {
        if self.state(now) == BreakerState::Open {
            return Err(self.rejects_for(now));
        }
        self.uncounted = Some(Score::Neither);
        Ok(())
    }

    pub fn is_probing(&self) -> bool {
        matches!(self.circuit, Circuit::Open { .. }) && self.uncounted.is_some()
    }

    /// Lets a call that is under way go on. It cannot become the probe.
    pub fn go_on(&mut self, now: Duration, is_endless: bool) -> Result<(), Duration> {
        match self.circuit {
            // An endless call is counted attempt by attempt.
            Circuit::Closed { .. } if is_endless && self.score() == Score::Neither => {
                self.admit(now)
            }
            Circuit::Closed { .. } => Ok(()),
            _ if self.is_probing() => Ok(()),
            _ => Err(self.rejects_for(now)),
        }
    }

    fn score(&self) -> Score {
        self.uncounted.unwrap_or(Score::Neither)
    }

    /// The latest attempt that finished speaks for the call.
    pub fn hear(&mut self, score: Score) {
        self.uncounted.iter_mut().for_each(|latest| *latest = score);
    }

    /// Counts the current call, unless it has been counted.
    pub fn count(&mut self, now: Duration) {
        let Some(score) = self.uncounted.take() else { return };
        let GuardSettings { failures: threshold, open_for, .. } = self.settings;
        let open = Circuit::Open { until: now + open_for };
        self.circuit = match (self.circuit, score) {
            (Circuit::Forced, _) | (_, Score::Neither) => self.circuit,
            (_, Score::Healthy) => CLOSED,
            (Circuit::Closed { failures, latest }, Score::Failed) => {
                let failures = if now < latest + 10 * open_for { failures + 1 } else { 1 };
                if failures < threshold { Circuit::Closed { failures, latest: now } } else { open }
            }
            (Circuit::Open { .. }, Score::Failed) => open,
        };
    }

    pub fn force_open(&mut self) {
        self.circuit = Circuit::Forced;
    }

    pub fn close(&mut self) {
        self.circuit = CLOSED;
    }

    pub fn retries(&self) -> u32 {
        self.thousandths / 1000
    }

    pub fn spend(&mut self, now: Duration) -> bool {
        let is_overdue = self.settings.ratio_in_thousandths > 0
            && now >= self.last_grant + Duration::from_secs(10);
        match self.thousandths.checked_sub(1000) {
            Some(left) => self.thousandths = left,
            None if is_overdue => {}
            None => return false,
        }
        self.last_grant = now;
        true
    }

    pub fn earn(&mut self) {
        let GuardSettings { ratio_in_thousandths, reserve, .. } = self.settings;
        self.thousandths = (self.thousandths + ratio_in_thousandths).min(reserve * 1000);
    }
}
