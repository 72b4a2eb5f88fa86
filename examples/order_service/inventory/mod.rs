//! Inventory: the dependency, which can be made to misbehave.

mod expiry;
mod stock;

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::put;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio::time::sleep;

pub use self::stock::HOLD_FOR;
use self::stock::Stock;
use crate::protocol::{IdempotencyKey, Item};
use crate::server::{self, Port};
use crate::traffic::{Counts, Traffic};

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Answers in 40 ms.
    Healthy,
    /// Reserves at once, but answers after 3 s: the worst case for a caller that gives up.
    Slow,
    /// Has four workers for a queue of requests, and so can answer 100 a second.
    Overloaded,
    /// Its port is closed.
    Refusing,
}

pub struct Inventory {
    pub address: SocketAddr,
    port: tokio::sync::Mutex<Port>,
    warehouse: Arc<Warehouse>,
}

struct Warehouse {
    stock: Arc<Stock>,
    /// How long a request takes, and whether it needs one of the few workers.
    work: Mutex<(Duration, bool)>,
    workers: Semaphore,
    requests: Traffic,
}

impl Inventory {
    /// `orders` is the service to ask whether a reservation has an order.
    pub async fn start(orders: SocketAddr) -> anyhow::Result<Self> {
        let stock = Arc::new(Stock::of(&[("widget", 1_000_000), ("gadget", 3)]));
        tokio::spawn(expiry::run(Arc::downgrade(&stock), server::client()?, orders));
        let warehouse = Arc::new(Warehouse {
            stock,
            work: Mutex::default(),
            workers: Semaphore::new(4),
            requests: Traffic::default(),
        });
        let port = Port::any()?;
        let inventory = Self { address: port.address, port: port.into(), warehouse };
        inventory.set_mode(Mode::Healthy).await?;
        Ok(inventory)
    }

    pub async fn set_mode(&self, mode: Mode) -> io::Result<()> {
        let mut port = self.port.lock().await;
        let work = match mode {
            Mode::Healthy => (Duration::from_millis(40), false),
            Mode::Slow => (Duration::from_secs(3), false),
            Mode::Overloaded => (Duration::from_millis(40), true),
            Mode::Refusing => {
                port.close().await;
                return Ok(());
            }
        };
        *self.warehouse.work.lock().unwrap() = work;
        let router = Router::new().route("/reservations/{key}", put(reserve));
        port.open(router.with_state(Arc::clone(&self.warehouse)))
    }

    pub fn available(&self) -> BTreeMap<String, u32> {
        self.warehouse.stock.available()
    }

    /// The requests that arrived since this was last asked.
    pub fn take_requests(&self) -> Counts {
        self.warehouse.requests.take()
    }
}

async fn reserve(
    State(warehouse): State<Arc<Warehouse>>,
    Path(key): Path<IdempotencyKey>,
    Json(item): Json<Item>,
) -> Response {
    // A task of its own: like most real work, it goes on after the caller has hung up.
    let work = tokio::spawn(async move {
        let _working = warehouse.requests.enter();
        let outcome = warehouse.stock.reserve(key, item);
        let (latency, needs_worker) = *warehouse.work.lock().unwrap();
        let _worker = if needs_worker { warehouse.workers.acquire().await.ok() } else { None };
        sleep(latency).await;
        outcome
    });
    match work.await {
        Ok(Ok(())) => StatusCode::NO_CONTENT.into_response(),
        Ok(Err(refusal)) => (StatusCode::CONFLICT, Json(refusal)).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
