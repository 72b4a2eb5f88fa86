//! A failed response as an error that remembers the server's hint.

use core::fmt;

use http::StatusCode;

use super::chain::{DynError, downcast};
use super::class::Class;
use super::contract::Classify;
use super::reqwest::{ReqwestResponse, of_response};

/// Turns a 4xx or a 5xx into an error, and keeps its `Retry-After`. reqwest's method of the same
/// name drops the headers, so a retry after its error comes sooner than the server asked.
///
/// ```
/// use retry_runtime::{Verdict, classify};
/// use std::time::Duration;
///
/// let busy = http::Response::builder().status(503).header("retry-after", "2").body("")?;
/// let error = classify::error_for_status(reqwest::Response::from(busy)).unwrap_err();
/// assert_eq!(classify::idempotent::error(&error), Verdict::RetryAfter(Duration::from_secs(2)));
/// # Ok::<(), http::Error>(())
/// ```
///
/// # Errors
///
/// If the status is from 400 to 599.
pub fn error_for_status<R: ReqwestResponse>(response: R) -> Result<R, StatusError> {
    let (status, _) = response.head();
    if status.is_client_error() || status.is_server_error() {
        return Err(StatusError { status, class: of_response(&response) });
    }
    Ok(response)
}

/// The error of [`error_for_status`]. Like reqwest's own, it never proves that a request had no
/// effect, because a redirect may have come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatusError {
    status: StatusCode,
    class: Class,
}

impl StatusError {
    /// The response's status.
    #[must_use]
    pub const fn status(&self) -> StatusCode {
        self.status
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the server answered {}", self.status)
    }
}

impl core::error::Error for StatusError {}

#[diagnostic::do_not_recommend]
impl Classify for StatusError {
    fn classify(&self) -> Class {
        self.class
    }
}

crate::__classify_box!(StatusError);

/// What this one link shows, if it is a `StatusError`.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    downcast(link).map(StatusError::classify)
}
