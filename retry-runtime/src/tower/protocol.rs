//! What the layer must know of a protocol: which requests may be sent twice, and what replies show.

use core::marker::PhantomData;
use std::borrow::Cow;

use crate::Verdict;

/// What a second copy of a request would do.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "http"), allow(dead_code, reason = "only HTTP tells requests apart"))]
pub enum Safety {
    /// Nothing, since the request changes nothing.
    Reads,
    /// It changes no more than the first did, though it may be answered differently.
    Idempotent,
    /// The server knows it by its key, and refuses it while the first is still running.
    Keyed,
    /// It may do the work again.
    Unsafe,
}

/// A type of request.
pub trait Protocol {
    type Request;
    /// What [judges](Judges) the replies.
    type Replies;

    fn safety(&self, request: &Self::Request) -> Safety;

    /// Which of a dependency's states the request belongs to, if it has several.
    #[inline]
    fn key<'r>(&self, _: &'r Self::Request) -> Option<Cow<'r, str>> {
        None
    }
}

/// What a protocol makes of the responses `T` and the errors `E`.
#[diagnostic::on_unimplemented(
    message = "this layer cannot classify the responses `{T}` and the errors `{E}`",
    note = "it needs an `http::Response`, and an error that implements `Classify`"
)]
pub trait Judges<T, E>: Copy + Sync {
    /// Whether it tells one error from another. If not, a call under `via` goes by `Classify`.
    const READS_ERRORS: bool = true;

    /// The verdict for an idempotent request, where the builder has no classifier.
    fn classify(self, result: Result<&T, &E>) -> Verdict;

    /// Whether `result` proves that the request was not carried out.
    fn took_no_effect(self, result: Result<&T, &E>) -> bool;

    /// Whether another copy of the request may have caused this answer, as when a second DELETE
    /// finds nothing to delete.
    #[inline]
    fn may_be_echo(self, _: &T) -> bool {
        false
    }

    /// The verdict on an answer which says that an earlier copy of a keyed request is still running.
    #[inline]
    fn if_still_running(self, _: &T) -> Option<Verdict> {
        None
    }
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
    type Replies = EveryError;

    #[inline]
    fn safety(&self, _: &Request) -> Safety {
        Safety::Idempotent
    }
}

/// Retries every error, and no response.
#[derive(Clone, Copy, Default)]
pub struct EveryError;

impl<T, E> Judges<T, E> for EveryError {
    const READS_ERRORS: bool = false;

    #[inline]
    fn classify(self, result: Result<&T, &E>) -> Verdict {
        result.is_err().into()
    }

    #[inline]
    fn took_no_effect(self, _: Result<&T, &E>) -> bool {
        false
    }
}

/// A protocol, and the user's word on more requests that are safe to repeat.
#[derive(Clone, Copy)]
pub struct Vouched<P, F>(pub(super) P, pub(super) F);

impl<P: Protocol, F: Fn(&P::Request) -> bool> Protocol for Vouched<P, F> {
    type Request = P::Request;
    type Replies = P::Replies;

    #[inline]
    fn safety(&self, request: &P::Request) -> Safety {
        match self.0.safety(request) {
            Safety::Unsafe if self.1(request) => Safety::Idempotent,
            safety => safety,
        }
    }

    #[inline]
    fn key<'r>(&self, request: &'r P::Request) -> Option<Cow<'r, str>> {
        self.0.key(request)
    }
}
