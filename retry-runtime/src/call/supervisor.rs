//! What stands around a call's engine: its clock and its guards, or nothing.

use core::convert::Infallible;
use core::task::{Context, Poll};

use super::engine::Ending;
use crate::event::About;
use crate::nanos::{NEVER, Nanos, Time};
use crate::plan::Plan;
use crate::time::own_sleep::Countdown;
use crate::{Aborted, Cause, Reason, Verdict};

/// What a call is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Attempt,
    /// A classifier or a hook, which only the deadline limits.
    Hook,
}

/// The defaults are those of a call with no limit and no guard.
pub trait Supervisor {
    /// What stands for work that was cut off.
    type Abort;
    type Timer: Countdown;

    fn plan(&self) -> &Plan<'_>;

    fn aborted(abort: Self::Abort) -> Aborted;

    /// Ends when this part must be over. `None` gives one that never does.
    fn timer(&mut self, part: Option<Part>) -> Self::Timer;

    /// Attempt `number` is starting.
    fn begin(&mut self, number: u32);

    /// Runs a part, or one poll of it, where nested calls can see this one.
    #[inline]
    fn enter<T>(&mut self, _: Part, work: impl FnOnce() -> T) -> T {
        work()
    }

    /// Watches the limit of a part that is not ready.
    #[inline]
    fn poll_limit(
        &mut self,
        _: Part,
        _: &mut Self::Timer,
        _: &mut Context<'_>,
    ) -> Poll<Self::Abort> {
        Poll::Pending
    }

    /// An async attempt has returned, or has been cut off.
    #[inline]
    fn end(&mut self) {}

    /// When this part must be over, by the call's own limits or by one that it inherits.
    #[inline]
    fn limit(&self, _: Part) -> Time {
        #[cfg(feature = "std")]
        return crate::scope::view(self.plan().is_async).limit();
        #[cfg(not(feature = "std"))]
        NEVER
    }

    /// The time until the call must be over, or [`NEVER`].
    #[inline]
    fn time_left(&mut self) -> Nanos {
        match self.limit(Part::Hook) {
            #[cfg(feature = "std")]
            limit if limit != NEVER => crate::time::clock::until(limit),
            _ => NEVER,
        }
    }

    /// How long the attempt that has just failed ran, if the policy needs to know.
    #[inline]
    fn ran_for(&mut self) -> Nanos {
        0
    }

    /// The number of the attempt that has just ended, of `made` so far.
    #[inline]
    fn number(&self, made: u32) -> u32 {
        made
    }

    /// The attempts that are granted and have not started.
    #[inline]
    fn granted(&self) -> u32 {
        0
    }

    /// Tells the guards of a failed attempt.
    #[inline]
    fn record(&mut self, _: Verdict, _: Ending, _: Cause, _has_progressed: bool) {}

    /// Whether that attempt failed only because a nested call was refused or throttled.
    #[cfg(feature = "std")]
    #[inline]
    fn is_excused(&self) -> bool {
        crate::scope::view(self.plan().is_async).is_excused()
    }

    #[inline]
    fn may_go_on(&mut self) -> Result<(), Reason> {
        Ok(())
    }

    /// Asks the guards for another attempt, and pays for it. A hedge has no verdict.
    #[inline]
    fn grant(&mut self, _: Option<Verdict>, _wait: Nanos, _is_free: bool) -> Result<(), Reason> {
        Ok(())
    }

    /// Whether the next attempt could be refused after a blocking wait.
    #[inline]
    fn can_refuse(&self) -> bool {
        false
    }

    /// Reads the clock after a blocking wait, which may have taken longer than it was meant to.
    #[inline]
    fn has_overslept(&mut self) -> bool {
        false
    }

    #[inline]
    fn about(&mut self) -> About {
        About::default()
    }

    /// Reports the call to the guards, and releases them. A success has no reason.
    #[inline]
    fn finish(&mut self, _: Option<Reason>) {}
}

/// A call with no limit and no guard. `W` times its attempts, if its policy may need that.
pub struct Unguarded<'p, W = ()>(pub &'p Plan<'p>, pub W);

impl<W: Stopwatch> Supervisor for Unguarded<'_, W> {
    type Abort = Infallible;
    type Timer = ();

    #[inline]
    fn plan(&self) -> &Plan<'_> {
        self.0
    }

    fn aborted(never: Infallible) -> Aborted {
        match never {}
    }

    #[inline]
    fn timer(&mut self, _: Option<Part>) {}

    #[inline]
    fn begin(&mut self, number: u32) {
        // The first attempt has no waits to start afresh, so it needs no clock.
        if number > 1 && self.0.policy.reset_after.is_some() {
            self.1.start();
        }
    }

    #[inline]
    fn ran_for(&mut self) -> Nanos {
        self.1.elapsed()
    }
}

/// Times an attempt, for `reset_after`. `()` does not, and takes no room.
pub trait Stopwatch {
    #[inline]
    fn start(&mut self) {}

    #[inline]
    fn elapsed(&self) -> Nanos {
        0
    }
}

impl Stopwatch for () {}

/// When the attempt started, or zero.
#[derive(Default)]
pub struct Started(#[cfg(feature = "std")] Time);

#[cfg(not(feature = "std"))]
impl Stopwatch for Started {}

#[cfg(feature = "std")]
impl Stopwatch for Started {
    #[cold]
    fn start(&mut self) {
        self.0 = crate::time::clock::now();
    }

    #[inline]
    fn elapsed(&self) -> Nanos {
        if self.0 == 0 { 0 } else { crate::time::clock::now().saturating_sub(self.0) }
    }
}
