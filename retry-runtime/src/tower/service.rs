//! The layered service, which hands each call to the builder's loop.

use core::fmt;
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;
use std::boxed::Box;

use tower_layer::Layer;
use tower_service::Service;

use super::attempts::{Attempts, Progress};
use super::copy::CopyRequest;
use super::judge::Judge;
use super::layer::{AnyThread, RetryLayer, ThisThread};
use super::protocol::{Judges, Protocol, Safety};
use crate::call::abort::{Aborts, MapAbort, NeedsError};
use crate::closure::hooks::Hooks;
use crate::closure::options::{BuiltIn, Guards, Pause};
use crate::closure::run::run_async;
use crate::{Retry, Slept};

#[cfg(any(feature = "tonic", all(feature = "reqwest-middleware", not(target_family = "wasm"))))]
pub(super) type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Any [`RetryLayer`], under one name.
pub trait AnyLayer: Clone {
    type Request;
    type Future<R>: Future<Output = R>;
}

type Reply<S, L> = Result<
    <S as Service<<L as AnyLayer>::Request>>::Response,
    <S as Service<<L as AnyLayer>::Request>>::Error,
>;

type Start<S, L> = fn(L, S, <L as AnyLayer>::Request) -> <L as AnyLayer>::Future<Reply<S, L>>;

/// A service under a [`RetryLayer`], with the same request, response and error types.
///
/// It is always ready. Each attempt readies a clone of the inner service, within the call's time
/// limits. If that fails, the call gives up with the error.
pub struct RetryService<S: Service<L::Request>, L: AnyLayer> {
    inner: S,
    layer: L,
    /// The proof that the layer's options fit the service is made once, when it is layered. As
    /// bounds on the `Service` impl, the compiler would try it again in each `async` block that must
    /// be `Send`, where it forgets which lifetimes are `'static`: a static guard or a boxed error
    /// would then be "not general enough".
    start: Start<S, L>,
}

impl<S: Service<L::Request>, L: AnyLayer> RetryService<S, L> {
    pub(super) fn new(inner: S, layer: L, start: Start<S, L>) -> Self {
        Self { inner, layer, start }
    }

    /// The inner service.
    pub const fn get_ref(&self) -> &S {
        &self.inner
    }

    /// The inner service, to change it for later calls.
    pub const fn get_mut(&mut self) -> &mut S {
        &mut self.inner
    }

    /// Takes the layer off.
    pub fn into_inner(self) -> S {
        self.inner
    }
}

impl<S: Service<L::Request> + Clone, L: AnyLayer> Clone for RetryService<S, L> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), layer: self.layer.clone(), start: self.start }
    }
}

impl<S: Service<L::Request> + fmt::Debug, L: AnyLayer + fmt::Debug> fmt::Debug
    for RetryService<S, L>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RetryService")
            .field("inner", &self.inner)
            .field("layer", &self.layer)
            .finish_non_exhaustive()
    }
}

impl<S: Service<Request> + Clone, L: AnyLayer<Request = Request>, Request> Service<Request>
    for RetryService<S, L>
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = L::Future<Reply<S, L>>;

    #[inline]
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        Poll::Ready(Ok(()))
    }

    #[inline]
    fn call(&mut self, request: Request) -> Self::Future {
        (self.start)(self.layer.clone(), self.inner.clone(), request)
    }
}

/// A layer's hedge: `()` for none, or a delay, which is `None` if it is left to the dependency.
pub trait Hedge: Clone {
    const IS_ON: bool;

    fn delay(&self) -> Option<Duration> {
        None
    }
}

impl Hedge for () {
    const IS_ON: bool = false;
}

impl Hedge for Option<Duration> {
    const IS_ON: bool = true;

    #[inline]
    fn delay(&self) -> Option<Duration> {
        *self
    }
}

macro_rules! impl_layer {
    ($thread:ty $(, $send:ident)?) => {
        impl<R: Clone, P: Protocol + Clone, C: Clone, D: Clone> AnyLayer for RetryLayer<R, P, C, D, $thread> {
            type Request = P::Request;
            type Future<T> = Pin<Box<dyn Future<Output = T> $(+ $send)?>>;
        }

        impl<S, Request, T, E, G, H, W, A, P, C, D> Layer<S> for RetryLayer<Retry<G, H, W, A>, P, C, D, $thread>
        where
            S: Service<Request, Response = T, Error = E> + Clone + 'static $(+ $send)?,
            Request: 'static $(+ $send)?,
            T: 'static $(+ $send)?,
            E: 'static $(+ $send)?,
            G: Guards + Clone + 'static $(+ $send)?,
            H: Hooks<Result<T, E>> + Clone + 'static $(+ $send)?,
            W: Pause + Clone + 'static $(+ $send)?,
            A: MapAbort<Result<T, E>, Aborts<G>, NeedsError<G>> + Clone + 'static $(+ $send)?,
            P: Protocol<Request = Request> + Clone + 'static $(+ $send)?,
            P::Replies: Judges<T, E> + Default + 'static $(+ $send)?,
            C: CopyRequest<Request> + Clone + 'static $(+ $send)?,
            D: Hedge + 'static $(+ $send)?,
            $(
                S::Future: $send,
                W::Wait: $send,
                <<W::Wait as Future>::Output as Slept>::Kept<Result<T, E>>: $send,
                for<'p> G::Supervisor<'p>: $send,
            )?
        {
            type Service = RetryService<S, Self>;

            fn layer(&self, inner: S) -> Self::Service {
                RetryService::new(inner, self.clone(), |layer, service, request| {
                    Box::pin(call(layer, service, request, P::Replies::default()))
                })
            }
        }
    };
}

impl_layer!(AnyThread, Send);
impl_layer!(ThisThread);

/// Makes one call. Every kind of layer comes through here.
#[inline]
#[expect(clippy::manual_async_fn, reason = "an `async fn` would store its arguments twice")]
pub(super) fn call<S, Request, T, E, G, H, W, A, P, C, D: Hedge, Thread>(
    layer: RetryLayer<Retry<G, H, W, A>, P, C, D, Thread>,
    service: S,
    request: Request,
    replies: impl Judges<T, E>,
) -> impl Future<Output = Result<T, E>>
where
    S: Service<Request, Response = T, Error = E> + Clone,
    G: Guards,
    H: Hooks<Result<T, E>>,
    W: Pause,
    A: MapAbort<Result<T, E>, Aborts<G>, NeedsError<G>>,
    P: Protocol<Request = Request>,
    C: CopyRequest<Request>,
{
    async move {
        let (progress, safety) = (&Progress::default(), layer.protocol.safety(&request));
        let Retry { policy, name, mut guards, hooks, sleep, abort } = layer.retry;
        if let Some(key) = layer.protocol.key(&request) {
            guards.set_key(&key);
        }
        let mut attempts = Attempts::new(service, request, layer.copy, progress);
        let hooks = Judge { hooks, replies, safety, progress, may_have_run: false };

        if D::IS_ON && safety != Safety::Unsafe && attempts.can_repeat() {
            // Only a builder with no `sleep` can be given a hedge.
            let retry = Retry { policy, name, guards, hooks, sleep: BuiltIn, abort };
            let is_echo =
                move |response: &T| safety != Safety::Reads && replies.may_be_echo(response);
            return retry
                .race(layer.hedge.delay(), |&latest| attempts.beside_others(latest, is_echo))
                .await;
        }
        let mut retry = Retry { policy, name, guards, hooks, sleep, abort };
        run_async!(H, retry, |call, attempt: ()| attempts.next_in_turn(call.latest_send()))
    }
}
