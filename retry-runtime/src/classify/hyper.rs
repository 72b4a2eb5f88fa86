//! The errors of hyper, hyper-util and h2, which also lie under reqwest's and tonic's.

use core::error::Error as _;
use std::io::ErrorKind;

use h2::Reason;
use hyper_util::client::legacy;

use super::chain::{DynError, downcast, links, says};
use super::class::Class;
use super::contract::Classify;
use super::io::{self, CONNECTION_LOST};
use crate::Cause;

const NEVER_SENT: Class = Class::NO_EFFECT.with_cause(Cause::ConnectionLost);
const REFUSED: Class = Class::NO_EFFECT.with_cause(Cause::Unavailable);

/// How the connectors of hyper-util, hyper-rustls and tonic refuse a URL that they can never use.
const UNUSABLE_URL: &[&str] =
    &["invalid URL", "unsupported scheme", "missing scheme", "Connecting to HTTPS without TLS"];

/// What this one link shows, if it is one of these libraries' errors.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    (downcast(link).map(legacy::Error::classify))
        .or_else(|| downcast(link).map(hyper::Error::classify))
        .or_else(|| downcast(link).map(h2::Error::classify))
}

/// For an error known to come from opening a connection, before any request is sent.
pub(super) fn of_connecting(error: &DynError) -> Class {
    // These are how rustls reports a bad certificate, and std an address that cannot be one.
    let is_invalid = |error: &std::io::Error| {
        matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::InvalidInput)
    };
    if links(error).any(|link| says(link, UNUSABLE_URL)) {
        Class::ANSWER
    } else if links(error).filter_map(downcast).any(is_invalid) {
        Class::LASTING.with_cause(Cause::Connect)
    } else {
        Class::NO_EFFECT.with_cause(Cause::Connect)
    }
}

#[diagnostic::do_not_recommend]
impl Classify for legacy::Error {
    fn classify(&self) -> Class {
        match self.source() {
            _ if self.is_connect() => of_connecting(self),
            // The client got the request back unsent from a connection that had closed.
            _ if says(self, &["client error (Canceled)"]) => NEVER_SENT,
            Some(cause) => recognise(cause).unwrap_or(CONNECTION_LOST),
            // The client refused the request, for a relative URI or a version that it lacks.
            None => Class::ANSWER,
        }
    }
}

#[diagnostic::do_not_recommend]
impl Classify for hyper::Error {
    fn classify(&self) -> Class {
        if was_never_sent(self) {
            return NEVER_SENT;
        }
        match self.source().and_then(downcast::<h2::Error>) {
            // h2 gives a GOAWAY only to the streams past its last id, which the server never took.
            Some(h2) if says(self, &["http2 error"]) => {
                if h2.is_go_away() && h2.is_remote() {
                    REFUSED
                } else {
                    h2.classify()
                }
            }
            // Once a response has begun, the server has run the request, whatever it says next.
            Some(h2) => h2.classify().unproven(),
            None if self.is_timeout() => Class::MAY_HAVE_RUN.with_cause(Cause::Timeout),
            // A refusal among the causes belongs to some other connection, such as the one that
            // a streamed upload was read from.
            None => io::of_connection(self).unproven(),
        }
    }
}

crate::__classify_box!(hyper::Error);
crate::__classify_box!(legacy::Error);

/// hyper also calls an error "canceled" after an upgrade fails, and when an HTTP/2 connection
/// closes just as the request's stream opens. Those two prove nothing.
fn was_never_sent(error: &hyper::Error) -> bool {
    let was_queued =
        |cause: &DynError| cause.is::<hyper::Error>() || says(cause, &["connection was not ready"]);
    error.is_closed() || (error.is_canceled() && error.source().is_some_and(was_queued))
}

#[diagnostic::do_not_recommend]
impl Classify for h2::Error {
    fn classify(&self) -> Class {
        if let Some(error) = self.get_io() {
            return io::of_connection(error).unproven();
        }
        match self.reason() {
            Some(Reason::REFUSED_STREAM) if self.is_remote() && self.is_reset() => REFUSED,
            Some(Reason::NO_ERROR) if self.is_remote() && self.is_go_away() => REFUSED,
            Some(Reason::ENHANCE_YOUR_CALM) if self.is_remote() => Class::THROTTLED_MAY_HAVE_RUN,
            Some(Reason::INADEQUATE_SECURITY | Reason::HTTP_1_1_REQUIRED) => {
                Class::LASTING.with_cause(Cause::Connect)
            }
            Some(_) => CONNECTION_LOST,
            // The caller misused h2, as with a header that HTTP/2 forbids.
            None => Class::ANSWER,
        }
    }
}
