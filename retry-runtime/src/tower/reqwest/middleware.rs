//! Hands each request of a middleware chain to the layer's loop.

use core::mem::take;
use std::boxed::Box;

use http::Extensions;
use reqwest::{Request, Response};
use reqwest_middleware::{Error, Middleware, Next};

use super::attempt::Shared;
use crate::call::abort::{Aborts, MapAbort, NeedsError};
use crate::closure::hooks::Hooks;
use crate::closure::options::{Guards, Pause};
use crate::tower::RetryLayer;
use crate::tower::copy::CopyRequest;
use crate::tower::protocol::Protocol;
use crate::tower::service::{BoxFuture, Hedge, call};
use crate::{Retry, Slept};

type Reply = Result<Response, Error>;

impl<G, H, W, A, P, C, D> Middleware for RetryLayer<Retry<G, H, W, A>, P, C, D>
where
    Self: Clone + Sync + 'static,
    G: Guards + Send,
    H: Hooks<Reply> + Send,
    W: Pause<Wait: Send> + Send,
    A: MapAbort<Reply, Aborts<G>, NeedsError<G>> + Send,
    P: Protocol<Request = Request> + Send,
    C: CopyRequest<Request> + Send,
    D: Hedge + Send,
    <<W::Wait as Future>::Output as Slept>::Kept<Reply>: Send,
    for<'p> G::Supervisor<'p>: Send,
{
    // This is the signature that `async_trait` gives the trait's method.
    fn handle<'this, 'extensions, 'next, 'call>(
        &'this self,
        request: Request,
        extensions: &'extensions mut Extensions,
        next: Next<'next>,
    ) -> BoxFuture<'call, Reply>
    where
        'this: 'call,
        'extensions: 'call,
        'next: 'call,
    {
        Box::pin(async move {
            let shared = Shared::new(extensions.clone());
            let rest = tower::service_fn(|request| shared.attempt(next.clone(), request));
            let reply = call(self.clone(), rest, request, &shared).await;
            *extensions = take(&mut shared.extensions());
            reply
        })
    }
}
