//! Which part of the range under a ceiling a wait is drawn from.

use super::random::Range;
use crate::nanos::{Nanos, scale};

pub(crate) const BILLION: u32 = 1_000_000_000;

/// How a wait is spread under its ceiling `c`, so that clients that failed together do not
/// return together.
///
/// ```
/// use retry_runtime::Jitter;
/// use std::time::Duration;
///
/// let period = Duration::from_secs(60);
/// let next_run = Jitter::top(0.25).apply(period);
/// assert!((Duration::from_secs(45)..period).contains(&next_run));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Jitter(pub(crate) Spread);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Spread {
    #[default]
    Full,
    Half,
    Seventh,
    None,
    Decorrelated,
    /// In billionths, so that decimal fractions are exact.
    Top(u32),
}

impl Jitter {
    /// `[0, c)`. The default: it spreads clients the most.
    pub const FULL: Self = Self(Spread::Full);
    /// `[c/2, c)`.
    pub const HALF: Self = Self(Spread::Half);
    /// `[6c/7, c)`, for periodic jobs that should stay near their period.
    pub const SEVENTH: Self = Self(Spread::Seventh);
    /// Exactly `c`.
    pub const NONE: Self = Self(Spread::None);
    /// From the base up to three times the previous wait, or the cap if that is lower. It takes
    /// the place of the policy's backoff.
    pub const DECORRELATED: Self = Self(Spread::Decorrelated);

    /// The top `fraction` of the range: `Jitter::top(0.25)` is `[0.75c, c)`.
    ///
    /// A fraction outside `[0, 1]` is clamped, and NaN acts as 1.
    #[must_use]
    #[expect(clippy::cast_possible_truncation, reason = "it is below a billion")]
    pub const fn top(fraction: f64) -> Self {
        const ALL: u64 = BILLION as u64;
        const HALF: u64 = ALL / 2;
        match scale(ALL, fraction.min(1.0)) {
            0 => Self::NONE,
            HALF => Self::HALF,
            ALL => Self::FULL,
            billionths => Self(Spread::Top(billionths as u32)),
        }
    }

    /// Draws a fresh wait under `ceiling`. Alone, with no base and no previous wait,
    /// [`DECORRELATED`](Self::DECORRELATED) acts as [`FULL`](Self::FULL).
    #[cfg(feature = "std")]
    #[inline]
    #[must_use]
    pub fn apply(self, ceiling: core::time::Duration) -> core::time::Duration {
        use super::random::{Random, ThreadRandom};
        let range = self.range(0, crate::nanos::nanos(ceiling));
        core::time::Duration::from_nanos(ThreadRandom.draw(range))
    }

    #[inline(always)]
    pub(crate) const fn range(self, base: Nanos, ceiling: Nanos) -> Range {
        let span = match self.0 {
            Spread::Full => ceiling,
            Spread::Half => ceiling / 2,
            Spread::Seventh => ceiling / 7,
            Spread::None => 0,
            Spread::Decorrelated => ceiling.saturating_sub(base),
            Spread::Top(share) => {
                let (share, all) = (share as u64, BILLION as u64);
                match ceiling.checked_mul(share) {
                    Some(product) => product / all,
                    None => ceiling / all * share + ceiling % all * share / all,
                }
            }
        };
        Range { low: ceiling - span, span }
    }
}
