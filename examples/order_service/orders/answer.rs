//! What the customer is told when stock was not reserved.

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use retry_runtime::{Aborted, Jitter};

use super::reserve_error::ReserveError;
use crate::problem::Problem;
use crate::protocol::Refusal;

/// Customers who were turned away together come back over this long.
const SPREAD: Duration = Duration::from_secs(4);

impl IntoResponse for ReserveError {
    fn into_response(self) -> Response {
        match self {
            Self::Refused(refusal @ Refusal::OutOfStock { .. }) => {
                Problem::new(StatusCode::CONFLICT, refusal).into_response()
            }
            Self::Refused(refusal) => {
                Problem::new(StatusCode::UNPROCESSABLE_ENTITY, refusal).into_response()
            }
            Self::Aborted(
                Aborted::Open { retry_after, .. } | Aborted::Down { retry_after, .. },
            ) => unavailable(retry_after),
            _ => unavailable(Duration::from_secs(1)),
        }
    }
}

fn unavailable(at_least: Duration) -> Response {
    // The header holds whole seconds. Rounding down could invite a retry before the next probe.
    let seconds = at_least.as_millis().div_ceil(1000).max(1)
        + u128::from(Jitter::FULL.apply(SPREAD).as_secs());
    let problem = Problem::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "Inventory is unavailable, so this request placed no order; \
         send it again with the same Idempotency-Key",
    );
    ([(RETRY_AFTER, seconds.to_string())], problem).into_response()
}
