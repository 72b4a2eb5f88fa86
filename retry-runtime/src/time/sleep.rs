//! The built-in waits: on a virtual clock, on tokio's paused one, or on the portable timer.

use core::future::{pending, ready};
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;
use std::boxed::Box;

use super::clock::{self, Instant};
use super::own_sleep::{Countdown, NoThread, Wait, Yielding};
use super::portable_timer;
use crate::nanos::{NEVER, Nanos, Time};

const IN_BROWSER: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

/// How long an async wait must take to let other work run. JavaScript runs a woken task ahead of
/// its timers and I/O, so there only a timer does, and a wait under one tick could be over before
/// its timer is set.
pub(crate) const fn yielding(wait: Nanos) -> Nanos {
    const TICK: Nanos = 1_000_000;
    if IN_BROWSER && wait < TICK { TICK } else { wait }
}

/// The blocking backoff wait.
///
/// # Panics
///
/// In a browser without threads, which cannot block.
#[cold]
pub fn block(wait: Duration) {
    if !passes_virtually(wait) {
        let can_block = !IN_BROWSER || cfg!(target_feature = "atomics");
        assert!(
            can_block,
            "a browser cannot block between attempts; use the async form, or give a `sleep`"
        );
        std::thread::sleep(wait);
    }
}

/// Moves a virtual clock on to `time`, and says whether there is one.
pub(crate) fn skip_to(time: Time) -> bool {
    #[cfg(feature = "test-util")]
    return super::timeline::skip(Duration::from_nanos(clock::until(time)));
    #[cfg(not(feature = "test-util"))]
    {
        let _ = time;
        false
    }
}

pub(crate) fn is_virtual() -> bool {
    #[cfg(feature = "test-util")]
    return super::timeline::now().is_some();
    #[cfg(not(feature = "test-util"))]
    false
}

fn passes_virtually(wait: Duration) -> bool {
    #[cfg(feature = "test-util")]
    return super::timeline::record(wait);
    #[cfg(not(feature = "test-util"))]
    {
        let _ = wait;
        false
    }
}

/// A wait that has started. It is boxed, so that a retried future carries a pointer and not a timer.
pub struct Alarm(Pin<Box<dyn Future<Output = ()> + Send + Sync>>);

impl Alarm {
    /// The async backoff wait. It yields to the executor however short it is.
    #[cold]
    #[must_use]
    pub fn after(wait: Nanos) -> Self {
        let is_over = passes_virtually(Duration::from_nanos(wait)) || yielding(wait) == 0;
        let timer = if is_over { None } else { Self::on_a_timer(Duration::from_nanos(wait)).ok() };
        timer.unwrap_or_else(|| Self(Box::pin(Yielding::new(true, ready(())))))
    }

    fn on_a_timer(wait: Duration) -> Result<Self, NoThread> {
        #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
        if tokio_is_paused() {
            // Unconstrained, or an attempt that uses up its task's budget would never time out.
            return Ok(match tokio::time::Instant::now().checked_add(wait) {
                Some(end) => {
                    Self(Box::pin(tokio::task::unconstrained(tokio::time::sleep_until(end))))
                }
                None => Self(Box::pin(pending())),
            });
        }
        Ok(match Instant::now().checked_add(wait) {
            Some(end) => Self(Box::pin(portable_timer::sleep_until(end)?)),
            None => Self(Box::pin(pending())),
        })
    }
}

/// tokio's timer is used only then. Any crate of a build can turn the feature on, and that timer
/// panics or hangs in a runtime that has no time driver, is blocked, or is shutting down.
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
fn tokio_is_paused() -> bool {
    let before = tokio::time::Instant::now();
    if tokio::time::Instant::now() != before {
        return false;
    }
    // A coarse clock also gives two equal readings, but not around a different one of std's.
    let real = Instant::now();
    real != before.into_std() && tokio::time::Instant::now() == before
}

impl Wait for Alarm {
    const IS_OWN: bool = false;

    #[cold]
    fn can_start(wait: Nanos) -> bool {
        wait == 0 || is_virtual() || Self::on_a_timer(Duration::ZERO).is_ok()
    }
}

impl Future for Alarm {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(context)
    }
}

/// Ends at a time. It sets no alarm until it is polled, so work that is ready at once needs none.
pub struct Timer {
    end: Time,
    alarm: Option<Alarm>,
}

impl Timer {
    #[inline]
    pub(crate) const fn at(end: Time) -> Self {
        Self { end, alarm: None }
    }

    pub(crate) fn move_to(&mut self, end: Time) -> &mut Self {
        if end != self.end {
            *self = Self::at(end);
        }
        self
    }
}

impl Countdown for Timer {
    fn poll_end(&mut self, context: &mut Context<'_>) -> Poll<Result<(), NoThread>> {
        let alarm = match &mut self.alarm {
            Some(alarm) => alarm,
            None if self.end == NEVER => return Poll::Pending,
            // A virtual clock cannot know when to skip ahead of running work, so this takes real time.
            unset => unset.insert(Alarm::on_a_timer(Duration::from_nanos(clock::until(self.end)))?),
        };
        core::task::ready!(Pin::new(alarm).poll(context));
        self.alarm = None;
        skip_to(self.end);
        Poll::Ready(Ok(()))
    }
}
