//! HTTP statuses, and the `http` crate's errors.

use http::{HeaderMap, StatusCode};

use super::chain::{DynError, downcast};
use super::class::Class;
use super::contract::Classify;
use super::hint::retry_after;
use crate::Cause;

/// What a response's head shows about the request that it answers.
pub(crate) fn of_status(status: StatusCode, headers: &HeaderMap) -> Class {
    let class = match status.as_u16() {
        408 => Class::NO_EFFECT.with_cause(Cause::Timeout),
        // A server that sends a time with this one means "too much for now", and not "too large".
        413 if retry_after(headers).is_some() => Class::THROTTLED_MAY_HAVE_RUN,
        // The server would not risk a request that came in TLS early data.
        425 => Class::NO_EFFECT.with_cause(Cause::Unavailable),
        429 => Class::THROTTLED,
        // No 5xx proves a refusal: a handler may pass one on after doing its own work. CDNs send
        // 520 to 524 for trouble with the origin, and some APIs send 529 when overloaded.
        500 | 520 => Class::MAY_HAVE_RUN.with_cause(Cause::ServerError),
        502 | 503 | 521 | 523 | 529 => Class::MAY_HAVE_RUN.with_cause(Cause::Unavailable),
        504 | 522 | 524 => Class::MAY_HAVE_RUN.with_cause(Cause::Timeout),
        506..600 => return Class::LASTING.with_cause(Cause::ServerError),
        _ => return Class::ANSWER,
    };
    class.with_hint(retry_after(headers))
}

/// What this one link shows, if it comes from building a request.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    (downcast(link).map(http::Error::classify))
        .or_else(|| downcast(link).map(http::uri::InvalidUri::classify))
}

#[diagnostic::do_not_recommend]
impl Classify for http::Error {
    fn classify(&self) -> Class {
        Class::ANSWER
    }
}

#[diagnostic::do_not_recommend]
impl Classify for http::uri::InvalidUri {
    fn classify(&self) -> Class {
        Class::ANSWER
    }
}
