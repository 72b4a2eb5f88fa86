//! The classifiers for an operation that must not run twice.

use super::contract::Classify;
use crate::Verdict;

/// For `when`: repeats only a failure that provably had no effect, such as a refused connection
/// or a transaction that was rolled back.
///
/// It gives up on a timeout or a lost connection, which the
/// [idempotent form](super::idempotent::error) retries. An answer such as `NotFound` is final.
/// `error`, `io_error`, `sqlx_error` and `tonic_error` all name this function.
///
/// ```
/// use retry_runtime::{Aborted, Verdict, classify};
///
/// assert_eq!(classify::error(&Aborted::Full { started: false }), Verdict::Retry);
/// assert_eq!(classify::error(&Aborted::Timeout { started: true }), Verdict::GiveUp);
/// ```
#[must_use]
pub fn error(error: &(impl Classify + ?Sized)) -> Verdict {
    error.classify().plain()
}

/// For `when_ok`: retries a response that refuses the request, obeying its `Retry-After`.
///
/// Those are 408, 425 and 429. No 5xx is proof of a refusal, even with a hint, since a proxy or a
/// handler may send one after the work is done. It gives up on those, and the
/// [idempotent form](super::idempotent::http_response) retries the ones that pass.
///
/// ```
/// use retry_runtime::{Verdict, classify::http_response};
/// use std::time::Duration;
///
/// let busy = http::Response::builder().status(429).header("retry-after", "2").body(())?;
/// assert_eq!(http_response(&busy), Verdict::Throttled(Some(Duration::from_secs(2))));
/// # Ok::<(), http::Error>(())
/// ```
#[cfg(feature = "http")]
#[must_use]
pub fn http_response<B>(response: &http::Response<B>) -> Verdict {
    http_status(response.status(), response.headers())
}

/// [`http_response`], for a client with a response type of its own. If that client has followed a
/// redirect, a refusal says nothing about the first request, so turn its redirects off.
///
/// ```
/// use http::{HeaderMap, StatusCode};
/// use retry_runtime::{Verdict, classify::http_status};
///
/// assert_eq!(http_status(StatusCode::BAD_GATEWAY, &HeaderMap::new()), Verdict::GiveUp);
/// assert_eq!(http_status(StatusCode::NOT_FOUND, &HeaderMap::new()), Verdict::Final);
/// ```
#[cfg(feature = "http")]
#[must_use]
pub fn http_status(status: http::StatusCode, headers: &http::HeaderMap) -> Verdict {
    super::http::of_status(status, headers).plain()
}

/// [`error`], for the error of an HTTP client such as hyper's.
///
/// Such a client fails only when it has no response, so a box or an `io::Error` of unknown cause
/// counts as a lost connection. This form gives up on it, and the
/// [idempotent one](super::idempotent::http_error) retries it.
///
/// ```
/// use retry_runtime::{Verdict, classify::http_error};
/// use std::io::{Error, ErrorKind};
///
/// assert_eq!(http_error(&Error::from(ErrorKind::ConnectionRefused)), Verdict::Retry);
/// assert_eq!(http_error(&Error::other("closed before the response")), Verdict::GiveUp);
/// ```
#[cfg(feature = "http")]
#[must_use]
pub fn http_error(error: &(impl Classify + ?Sized)) -> Verdict {
    super::search::of_transport(error).plain()
}

/// For `when_ok` in a layer under a tonic client, where a status is still an HTTP response.
///
/// It judges a status in the headers, where a server puts it when it fails before any message, as
/// [`error`] does. Any other response is left to [`http_response`].
///
/// ```
/// use retry_runtime::{Verdict, classify::tonic_response};
///
/// assert_eq!(tonic_response(&tonic::Status::internal("bug").into_http::<()>()), Verdict::GiveUp);
/// ```
#[cfg(feature = "tonic")]
#[must_use]
pub fn tonic_response<B>(response: &http::Response<B>) -> Verdict {
    super::tonic::of_head(response.status(), response.headers()).plain()
}
