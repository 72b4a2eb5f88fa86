//! A layer that takes its dependency's key from each request.

use core::fmt;
use core::task::{Context, Poll};
use std::borrow::Cow;

use tower_layer::Layer;
use tower_service::Service;

use super::layer::RetryLayer;
use super::request::Protocol;
use super::service::{AnyLayer, RetryService};
use crate::Retry;
use crate::closure::via::{HasVia, NamesVia};
use crate::guard::protocol::Guard;

/// A [`RetryLayer`] or its service, with a function that gives the key of each request.
#[derive(Clone, Copy)]
#[must_use = "a layer does nothing until it wraps a service"]
pub struct Keyed<T, F> {
    unkeyed: T,
    key: F,
}

type Layered<G, H, W, A, P, C, D, T> = RetryLayer<Retry<G, H, W, A>, P, C, D, T>;

impl<G: Guard, H, W, A, P: Protocol, C, D, T> Layered<G, H, W, A, P, C, D, T>
where
    HasVia<G>: NamesVia,
{
    /// Keeps separate state in the builder's [dependency](Retry::via) for each key that `key`
    /// gives. It comes after the layer's other options.
    ///
    /// ```
    /// # use {retry_runtime::Dependency, std::time::Duration};
    /// static SHARDS: Dependency = Dependency::new("shards", Duration::from_secs(1));
    ///
    /// struct Lookup { shard: String }
    ///
    /// let layer = SHARDS.builder().idempotent_layer::<Lookup>();
    /// let keyed = layer.key(|lookup| lookup.shard.as_str().into());
    /// ```
    pub fn key<F: Fn(&P::Request) -> Cow<'_, str>>(self, key: F) -> Keyed<Self, F> {
        Keyed { unkeyed: self, key }
    }

    /// [`key`](Self::key) by the host and port of the request's URI, or else by its `Host` header.
    #[cfg(feature = "http")]
    #[expect(clippy::type_complexity, reason = "it is only a signature")]
    pub fn key_by_host<B>(self) -> Keyed<Self, fn(&http::Request<B>) -> Cow<'_, str>>
    where
        P: Protocol<Request = http::Request<B>>,
    {
        self.key(host)
    }
}

#[cfg(feature = "http")]
fn host<B>(request: &http::Request<B>) -> Cow<'_, str> {
    let from_header = || request.headers().get(http::header::HOST)?.to_str().ok();
    let authority =
        request.uri().authority().map(http::uri::Authority::as_str).or_else(from_header);
    // A key is shown in logs, so it must not hold a password.
    authority.and_then(|authority| authority.rsplit('@').next()).unwrap_or_default().into()
}

impl<S, L: Layer<S>, F: Clone> Layer<S> for Keyed<L, F> {
    type Service = Keyed<L::Service, F>;

    fn layer(&self, inner: S) -> Self::Service {
        Keyed { unkeyed: self.unkeyed.layer(inner), key: self.key.clone() }
    }
}

/// A layer whose builder can be told a key.
pub trait TakesKey: AnyLayer {
    fn set_key(&mut self, key: &str);
}

impl<G: Guard, H, W, A, P, C, D, T> TakesKey for Layered<G, H, W, A, P, C, D, T>
where
    Self: AnyLayer,
{
    fn set_key(&mut self, key: &str) {
        self.retry.guards.set_key(key);
    }
}

impl<S, L, F, Request> Service<Request> for Keyed<RetryService<S, L>, F>
where
    S: Service<Request> + Clone,
    L: TakesKey<Request = Request>,
    F: Fn(&Request) -> Cow<'_, str>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = L::Future<Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.unkeyed.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let mut layer = self.unkeyed.layer.clone();
        layer.set_key(&(self.key)(&request));
        (self.unkeyed.start)(layer, self.unkeyed.inner.clone(), request)
    }
}

impl<T: fmt::Debug, F> fmt::Debug for Keyed<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Keyed").field(&self.unkeyed).finish_non_exhaustive()
    }
}
