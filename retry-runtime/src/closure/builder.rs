//! The attribute's options, as methods.

use core::fmt;
use core::time::Duration;

use super::hooks::{Count, Defaults, Fallback, OnGiveUp, OnRetry, OnRetryOk, When, WhenOk};
use super::options::{BuiltIn, Own};
use crate::call::abort::{ByFrom, ByFunction};
use crate::guard::protocol::Guard;
use crate::guard::shared::{Hold, Shared};
use crate::guard::time_limits::{Detached, Timeout};
use crate::plan::Name;
use crate::{
    Aborted, Breaker, Budget, Bulkhead, Classify, Deadline, GiveUpEvent, GuardRef, IntoDeadline,
    IntoVerdict, Policy, RateLimit, RetryEvent, Verdict, classify,
};

/// A [`Policy`] with the attribute's other options, to run a closure under.
///
/// Each method has the meaning of the [option](macro@crate::retry) of the same name. The type
/// parameters record which were named, so that the others cost nothing; you never write them.
/// A builder can be cloned if its closures can. Hooks that are given twice both run, in that order;
/// any other option replaces its earlier value.
///
/// ```
/// use retry_runtime::Policy;
/// use std::{fs, io, time::Duration};
///
/// let mut attempts = 0;
/// let text = Policy::DEFAULT
///     .builder()
///     .when(|error: &io::Error| error.kind() != io::ErrorKind::NotFound)
///     .deadline(Duration::from_secs(2))
///     .count_attempts(&mut attempts)
///     .run(|| fs::read_to_string("no such file"));
/// assert!(text.is_err());
/// assert_eq!(attempts, 1);
/// ```
#[derive(Clone, Copy)]
#[must_use = "each method returns a new builder, which does nothing until it is run"]
pub struct Retry<G = (), H = Defaults, S = BuiltIn, A = ByFrom> {
    pub(crate) policy: Policy,
    pub(crate) name: Name,
    pub(crate) guards: G,
    pub(crate) hooks: H,
    pub(crate) sleep: S,
    pub(crate) abort: A,
}

impl Policy {
    /// Starts a [`Retry`], which adds classifiers, hooks, time limits and guards to this policy.
    #[inline]
    pub const fn builder(self) -> Retry {
        Retry {
            policy: self,
            name: Name::NONE,
            guards: (),
            hooks: Defaults,
            sleep: BuiltIn,
            abort: ByFrom,
        }
    }
}

/// Rebuilds a builder with some fields changed. Struct update syntax cannot change their types.
macro_rules! with {
    ($builder:ident: $layer:ident($value:expr)) => {
        with!($builder: hooks = $layer($value, $builder.hooks); guards sleep abort)
    };
    ($builder:ident: $field:ident = $value:expr; $($kept:ident)*) => {
        Retry { policy: $builder.policy, name: $builder.name, $field: $value, $($kept: $builder.$kept),* }
    };
}

impl<G, H, S, A> Retry<G, H, S, A> {
    /// Says which errors to retry. The default is all of them.
    #[inline]
    pub fn when<E, V: IntoVerdict, F: FnMut(&E) -> V>(
        self,
        classify: F,
    ) -> Retry<G, When<F, H>, S, A> {
        with!(self: When(classify))
    }

    /// Judges errors by their [`Classify`], for work that is safe to repeat. It is short for
    /// `when(classify::idempotent::error)`.
    #[inline]
    pub fn idempotent<E: Classify>(self) -> Retry<G, When<Classifier<E>, H>, S, A> {
        self.when(classify::idempotent::error)
    }

    /// Says which successes to retry, for polling or for a 503 response. The default is none.
    #[inline]
    pub fn when_ok<T, V: IntoVerdict, F: FnMut(&T) -> V>(
        self,
        classify: F,
    ) -> Retry<G, WhenOk<F, H>, S, A> {
        with!(self: WhenOk(classify))
    }

    /// Calls `hook` before each wait.
    #[inline]
    pub fn on_retry<E, F: FnMut(&RetryEvent<'_, E>)>(
        self,
        hook: F,
    ) -> Retry<G, OnRetry<F, H>, S, A> {
        with!(self: OnRetry(hook))
    }

    /// Calls `hook` before each wait that follows an `Ok`, with the value that `when_ok` refused.
    #[inline]
    pub fn on_retry_ok<T, E, F: FnMut(&RetryEvent<'_, E>, &T)>(
        self,
        hook: F,
    ) -> Retry<G, OnRetryOk<F, H>, S, A> {
        with!(self: OnRetryOk(hook))
    }

    /// Calls `hook` once if the call ends without success, before any fallback.
    #[inline]
    pub fn on_give_up<E, F: FnMut(&GiveUpEvent<'_, E>)>(
        self,
        hook: F,
    ) -> Retry<G, OnGiveUp<F, H>, S, A> {
        with!(self: OnGiveUp(hook))
    }

