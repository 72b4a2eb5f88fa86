//! reqwest's errors and responses, async and blocking.
//!
//! Neither shows whether a redirect came before it. A refusal may therefore be that of the GET
//! which followed a finished POST, and proves nothing unless the caller knows better.

use core::error::Error as _;

use http::HeaderMap;

use super::chain::{DynError, downcast};
use super::class::Class;
use super::contract::Classify;
use super::http::of_status;
use super::io;
use crate::Cause;

/// A `reqwest::Response` or, with the `reqwest-blocking` feature, a blocking one. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one of reqwest's responses",
    note = "a blocking response needs retry-runtime's `reqwest-blocking` feature"
)]
pub trait ReqwestResponse: sealed::Head {}

mod sealed {
    pub trait Head {
        fn head(&self) -> (http::StatusCode, &http::HeaderMap);
    }
}

macro_rules! response {
    ($response:ty) => {
        impl ReqwestResponse for $response {}

        impl sealed::Head for $response {
            fn head(&self) -> (http::StatusCode, &HeaderMap) {
                (self.status(), self.headers())
            }
        }
    };
}

response!(reqwest::Response);
#[cfg(feature = "reqwest-blocking")]
response!(reqwest::blocking::Response);

pub(super) fn of_response(response: &impl ReqwestResponse) -> Class {
    let (status, headers) = response.head();
    of_status(status, headers).unproven()
}

/// What this one link shows, if it is reqwest's error.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    downcast(link).map(reqwest::Error::classify)
}

/// It never shows that a request had no effect, since a redirect may have come before it.
#[diagnostic::do_not_recommend]
impl Classify for reqwest::Error {
    fn classify(&self) -> Class {
        of_unredirected(self).unproven()
    }
}

crate::__classify_box!(reqwest::Error);

/// For the error of a request that is known to have followed no redirect.
pub(crate) fn of_unredirected(error: &reqwest::Error) -> Class {
    if let Some(status) = error.status() {
        return of_status(status, &HeaderMap::new());
    }
    // `is_connect` would not do: it also finds another request's error inside a failed upload.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    if let Some(class) = error.source().and_then(super::hyper::recognise) {
        return if error.is_request() { class } else { class.unproven() };
    }
    if error.is_timeout() {
        Class::MAY_HAVE_RUN.with_cause(Cause::Timeout)
    } else if error.is_request() || error.is_body() || body_was_cut_short(error) {
        io::of_connection(error).unproven()
    } else {
        Class::ANSWER
    }
}

/// reqwest calls it a decoding error both when a body does not parse and when it stops arriving.
/// A parser's error has no cause of its own.
fn body_was_cut_short(error: &reqwest::Error) -> bool {
    error.is_decode() && error.source().and_then(|cause| cause.source()).is_some()
}
