//! What a body can learn about the attempt that it runs in.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;

use crate::nanos::Time;

/// One run of a retried body. The attribute binds it with `attempt = a`.
///
/// ```
/// use retry_runtime::retry;
///
/// #[retry(attempts = 5, base = "1ms", attempt = a)]
/// fn parse(replies: &[&str]) -> Result<u32, std::num::ParseIntError> {
///     match replies[a.number() as usize - 1] {
///         "" => "".parse(),
///         reply => reply.parse().map_err(|error| a.permanent(error)),
///     }
/// }
///
/// assert_eq!(parse(&["", "", "7"]), Ok(7));
/// assert!(parse(&["", "seven", "7"]).is_err());
/// ```
#[derive(Debug)]
pub struct Attempt {
    number: u32,
    is_last: bool,
    #[cfg_attr(not(feature = "std"), expect(dead_code, reason = "there is no clock"))]
    limit: Time,
    permanent: AtomicBool,
    progressed: AtomicBool,
}

impl Attempt {
    #[inline]
    pub(super) const fn new(number: u32, is_last: bool, limit: Time) -> Self {
        let [permanent, progressed] = [AtomicBool::new(false), AtomicBool::new(false)];
        Self { number, is_last, limit, permanent, progressed }
    }

    /// Which attempt this is, from 1.
    #[must_use]
    pub const fn number(&self) -> u32 {
        self.number
    }

    /// Whether the count of attempts is used up. A deadline or a guard can still end the call
    /// sooner, and [`progressed`](Self::progressed) can let it go on.
    #[must_use]
    pub const fn is_last(&self) -> bool {
        self.is_last
    }

    /// The time left under `timeout`, `deadline` and the limit of any attempt that this call is
    /// nested in; `None` if there is no limit. It is never zero,
    /// so it can go straight to a socket's `set_read_timeout`.
    #[must_use]
    pub fn remaining(&self) -> Option<Duration> {
        #[cfg(feature = "std")]
        return (self.limit != crate::nanos::NEVER)
            .then(|| Duration::from_nanos(crate::time::clock::until(self.limit).max(1)));
        #[cfg(not(feature = "std"))]
        None
    }

    /// Returns `error` unchanged, and ends the call if this attempt fails.
    ///
    /// The failure counts as [`Final`](crate::Verdict::Final). An outer retry does not see the mark.
    ///
    /// Under the attribute, `a.permanent(result)?` marks the attempt only if `result` is a failure.
    /// Anywhere else it marks whatever it is given, so write `result.map_err(|e| a.permanent(e))`.
    #[must_use = "return the error; this only marks the attempt"]
    pub fn permanent<E>(&self, error: E) -> E {
        self.permanent.store(true, Relaxed);
        error
    }

    /// Says that this attempt has moved the work forward, as a download does that gets more bytes.
    ///
    /// If the attempt then fails, the count of attempts and the waits start afresh, as if it were
    /// the first, and its retry costs no budget. A `Dependency` takes it as a sign that the other
    /// side is up. The verdict and the deadline still hold, and [`number`](Self::number) keeps rising.
    ///
    /// ```
    /// use retry_runtime::retry;
    ///
    /// #[retry(attempts = 2, base = "1ms", attempt = a)]
    /// fn download(received: &mut u32) -> Result<u32, &'static str> {
    ///     *received += 1;
    ///     a.progressed();
    ///     if *received < 10 { Err("cut off") } else { Ok(a.number()) }
    /// }
    ///
    /// assert_eq!(download(&mut 0), Ok(10));
    /// ```
    pub fn progressed(&self) {
        self.progressed.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn is_permanent(&self) -> bool {
        self.permanent.load(Relaxed)
    }

    #[inline]
    pub(super) fn has_progressed(&self) -> bool {
        self.progressed.load(Relaxed)
    }
}

/// How the loop holds an [`Attempt`]: not at all, in place, or shared with the work.
pub trait Watch {
    fn watch(attempt: impl FnOnce() -> Attempt) -> Self;
    fn get(&self) -> Option<&Attempt>;

    /// Hears when it is too late to send a hedged attempt, if its work has a queue of its own.
    #[inline]
    fn send_by(&mut self, _: impl FnOnce() -> Time) {}
}

impl Watch for () {
    #[inline]
    fn watch(_: impl FnOnce() -> Attempt) {}

    #[inline]
    fn get(&self) -> Option<&Attempt> {
        None
    }
}

impl Watch for Attempt {
    #[inline]
    fn watch(attempt: impl FnOnce() -> Attempt) -> Self {
        attempt()
    }

    #[inline]
    fn get(&self) -> Option<&Attempt> {
        Some(self)
    }
}

#[cfg(feature = "std")]
impl Watch for std::sync::Arc<Attempt> {
    #[inline]
    fn watch(attempt: impl FnOnce() -> Attempt) -> Self {
        Self::new(attempt())
    }

    #[inline]
    fn get(&self) -> Option<&Attempt> {
        Some(self)
    }
}
