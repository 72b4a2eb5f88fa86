//! Keeps the services up, to be tried by hand.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, put};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::inventory::{HOLD_FOR, Mode};
use crate::orders::Protection;
use crate::problem::{Problem, explaining};
use crate::server::Port;
use crate::shop::Shop;

pub async fn run() -> Result<()> {
    let shop = Arc::new(Shop::start(Protection::Guarded).await?);
    // A port of its own, since Inventory's is closed in one of its modes.
    let mut port = Port::any()?;
    port.open(controls(Arc::clone(&shop)))?;

    let (orders, controls, hold) = (shop.address(), port.address, HOLD_FOR.as_secs());
    let curl = "curl -sS --noproxy '*' -w '\\n'";
    let order = |key, body| {
        format!(
            "{curl} -i http://{orders}/api/orders -H 'Idempotency-Key: {key}' \
             -H 'Content-Type: application/json' -d '{body}'"
        )
    };
    let widget = r#"{"sku":"widget","quantity":1}"#;
    println!(
        "# Order Service is at http://{orders} and Inventory at http://{}. Ctrl-C stops them.

# Place an order. The same key again gives the same order.
{}

# Ask for more than there is: 409.
{}

# Change Inventory's mode to healthy, slow, overloaded or refusing.
{curl} -X PUT http://{controls}/mode/slow

# Order again: 503. After three of these the breaker opens, and the 503 comes at once.
{}

# See the stock and the breaker. A reservation with no order is released after {hold} s.
{curl} http://{controls}/state

{curl} http://{orders}/health",
        shop.inventory.address,
        order("order-1", widget),
        order("order-2", r#"{"sku":"gadget","quantity":4}"#),
        order("order-3", widget),
    );
    Ok(tokio::signal::ctrl_c().await?)
}

pub fn controls(shop: Arc<Shop>) -> Router {
    let router = Router::new().route("/mode/{mode}", put(set_mode)).route("/state", get(state));
    explaining(
        router.with_state(shop),
        "PUT /mode/{healthy,slow,overloaded,refusing} or GET /state",
    )
}

async fn set_mode(
    State(shop): State<Arc<Shop>>,
    mode: Result<Path<Mode>, PathRejection>,
) -> Result<Json<Value>, Problem> {
    let Path(mode) = mode?;
    match shop.inventory.set_mode(mode).await {
        Ok(()) => Ok(Json(json!({ "mode": mode }))),
        Err(error) => Err(Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error)),
    }
}

async fn state(State(shop): State<Arc<Shop>>) -> Json<Value> {
    let breaker = shop.orders.inventory.breaker.state().to_string();
    Json(json!({ "available": shop.inventory.available(), "breaker": breaker }))
}
