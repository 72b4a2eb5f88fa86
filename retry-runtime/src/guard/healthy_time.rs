//! How long healthy attempts take, which tells whether one that was cut off had a fair chance.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::facts::UNREAD;
use crate::nanos::{Nanos, Time, after};

/// A thousand samples a second are plenty, and leave nearly all calls of a busy guard untimed.
const SAMPLE_EVERY: Nanos = 1_000_000;

/// The slowest recent sample, which each later sample wears down by this share of itself.
const FADES_BY: Nanos = 32;

/// An estimate that errs on the slow side. A sample that is lost in a race does no harm.
#[derive(Default)]
pub struct HealthyTime {
    /// Zero until something is known.
    slowest: AtomicU64,
    /// Zero while a sample is wanted even from a call that would not read the clock.
    next_sample: AtomicU64,
}

impl HealthyTime {
    /// The estimate, or zero if there is none.
    pub(crate) fn get(&self) -> Nanos {
        self.slowest.load(Relaxed)
    }

    /// Whether an attempt that starts at `start` should be timed. One that a later attempt has
    /// overtaken always is, or only the quickest of those that overlap would ever be seen.
    #[inline]
    pub(crate) fn wants(&self, start: Time) -> bool {
        let next = self.next_sample.load(Relaxed);
        start >= next || (start != UNREAD && next - start > 2 * SAMPLE_EVERY)
    }

    pub(crate) fn sample(&self, start: Time, took: Nanos) {
        let slowest = self.get();
        self.slowest.store(took.max(slowest - slowest / FADES_BY).max(1), Relaxed);
        self.next_sample.fetch_max(after(start, SAMPLE_EVERY), Relaxed);
    }

    /// An attempt was cut off, so the estimate is in use and should be brought up to date.
    ///
    /// A dependency that has never answered, and has now let a fair chance pass, gets no benefit
    /// of the doubt until it does answer.
    pub(crate) fn cut_off(&self, was_fair: bool) {
        self.next_sample.store(0, Relaxed);
        self.slowest.fetch_max(was_fair.into(), Relaxed);
    }
}
