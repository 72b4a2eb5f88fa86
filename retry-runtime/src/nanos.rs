//! Time as saturating integer nanoseconds, which is what all the arithmetic uses.

use core::time::Duration;

/// A span of time. The greatest is about 584 years.
pub(crate) type Nanos = u64;

/// Later than any limit that a caller can give.
pub(crate) const NEVER: Nanos = Nanos::MAX;

#[inline]
pub(crate) const fn nanos(duration: Duration) -> Nanos {
    duration.as_secs().saturating_mul(1_000_000_000).saturating_add(duration.subsec_nanos() as u64)
}

/// `span × factor`, rounded, and saturating.
#[inline]
#[expect(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the casts saturate, and only spans of over 104 days lose digits"
)]
pub(crate) const fn scale(span: Nanos, factor: f64) -> Nanos {
    (span as f64 * factor + 0.5) as Nanos
}

/// `Ord::min`, for `const` functions.
#[inline]
pub(crate) const fn min(a: Nanos, b: Nanos) -> Nanos {
    if a < b { a } else { b }
}

/// A reading of the clock, in nanoseconds from a time long before the process started.
pub(crate) type Time = Nanos;

/// The time `span` after `time`. However far off that is, it is still before [`NEVER`].
#[cfg(feature = "std")]
#[inline]
pub(crate) const fn after(time: Time, span: Nanos) -> Time {
    min(time.saturating_add(span), NEVER - 1)
}

/// `span` as a multiple of `whole`.
#[cfg(feature = "std")]
#[inline]
#[expect(clippy::cast_precision_loss, reason = "only spans of over 104 days lose digits")]
pub(crate) fn ratio(span: Nanos, whole: Nanos) -> f64 {
    span as f64 / whole as f64
}
