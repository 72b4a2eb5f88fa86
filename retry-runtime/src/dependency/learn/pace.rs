//! How fast may attempts start?
//!
//! As fast as they like, until the dependency throttles a third of them or names a time to wait.
//! A throttled reply now and then says little, and slowing down for each would shed calls that it
//! would have served.

use crate::nanos::{Nanos, Time, after, ratio, scale};

/// What an accepted attempt takes off the debt, to which a throttled one adds 1.
const REPAID: f64 = 0.5;
/// Attempts are paced from when the debt reaches this until it is paid.
const DEBT_LIMIT: f64 = 10.0;
/// Attempts a deadline. Any fewer would notice too late that the throttling is over.
const LEAST_RATE: f64 = 4.0;
/// Fewer accepted attempts than this say too little about the rate that is allowed.
const TELLING: f64 = 10.0;
/// The pace is dropped after this many deadlines without an attempt.
const MEMORY: u64 = 4;

#[derive(Default)]
pub struct Pace {
    debt: f64,
    throttled_at: Time,
    /// The attempts that were accepted since a time that is one or two deadlines ago.
    accepted: f64,
    counted_from: Time,
    /// Whether the latest throttle came with a hint.
    has_banned: bool,
    /// When a hint last came.
    banned_at: Time,
    ban: Option<Ban>,
    pacing: Option<Pacing>,
}

struct Ban {
    since: Time,
    until: Time,
    hint: Nanos,
    /// The calls that will come back when it ends.
    held: f64,
}

struct Pacing {
    /// Attempts a deadline.
    rate: f64,
    /// What each turn adds to a rate that is only a guess.
    rise: f64,
    since: Time,
    next_turn: Time,
}

/// When an attempt may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// This turn is the attempt's own.
    At(Time),
    /// Ask again when the ban ends, at this time.
    Banned(Time),
    /// Its turn would come only after this long, which is too late.
    TooLate(Nanos),
}

impl Pace {
    /// Attempts a deadline, while they are paced.
    pub fn rate(&self) -> Option<f64> {
        self.pacing.as_ref().map(|pacing| pacing.rate)
    }

    /// Whether it is holding attempts back, or would if they came.
    pub fn is_braking(&self, now: Time, deadline: Nanos) -> bool {
        let is_recent = now.abs_diff(self.throttled_at) <= deadline;
        self.banned_until(now).is_some()
            || self.pacing.as_ref().is_some_and(|pacing| is_recent || pacing.next_turn > now)
    }

    /// When the ban ends, if there is one.
    #[inline]
    pub fn banned_until(&self, now: Time) -> Option<Time> {
        self.ban.as_ref().map(|ban| ban.until).filter(|&until| until > now)
    }

    /// A turn that was given before a ban is void, or all of them would come due together.
    #[inline]
    pub fn honours_turn_from(&self, given_at: Time) -> bool {
        given_at > self.banned_at
    }

    #[inline]
    pub fn accepted(&mut self, now: Time, deadline: Nanos) {
        let span = now.abs_diff(self.counted_from);
        if span / 2 > deadline {
            self.accepted = (self.accepted * ratio(deadline, span)).floor();
            self.counted_from =
                if self.accepted > 0.0 { now.saturating_sub(deadline) } else { now };
        }
        self.accepted += 1.0;
        self.debt = (self.debt - REPAID).max(0.0);
        if let Some(pacing) = &mut self.pacing {
            // The longer nothing is throttled, the likelier it is that the limit has gone. To be
            // wrong about a server that bans is costly, so that gets a deadline's grace.
            let calm_for = ratio(now.saturating_sub(self.throttled_at), deadline);
            pacing.rate += REPAID + 2.0 * (calm_for - f64::from(self.has_banned)).max(0.0);
            self.pacing.take_if(|pacing| self.debt == 0.0 && pacing.next_turn <= now);
        }
    }

    /// `hint` is zero if there was none.
    pub fn throttled(&mut self, now: Time, deadline: Nanos, hint: Nanos) {
        (self.debt, self.throttled_at) = ((self.debt + 1.0).min(DEBT_LIMIT), now);
        self.has_banned = hint > 0;
        if self.has_banned {
            self.banned_at = now;
            let ban = self.ban.get_or_insert(Ban { since: now, until: now, hint, held: 0.0 });
            (ban.until, ban.held) = (ban.until.max(after(now, hint)), ban.held + 1.0);
        } else if let Some(pacing) = &mut self.pacing {
            (pacing.rate, pacing.rise) = ((pacing.rate - 1.0).max(LEAST_RATE), 0.0);
        } else if self.debt >= DEBT_LIMIT {
            self.begin(now, self.accepted_rate(now, deadline / 100, deadline), 0.0);
        }
    }

    /// Takes a turn for an attempt that must start by `latest`.
    #[inline]
    pub fn take_turn(&mut self, now: Time, deadline: Nanos, latest: Time) -> Slot {
        if let Some(ban) = self.ban.take_if(|ban| ban.until <= now) {
            self.come_back(&ban, deadline);
        }
        if let Some(ban) = &mut self.ban {
            if ban.until >= latest {
                return Slot::TooLate(ban.until - now);
            }
            ban.held += 1.0;
            return Slot::Banned(ban.until);
        }
        self.pacing.take_if(|pacing| now.saturating_sub(pacing.next_turn) / MEMORY > deadline);
        let Some(pacing) = &mut self.pacing else { return Slot::At(now) };
        let turn = pacing.next_turn.max(now);
        // Waiting sees a burst through. When demand stays too high, it only makes every call slow.
        let is_lasting = now.saturating_sub(pacing.since) > deadline;
        if turn > now && (turn >= latest || (is_lasting && turn - now > deadline / 4)) {
            return Slot::TooLate(turn - now);
        }
        pacing.next_turn = after(turn, scale(deadline, pacing.rate.recip()));
        pacing.rate += pacing.rise;
        Slot::At(turn)
    }

    /// Those who waited go at the rate that was accepted before, but fast enough for all to get a
    /// turn in the time that they have left, and with no gap longer than the ban was.
    fn come_back(&mut self, ban: &Ban, deadline: Nanos) {
        let left = deadline.saturating_sub(ban.hint).max(deadline / 2).max(1);
        let one_a_hint = ratio(deadline, ban.hint);
        let least = one_a_hint.max(ban.held * ratio(deadline, left));
        let known = self.accepted_rate(ban.since, ban.hint, deadline);
        // With nothing to go by, the rate nearly triples in each span of the hint's length.
        let rise = if known < least && self.accepted < TELLING { one_a_hint } else { 0.0 };
        self.debt = DEBT_LIMIT;
        self.begin(ban.until, known.max(least), rise);
    }

    /// A burst is taken as spread over `least_span`.
    fn accepted_rate(&self, until: Time, least_span: Nanos, deadline: Nanos) -> f64 {
        let span = until.saturating_sub(self.counted_from).max(least_span).max(1);
        self.accepted * ratio(deadline, span)
    }

    fn begin(&mut self, since: Time, rate: f64, rise: f64) {
        self.pacing = Some(Pacing { rate: rate.max(LEAST_RATE), rise, since, next_turn: since });
    }
}
