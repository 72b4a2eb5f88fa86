//! The classifiers for an operation that is safe to run twice: they repeat all that is transient.
//!
//! Choosing one is your promise that a second run does no harm, because the operation only reads,
//! sets a value outright, or carries an idempotency key.

#[cfg(feature = "std")]
pub use self::error as io_error;
#[cfg(feature = "reqwest")]
pub use self::error as reqwest_error;
#[cfg(feature = "sqlx")]
pub use self::error as sqlx_error;
#[cfg(feature = "tonic")]
pub use self::error as tonic_error;
use super::contract::Classify;
use crate::Verdict;

/// Like [the plain form](super::error), and also retries a failure that may have run, such as a
/// timeout, a lost connection or a 503, and a boxed error with nothing recognised inside.
///
/// ```
/// use retry_runtime::{Aborted, Verdict, classify::idempotent};
///
/// assert_eq!(idempotent::error(&Aborted::Timeout { started: true }), Verdict::Retry);
/// ```
#[must_use]
pub fn error(error: &(impl Classify + ?Sized)) -> Verdict {
    error.classify().idempotent()
}

/// Like [the plain form](super::http_response), and also retries 500, 502 to 504, 520 to 524, 529,
/// and a 413 that has a hint.
#[cfg(feature = "http")]
#[must_use]
pub fn http_response<B>(response: &http::Response<B>) -> Verdict {
    http_status(response.status(), response.headers())
}

/// [`http_response`], for a client with a response type of its own.
#[cfg(feature = "http")]
#[must_use]
pub fn http_status(status: http::StatusCode, headers: &http::HeaderMap) -> Verdict {
    super::http::of_status(status, headers).idempotent()
}

/// Like [the plain form](super::http_error), and also retries a timeout or a lost connection.
#[cfg(feature = "http")]
#[must_use]
pub fn http_error(error: &(impl Classify + ?Sized)) -> Verdict {
    super::search::of_transport(error).idempotent()
}

/// [`http_response`], for reqwest's responses.
#[cfg(feature = "reqwest")]
#[must_use]
pub fn reqwest_response(response: &impl super::reqwest::ReqwestResponse) -> Verdict {
    super::reqwest::of_response(response).idempotent()
}

/// Like [the plain form](super::tonic_response), and also retries `UNAVAILABLE`, and a
/// `RESOURCE_EXHAUSTED` that has a hint.
#[cfg(feature = "tonic")]
#[must_use]
pub fn tonic_response<B>(response: &http::Response<B>) -> Verdict {
    super::tonic::of_head(response.status(), response.headers()).idempotent()
}
