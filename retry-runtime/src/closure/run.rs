//! The builder's ways to run a closure.

use core::time::Duration;
use std::sync::Arc;

use super::builder::Retry;
use super::hooks::Hooks;
use super::options::{
    BoundsWorkers, Guards, HasBulkhead, HasTimeout, NoSleep, NoTimeout, Pause, Sleep,
};
use crate::call::abort::{Aborts, MapAbort, NeedsError, Refuses};
use crate::call::attempt::Watch;
use crate::call::guarded::Guarded;
use crate::call::hedge::Race;
use crate::outcome::Shape;
use crate::{Attempt, Outcome};

/// The loop, with the builder's hooks around the steps that are given. A blocking call gives a copy
/// of the policy, so that the rest of the builder can stay in registers.
macro_rules! run {
    ($hooks:ty, $retry:ident, $is_async:literal, $policy:expr, $supervise:expr, call: $call:ident, $($steps:tt)*) => {{
        $retry.set_up(false);
        let policy = $policy;
        let plan = $crate::plan::Plan { policy, name: $retry.name, is_async: $is_async };
        let mut $call = $crate::__private::Call::new(
            $supervise($retry.guards, &plan),
            $crate::__private::ThreadRandom,
        );
        // A hook that is not named must not cost a trip into the scope.
        let result = crate::__retry_loop! {
            call: $call, $($steps)*
            when: |error| if <$hooks>::HAS_WHEN {
                $call.hook(|| $retry.hooks.when(error))
            } else {
                $retry.hooks.when(error)
            },
            when_ok: |value| if <$hooks>::HAS_WHEN_OK {
                $call.hook(|| $retry.hooks.when_ok(value))
            } else {
                $retry.hooks.when_ok(value)
            },
            on_retry: |event, value| if <$hooks>::HAS_ON_RETRY {
                $call.hook(|| $retry.hooks.on_retry(event, value));
            },
            on_give_up: |event| $retry.hooks.on_give_up(event),
            fallback: |error| $retry.hooks.fallback(error),
        };
        $retry.hooks.count($call.attempts());
        result
    }};
}

/// The async loop. It is a macro so that the layer's `$work` can borrow from its surroundings,
/// which a closure's future cannot.
macro_rules! run_async {
    ($hooks:ty, $retry:ident, |$call:ident, $attempt:ident: $watch:ty| $work:expr) => {
        $crate::closure::run::run! {
            $hooks, $retry, true, &$retry.policy, $crate::closure::options::Guards::supervise, call: $call,
            admit: match $call.try_admit() {
                $crate::__private::Break(refusal) => refusal,
                $crate::__private::Continue(()) => {
                    $call.queue_beside(|wait| $retry.sleep.pause(wait)).await
                }
            },
            abort: |aborted| $retry.abort.abort(aborted),
            attempt: {
                $call.begin();
                let $attempt: $watch = $call.attempt();
                let work = $work;
                let output = $call.run_async(work).await;
                let result = $call.result_or(output, |aborted| $retry.abort.abort(aborted));
                $call.heed(&$attempt, Some(&result));
                result
            },
            wait: pause(|wait| $retry.sleep.pause(wait)).await,
        }
    };
}
pub(crate) use run;
#[cfg(feature = "tower")]
pub(crate) use run_async;

impl<G: Guards, H, S, A> Retry<G, H, S, A> {
    /// Runs a blocking closure.
    #[inline]
    pub fn run<R: Outcome>(self, mut operation: impl FnMut() -> R) -> R
    where
        HasTimeout<G>: NoTimeout,
        H: Hooks<R>,
        S: Sleep,
        A: MapAbort<R, Refuses<G>, NeedsError<G>>,
    {
        self.run_blocking(|(): &()| operation())
    }

    /// Runs a blocking closure that takes its [`Attempt`]. Under a `timeout`, the closure must
    /// give [`Attempt::remaining`] to whatever it waits on.
    ///
    /// ```
    /// # use {retry_runtime::Policy, std::time::Duration};
    /// let policy = Policy::from_base(Duration::from_millis(1));
    /// assert_eq!(policy.builder().run_with(|a| a.is_last().then(|| a.number())), Some(3));
    /// ```
    #[inline]
    pub fn run_with<R: Outcome>(self, operation: impl FnMut(&Attempt) -> R) -> R
    where
        H: Hooks<R>,
        S: Sleep,
        A: MapAbort<R, Refuses<G>, NeedsError<G>>,
    {
        self.run_blocking(operation)
    }

    #[inline]
    fn run_blocking<R: Outcome, W: Watch>(mut self, mut operation: impl FnMut(&W) -> R) -> R
    where
        H: Hooks<R>,
        S: Sleep,
        A: MapAbort<R, Refuses<G>, NeedsError<G>>,
    {
        run! {
            H, self, false, &{ self.policy }, Guards::supervise, call: call,
            admit: call.admit_beside(|wait| self.sleep.sleep(wait)),
            abort: |aborted| self.abort.abort(aborted),
            attempt: {
                call.begin();
                let attempt: W = call.attempt();
                let result = call.run(Shape::NEW, || operation(&attempt));
                call.heed(&attempt, Some(&result));
                result
            },
            wait: sleep(|wait| self.sleep.sleep(wait)),
        }
    }