    /// Calls `fallback` once on the final error, whatever its cause.
    #[inline]
    pub fn fallback<T, E, F: FnOnce(E) -> Result<T, E>>(
        self,
        fallback: F,
    ) -> Retry<G, Fallback<Option<F>, H>, S, A> {
        with!(self: Fallback(Some(fallback)))
    }

    /// Writes the number of attempts made to `attempts` when the call returns: 0 if it was
    /// never admitted.
    #[inline]
    pub fn count_attempts(self, attempts: &mut u32) -> Retry<G, Count<&mut u32, H>, S, A> {
        with!(self: Count(attempts))
    }

    /// Replaces the sleep of the backoff waits. It gives `()`, or a `ControlFlow` whose `Break`
    /// ends the call. For an async run it returns a future of either.
    #[inline]
    pub fn sleep<W, F: FnMut(Duration) -> W>(self, sleep: F) -> Retry<G, H, Own<F>, A> {
        with!(self: sleep = Own(sleep); guards hooks abort)
    }

    /// Converts an [`Aborted`], for an error type that cannot implement `From<Aborted>`.
    #[inline]
    pub fn map_abort<E, F: FnMut(Aborted) -> E>(self, convert: F) -> Retry<G, H, S, ByFunction<F>> {
        with!(self: abort = ByFunction(convert); guards hooks sleep)
    }

    /// Sets the call's name in logs, metrics and events. The default is `"unnamed"`.
    #[inline]
    pub fn name(self, name: &'static str) -> Self {
        Self { name: Name::Given(name), ..self }
    }
}

type Classifier<E> = fn(&E) -> Verdict;

/// What a call holds of a shared guard, if there is one.
type Held<'g, G> = Option<Hold<'g, <G as Shared>::Core>>;

impl<G: Guard, H, S, A> Retry<G, H, S, A> {
    #[inline]
    pub(crate) fn and<N: Guard>(mut self, guard: N) -> Retry<(G, N), H, S, A> {
        if let Some(role) = N::ROLE {
            self.guards.give_way(role);
        }
        with!(self: guards = (self.guards, guard); hooks sleep abort)
    }

    /// Limits each attempt, unless it is `None`. A blocking closure cannot be interrupted, so it
    /// needs [`run_with`](Self::run_with) or [`run_isolated`](Self::run_isolated).
    #[inline]
    pub fn timeout(
        self,
        limit: impl Into<Option<Duration>>,
    ) -> Retry<(G, Option<Timeout>), H, S, A> {
        self.and(limit.into().map(Timeout::new))
    }

    /// Limits the whole call: queueing, attempts and waits. A duration counts from the start of
    /// the run, which for a future is its first poll.
    #[inline]
    pub fn deadline(self, limit: impl IntoDeadline) -> Retry<(G, Option<Deadline>), H, S, A> {
        self.and(limit.into_deadline())
    }

    /// Keeps the call from inheriting the time limit of an attempt that it is nested in. It is for
    /// clean-up, and for work that several callers share.
    #[inline]
    pub fn detached(self) -> Retry<(G, Detached), H, S, A> {
        self.and(Detached)
    }

    /// Puts the call behind a breaker. Keep the breaker in a `static`, a field or an `Arc`: a
    /// `const` would be a new one for each call.
    #[inline]
    pub fn breaker<'g>(
        self,
        breaker: impl Into<GuardRef<'g, Breaker>>,
    ) -> Retry<(G, Held<'g, Breaker>), H, S, A> {
        self.and(breaker.into().0)
    }

    /// Pays for retries and hedges from a budget.
    #[inline]
    pub fn budget<'g>(
        self,
        budget: impl Into<GuardRef<'g, Budget>>,
    ) -> Retry<(G, Held<'g, Budget>), H, S, A> {
        self.and(budget.into().0)
    }

    /// Makes the call hold a slot of a bulkhead.
    #[inline]
    pub fn bulkhead<'g>(
        self,
        bulkhead: impl Into<GuardRef<'g, Bulkhead>>,
    ) -> Retry<(G, Held<'g, Bulkhead>), H, S, A> {
        self.and(bulkhead.into().0)
    }

    /// Makes each attempt wait for its turn.
    #[inline]
    pub fn rate_limit<'g>(
        self,
        limit: impl Into<GuardRef<'g, RateLimit>>,
    ) -> Retry<(G, Held<'g, RateLimit>), H, S, A> {
        self.and(limit.into().0)
    }
}

impl<G, H, S, A> fmt::Debug for Retry<G, H, S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Retry")
            .field("name", &self.name)
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
