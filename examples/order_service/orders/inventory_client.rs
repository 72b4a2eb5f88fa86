//! How Order Service calls Inventory. The policy is the attribute on `reserve` or `reserve_via`.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::StatusCode;
use retry_runtime::classify::idempotent;
use retry_runtime::{Breaker, BreakerState, Budget, Bulkhead, Dependency, retry};
use tokio::time::Instant;

use super::reserve_error::ReserveError;
use crate::protocol::{IdempotencyKey, Item};
use crate::server;
use crate::traffic::Traffic;

pub struct InventoryClient {
    http: reqwest::Client,
    address: SocketAddr,
    dependency: Dependency,
    budget: Budget,
    slots: Bulkhead,
    pub breaker: Breaker,
    /// For the report: the attempts made, and each state that the breaker entered.
    pub attempts: Traffic,
    pub transitions: Arc<Mutex<Vec<(Instant, BreakerState)>>>,
}

impl InventoryClient {
    pub fn new(address: SocketAddr) -> reqwest::Result<Self> {
        let transitions = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&transitions);
        Ok(Self {
            http: server::client()?,
            address,
            dependency: Dependency::new("inventory", Duration::from_millis(400)),
            budget: Budget::new(0.2, 10),
            slots: Bulkhead::new(20),
            breaker: Breaker::consecutive(3, Duration::from_secs(1)).on_transition_with(
                move |change| log.lock().unwrap().push((Instant::now(), change.to)),
            ),
            attempts: Traffic::default(),
            transitions,
        })
    }

    /// The key makes it safe to repeat an attempt that timed out but took effect.
    #[retry(
        attempts = 2,
        timeout = "200ms",
        base = "8ms",
        when = idempotent::error,
        budget = self.budget,
        bulkhead = self.slots,
        breaker = self.breaker,
    )]
    pub async fn reserve(&self, key: &IdempotencyKey, item: &Item) -> Result<(), ReserveError> {
        self.send(key, item).await
    }

    /// The same call, told only how long an order can wait.
    #[retry(via = self.dependency, idempotent)]
    pub async fn reserve_via(&self, key: &IdempotencyKey, item: &Item) -> Result<(), ReserveError> {
        self.send(key, item).await
    }

    /// For contrast only: three retries at once, and no guards.
    #[retry(attempts = 4, timeout = "200ms", base = "0s", when = idempotent::error)]
    pub async fn reserve_unguarded(
        &self,
        key: &IdempotencyKey,
        item: &Item,
    ) -> Result<(), ReserveError> {
        self.send(key, item).await
    }

    async fn send(&self, key: &IdempotencyKey, item: &Item) -> Result<(), ReserveError> {
        let _in_flight = self.attempts.enter();
        let url = format!("http://{}/reservations/{key}", self.address);
        let response = self.http.put(url).json(item).send().await?;
        if response.status() == StatusCode::CONFLICT {
            return Err(ReserveError::Refused(response.json().await?));
        }
        match response.error_for_status()?.status() {
            StatusCode::NO_CONTENT => Ok(()),
            other => Err(ReserveError::Unexpected(other)),
        }
    }
}
