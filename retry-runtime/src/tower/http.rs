//! The layer for `http::Request`, whose method decides what is safe to repeat.

use core::marker::PhantomData;

use http::{Request, Response};

use super::judge::repeats;
use super::layer::{RetryLayer, with};
use super::request::{CopyRequest, Judges, Protocol};
use crate::classify::{self, by_method, idempotent};
use crate::{Retry, Verdict};

/// HTTP requests with the body `B`. `K` reads the
/// responses, and `F` vouches for requests that their method does not.
pub struct Http<B, K = Statuses, F = NoOthers>(F, PhantomData<fn(B, K)>);

impl<B, K, F: Clone> Clone for Http<B, K, F> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<B, K, F: Copy> Copy for Http<B, K, F> {}

/// Both forms of a classifier of responses.
pub trait Responses {
    fn plain<T>(response: &Response<T>) -> Verdict;
    fn idempotent<T>(response: &Response<T>) -> Verdict;
}

macro_rules! responses {
    ($kind:ident, $classifier:ident) => {
        pub struct $kind;

        impl Responses for $kind {
            fn plain<T>(response: &Response<T>) -> Verdict {
                classify::$classifier(response)
            }

            fn idempotent<T>(response: &Response<T>) -> Verdict {
                idempotent::$classifier(response)
            }
        }
    };
}

responses!(Statuses, http_response);
#[cfg(feature = "tonic")]
responses!(GrpcCodes, tonic_response);

/// Says that a request is idempotent whatever its method.
pub trait Vouch<B> {
    fn vouches_for(&self, request: &Request<B>) -> bool;
}

#[derive(Clone, Copy)]
pub struct NoOthers;

impl<B> Vouch<B> for NoOthers {
    fn vouches_for(&self, _: &Request<B>) -> bool {
        false
    }
}

impl<B, F: Fn(&Request<B>) -> bool> Vouch<B> for F {
    fn vouches_for(&self, request: &Request<B>) -> bool {
        self(request)
    }
}

impl<B, K, F: Vouch<B>> Protocol for Http<B, K, F> {
    type Request = Request<B>;

    fn is_idempotent(&self, request: &Request<B>) -> bool {
        by_method::is_idempotent(request.method()) || self.0.vouches_for(request)
    }
}

#[diagnostic::do_not_recommend]
impl<B, T, E: crate::Classify, K: Responses, F: Vouch<B>> Judges<Response<T>, E> for Http<B, K, F> {
    fn classify(result: Result<&Response<T>, &E>) -> Verdict {
        result.map_or_else(idempotent::http_error, K::idempotent)
    }

    fn took_no_effect(result: Result<&Response<T>, &E>) -> bool {
        repeats(result.map_or_else(classify::http_error, K::plain))
    }
}

/// Clones a request's head, and copies its body with the user's function.
#[derive(Clone, Copy)]
pub struct CopyBodyWith<F>(F);

impl<B, F: Fn(&B) -> Option<B>> CopyRequest<Request<B>> for CopyBodyWith<F> {
    fn copy(&self, request: &Request<B>) -> Option<Request<B>> {
        let mut copy = Request::new(self.0(request.body())?);
        copy.method_mut().clone_from(request.method());
        copy.uri_mut().clone_from(request.uri());
        *copy.version_mut() = request.version();
        copy.headers_mut().clone_from(request.headers());
        copy.extensions_mut().clone_from(request.extensions());
        Some(copy)
    }
}

impl<G, H, S, A> Retry<G, H, S, A> {
    /// Makes a tower layer for `http::Request`. It retries the statuses and errors that
    /// [`classify::by_method`] does, and obeys `Retry-After`.
    ///
    /// The builder's `when` and `when_ok` replace those classifiers, but not the method's say: a
    /// POST or a PATCH is sent again only if it provably took no effect, or
    /// [`idempotent_if`](RetryLayer::idempotent_if) vouches for it.
    ///
    /// The compiler infers the body `B`. The service's error must implement
    /// [`Classify`](trait@crate::Classify).
    pub fn http_layer<B>(self) -> RetryLayer<Self, Http<B>> {
        self.layer_by_method()
    }

    /// [`http_layer`](Self::http_layer) for a tonic channel. It reads the gRPC status of a response
    /// as [`classify::tonic_response`] does, and obeys pushback.
    ///
    /// Every gRPC call is a POST, so name those that are safe to repeat with
    /// [`idempotent_if`](RetryLayer::idempotent_if). tonic's body cannot be cloned: collect it above
    /// this layer, or use [`send_once`](RetryLayer::send_once).
    #[cfg(feature = "tonic")]
    pub fn grpc_layer<B>(self) -> RetryLayer<Self, Http<B, GrpcCodes>> {
        self.layer_by_method()
    }

    fn layer_by_method<B, K>(self) -> RetryLayer<Self, Http<B, K>> {
        let layer = self.idempotent_layer::<Request<B>>();
        with!(layer: protocol = Http(NoOthers, PhantomData); copy hedge thread)
    }
}

impl<R, B, K, C, D, T> RetryLayer<R, Http<B, K>, C, D, T> {
    /// Also treats as idempotent the requests for which `vouch` is true, such as a POST with an
    /// `Idempotency-Key`.
    pub fn idempotent_if<F: Fn(&Request<B>) -> bool>(
        self,
        vouch: F,
    ) -> RetryLayer<R, Http<B, K, F>, C, D, T> {
        with!(self: protocol = Http(vouch, PhantomData); copy hedge thread)
    }
}

impl<R, B, P: Protocol<Request = Request<B>>, C, D, T> RetryLayer<R, P, C, D, T> {
    /// [`copy_with`](Self::copy_with) for an `http::Request`: `copy` is given the body, and the
    /// rest is cloned.
    pub fn copy_body_with<F: Fn(&B) -> Option<B>>(
        self,
        copy: F,
    ) -> RetryLayer<R, P, CopyBodyWith<F>, D, T> {
        with!(self: copy = CopyBodyWith(copy); protocol hedge thread)
    }
}
