//! What a dependency tells logs and metrics: its spells of trouble, and what it has learnt.
//!
//! The rules guess early and change their minds often, which would make a log flap. So a spell
//! starts only when trouble has cost a call or has lasted, and ends only after a calm.
//!
//! Nothing is logged under a lock, since a subscriber may itself call the dependency.

use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use core::time::Duration;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::vec::Vec;

use super::learnt::Trouble;
use super::status::KeyStatus;
use crate::guard::protocol::Health;
use crate::guard::sync::{Mutex, lock};
use crate::nanos::{Nanos, Time, after, nanos};
use crate::telemetry::{self, Label};
use crate::time::clock;
use crate::{Cause, Reason};

/// How often the gauges are written, and the spells are checked for their end.
const REFRESH_EVERY: Nanos = 1_000_000_000;
/// A spell ends after this long without trouble, or after a deadline if that is longer.
const CALM: Nanos = 10_000_000_000;
/// A spell is forgotten after this many calms without a call, or it would be counted for ever.
const MEMORY: u64 = 10;
/// The id of the calls that give no key.
const UNKEYED: u64 = 0;

/// The spells of one dependency.
#[derive(Default)]
pub(super) struct Board {
    pub label: Label,
    spells: Mutex<Spells>,
    last_id: AtomicU64,
    /// When a call without a key last refreshed the gauges, and when one with a key did.
    refreshed_at: [AtomicU64; 2],
}

#[derive(Default)]
struct Spells {
    open: BTreeMap<u64, Spell>,
    /// Those whose keys were evicted, and whose end has yet to be logged.
    evicted: Vec<Spell>,
}

#[derive(Clone)]
struct Spell {
    key: Option<Arc<str>>,
    latest: Trouble,
    worst: Trouble,
    since: Time,
    /// The first answer since the latest trouble.
    answered_at: Option<Time>,
    calm_at: Time,
    forgotten_at: Time,
    refused: u64,
}

/// Reports on one key, or on the calls that give none.
pub(super) struct Report {
    board: Arc<Board>,
    id: u64,
    pub key: Option<Arc<str>>,
    /// Whether even an answer is news.
    is_watching: AtomicBool,
    signs: Mutex<Signs>,
}

#[derive(Default)]
struct Signs {
    /// Since when every look has found it throttled.
    throttled_since: Option<Time>,
    /// What failed last.
    cause: Option<Cause>,
}

/// What has just happened to a call.
#[derive(Clone, Copy)]
pub(super) enum News {
    Ended(Health, Option<Cause>),
    Refused(Trouble),
}

impl Report {
    pub fn unkeyed(board: &Arc<Board>) -> Self {
        Self::new(board, UNKEYED, None)
    }

    /// The state that keys share when there is no room has no key, and counts as one.
    pub fn keyed(board: &Arc<Board>, key: Option<Arc<str>>) -> Self {
        Self::new(board, board.last_id.fetch_add(1, Relaxed) + 1, key)
    }

    fn new(board: &Arc<Board>, id: u64, key: Option<Arc<str>>) -> Self {
        let (is_watching, signs) = Default::default();
        Self { board: Arc::clone(board), id, key, is_watching, signs }
    }

    /// Tells a key's copies of the guards whose they are.
    pub fn mark<'a>(&self, labels: impl IntoIterator<Item = &'a Label>) {
        if self.id != UNKEYED {
            labels.into_iter().for_each(|label| label.set_key(self.key.clone()));
        }
    }

    /// The key's state must not be locked.
    #[inline]
    pub fn hear(&self, now: Time, deadline: Nanos, news: News, status: impl FnOnce() -> KeyStatus) {
        let is_answer = matches!(news, News::Ended(Health::Healthy, _));
        if telemetry::IS_ON && (!is_answer || self.is_watching.load(Relaxed) || self.is_stale(now))
        {
            self.look(now, deadline, news, status);
        }
    }

    #[inline]
    fn refreshed_at(&self) -> &AtomicU64 {
        &self.board.refreshed_at[usize::from(self.id != UNKEYED)]
    }

    #[inline]
    fn is_stale(&self, now: Time) -> bool {
        now.abs_diff(self.refreshed_at().load(Relaxed)) >= REFRESH_EVERY
    }

    #[cold]
    #[inline(never)]
    fn look(&self, now: Time, deadline: Nanos, news: News, status: impl FnOnce() -> KeyStatus) {
        let status = status();
        let mut signs = lock(&self.signs);
        let trouble = signs.trouble(now, deadline, news, &status);
        let calm = CALM.max(deadline);

        let mut spells = lock(&self.board.spells);
        let is_worse = trouble.is_some_and(|trouble| {
            let since = status.down_for.map_or(now, |age| now.saturating_sub(nanos(age)));
            spells.note(self, trouble, since, after(now, calm))
        });
        let is_unanswered = spells.open.get_mut(&self.id).is_some_and(|spell| {
            match (news, trouble) {
                (News::Refused(_), _) => spell.refused += 1,
                (News::Ended(Health::Healthy, _), None) => _ = spell.answered_at.get_or_insert(now),
                (News::Ended(..), _) => {}
            }
            let ban_ends = after(now, status.banned_for.map_or(0, nanos));
            spell.forgotten_at = after(ban_ends, calm.saturating_mul(MEMORY));
            spell.answered_at.is_none()
        });
        self.is_watching.store(is_unanswered || signs.throttled_since.is_some(), Relaxed);
        let cause = signs.cause;
        drop((spells, signs));

        if let Some(trouble) = trouble.filter(|_| is_worse) {
            let cause = cause.filter(|_| matches!(trouble, Trouble::Down));
            self.board.label.in_trouble(self.key.as_deref(), name_of(trouble), cause);
        }
        if is_worse || self.is_stale(now) {
            self.refresh(now, &status);
        }
    }

    fn refresh(&self, now: Time, status: &KeyStatus) {
        if self.is_stale(now) {
            self.refreshed_at().store(now, Relaxed);
            self.board.end_spells(now);
        }
        self.board.export(now);
        if self.id == UNKEYED {
            let set = |metric, value: f64| self.board.label.gauge_at(now, metric, || value);
            let limit = |limit: Option<f64>| limit.unwrap_or(f64::INFINITY);
            set("retry_dependency_in_flight_limit", limit(status.in_flight_limit));
            set("retry_dependency_pace_per_second", limit(status.attempts_per_second));
            set("retry_dependency_retries_paying", status.are_retries_paying.into());
            if let Some(delay) = status.hedge_delay {
                set("retry_dependency_hedge_delay_seconds", delay.as_secs_f64());
            }
        }
    }
}

