//! Is the dependency down, and when is it worth looking again?
//!
//! It is down after a few failures with no answer between them, and up again at any answer. A
//! wrong guess is cheap, so it is made early: calls that start while an outage is young wait for
//! it to end. Later calls fail at once, except for those that go as probes.

use core::ops::Range;

use crate::nanos::{Nanos, Time, after, ratio, scale};

/// This many failures with no answer between them make an outage.
const FAILURES: u32 = 5;
/// Failures are forgotten after this many deadlines without one.
const MEMORY: u64 = 10;
/// After this many deadlines with no word at all, new calls wait and see. A server that has stalled
/// would have to work through each of them. Longer silence is from attempts that nothing cuts off.
const SUSPICIOUS_SILENCE: Range<f64> = 0.6..1.5;
/// A call that waits asks again this many times in a deadline, so nobody has to wake it.
const LOOKS: u64 = 32;

#[derive(Default)]
pub struct Outage {
    answered_at: Time,
    /// When the oldest attempt started that has had no word since.
    silent_since: Option<Time>,
    failures: u32,
    /// When the first of those failures started, and when the last ended.
    since: Time,
    failed_at: Time,
    /// Whether the last failure was a timeout.
    hangs: bool,
    /// The most attempts that were in flight as it went down.
    caught: u32,
    probed_at: Time,
    /// The calls that have asked since then.
    asked: u32,
}

/// What an attempt may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Open,
    /// Ask again at this time.
    Wait(Time),
    /// A probe will be due within this long.
    Shut(Nanos),
}

impl Outage {
    #[inline]
    pub fn is_down(&self) -> bool {
        self.failures >= FAILURES
    }

    /// For how long it has been down.
    pub fn age(&self, now: Time) -> Option<Nanos> {
        self.is_down().then(|| now.saturating_sub(self.since))
    }

    /// Whether it had been down for two deadlines when a call began, or for one if it hangs, since
    /// a call that waits and then hangs holds its caller to the end.
    pub fn is_lasting(&self, began: Time, deadline: Nanos) -> bool {
        self.age(began).is_some_and(|age| age / if self.hangs { 1 } else { 2 } >= deadline)
    }

    /// When a call that is waiting may next try. The longer it has been down, the longer it is
    /// likely to stay down. The calls that met the start of it get a last look before their end.
    pub fn next_look(&self, deadline: Nanos) -> Time {
        let gap = self.probed_at.saturating_sub(self.since) / 2;
        let usual = after(self.probed_at, gap.clamp(deadline / 100, deadline / 3));
        let last = after(self.since, deadline - deadline / 10);
        if after(self.probed_at, deadline / 20) < last { usual.min(last) } else { usual }
    }

    /// Whether it has failures that it has not yet forgotten.
    #[inline]
    pub fn has_failures(&self, now: Time, deadline: Nanos) -> bool {
        self.failures > 0 && now.abs_diff(self.failed_at) / MEMORY <= deadline
    }

    #[inline]
    pub fn answered(&mut self, now: Time) {
        (self.answered_at, self.silent_since, self.failures) = (now, None, 0);
    }

    /// An attempt ended in a way that shows neither health nor failure.
    pub fn ended(&mut self) {
        self.silent_since = None;
    }

    /// `in_flight` counts this attempt too.
    pub fn failed(&mut self, now: Time, started: Time, hung: bool, in_flight: u32) {
        if !hung {
            self.ended();
        }
        // Something was answered meanwhile, so this failure was the attempt's own.
        if started < self.answered_at {
            return;
        }
        if self.failures == 0 {
            (self.since, self.caught) = (started, 0);
        }
        if !self.is_down() {
            (self.probed_at, self.asked, self.caught) = (now, 0, self.caught.max(in_flight));
        }
        (self.failures, self.failed_at, self.hangs) = (self.failures.saturating_add(1), now, hung);
    }

    /// May a call that `began` then make an attempt, beside those `in_flight`?
    #[inline]
    pub fn ask(&mut self, now: Time, began: Time, deadline: Nanos, in_flight: u32) -> Gate {
        if !self.has_failures(now, deadline) && in_flight == 0 {
            self.failures = 0;
        }
        let look_again = || Gate::Wait(after(now, (deadline / LOOKS).max(1)));
        if !self.is_down() {
            let silence = self.silent_since.map_or(0, |since| now.saturating_sub(since));
            // A dependency that has never answered may simply be slow.
            let is_suspicious = self.answered_at != 0
                && in_flight >= FAILURES
                && SUSPICIOUS_SILENCE.contains(&ratio(silence, deadline));
            return if is_suspicious { look_again() } else { Gate::Open };
        }
        if !self.is_lasting(began, deadline) {
            return if now >= self.next_look(deadline) { Gate::Open } else { look_again() };
        }
        let waited = now.abs_diff(self.probed_at);
        if !self.hangs && in_flight > 0 && waited < deadline / 8 {
            // Failures come quickly, so a probe that is still out is probably being served.
            return look_again();
        }
        self.asked = self.asked.saturating_add(1);
        self.probe_or_shut(waited, deadline, in_flight)
    }

    /// Probes burden the dependency, and gaps between them lose calls once it is back. The sum is
    /// least when probes go at the square root of the call rate, which is when the calls since the
    /// last probe, times the time since it, reach a constant. A probe that hangs costs more.
    fn probe_or_shut(&self, waited: Nanos, deadline: Nanos, in_flight: u32) -> Gate {
        let (cost, longest_gap) = if self.hangs { (2.0, 1.0) } else { (0.75, 0.2) };
        let gap = f64::min(cost / f64::from(self.asked), longest_gap);
        // Half of the threads that were caught stay free, in case they are all that there are.
        let has_room = !self.hangs || in_flight < (self.caught / 2).max(1);
        if waited >= deadline || (has_room && ratio(waited, deadline) >= gap) {
            return Gate::Open;
        }
        let due = if has_room { scale(deadline, gap) } else { deadline };
        Gate::Shut(due.saturating_sub(waited))
    }

    /// An attempt starts. `in_flight` counts it too.
    #[inline]
    pub fn start(&mut self, now: Time, in_flight: u32) {
        if in_flight == 1 || self.silent_since.is_none() {
            self.silent_since = Some(now);
        }
    }

    #[inline]
    pub fn probed(&mut self, now: Time) {
        (self.probed_at, self.asked) = (now, 0);
    }
}
