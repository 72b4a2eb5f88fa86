//! Whether an attempt may start.

use std::time::Duration;

use retry_runtime::{Aborted, Reason};

use super::{Flow, Model, NEVER, Starting};
use crate::quota::Turns;

impl Model<'_> {
    /// The deadline, then the breaker, then the bulkhead.
    pub(super) fn admit(&mut self) -> Flow {
        if self.deadline.is_zero() {
            return self.abort(Aborted::Deadline { started: false }, Reason::Deadline);
        }
        let Some(guards) = &mut self.guards else { return Ok(()) };
        if let Err(retry_after) = guards.admit(self.start) {
            return self.abort(Aborted::Open { retry_after, started: false }, Reason::BreakerOpen);
        }
        if let Some(patience) = guards.settings.max_wait.filter(|_| self.free_slots() == Some(0)) {
            let (stay, too_late) = (self.call.crowd.unwrap().1, on_a_timer(self.too_late()));
            self.pass_until(stay.min(patience).min(too_late))?;
            if self.now == too_late {
                return self.abort(Aborted::Deadline { started: false }, Reason::Deadline);
            }
            self.state.saw_crowd_leave = self.now == stay;
        }
        if self.free_slots() == Some(0) {
            return self.abort(Aborted::Full { started: false }, Reason::BulkheadFull);
        }
        Ok(())
    }

    pub(super) fn pay_for_hedge(&mut self) -> bool {
        self.state.hedge_at = None;
        self.tries.has_more(0)
            && self.now < self.deadline
            && self.ask_breaker().is_ok()
            && !self.is_probing()
            && self.free_slots() != Some(0)
            && self.can_hope_for_turn(Duration::ZERO)
            && self.spend()
    }

    /// Starts the attempt, leaves it waiting for its turn, or refuses it. A refusal ends the call
    /// unless another attempt is running.
    pub(super) fn ask_guards(&mut self, starting: Starting) -> Flow {
        self.state.starting = None;
        match self.try_start(starting) {
            Err((aborted, reason)) if self.state.running.is_empty() => {
                self.give_up(self.state.kept.unwrap_or(Err(aborted.into())), reason)
            }
            _ => Ok(()),
        }
    }

    fn try_start(&mut self, starting: Starting) -> Result<(), (Aborted, Reason)> {
        let started = self.tries.made > 0;
        let too_late = Err((Aborted::Deadline { started }, Reason::Deadline));
        if self.now >= self.deadline {
            return too_late;
        }
        self.ask_breaker()
            .map_err(|retry_after| (Aborted::Open { retry_after, started }, Reason::BreakerOpen))?;
        let turn = self.turn(0);
        if (turn > self.now || starting.latest_turn.is_some()) && self.now >= self.too_late() {
            return too_late;
        }
        if turn == self.now {
            let now = self.start + self.now;
            self.turns().into_iter().for_each(|turns| turns.take(now));
            self.launch(self.now.saturating_sub(starting.since));
            return Ok(());
        }
        let latest = starting.latest_turn.unwrap_or_else(|| self.latest_turn(self.now));
        if turn > latest {
            let retry_after = turn.saturating_sub(self.now);
            return Err((Aborted::RateLimited { retry_after, started }, Reason::RateLimit));
        }
        let asks_at = turn.min(on_a_timer(self.too_late()));
        self.state.starting = Some(Starting { asks_at, latest_turn: Some(latest), ..starting });
        Ok(())
    }

    /// An attempt that has queued until this time would have no fair chance.
    fn too_late(&self) -> Duration {
        let usual = self.guards.as_ref().map(|guards| guards.healthy_time.get());
        self.deadline.saturating_sub(usual.unwrap_or_default())
    }

    pub(super) fn turns(&mut self) -> Option<&mut Turns> {
        self.guards.as_mut()?.turns.as_mut()
    }

    fn turn(&mut self, ahead: u32) -> Duration {
        let (start, now) = (self.start, self.now);
        self.turns().map_or(now, |turns| turns.next(ahead, start + now).saturating_sub(start))
    }

    fn latest_turn(&mut self, comes_at: Duration) -> Duration {
        let patience = self.turns().and_then(|turns| turns.quota.max_wait).unwrap_or(NEVER);
        let in_time = self.too_late().saturating_sub(Duration::from_nanos(1));
        comes_at.saturating_add(patience).min(in_time).max(comes_at)
    }

    /// Whether an attempt that came after `wait` would get a turn, as far as can be told now.
    pub(super) fn can_hope_for_turn(&mut self, wait: Duration) -> bool {
        let is_one_ahead = self.state.starting.is_some_and(|start| start.latest_turn.is_some());
        self.turn(is_one_ahead.into()) <= self.latest_turn(self.now + wait)
    }

    pub(super) fn ask_breaker(&mut self) -> Result<(), Duration> {
        let (now, is_endless) = (self.start + self.now, self.is_endless() && self.tries.made > 0);
        self.guards.as_mut().map_or(Ok(()), |guards| guards.go_on(now, is_endless))
    }

    pub(super) fn is_probing(&self) -> bool {
        self.guards.as_ref().is_some_and(|guards| guards.is_probing())
    }

    pub(super) fn open_breaker_if(&mut self, scripted: bool) {
        self.guards.iter_mut().filter(|_| scripted).for_each(|guards| guards.force_open());
    }

    pub(super) fn spend(&mut self) -> bool {
        self.guards.as_mut().is_none_or(|guards| guards.spend(self.start + self.now))
    }

    pub(super) fn free_slots(&self) -> Option<usize> {
        let is_there = |&(_, stay): &_| self.now <= stay && !self.state.saw_crowd_leave;
        let crowd = self.call.crowd.filter(is_there).map_or(0, |(slots, _)| slots);
        self.guards.as_ref().map(|guards| guards.settings.slots - crowd - self.in_flight())
    }
}

/// tokio's timers round up to a whole millisecond.
fn on_a_timer(time: Duration) -> Duration {
    let millis = time.as_nanos().div_ceil(1_000_000);
    Duration::from_millis(millis.try_into().unwrap_or(u64::MAX))
}
