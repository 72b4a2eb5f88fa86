//! Running a closure under a policy alone.

use core::time::Duration;

use crate::call::steps::Call;
use crate::call::supervisor::{Started, Unguarded};
use crate::plan::{Name, Plan};
use crate::schedule::random::Seeded;
use crate::time::own_sleep::own_pause;
use crate::{Outcome, Policy, Slept, Woke};

macro_rules! run_plain {
    ($policy:expr, $is_async:literal, $random:expr, $attempt:expr, $($wait:tt)*) => {{
        let plan = Plan { policy: $policy, name: Name::NONE, is_async: $is_async };
        let mut call = Call::new(Unguarded(&plan, Started::default()), $random);
        crate::__retry_loop! { call: call, attempt: { call.begin(); $attempt }, wait: $($wait)*, }
    }};
}

impl Policy {
    /// Runs `operation` until it returns `Ok` or `Some`, blocking this thread between attempts.
    /// When the attempts run out, it returns the last result.
    ///
    /// For classifiers, hooks, time limits and guards, see [`builder`](Self::builder).
    ///
    /// ```
    /// # use {retry_runtime::Policy, std::time::Duration};
    /// let mut replies = [None, None, Some(7)].into_iter();
    /// let policy = Policy::from_base(Duration::from_millis(1));
    /// assert_eq!(policy.run(|| replies.next()?), Some(7));
    /// ```
    #[cfg(feature = "std")]
    #[inline]
    pub fn run<R: Outcome>(&self, mut operation: impl FnMut() -> R) -> R {
        use crate::{schedule::random::ThreadRandom, time::sleep::block};
        run_plain!(self, false, ThreadRandom, operation(), sleep(block))
    }

    /// [`run`](Self::run) for a closure that returns a future. It works on any executor.
    ///
    /// ```
    /// # use retry_runtime::Policy;
    /// # futures_executor::block_on(async {
    /// let reply = Policy::DEFAULT.run_async(|| async { "7".parse::<u8>() }).await;
    /// assert_eq!(reply, Ok(7));
    /// # });
    /// ```
    #[cfg(feature = "std")]
    #[inline]
    pub fn run_async<R: Outcome, F: Future<Output = R>>(
        self,
        mut operation: impl FnMut() -> F,
    ) -> impl Future<Output = R> {
        use crate::{schedule::random::ThreadRandom, time::sleep::Alarm};
        async move {
            run_plain!(&self, true, ThreadRandom, operation().await, pause(Alarm::after).await)
        }
    }

    /// [`run`](Self::run) with nothing from `std`: you supply the sleep, and a `seed` that differs
    /// between devices, such as a serial number.
    ///
    /// ```
    /// let mut waits = 0;
    /// let reply = retry_runtime::Policy::DEFAULT.run_seeded(0x5EED, |_| waits += 1, || None::<u8>);
    /// assert_eq!((reply, waits), (None, 2));
    /// ```
    pub fn run_seeded<R: Outcome, W: Woke>(
        &self,
        seed: u64,
        mut sleep: impl FnMut(Duration) -> W,
        mut operation: impl FnMut() -> R,
    ) -> R {
        run_plain!(self, false, Seeded::for_call(seed), operation(), sleep(&mut sleep))
    }

    /// [`run_seeded`](Self::run_seeded) for a sleep and a closure that return futures.
    pub async fn run_seeded_async<R: Outcome, S: Future<Output: Slept>, F: Future<Output = R>>(
        self,
        seed: u64,
        mut sleep: impl FnMut(Duration) -> S,
        mut operation: impl FnMut() -> F,
    ) -> R {
        let random = Seeded::for_call(seed);
        run_plain!(&self, true, random, operation().await, pause(own_pause(&mut sleep)).await)
    }
}
