//! When each turn of a rate limit comes. It does no I/O and is handed the time.

use core::time::Duration;

use crate::invalid::{InvalidSetting, require};
use crate::nanos::{NEVER, Nanos, Time, after, nanos};

/// Timers fire late, by a millisecond or more. Turns that are missed by no more than this are made
/// up at once, or a limit of thousands a second could never be reached.
const CATCH_UP: Nanos = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub(super) calls: u32,
    pub(super) per: Nanos,
    pub(super) burst: u32,
    pub(super) max_wait: Nanos,
}

impl Settings {
    pub(super) const fn new(calls: u32, per: Duration) -> Result<Self, InvalidSetting> {
        require!(calls > 0, "calls", "must be at least 1, or no call would ever get a turn");
        require!(!per.is_zero(), "per", "must be above zero, or nothing would be limited");
        Ok(Self { calls, per: nanos(per), burst: 1, max_wait: NEVER })
    }

    pub(super) const fn with_burst(self, burst: u32) -> Result<Self, InvalidSetting> {
        require!(burst > 0, "burst", "must be at least 1");
        Ok(Self { burst, ..self })
    }

    pub(super) const fn with_max_wait(self, max_wait: Duration) -> Self {
        Self { max_wait: nanos(max_wait), ..self }
    }

    /// The time between two turns.
    pub(super) fn interval(&self) -> Nanos {
        self.per.div_ceil(self.calls.into())
    }

    /// How far ahead of its even place a turn of a burst may come.
    pub(super) fn lead(&self) -> Nanos {
        self.interval().saturating_mul(u64::from(self.burst) - 1)
    }
}

pub(super) struct Schedule {
    pub(super) settings: Settings,
    /// The even place of the next turn.
    pub(super) due: Time,
    /// The most that a turn of this round was taken late. A round is `calls` turns, and the next is
    /// put off by this much, so that making up for lost time never crowds a span.
    lateness: Nanos,
    taken_in_round: u32,
}

impl Schedule {
    pub(super) const fn new(settings: Settings) -> Self {
        Self { settings, due: 0, lateness: 0, taken_in_round: 0 }
    }

    /// The earliest time for a caller that has so many ahead of it.
    pub(super) fn turn(&self, ahead: u64, now: Time) -> Time {
        let place = after(self.due.max(now), self.settings.interval().saturating_mul(ahead));
        place.saturating_sub(self.settings.lead()).max(now)
    }

    /// Takes a turn that has come.
    pub(super) fn take(&mut self, now: Time, has_waited: bool) {
        let behind = now.saturating_sub(self.due);
        let catches_up = behind <= CATCH_UP && (has_waited || self.is_catching_up());
        let (late, lost) = if catches_up { (behind, 0) } else { (0, behind) };
        self.lateness = self.lateness.saturating_sub(lost).max(late);
        self.due = after(self.due + lost, self.settings.interval());
        self.taken_in_round = if self.is_catching_up() { self.taken_in_round + 1 } else { 0 };
        if self.taken_in_round >= self.settings.calls {
            self.due = after(self.due, core::mem::take(&mut self.lateness));
            self.taken_in_round = 0;
        }
    }

    /// Whether there is more to remember than [`due`](Self::due).
    pub(super) const fn is_catching_up(&self) -> bool {
        self.lateness > 0
    }

    /// Gives no turn before `time`, and no burst then.
    pub(super) fn hold_until(&mut self, time: Time) {
        self.due = self.due.max(after(time, self.settings.lead()));
    }
}