    /// Runs a clone of a blocking closure on a worker thread for each attempt, so that `timeout`
    /// and `deadline` can abandon it. An abandoned worker keeps its slot until it ends.
    ///
    /// ```
    /// # use {retry_runtime::{Aborted, Bulkhead, Policy}, std::{thread, time::Duration}};
    /// static WORKERS: Bulkhead = Bulkhead::new(8);
    ///
    /// let reply = Policy::DEFAULT
    ///     .with_attempts(1)
    ///     .builder()
    ///     .timeout(Duration::from_millis(10))
    ///     .bulkhead(&WORKERS)
    ///     .run_isolated(|_| Ok(thread::sleep(Duration::from_secs(60))));
    /// assert_eq!(reply, Err(Aborted::Timeout { started: true }));
    /// ```
    pub fn run_isolated<R>(
        mut self,
        operation: impl FnOnce(&Attempt) -> R + Clone + Send + 'static,
    ) -> R
    where
        R: Outcome + Send + 'static,
        BoundsWorkers<G>: HasBulkhead,
        H: Hooks<R>,
        S: Sleep,
        A: MapAbort<R, Aborts<G>, NeedsError<G>>,
    {
        run! {
            H, self, false, &{ self.policy }, Guarded::new, call: call,
            admit: call.admit_beside(|wait| self.sleep.sleep(wait)),
            abort: |aborted| self.abort.abort(aborted),
            attempt: {
                call.begin();
                let attempt: Arc<Attempt> = call.attempt();
                let (operation, shared) = (operation.clone(), Arc::clone(&attempt));
                let output = call.isolate(Shape::NEW, move || operation(&shared));
                let result = call.result_or(output, |aborted| self.abort.abort(aborted));
                call.heed(&attempt, Some(&result));
                result
            },
            wait: sleep(|wait| self.sleep.sleep(wait)),
        }
    }

    /// Runs a closure that returns a future, on any executor.
    #[inline]
    pub fn run_async<R: Outcome, F: Future<Output = R>>(
        self,
        mut operation: impl FnMut() -> F,
    ) -> impl Future<Output = R>
    where
        H: Hooks<R>,
        S: Pause,
        A: MapAbort<R, Aborts<G>, NeedsError<G>>,
    {
        self.run_future(move |(): &()| operation())
    }

    /// [`run_async`](Self::run_async) for a closure that takes its [`Attempt`]. The future must
    /// own the attempt, so each one costs an allocation.
    ///
    /// ```
    /// # futures_executor::block_on(async {
    /// let reply = retry_runtime::Policy::DEFAULT
    ///     .builder()
    ///     .run_async_with(|a| async move { Err::<(), _>(a.permanent(a.number())) })
    ///     .await;
    /// assert_eq!(reply, Err(1));
    /// # });
    /// ```
    #[inline]
    pub fn run_async_with<R: Outcome, F: Future<Output = R>>(
        self,
        mut operation: impl FnMut(Arc<Attempt>) -> F,
    ) -> impl Future<Output = R>
    where
        H: Hooks<R>,
        S: Pause,
        A: MapAbort<R, Aborts<G>, NeedsError<G>>,
    {
        self.run_future(move |attempt: &Arc<Attempt>| operation(Arc::clone(attempt)))
    }

    #[inline]
    #[expect(clippy::manual_async_fn, reason = "an `async fn` would store its arguments twice")]
    fn run_future<R: Outcome, W: Watch, F: Future<Output = R>>(
        mut self,
        mut operation: impl FnMut(&W) -> F,
    ) -> impl Future<Output = R>
    where
        H: Hooks<R>,
        S: Pause,
        A: MapAbort<R, Aborts<G>, NeedsError<G>>,
    {
        // The closure runs inside the attempt, so a call that it makes before it returns is nested.
        async move { run_async!(H, self, |call, attempt: W| async { operation(&attempt).await }) }
    }

    /// [`run_async_with`](Self::run_async_with), starting the next attempt after `delay` beside
    /// those still running. The first result that is not retried wins, and drops the rest.
    ///
    /// Its waits overlap running attempts, so it takes no [`sleep`](Self::sleep). A delay under
    /// 1 ms acts as 1 ms. `None` leaves the delay to the builder's [dependency](Self::via), and
    /// without one there is no hedge.
    ///
    /// ```
    /// # use std::{future::pending, time::Duration};
    /// # futures_executor::block_on(async {
    /// let winner = retry_runtime::Policy::DEFAULT
    ///     .builder()
    ///     .run_hedged(Duration::from_millis(5), |a| async move {
    ///         if a.number() == 1 { pending().await } else { Some(a.number()) }
    ///     })
    ///     .await;
    /// assert_eq!(winner, Some(2));
    /// # });
    /// ```
    pub async fn run_hedged<R: Outcome, F: Future<Output = R>>(
        self,
        delay: impl Into<Option<Duration>>,
        mut operation: impl FnMut(Arc<Attempt>) -> F,
    ) -> R
    where
        H: Hooks<R>,
        S: NoSleep,
        A: MapAbort<R, Aborts<G>, NeedsError<G>>,
    {
        self.race(delay.into(), |attempt: &Arc<Attempt>| operation(Arc::clone(attempt))).await
    }

    #[expect(clippy::manual_async_fn, reason = "an `async fn` would store its arguments twice")]
    pub(crate) fn race<R: Outcome, W: Watch, F: Future<Output = R>>(
        mut self,
        delay: Option<Duration>,
        mut operation: impl FnMut(&W) -> F,
    ) -> impl Future<Output = R>
    where
        H: Hooks<R>,
        A: MapAbort<R, Aborts<G>, NeedsError<G>>,
    {
        async move {
            let mut race: Race<F, W> = Race::new(delay.unwrap_or_else(|| self.set_up(true)));
            run! {
                H, self, true, &self.policy, Guarded::new, call: call,
                race: race,
                attempt: {
                    let output = race.next(&mut call, &mut operation).await;
                    call.result_or(output, |aborted| self.abort.abort(aborted))
                },
                wait: schedule(&mut race),
            }
        }
    }
}
