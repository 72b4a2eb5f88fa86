//! The interfaces that a call can go through.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use retry_runtime::{Attempt, GiveUpEvent, RetryEvent, Verdict, retry};
use tower::{Layer, ServiceExt, service_fn};

use super::run::{Answer, Run, ScriptedPanic, awaiting, blocking_for};
use super::{Call, Ended, Fault, Report, clock};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interface {
    Attribute,
    Closure,
    /// `idempotent_layer`, which is async only.
    Tower,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Blocking,
    Async,
}

#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub interface: Interface,
    pub mode: Mode,
}

impl Way {
    pub const ALL: &[Self] = &[
        Self { interface: Interface::Attribute, mode: Mode::Blocking },
        Self { interface: Interface::Closure, mode: Mode::Blocking },
        Self { interface: Interface::Attribute, mode: Mode::Async },
        Self { interface: Interface::Closure, mode: Mode::Async },
        Self { interface: Interface::Tower, mode: Mode::Async },
    ];

    /// Whether the body gets an `Attempt`. A tower service gets only its request, so it is told no
    /// number or time left, and cannot mark an error as permanent. The layer differs in nothing else.
    pub fn gives_attempt(self) -> bool {
        matches!(self.interface, Interface::Attribute | Interface::Closure)
    }

    /// Whether its hooks can take time. Only the attribute has async ones.
    pub fn has_slow_hooks(self) -> bool {
        self.mode == Mode::Blocking || self.interface == Interface::Attribute
    }

    /// Stops the clock for `test`, in which [`run`](Self::run) may be called.
    pub fn on_its_clock(self, test: impl FnOnce()) {
        match self.mode {
            Mode::Blocking => clock::with_virtual_time(test),
            Mode::Async => clock::with_paused_time(test),
        }
    }

    pub fn run(self, call: &Call) -> Report {
        // An option that is not named leaves its code out, so each set has functions of its own.
        let through = match (call.timeout, call.deadline, &call.guards) {
            _ if call.shutdown_after.is_some() => interruptible,
            _ if call.slow_hooks.is_some() && self.mode == Mode::Async => with_async_hooks,
            (None, None, None) if call.slow_hooks.is_none() => bare,
            (None, _, None) => with_deadline,
            (Some(_), _, None) => with_timeout,
            (None, _, Some(_)) => guarded,
            (Some(_), _, Some(_)) => guarded_with_timeout,
        };
        let run = Run::new(call);
        run.report(match catch_unwind(AssertUnwindSafe(|| through(self, &run))) {
            Ok(Some(Ok((value, _)))) => Ended::Ok(value),
            Ok(Some(Err(fault))) => Ended::Err(fault),
            Ok(None) => Ended::Dropped,
            Err(panic) if panic.is::<ScriptedPanic>() => Ended::Panicked,
            Err(panic) => resume_unwind(panic),
        })
    }
}

/// `None` if the caller drops the future, as it does in the end with one that hangs.
fn drive(run: &Run, future: Pin<Box<dyn Future<Output = Answer> + Send + '_>>) -> Option<Answer> {
    const YEAR: Duration = Duration::from_hours(365 * 24);
    let crowd = run.call.crowd.map(|(slots, stay)| {
        let held = (0..slots).map(|_| run.guards().bulkhead.try_acquire().unwrap());
        (held.collect::<Vec<_>>(), stay)
    });
    let crowd = async {
        if let Some((_slots, stay)) = crowd {
            tokio::time::sleep(stay).await;
        }
    };
    clock::block_on(async {
        tokio::select! {
            biased;
            answer = future => Some(answer),
            () = tokio::time::sleep(run.call.dropped_after.unwrap_or(YEAR)) => None,
            never = async { crowd.await; std::future::pending().await } => never,
        }
    })
}

async fn attempt(run: &Run, attempt: Arc<Attempt>) -> Answer {
    run.async_attempt(Some(&attempt)).await
}

async fn serve(run: Arc<Run>) -> Answer {
    run.async_attempt(None).await
}

