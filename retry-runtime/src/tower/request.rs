//! What the layer must know of a request: how to copy it, and whether it may be sent twice.

use core::marker::PhantomData;

use crate::Verdict;

/// Makes the spare request that a later attempt sends.
pub trait CopyRequest<Request> {
    fn copy(&self, request: &Request) -> Option<Request>;
}

/// Copies with `Clone`.
#[derive(Clone, Copy, Debug)]
pub struct Cloned;

impl<Request: CanClone> CopyRequest<Request> for Cloned {
    #[inline]
    fn copy(&self, request: &Request) -> Option<Request> {
        Some(request.clone())
    }
}

/// `Clone`, with an error that names the way out.
#[diagnostic::on_unimplemented(
    message = "the retry layer cannot clone `{Self}` to send it again",
    note = "say how with the layer's `copy_with` or `copy_body_with`, or use its `send_once`"
)]
pub trait CanClone: Clone {}

#[diagnostic::do_not_recommend]
impl<Request: Clone> CanClone for Request {}

/// Copies with the user's function.
#[derive(Clone, Copy)]
pub struct CopyWith<F>(pub(super) F);

impl<Request, F: Fn(&Request) -> Option<Request>> CopyRequest<Request> for CopyWith<F> {
    #[inline]
    fn copy(&self, request: &Request) -> Option<Request> {
        self.0(request)
    }
}

/// Never copies.
#[derive(Clone, Copy, Debug)]
pub struct Once;

impl<Request> CopyRequest<Request> for Once {
    #[inline]
    fn copy(&self, _: &Request) -> Option<Request> {
        None
    }
}

/// A type of request, and which of them are safe to send twice.
pub trait Protocol {
    type Request;

    fn is_idempotent(&self, request: &Self::Request) -> bool;
}

/// What a protocol makes of the responses `T` and the errors `E`.
#[diagnostic::on_unimplemented(
    message = "this layer cannot classify the responses `{T}` and the errors `{E}`",
    note = "it needs an `http::Response`, and an `Error`, a `Box<dyn Error>` or an `anyhow::Error`"
)]
pub trait Judges<T, E>: Protocol {
    /// The verdict for an idempotent request, where the builder has no classifier.
    fn classify(result: Result<&T, &E>) -> Verdict;

    /// Whether `result` proves that the request was not carried out.
    fn took_no_effect(result: Result<&T, &E>) -> bool;
}

/// Requests that the user has declared safe to repeat.
pub struct Idempotent<Request>(pub(super) PhantomData<fn(Request)>);

impl<Request> Clone for Idempotent<Request> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Request> Copy for Idempotent<Request> {}

impl<Request> Protocol for Idempotent<Request> {
    type Request = Request;

    #[inline]
    fn is_idempotent(&self, _: &Request) -> bool {
        true
    }
}

impl<Request, T, E> Judges<T, E> for Idempotent<Request> {
    #[inline]
    fn classify(result: Result<&T, &E>) -> Verdict {
        result.is_err().into()
    }

    #[inline]
    fn took_no_effect(_: Result<&T, &E>) -> bool {
        false
    }
}
