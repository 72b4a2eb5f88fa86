//! The layer, and the options that only it has.

use core::fmt;
use core::marker::PhantomData;
use core::time::Duration;

use super::copy::{Cloned, CopyWith, Once};
use super::protocol::{Idempotent, Protocol, Vouched};
use crate::Retry;
use crate::closure::options::BuiltIn;

/// Retries the requests of a tower service. The [module](super) shows how to make one.
///
/// Each call gets its own clone of the builder's closures, and each attempt its own clone of the
/// service. Guards are shared: give the builder a `static` or an `Arc`.
///
/// A layer serves one type of request, which the compiler infers. As with [`Retry`], you never write
/// the type parameters; to keep a layered service in a field, use tower's `BoxCloneSyncService`.
#[derive(Clone, Copy)]
#[must_use = "a layer does nothing until it wraps a service"]
pub struct RetryLayer<R, P, C = Cloned, D = (), T = AnyThread> {
    pub(super) retry: R,
    pub(super) protocol: P,
    pub(super) copy: C,
    pub(super) hedge: D,
    pub(super) thread: T,
}

/// The futures of a layer are `Send`.
#[derive(Clone, Copy, Debug)]
pub struct AnyThread;

/// The futures of a layer are not `Send`.
#[derive(Clone, Copy, Debug)]
pub struct ThisThread;

/// Rebuilds a layer with one field changed. Struct update syntax cannot change its type.
macro_rules! with {
    ($layer:ident: $field:ident = $value:expr; $($kept:ident)*) => {
        RetryLayer { retry: $layer.retry, $field: $value, $($kept: $layer.$kept),* }
    };
}
pub(super) use with;

impl<G, H, S, A> Retry<G, H, S, A> {
    /// Makes a tower layer for requests of any type. Choosing it is your promise that they are
    /// safe to send twice: like the attribute, it retries every error unless
    /// [`when`](Self::when) says otherwise. With [`via`](Self::via), it goes by the error's
    /// `Classify` instead, as [`idempotent`](Self::idempotent) does.
    ///
    /// For `http::Request`, use `http_layer`, which lets the method decide.
    pub fn idempotent_layer<Request>(self) -> RetryLayer<Self, Idempotent<Request>> {
        RetryLayer {
            retry: self,
            protocol: Idempotent(PhantomData),
            copy: Cloned,
            hedge: (),
            thread: AnyThread,
        }
    }
}

impl<R, P: Protocol, C, D, T> RetryLayer<R, P, C, D, T> {
    /// Also treats as idempotent the requests for which `vouch` is true, such as a POST that only
    /// searches, or a gRPC method that only reads.
    pub fn idempotent_if<F: Fn(&P::Request) -> bool>(
        self,
        vouch: F,
    ) -> RetryLayer<R, Vouched<P, F>, C, D, T> {
        with!(self: protocol = Vouched(self.protocol, vouch); copy hedge thread)
    }

    /// Copies requests with `copy` instead of `Clone`. A request for which it gives `None` is sent
    /// once, under the same limits and guards; a failure that would have been retried then counts
    /// as [`GiveUp`](crate::Verdict::GiveUp).
    ///
    /// ```
    /// # use {retry_runtime::Policy, std::fs::File};
    /// enum Upload {
    ///     Text(String),
    ///     Stream(File),
    /// }
    ///
    /// let layer = Policy::DEFAULT.builder().idempotent_layer().copy_with(|upload| match upload {
    ///     Upload::Text(text) => Some(Upload::Text(text.clone())),
    ///     Upload::Stream(_) => None,
    /// });
    /// ```
    pub fn copy_with<F: Fn(&P::Request) -> Option<P::Request>>(
        self,
        copy: F,
    ) -> RetryLayer<R, P, CopyWith<F>, D, T> {
        with!(self: copy = CopyWith(copy); protocol hedge thread)
    }

    /// Sends every request once, for a request type that cannot be copied at all. The time limits,
    /// guards, hooks and fallback still apply.
    pub fn send_once(self) -> RetryLayer<R, P, Once, D, T> {
        with!(self: copy = Once; protocol hedge thread)
    }

    #[cfg(feature = "tonic")]
    pub(super) fn map_builder<N>(self, change: impl FnOnce(R) -> N) -> RetryLayer<N, P, C, D, T> {
        let Self { retry, protocol, copy, hedge, thread } = self;
        RetryLayer { retry: change(retry), protocol, copy, hedge, thread }
    }
}

impl<R, P, C, D> RetryLayer<R, P, C, D> {
    /// Accepts a service, requests and closures that are not `Send`. Nor is the future, then.
    pub fn local(self) -> RetryLayer<R, P, C, D, ThisThread> {
        with!(self: thread = ThisThread; protocol copy hedge)
    }
}

/// A hedged call's waits overlap running attempts, so it takes no `sleep`.
type WithoutSleep<G, H, A> = Retry<G, H, BuiltIn, A>;

impl<G, H, A, P, C, D, T> RetryLayer<WithoutSleep<G, H, A>, P, C, D, T> {
    /// Starts the next attempt after `delay`, beside those still running, as
    /// [`run_hedged`](Retry::run_hedged) does. A request that is not idempotent, or cannot be
    /// copied, is never hedged. An answer that another attempt may have caused, such as a 404 to a
    /// DELETE, waits for those in flight.
    ///
    /// `None` leaves the delay to the builder's [dependency](Retry::via).
    ///
    /// ```
    /// # use {retry_runtime::Policy, std::time::Duration};
    /// let layer = Policy::DEFAULT.builder().idempotent_layer::<String>();
    /// let hedged = layer.hedge(Duration::from_millis(50));
    /// ```
    pub fn hedge(
        self,
        delay: impl Into<Option<Duration>>,
    ) -> RetryLayer<WithoutSleep<G, H, A>, P, C, Option<Duration>, T> {
        with!(self: hedge = delay.into(); protocol copy thread)
    }
}

impl<R: fmt::Debug, P, C, D: fmt::Debug, T> fmt::Debug for RetryLayer<R, P, C, D, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RetryLayer")
            .field("retry", &self.retry)
            .field("hedge", &self.hedge)
            .finish_non_exhaustive()
    }
}