/// The closure API's builder, with the hooks that every scripted call has.
macro_rules! builder {
    ($run:ident $(, $option:ident = $value:expr)*) => {{
        let [when, when_ok, on_retry, on_give_up, fallback] = [(); 5].map(|()| Arc::clone($run));
        $run.call.policy.builder()
            $(.$option(Clone::clone(&$value)))*
            .when(move |fault: &Fault| when.when(blocking_for(when.hooks().judging, *fault)))
            .when_ok(move |value: &(u32, Verdict)| blocking_for(when_ok.hooks().judging, value.1))
            .on_retry(move |event: &RetryEvent<'_, Fault>| {
                on_retry.on_retry(blocking_for(on_retry.hooks().on_retry, event));
            })
            .on_give_up(move |event: &GiveUpEvent<'_, Fault>| on_give_up.on_give_up(event))
            .fallback(move |fault| fallback.fallback(fault))
    }};
}

/// Puts the attribute, with the same hooks, on a function.
macro_rules! attribute {
    ($run:ident, $a:ident $(, $option:ident = $value:expr)*; $($function:tt)*) => {
        #[retry(
            policy = $run.call.policy,
            attempt = $a,
            $($option = $value,)*
            when = |fault| $run.when(blocking_for($run.hooks().judging, *fault)),
            when_ok = |value| blocking_for($run.hooks().judging, value.1),
            on_retry = |event| $run.on_retry(blocking_for($run.hooks().on_retry, event)),
            on_give_up = |event| $run.on_give_up(event),
            fallback = |fault| $run.fallback(fault),
        )]
        $($function)*
    };
}

macro_rules! option_sets {
    ($($name:ident($run:ident $(, $option:ident = $value:expr)*);)*) => {$(
        fn $name(way: Way, $run: &Arc<Run>) -> Option<Answer> {
            attribute! {
                $run, a $(, $option = $value)*;
                fn blocking($run: &Run) -> Answer { $run.blocking_attempt(a) }
            }
            attribute! {
                $run, a $(, $option = $value)*;
                async fn future($run: &Run) -> Answer { $run.async_attempt(Some(a)).await }
            }
            attribute! {
                $run, a, hedge = delay $(, $option = $value)*;
                async fn hedged($run: &Run, delay: Duration) -> Answer { $run.async_attempt(Some(a)).await }
            }
            let builder = builder!($run $(, $option = $value)*);
            let (attempt, service) = (|a| attempt($run, a), service_fn(serve));

            if way.mode == Mode::Blocking {
                return Some(match way.interface {
                    Interface::Attribute => blocking($run),
                    _ => builder.run_with(|a| $run.blocking_attempt(a)),
                });
            }
            drive($run, match (way.interface, $run.call.hedge) {
                (Interface::Attribute, None) => Box::pin(future($run)),
                (Interface::Attribute, Some(delay)) => Box::pin(hedged($run, delay)),
                (Interface::Closure, None) => Box::pin(builder.run_async_with(attempt)),
                (Interface::Closure, Some(delay)) => Box::pin(builder.run_hedged(delay, attempt)),
                (Interface::Tower, None) => {
                    Box::pin(builder.idempotent_layer().layer(service).oneshot(Arc::clone($run)))
                }
                (Interface::Tower, Some(delay)) => {
                    let layer = builder.idempotent_layer().hedge(delay);
                    Box::pin(layer.layer(service).oneshot(Arc::clone($run)))
                }
            })
        }
    )*};
}

option_sets! {
    bare(run);
    with_deadline(run, deadline = run.call.deadline);
    with_timeout(run, timeout = run.call.timeout.unwrap(), deadline = run.call.deadline);
    guarded(
        run,
        deadline = run.call.deadline,
        breaker = run.guards().breaker,
        budget = run.guards().budget,
        bulkhead = run.guards().bulkhead,
        rate_limit = run.guards().rate_limit
    );
    guarded_with_timeout(
        run,
        timeout = run.call.timeout.unwrap(),
        deadline = run.call.deadline,
        breaker = run.guards().breaker,
        budget = run.guards().budget,
        bulkhead = run.guards().bulkhead,
        rate_limit = run.guards().rate_limit
    );
}

