//! A budget's balance.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crate::guard::shared::Core;
use crate::guard::sync::AtomicU64;
use crate::invalid::{InvalidSetting, require};
use crate::nanos::{Nanos, Time, scale};
use crate::telemetry::Label;

/// One retry, in the thousandths that the balance is kept in.
const RETRY: u64 = 1000;

/// An empty budget grants a retry this often. Without that, work that succeeds only when it is
/// retried, such as a body that reconnects, could never earn anything back.
const GRACE_EVERY: Nanos = 10_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// In thousandths, as is the reserve.
    pub(crate) ratio: u64,
    pub(crate) reserve: u64,
}

impl Settings {
    pub(super) const fn new(ratio: f64, reserve: u32) -> Result<Self, InvalidSetting> {
        require!(
            ratio == 0.0 || (ratio >= 0.001 && ratio <= 1000.0),
            "ratio",
            "must be 0, or from 0.001 to 1000"
        );
        require!(reserve > 0, "reserve", "must be at least 1, or nothing would ever be retried");
        Ok(Self { ratio: scale(RETRY, ratio), reserve: reserve as u64 * RETRY })
    }
}

pub struct BudgetCore {
    /// What is missing from the reserve, so that a healthy call has only a zero to read.
    spent: AtomicU64,
    last_grant: AtomicU64,
    ratio: core::sync::atomic::AtomicU64,
    reserve: core::sync::atomic::AtomicU64,
    label: Label,
}

impl Core for BudgetCore {
    type Settings = Settings;
    type Standing = ();

    fn new(settings: &Settings) -> Self {
        Self {
            spent: AtomicU64::new(0),
            last_grant: AtomicU64::new(0),
            ratio: settings.ratio.into(),
            reserve: settings.reserve.into(),
            label: Label::default(),
        }
    }

    fn reconfigure(&self, settings: &Settings) {
        self.ratio.store(settings.ratio, Relaxed);
        self.reserve.store(settings.reserve, Relaxed);
        self.update(|spent| (spent > settings.reserve).then_some(settings.reserve));
    }

    #[inline]
    fn label(&self) -> &Label {
        &self.label
    }
}

impl BudgetCore {
    pub(crate) fn available(&self) -> u32 {
        let balance = self.reserve.load(Relaxed).saturating_sub(self.spent.load(Acquire));
        u32::try_from(balance / RETRY).unwrap_or(u32::MAX)
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.spent.load(Relaxed) == 0
    }

    /// A full budget is only read, so healthy calls do not contend.
    #[inline]
    pub(super) fn deposit(&self) {
        self.update(|spent| (spent > 0).then(|| spent.saturating_sub(self.ratio.load(Relaxed))));
    }

    pub(super) fn try_withdraw(&self, now: Time) -> bool {
        let reserve = self.reserve.load(Relaxed);
        // The time is noted first, so that a caller who finds the budget empty also sees it.
        if self.available() > 0 {
            self.last_grant.store(now, Release);
        }
        self.update(|spent| Some(spent + RETRY).filter(|&spent| spent <= reserve))
            || self.grant_grace(now)
    }

    fn grant_grace(&self, now: Time) -> bool {
        // A clock that has stepped back must not put the next grant off for good.
        let is_due = |last: Time| last.abs_diff(now) >= GRACE_EVERY;
        self.ratio.load(Relaxed) > 0
            && self
                .last_grant
                .fetch_update(AcqRel, Acquire, |last| is_due(last).then_some(now))
                .is_ok()
    }

    #[inline]
    fn update(&self, change: impl FnMut(u64) -> Option<u64>) -> bool {
        let changed = self.spent.fetch_update(AcqRel, Acquire, change).is_ok();
        if changed {
            self.report();
        }
        changed
    }

    #[inline]
    pub(super) fn report(&self) {
        self.label.gauge("retry_budget_available", || self.available().into());
    }
}
