//! The interfaces, behind one function.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use retry_runtime::{Attempt, Breaker, Budget, Bulkhead, Dependency, Policy, RateLimit, retry};
use tower::{Layer, ServiceExt};

use super::time::{on_worker, pass};
use super::{DOWN, Fault, HOUR, Reply, evenly, leak, ms};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Blocking,
    BlockingClosure,
    Isolated,
    IsolatedClosure,
    Async,
    AsyncClosure,
    Layer,
    Hedged,
    HedgedClosure,
    HedgedLayer,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub policy: Policy,
    pub timeout: Option<Duration>,
    pub deadline: Option<Duration>,
    /// Only the hedged ways use it.
    pub hedge: Duration,
    pub breaker: Option<&'static Breaker>,
    pub budget: Option<&'static Budget>,
    pub bulkhead: Option<&'static Bulkhead>,
    pub rate_limit: Option<&'static RateLimit>,
    pub via: Option<&'static Dependency>,
}

macro_rules! setters {
    ($($option:ident: $type:ty),*) => {$(
        pub fn $option(self, $option: $type) -> Self {
            Self { $option: $option.into(), ..self }
        }
    )*};
}

impl Options {
    pub const ONCE: Self = Self { policy: evenly(1, ms(10)), ..Self::THRICE };
    pub const THRICE: Self = Self {
        policy: evenly(3, ms(10)),
        timeout: None,
        deadline: None,
        hedge: HOUR,
        breaker: None,
        budget: None,
        bulkhead: None,
        rate_limit: None,
        via: None,
    };

    setters! {
        policy: Policy, timeout: Duration, deadline: Duration, hedge: Duration,
        breaker: &'static Breaker, budget: &'static Budget, bulkhead: &'static Bulkhead,
        rate_limit: &'static RateLimit, via: &'static Dependency
    }
}

/// What a body knows of its attempt. A layer's service is told no limit.
#[derive(Clone, Copy)]
pub struct Try {
    way: Way,
    pub number: u32,
    pub remaining: Option<Duration>,
}

impl Try {
    fn of(way: Way, attempt: &Attempt) -> Self {
        Self { way, number: attempt.number(), remaining: attempt.remaining() }
    }

    /// Waits for a dependency that answers after `latency`. A blocking body gives its limit to its
    /// socket, and an isolated one is abandoned.
    pub async fn takes(self, latency: Duration) -> Reply {
        match self.remaining.filter(|&left| self.way.is_blocking() && left < latency) {
            Some(_) if Way::ISOLATED.contains(&self.way) => loop {
                std::thread::park();
            },
            Some(left) => {
                pass(left).await;
                DOWN
            }
            None => {
                pass(latency).await;
                Ok(())
            }
        }
    }

    pub async fn hangs(self) -> Reply {
        self.takes(100 * HOUR).await
    }
}

pub type Boxed = Pin<Box<dyn Future<Output = Reply>>>;
type Body = Arc<dyn Fn(Try) -> Boxed + Send + Sync>;

impl Way {
    pub const ALL: &[Self] = &[
        Self::Isolated,
        Self::IsolatedClosure,
        Self::Blocking,
        Self::BlockingClosure,
        Self::Async,
        Self::AsyncClosure,
        Self::Layer,
        Self::Hedged,
        Self::HedgedClosure,
        Self::HedgedLayer,
    ];
    pub const ISOLATED: &[Self] = Self::ALL.split_at(2).0;
    /// An isolated attempt's limit runs in real time, and these have no such limit.
    pub const ON_ONE_CLOCK: &[Self] = Self::ALL.split_at(2).1;
    pub const BLOCKING: &[Self] = Self::ALL.split_at(4).0;
    pub const ASYNC: &[Self] = Self::ALL.split_at(4).1;
    pub const HEDGED: &[Self] = Self::ALL.split_at(7).1;

    pub fn is_blocking(self) -> bool {
        Self::BLOCKING.contains(&self)
    }

    pub fn is_layer(self) -> bool {
        matches!(self, Self::Layer | Self::HedgedLayer)
    }

    pub fn call<F: Future<Output = Reply> + 'static>(
        self,
        options: Options,
        body: impl Fn(Try) -> F + Send + Sync + 'static,
    ) -> Boxed {
        Box::pin(self.run(options, Arc::new(move |attempt| Box::pin(body(attempt)))))
    }

    /// A call whose every attempt gives `reply` at once.
    pub fn replies(self, options: Options, reply: Reply) -> Boxed {
        self.call(options, move |_| async move { reply })
    }

    async fn run(self, mut options: Options, body: Body) -> Reply {
        if Self::ISOLATED.contains(&self) {
            options.bulkhead.get_or_insert_with(|| leak(Bulkhead::new(100)));
        }
        let retry = (options.policy.builder().when(Fault::verdict))
            .timeout(options.timeout)
            .deadline(options.deadline)
            .breaker(options.breaker)
            .budget(options.budget)
            .bulkhead(options.bulkhead)
            .rate_limit(options.rate_limit)
            .via(options.via);
        let attempt = |attempt: &Attempt| body(Try::of(self, attempt));
        let service = || {
            let (body, sent) = (Arc::clone(&body), Arc::new(AtomicU32::new(1)));
            tower::service_fn(move |()| {
                body(Try { way: self, number: sent.fetch_add(1, Relaxed), remaining: None })
            })
        };
        match self {
            Self::Blocking => blocking(options, &body),
            Self::BlockingClosure => retry.run_with(|a| at_once(attempt(a))),
            Self::Isolated => isolated(options, body),
            Self::IsolatedClosure => {
                retry.run_isolated(move |a| on_worker(|| at_once(body(Try::of(self, a)))))
            }
            Self::Async => future(options, &body).await,
            Self::AsyncClosure => retry.run_async_with(|a| attempt(&a)).await,
            Self::Layer => retry.idempotent_layer().local().layer(service()).oneshot(()).await,
            Self::Hedged => hedged(options, &body).await,
            Self::HedgedClosure => retry.run_hedged(options.hedge, |a| attempt(&a)).await,
            Self::HedgedLayer => {
                let layer = retry.idempotent_layer().local().hedge(options.hedge);
                layer.layer(service()).oneshot(()).await
            }
        }
    }
}

fn at_once(mut body: Boxed) -> Reply {
    match body.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(reply) => reply,
        Poll::Pending => panic!("a blocking body waited"),
    }
}

/// Puts the attribute on a function, with every option of `$options` and any others.
macro_rules! retried {
    ($options:ident, $a:ident, [$($others:tt)*], $($function:tt)*) => {
        #[retry(
            policy = $options.policy, when = Fault::verdict, attempt = $a,
            timeout = $options.timeout, deadline = $options.deadline,
            breaker = $options.breaker, budget = $options.budget, bulkhead = $options.bulkhead,
            rate_limit = $options.rate_limit, via = $options.via, $($others)*
        )]
        $($function)*
    };
}

retried! { options, a, [],
    fn blocking(options: Options, body: &Body) -> Reply {
        at_once(body(Try::of(Way::Blocking, a)))
    }
}

retried! { options, a, [isolate, clone(body)],
    fn isolated(options: Options, body: Body) -> Reply {
        on_worker(|| at_once(body(Try::of(Way::Isolated, a))))
    }
}

retried! { options, a, [],
    async fn future(options: Options, body: &Body) -> Reply {
        body(Try::of(Way::Async, a)).await
    }
}

retried! { options, a, [hedge = options.hedge],
    async fn hedged(options: Options, body: &Body) -> Reply {
        body(Try::of(Way::Hedged, a)).await
    }
}