/// Calls `$then!` with every limit and guard, each as an `Option`.
macro_rules! with_optional_limits {
    ($then:ident!($run:ident $(, $a:ident)? $(, [$($more:tt)*])? $(; $($function:tt)*)?)) => {
        $then! {
            $run $(, $a)?,
            timeout = $run.call.timeout,
            deadline = $run.call.deadline,
            breaker = $run.call.guards.as_ref().map(|guards| Arc::clone(&guards.breaker)),
            budget = $run.call.guards.as_ref().map(|guards| Arc::clone(&guards.budget)),
            bulkhead = $run.call.guards.as_ref().map(|guards| Arc::clone(&guards.bulkhead)),
            rate_limit = $run.call.guards.as_ref().and_then(|guards| guards.rate_limit.clone())
            $(, $($more)*)?
            $(; $($function)*)?
        }
    };
}

fn interruptible(way: Way, run: &Arc<Run>) -> Option<Answer> {
    fn block(run: &Run, wait: Duration) -> ControlFlow<()> {
        let (time, flow) = run.until_shutdown(wait);
        blocking_for(time, flow)
    }
    fn pause(run: &Run, wait: Duration) -> impl Future<Output = ControlFlow<()>> + use<> {
        let (time, flow) = run.until_shutdown(wait);
        awaiting(time, flow)
    }
    with_optional_limits!(attribute!(
        run, a, [sleep = |wait| block(run, wait)];
        fn blocking(run: &Run) -> Answer { run.blocking_attempt(a) }
    ));
    with_optional_limits!(attribute!(
        run, a, [sleep = |wait| pause(run, wait)];
        async fn future(run: &Run) -> Answer { run.async_attempt(Some(a)).await }
    ));
    let (builder, shared) = (with_optional_limits!(builder!(run)), Arc::clone(run));
    if way.mode == Mode::Blocking {
        return Some(match way.interface {
            Interface::Attribute => blocking(run),
            _ => builder.sleep(|wait| block(run, wait)).run_with(|a| run.blocking_attempt(a)),
        });
    }
    let builder = builder.sleep(move |wait| pause(&shared, wait));
    drive(
        run,
        match way.interface {
            Interface::Attribute => Box::pin(future(run)),
            Interface::Closure => Box::pin(builder.run_async_with(|a| attempt(run, a))),
            Interface::Tower => Box::pin(
                builder.idempotent_layer().layer(service_fn(serve)).oneshot(Arc::clone(run)),
            ),
        },
    )
}

macro_rules! attribute_with_async_hooks {
    ($run:ident, $a:ident $(, $option:ident = $value:expr)*; $($function:tt)*) => {
        #[retry(
            policy = $run.call.policy,
            attempt = $a,
            $($option = $value,)*
            when = async |fault| $run.when(awaiting($run.hooks().judging, *fault).await),
            when_ok = async |value| awaiting($run.hooks().judging, value.1).await,
            on_retry = async |event| $run.on_retry(awaiting($run.hooks().on_retry, event).await),
            on_give_up = async |event| $run.on_give_up(event),
            fallback = async |fault| $run.fallback(fault),
        )]
        $($function)*
    };
}

fn with_async_hooks(_: Way, run: &Arc<Run>) -> Option<Answer> {
    with_optional_limits!(attribute_with_async_hooks!(
        run, a;
        async fn future(run: &Run) -> Answer { run.async_attempt(Some(a)).await }
    ));
    with_optional_limits!(attribute_with_async_hooks!(
        run, a, [hedge = delay];
        async fn hedged(run: &Run, delay: Duration) -> Answer { run.async_attempt(Some(a)).await }
    ));
    match run.call.hedge {
        None => drive(run, Box::pin(future(run))),
        Some(delay) => drive(run, Box::pin(hedged(run, delay))),
    }
}