/// A key is evicted under the table's lock, so the end of its spell is logged later.
impl Drop for Report {
    fn drop(&mut self) {
        if !telemetry::IS_ON {
            return;
        }
        let mut spells = lock(&self.board.spells);
        if let Some(spell) = spells.open.remove(&self.id) {
            spells.evicted.push(spell);
            drop(spells);
            self.board.export(clock::now());
        }
    }
}

impl Signs {
    /// The trouble that is worth reporting, if there is any. A limit on the attempts in flight is
    /// none until it turns a call away.
    fn trouble(
        &mut self,
        now: Time,
        deadline: Nanos,
        news: News,
        status: &KeyStatus,
    ) -> Option<Trouble> {
        let is_throttled = status.banned_for.is_some() || status.attempts_per_second.is_some();
        self.throttled_since = is_throttled.then(|| self.throttled_since.unwrap_or(now));
        match news {
            News::Refused(trouble) => return Some(trouble),
            News::Ended(Health::Failed, cause) => self.cause = cause,
            News::Ended(..) => {}
        }
        let is_long = |span: Option<Nanos>| span.is_some_and(|span| span >= deadline);
        let throttled_for = self.throttled_since.map(|since| now.saturating_sub(since));
        if is_long(status.down_for.map(nanos)) {
            Some(Trouble::Down)
        } else {
            is_long(throttled_for.max(status.banned_for.map(nanos))).then_some(Trouble::Throttled)
        }
    }
}

impl Spells {
    /// Starts or prolongs a spell, and says whether this is the worst that it has been.
    fn note(&mut self, report: &Report, trouble: Trouble, since: Time, calm_at: Time) -> bool {
        let Some(spell) = self.open.get_mut(&report.id) else {
            let spell = Spell {
                key: report.key.clone(),
                latest: trouble,
                worst: trouble,
                since,
                answered_at: None,
                calm_at,
                forgotten_at: calm_at,
                refused: 0,
            };
            self.open.insert(report.id, spell);
            return true;
        };
        (spell.latest, spell.answered_at, spell.calm_at) = (trouble, None, calm_at);
        let is_worse = rank(trouble) > rank(spell.worst);
        if is_worse {
            spell.worst = trouble;
        }
        is_worse
    }
}

impl Board {
    fn end_spells(&self, now: Time) {
        let mut spells = lock(&self.spells);
        let mut ended = core::mem::take(&mut spells.evicted);
        spells.open.retain(|_, spell| {
            let ends_at = spell.answered_at.map_or(spell.forgotten_at, |_| spell.calm_at);
            ended.extend((now >= ends_at).then(|| spell.clone()));
            now < ends_at
        });
        drop(spells);
        for Spell { key, worst, since, answered_at, refused, .. } in ended {
            let lasted = answered_at.map(|end| Duration::from_nanos(end.saturating_sub(since)));
            self.label.trouble_ended(key.as_deref(), name_of(worst), lasted, refused);
        }
    }

    fn export(&self, now: Time) {
        self.label.gauge_at(now, "retry_dependency_state", || {
            lock(&self.spells).open.get(&UNKEYED).map_or(0, |spell| rank(spell.latest)).into()
        });
        self.label.gauge_at(now, "retry_dependency_keys_in_trouble", || {
            let open = &lock(&self.spells).open;
            let keys = open.len() - usize::from(open.contains_key(&UNKEYED));
            u32::try_from(keys).unwrap_or(u32::MAX).into()
        });
    }
}

/// Worse trouble has a higher rank, which is also the value of the state's gauge.
const fn rank(trouble: Trouble) -> u8 {
    match trouble {
        Trouble::Throttled => 1,
        Trouble::Overloaded => 2,
        Trouble::Down => 3,
    }
}

/// The same word as a call that is refused gives up with.
const fn name_of(trouble: Trouble) -> Reason {
    match trouble {
        Trouble::Throttled => Reason::Throttled,
        Trouble::Overloaded => Reason::Overloaded,
        Trouble::Down => Reason::Down,
    }
}
