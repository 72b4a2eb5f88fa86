//! Order Service: it confirms an order only once Inventory has reserved its stock.

mod answer;
mod book;
mod inventory_client;
mod reserve_error;

use std::sync::Arc;

use axum::extract::rejection::{JsonRejection, PathRejection};
use axum::extract::{Path, State};
use axum::http::header::LOCATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};

use self::book::{Book, Order, Standing};
pub use self::inventory_client::InventoryClient;
use self::reserve_error::ReserveError;
use crate::problem::{Problem, explaining};
use crate::protocol::{IdempotencyKey, Item, Refusal};

#[derive(Clone, Copy, Debug)]
pub enum Protection {
    Guarded,
    Via,
    PlainRetries,
}

pub struct Orders {
    pub inventory: InventoryClient,
    protection: Protection,
    book: Book,
}

impl Orders {
    pub fn new(inventory: InventoryClient, protection: Protection) -> Arc<Self> {
        Arc::new(Self { inventory, protection, book: Book::default() })
    }

    pub fn router(self: &Arc<Self>) -> Router {
        let router = Router::new()
            .route("/api/orders", post(create))
            .route("/api/orders/{key}", get(show))
            .route("/health", get("ok"))
            .with_state(Arc::clone(self));
        explaining(router, "POST /api/orders, GET /api/orders/{key} or GET /health")
    }

    async fn place(&self, key: &IdempotencyKey, item: Item) -> Result<Order, ReserveError> {
        if let Standing::Placed(order) = self.book.standing(key) {
            let reused = ReserveError::Refused(Refusal::KeyReused);
            return if order.item == item { Ok(order) } else { Err(reused) };
        }
        let draft = self.book.draft(key);
        match self.protection {
            Protection::Guarded => self.inventory.reserve(key, &item).await?,
            Protection::Via => self.inventory.reserve_via(key, &item).await?,
            Protection::PlainRetries => self.inventory.reserve_unguarded(key, &item).await?,
        }
        Ok(draft.place(item))
    }
}

async fn create(
    State(orders): State<Arc<Orders>>,
    headers: HeaderMap,
    item: Result<Json<Item>, JsonRejection>,
) -> Result<Response, Problem> {
    let key = key_of(&headers).map_err(|why| Problem::new(StatusCode::BAD_REQUEST, why))?;
    let Json(item) = item?;
    // Inventory would reject a huge body, and that would look like an outage.
    if item.sku.len() > 64 {
        return Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "a sku is at most 64 bytes"));
    }
    let created =
        |order| (StatusCode::CREATED, [(LOCATION, format!("/api/orders/{key}"))], Json(order));
    Ok(orders.place(&key, item).await.map(created).into_response())
}

fn key_of(headers: &HeaderMap) -> Result<IdempotencyKey, &'static str> {
    let header = headers
        .get("Idempotency-Key")
        .ok_or("add an Idempotency-Key header: a new value for each order, such as a UUID")?;
    String::from_utf8_lossy(header.as_bytes()).trim_matches('"').to_owned().try_into()
}

async fn show(
    State(orders): State<Arc<Orders>>,
    key: Result<Path<IdempotencyKey>, PathRejection>,
) -> Result<Response, Problem> {
    match orders.book.standing(&key?.0) {
        Standing::Placed(order) => Ok(Json(order).into_response()),
        Standing::Pending => Ok(StatusCode::ACCEPTED.into_response()),
        Standing::Absent => Err(Problem::new(StatusCode::NOT_FOUND, "no order has this key")),
    }
}
