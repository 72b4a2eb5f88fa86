//! HTTP's rules for repeating a request, and the layer for `http::Request`.

use core::marker::PhantomData;

use http::{HeaderMap, Method, Request, Response, StatusCode};

use super::copy::CopyRequest;
use super::keyed::HasAuthority;
use super::layer::{RetryLayer, with};
use super::protocol::{Judges, Protocol, Safety};
use crate::classify::http::of_status;
use crate::classify::search::of_transport;
use crate::classify::{Class, retry_after};
use crate::{Cause, Classify, Retry, Verdict};

#[inline]
pub(super) fn safety(method: &Method, headers: &HeaderMap) -> Safety {
    if method.is_safe() {
        Safety::Reads
    } else if headers.get("idempotency-key").is_some_and(|key| !key.is_empty()) {
        Safety::Keyed
    } else if method.is_idempotent() {
        Safety::Idempotent
    } else {
        Safety::Unsafe
    }
}

/// Servers do not agree on how to say that the work is already done: 404, 409, 410, 412 and 422
/// are all in use. So every 4xx counts, except those that are retried anyway.
pub(super) fn may_be_echo(status: StatusCode, headers: &HeaderMap) -> bool {
    status.is_client_error() && of_status(status, headers) == Class::ANSWER
}

pub(super) fn if_still_running(status: StatusCode, headers: &HeaderMap) -> Option<Verdict> {
    let running = Class::MAY_HAVE_RUN.with_cause(Cause::Conflict);
    (status == StatusCode::CONFLICT).then(|| running.with_hint(retry_after(headers)).idempotent())
}

/// HTTP requests with the body `B`.
pub struct Http<B>(PhantomData<fn(B)>);

impl<B> Clone for Http<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for Http<B> {}

impl<B> Protocol for Http<B> {
    type Request = Request<B>;
    type Replies = Statuses;

    #[inline]
    fn safety(&self, request: &Request<B>) -> Safety {
        safety(request.method(), request.headers())
    }
}

impl<B> HasAuthority for Request<B> {
    fn authority(&self) -> Option<&str> {
        let from_header = || self.headers().get(http::header::HOST)?.to_str().ok();
        self.uri().authority().map(http::uri::Authority::as_str).or_else(from_header)
    }
}

/// Judges a response by its HTTP status.
#[derive(Clone, Copy, Default)]
pub struct Statuses;

#[inline]
fn class<B>(result: Result<&Response<B>, &impl Classify>) -> Class {
    result.map_or_else(of_transport, |response| of_status(response.status(), response.headers()))
}

#[diagnostic::do_not_recommend]
impl<B, E: Classify> Judges<Response<B>, E> for Statuses {
    #[inline]
    fn classify(self, result: Result<&Response<B>, &E>) -> Verdict {
        class(result).idempotent()
    }

    fn took_no_effect(self, result: Result<&Response<B>, &E>) -> bool {
        class(result).had_no_effect()
    }

    fn may_be_echo(self, response: &Response<B>) -> bool {
        may_be_echo(response.status(), response.headers())
    }

    fn if_still_running(self, response: &Response<B>) -> Option<Verdict> {
        if_still_running(response.status(), response.headers())
    }
}

/// Clones a request's head, and copies its body with a function.
#[derive(Clone, Copy)]
pub struct CopyBodyWith<F>(pub(super) F);

impl<B, F: Fn(&B) -> Option<B>> CopyRequest<Request<B>> for CopyBodyWith<F> {
    fn copy(&self, request: &Request<B>) -> Option<Request<B>> {
        Some(with_body(request, self.0(request.body())?))
    }
}

/// A clone of the request's head, with this body.
pub(super) fn with_body<B>(request: &Request<B>, body: B) -> Request<B> {
    let mut copy = Request::new(body);
    copy.method_mut().clone_from(request.method());
    copy.uri_mut().clone_from(request.uri());
    *copy.version_mut() = request.version();
    copy.headers_mut().clone_from(request.headers());
    copy.extensions_mut().clone_from(request.extensions());
    copy
}

impl<G, H, S, A> Retry<G, H, S, A> {
    /// Makes a tower layer for `http::Request`. It retries the statuses and errors that
    /// [`classify::by_method`](crate::classify::by_method) does, and obeys `Retry-After`.
    ///
    /// The builder's `when` and `when_ok` replace those classifiers, but not the method's say: a
    /// POST or a PATCH is sent again only if it provably took no effect, it has an
    /// `Idempotency-Key`, or [`idempotent_if`](RetryLayer::idempotent_if) vouches for it.
    ///
    /// The compiler infers the body `B`. The service's error must implement
    /// [`Classify`](trait@crate::Classify).
    pub fn http_layer<B>(self) -> RetryLayer<Self, Http<B>> {
        let layer = self.idempotent_layer::<Request<B>>();
        with!(layer: protocol = Http(PhantomData); copy hedge thread)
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
