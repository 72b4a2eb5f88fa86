//! The clock of every call and guard. Only code that waits in real time reads another.

use std::boxed::Box;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use std::time::Instant;

use once_cell::race::OnceBox;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) use web_time::Instant;

use crate::nanos::{Nanos, Time, after, nanos};

/// The [`Time`] of the first reading. It leaves 18 years for clocks that are behind that one.
const FIRST_READING: Time = 1 << 59;

#[inline]
pub(crate) fn now() -> Time {
    time_of(instant())
}

/// The time until `time`, which is zero once it has passed.
pub(crate) fn until(time: Time) -> Nanos {
    time.saturating_sub(now())
}

#[inline]
pub(crate) fn time_of(instant: Instant) -> Time {
    // A `OnceLock` would block a forked child for good, if a thread of its parent was filling it.
    static ORIGIN: OnceBox<Instant> = OnceBox::new();
    let origin = *ORIGIN.get_or_init(|| Box::new(Instant::now()));
    match instant.checked_duration_since(origin) {
        Some(since) => after(FIRST_READING, nanos(since)),
        None => FIRST_READING.saturating_sub(nanos(origin - instant)).max(1),
    }
}

#[inline]
pub(crate) fn instant() -> Instant {
    #[cfg(feature = "test-util")]
    if let Some(now) = super::timeline::now() {
        return now;
    }
    // Outside a paused runtime, tokio's clock is std's.
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    return tokio::time::Instant::now().into_std();
    #[cfg(not(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown")))))]
    Instant::now()
}
