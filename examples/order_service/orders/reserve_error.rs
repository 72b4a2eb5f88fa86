//! Why stock was not reserved.

use reqwest::StatusCode;
use retry_runtime::{Aborted, Classify};

use crate::protocol::Refusal;

#[derive(Debug, thiserror::Error, Classify)]
pub enum ReserveError {
    /// Inventory said no. That is not retried, and the breaker counts it as healthy.
    #[error("{0}")]
    #[classify(answer)]
    Refused(Refusal),
    /// No error, but not Inventory's confirmation either.
    #[error("Inventory answered {0}")]
    #[classify(answer)]
    Unexpected(StatusCode),
    #[error("the request to Inventory failed")]
    Http(#[from] reqwest::Error),
    #[error("the call to Inventory was aborted")]
    Aborted(#[from] Aborted),
}
