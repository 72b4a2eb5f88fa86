//! The layer for a tonic channel.

mod channel;
mod deadline;
mod protocol;
mod replay;
mod reply;

use std::boxed::Box;

use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tower_layer::Layer;
use tower_service::Service;

use self::channel::Channel;
use self::deadline::CallersDeadline;
use self::protocol::{Codes, Grpc};
use self::replay::{Replay, ReplayLimit, UpTo};
use super::layer::{RetryLayer, with};
use super::protocol::Protocol;
use super::service::{AnyLayer, BoxFuture, Hedge, RetryService, call};
use crate::call::abort::{Aborts, MapAbort, NeedsError};
use crate::closure::hooks::Hooks;
use crate::closure::options::{Guards, Pause};
use crate::{Retry, Slept};

/// The layer wraps a tonic channel, and its futures are `Send`.
#[derive(Clone, Copy, Debug)]
pub struct OnChannel;

/// The longest message that a gRPC server takes by default, and the five bytes before it.
const DEFAULT_REPLAY: usize = 4 * 1024 * 1024 + 5;

impl<G, H, S, A> Retry<G, H, S, A> {
    /// Makes a layer for a tonic channel. It judges a status as
    /// [`classify::tonic_response`](crate::classify::tonic_response) does, and obeys pushback.
    ///
    /// It repeats only a call that provably took no effect, unless
    /// [`idempotent_if`](RetryLayer::idempotent_if) vouches for it. A request that is still being
    /// streamed, or is [too long](RetryLayer::replay_up_to), is sent once.
    ///
    /// A request's `set_timeout` limits all of its attempts together. Each attempt tells the server
    /// how long it has, by the nearest limit that applies. The layer's error is a `tonic::Status`.
    ///
    /// ```
    /// use {retry_runtime::Policy, tonic::transport::Channel, tower_layer::Layer};
    ///
    /// # fn wrap(channel: Channel) {
    /// let channel = Policy::DEFAULT.builder().grpc_layer().layer(channel);
    /// # }
    /// ```
    pub fn grpc_layer(self) -> RetryLayer<Self, Grpc, UpTo, (), OnChannel> {
        let layer = self.idempotent_layer::<Request<Body>>();
        let layer = with!(layer: protocol = Grpc; copy hedge thread);
        with!(layer: thread = OnChannel; protocol copy hedge).replay_up_to(DEFAULT_REPLAY)
    }
}

impl<R, P, C, D> RetryLayer<R, P, C, D, OnChannel> {
    /// Keeps a gRPC request for another attempt only if its body has at most this many `bytes`.
    /// The default is enough for a message of 4 MiB. Attempts share the body, and do not copy it.
    pub fn replay_up_to(self, bytes: usize) -> RetryLayer<R, P, UpTo, D, OnChannel> {
        with!(self: copy = UpTo(bytes); protocol hedge thread)
    }
}

impl<R: Clone, P: Protocol + Clone, C: Clone, D: Clone> AnyLayer
    for RetryLayer<R, P, C, D, OnChannel>
{
    type Request = P::Request;
    type Future<T> = BoxFuture<'static, T>;
}

type Reply = Result<Response<Body>, Status>;

impl<S, G, H, W, A, P, C, D> Layer<S> for RetryLayer<Retry<G, H, W, A>, P, C, D, OnChannel>
where
    Channel<S>: Service<Request<Body>, Response = Response<Body>, Error = Status, Future: Send>,
    S: Clone + Send + 'static,
    G: Guards + Clone + Send + 'static,
    H: Hooks<Reply> + Clone + Send + 'static,
    W: Pause<Wait: Send> + Clone + Send + 'static,
    A: MapAbort<Reply, Aborts<(G, CallersDeadline)>, NeedsError<(G, CallersDeadline)>>,
    A: Clone + Send + 'static,
    P: Protocol<Request = Request<Body>> + Clone + Send + 'static,
    C: ReplayLimit + Clone + Send + 'static,
    D: Hedge + Send + 'static,
    <<W::Wait as Future>::Output as Slept>::Kept<Reply>: Send,
{
    type Service = RetryService<Channel<S>, Self>;

    fn layer(&self, channel: S) -> Self::Service {
        RetryService::new(Channel(channel), self.clone(), |layer, channel, mut request| {
            Box::pin(async move {
                let replay = Replay::read(request.body_mut(), layer.copy.limit()).await;
                let layer = with!(layer: copy = replay; protocol hedge thread);
                let deadline = CallersDeadline::of(request.headers());
                call(layer.map_builder(|retry| retry.and(deadline)), channel, request, Codes).await
            })
        })
    }
}
