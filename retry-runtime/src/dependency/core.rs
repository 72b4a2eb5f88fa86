//! A dependency's targets: one for each key, one for calls with none, and one for keys that find
//! no room.

use core::hash::BuildHasher;
use core::time::Duration;
use std::hash::RandomState;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::vec::Vec;

use super::fixed::Fixed;
use super::keys::Keys;
use super::report::{Board, Report};
use super::settings::{DependencySettings, checked_deadline};
use super::status::{Counts, DependencyStatus};
use super::target::{Target, shorten};
use crate::guard::shared::Core;
use crate::invalid::InvalidSetting;
use crate::nanos::{Nanos, Time};
use crate::telemetry::Label;
use crate::time::clock;

const MOST_TROUBLED_SHOWN: usize = 100;

/// What a dependency is made with.
#[derive(Clone, Copy)]
pub struct Identity {
    pub(crate) name: &'static str,
    deadline: Nanos,
}

impl Identity {
    pub(super) const fn new(
        name: &'static str,
        deadline: Duration,
    ) -> Result<Self, InvalidSetting> {
        match checked_deadline(deadline) {
            Ok(deadline) => Ok(Self { name, deadline }),
            Err(invalid) => Err(invalid),
        }
    }

    fn fix(self, settings: &DependencySettings, old: Option<Fixed>) -> Fixed {
        Fixed::new(self.name, self.deadline, settings, old)
    }

    fn target(self, report: Report, settings: &DependencySettings) -> Arc<Target> {
        Arc::new(Target::new(report, self.fix(settings, None)))
    }
}

pub struct DependencyCore {
    pub(super) identity: Identity,
    pub(super) unkeyed: Arc<Target>,
    overflow: Arc<Target>,
    /// Its secret keeps whoever chooses the keys from making two of them share a state.
    hasher: RandomState,
    table: RwLock<Table>,
    /// Held while new settings are passed on, so that every key ends up with the same ones.
    reconfiguring: Mutex<()>,
    board: Arc<Board>,
}

struct Table {
    settings: DependencySettings,
    keys: Keys<Target>,
    /// The counts of the keys that have gone.
    gone: Counts,
}

impl Core for DependencyCore {
    type Settings = Identity;
    type Standing = ();

    fn new(&identity: &Identity) -> Self {
        let (settings, board) = (DependencySettings::new(), Arc::<Board>::default());
        board.label.rename(Some(identity.name));
        Self {
            identity,
            unkeyed: identity.target(Report::unkeyed(&board), &settings),
            overflow: identity.target(Report::keyed(&board, None), &settings),
            hasher: RandomState::new(),
            table: RwLock::new(Table { settings, keys: Keys::new(), gone: Counts::default() }),
            reconfiguring: Mutex::new(()),
            board,
        }
    }

    /// An identity never changes.
    fn reconfigure(&self, _: &Identity) {}

    fn label(&self) -> &Label {
        &self.board.label
    }
}

impl DependencyCore {
    #[inline]
    fn read(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Table> {
        self.table.write().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn target(&self, key: &str) -> Arc<Target> {
        let hash = self.hasher.hash_one(key);
        let known = self.read().keys.get(hash).cloned();
        known.unwrap_or_else(|| self.add(key, hash))
    }

    #[cold]
    fn add(&self, key: &str, hash: u64) -> Arc<Target> {
        let (now, mut table) = (clock::now(), self.write());
        if let Some(target) = table.keys.get(hash) {
            return Arc::clone(target);
        }
        while table.keys.len() >= table.settings.max_keys() {
            if !table.evict(now) {
                return Arc::clone(&self.overflow);
            }
        }
        let report = Report::keyed(&self.board, shorten(key));
        let target = self.identity.target(report, &table.settings);
        table.keys.insert(hash, Arc::clone(&target));
        target
    }

    pub(super) fn settings(&self) -> DependencySettings {
        self.read().settings.clone()
    }

    pub(super) fn apply(&self, settings: DependencySettings) {
        let _one_at_a_time = self.reconfiguring.lock();
        let (now, mut table) = (clock::now(), self.write());
        table.settings = settings;
        while table.keys.len() > table.settings.max_keys() && table.evict(now) {}
        let (settings, keyed) =
            (table.settings.clone(), table.keys.values().cloned().collect::<Vec<_>>());
        // A guard may wake a waiter or run a hook, and those may call this dependency.
        drop(table);
        for target in keyed.iter().chain([&self.unkeyed, &self.overflow]) {
            let old = target.lock().fixed.clone();
            let renewed = self.identity.fix(&settings, Some(old));
            target.report.mark(renewed.labels());
            target.lock().fixed = renewed;
        }
    }

    pub(super) fn status(&self) -> DependencyStatus {
        let (now, table) = (clock::now(), self.read());
        let (unkeyed, mut counts) = (self.unkeyed.status(now), table.gone);
        counts += unkeyed.counts;
        let keyed = table.keys.values().chain([&self.overflow]).map(|target| target.status(now));
        let counted = keyed.inspect(|key| counts += key.counts);
        let mut troubled: Vec<_> = counted.filter(|key| key.is_in_trouble).collect();
        let keys_in_trouble = troubled.len();
        troubled.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        troubled.truncate(MOST_TROUBLED_SHOWN);
        DependencyStatus {
            name: self.identity.name,
            deadline: Duration::from_nanos(
                table.settings.deadline.unwrap_or(self.identity.deadline),
            ),
            counts,
            unkeyed,
            keys: table.keys.len(),
            keys_in_trouble,
            troubled,
        }
    }
}

impl Table {
    fn evict(&mut self, now: Time) -> bool {
        let evicted = self.keys.evict(|target| target.is_as_new(now));
        evicted.map(|target| self.gone += target.lock().learnt.counts).is_some()
    }
}
