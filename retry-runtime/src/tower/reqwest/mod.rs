//! The layer as a middleware for reqwest-middleware.

mod attempt;
mod hops;
mod middleware;

use reqwest::{Client, ClientBuilder, Request};
use reqwest_middleware::{ClientWithMiddleware, Middleware};

use super::copy::CopyRequest;
use super::keyed::HasAuthority;
use super::layer::{RetryLayer, with};
use super::protocol::{Protocol, Safety};
use crate::Retry;

/// reqwest's requests.
#[derive(Clone, Copy)]
pub struct Reqwest;

impl Protocol for Reqwest {
    type Request = Request;
    /// A reply alone shows too little, so the middleware judges each with what its call has seen.
    type Replies = ();

    #[inline]
    fn safety(&self, request: &Request) -> Safety {
        super::http::safety(request.method(), request.headers())
    }
}

impl HasAuthority for Request {
    fn authority(&self) -> Option<&str> {
        Some(self.url().authority())
    }
}

/// Shares a body that is in memory, and gives no copy of a stream.
#[derive(Clone, Copy)]
pub struct TryClone;

impl CopyRequest<Request> for TryClone {
    #[inline]
    fn copy(&self, request: &Request) -> Option<Request> {
        request.try_clone()
    }
}

impl<G, H, S, A> Retry<G, H, S, A> {
    /// Builds a reqwest client that makes every request under this builder's options.
    ///
    /// It repeats all that is transient for an idempotent method, or for a request with an
    /// `Idempotency-Key`. It repeats any other request only if that provably took no effect, which
    /// is never after a redirect. It obeys a server's hint, and sends a streamed body once.
    ///
    /// `client` keeps all of its settings but `retry`: reqwest's own retries are turned off, so
    /// that they do not multiply these. A time limit or a guard that ends a call gives
    /// `Error::Middleware`, with the [`Aborted`](crate::Aborted) inside.
    ///
    /// ```
    /// # use {retry_runtime::Policy, std::time::Duration};
    /// let retry = Policy::DEFAULT.builder().timeout(Duration::from_secs(2));
    /// let client = retry.reqwest_client(reqwest::Client::builder())?;
    /// # Ok::<(), reqwest::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if `client` cannot be built.
    pub fn reqwest_client(self, client: ClientBuilder) -> reqwest::Result<ClientWithMiddleware>
    where
        RetryLayer<Self, Reqwest, TryClone>: Middleware,
    {
        self.reqwest_layer().client(client)
    }

    /// The first half of [`reqwest_client`](Self::reqwest_client), for a client that needs an
    /// option of the layer, such as a hedge. Finish with [`client`](RetryLayer::client).
    ///
    /// ```
    /// # use {retry_runtime::Policy, std::time::Duration};
    /// let client = (Policy::DEFAULT.builder().reqwest_layer())
    ///     .idempotent_if(|request| request.url().path() == "/search")
    ///     .hedge(Duration::from_millis(50))
    ///     .client(reqwest::Client::builder())?;
    /// # Ok::<(), reqwest::Error>(())
    /// ```
    pub fn reqwest_layer(self) -> RetryLayer<Self, Reqwest, TryClone> {
        let layer = self.idempotent_layer::<Request>();
        let layer = with!(layer: protocol = Reqwest; copy hedge thread);
        with!(layer: copy = TryClone; protocol hedge thread)
    }
}

impl<R, P: Protocol<Request = Request>, C, D> RetryLayer<R, P, C, D> {
    /// Builds the client, as [`reqwest_client`](Retry::reqwest_client) does.
    ///
    /// # Errors
    ///
    /// It fails if `client` cannot be built.
    pub fn client(self, client: ClientBuilder) -> reqwest::Result<ClientWithMiddleware>
    where
        Self: Middleware,
    {
        let (client, middleware) = self.client_parts(client)?;
        Ok(reqwest_middleware::ClientBuilder::new(client).with(middleware).build())
    }

    /// Builds the client and the middleware apart, to put in a chain with other middleware.
    ///
    /// Keep the two together. Over any other client the middleware cannot see a redirect, so it
    /// never repeats a request that is not idempotent.
    ///
    /// ```
    /// let layer = retry_runtime::Policy::DEFAULT.builder().reqwest_layer();
    /// let (client, retries) = layer.client_parts(reqwest::Client::builder())?;
    /// let client = reqwest_middleware::ClientBuilder::new(client).with(retries).build();
    /// # Ok::<(), reqwest::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if `client` cannot be built.
    pub fn client_parts(self, client: ClientBuilder) -> reqwest::Result<(Client, Self)>
    where
        Self: Middleware,
    {
        Ok((client.retry(hops::counter()).build()?, self))
    }
}
