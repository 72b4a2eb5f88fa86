//! The HTTP classifiers for code that has the request at hand: its method picks the form.
//!
//! ```
//! use http::{Method, Response};
//! use retry_runtime::{Verdict, classify::by_method};
//!
//! let bad_gateway = Response::builder().status(502).body(())?;
//! assert_eq!(by_method::http_response(&Method::GET, &bad_gateway), Verdict::Retry);
//! assert_eq!(by_method::http_response(&Method::POST, &bad_gateway), Verdict::GiveUp);
//! # Ok::<(), http::Error>(())
//! ```

use http::{Method, Response};

use super::contract::Classify;
use crate::Verdict;

/// Whether HTTP lets a client repeat this method: GET, HEAD, OPTIONS, TRACE, QUERY, PUT or DELETE.
#[must_use]
pub fn is_idempotent(method: &Method) -> bool {
    method.is_idempotent()
}

/// [`http_response`](super::http_response), in the form that suits `method`.
#[must_use]
pub fn http_response<B>(method: &Method, response: &Response<B>) -> Verdict {
    super::http::of_status(response.status(), response.headers()).verdict(is_idempotent(method))
}

/// [`http_error`](super::http_error), in the form that suits `method`.
#[must_use]
pub fn http_error(method: &Method, error: &(impl Classify + ?Sized)) -> Verdict {
    super::search::of_transport(error).verdict(is_idempotent(method))
}
