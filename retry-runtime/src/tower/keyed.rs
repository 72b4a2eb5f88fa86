//! A layer that takes its dependency's key from each request.

use std::borrow::Cow;

use super::layer::{RetryLayer, with};
use super::protocol::{Protocol, Safety};
use crate::Retry;
use crate::closure::via::{HasVia, NamesVia};
use crate::guard::protocol::Guard;

/// A protocol, and the function that gives the key of each request.
#[derive(Clone, Copy)]
pub struct Keyed<P, F>(P, F);

impl<P: Protocol, F: Fn(&P::Request) -> Cow<'_, str>> Protocol for Keyed<P, F> {
    type Request = P::Request;
    type Replies = P::Replies;

    #[inline]
    fn safety(&self, request: &P::Request) -> Safety {
        self.0.safety(request)
    }

    #[inline]
    fn key<'r>(&self, request: &'r P::Request) -> Option<Cow<'r, str>> {
        Some(self.1(request))
    }
}

/// A request that says where it is going.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a host",
    note = "give the layer's `key` a function that finds one"
)]
pub trait HasAuthority {
    fn authority(&self) -> Option<&str>;
}

type ByHost<P> = Keyed<P, fn(&<P as Protocol>::Request) -> Cow<'_, str>>;

#[expect(clippy::type_complexity, reason = "they are only signatures")]
impl<G: Guard, H, W, A, P: Protocol, C, D, T> RetryLayer<Retry<G, H, W, A>, P, C, D, T>
where
    HasVia<G>: NamesVia,
{
    /// Keeps separate state in the builder's [dependency](Retry::via) for each key that `key`
    /// gives.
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
    pub fn key<F: Fn(&P::Request) -> Cow<'_, str>>(
        self,
        key: F,
    ) -> RetryLayer<Retry<G, H, W, A>, Keyed<P, F>, C, D, T> {
        with!(self: protocol = Keyed(self.protocol, key); copy hedge thread)
    }

    /// [`key`](Self::key) by the host and port of the request's URI, or else by its `Host` header.
    /// A tonic client's requests have a host only if the client was made `with_origin`.
    pub fn key_by_host(self) -> RetryLayer<Retry<G, H, W, A>, ByHost<P>, C, D, T>
    where
        P::Request: HasAuthority,
    {
        self.key(host)
    }
}

fn host(request: &impl HasAuthority) -> Cow<'_, str> {
    // A key is shown in logs, so it must not hold a password.
    request
        .authority()
        .and_then(|authority| authority.rsplit('@').next())
        .unwrap_or_default()
        .into()
}
