//! One scenario's measurements.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{fmt, io, mem};

use reqwest::{Method, StatusCode};
use retry_runtime::BreakerState;
use tokio::time::Instant;

use super::load::{self, Reply, percentile};
use crate::inventory::Mode;
use crate::shop::Shop;
use crate::traffic::Counts;

const HEALTH_CHECKS_PER_SECOND: u32 = 25;

pub struct Report {
    pub orders: Vec<Reply>,
    pub health: Vec<Reply>,
    /// As Order Service saw them: each is a request, or a connection that was refused.
    pub attempts: Counts,
    /// As Inventory saw them. It goes on working on those that were abandoned.
    pub reached: Counts,
    pub transitions: Vec<(Duration, BreakerState)>,
}

impl Report {
    /// Puts Inventory in `mode`, and Order Service under load.
    pub async fn measure(shop: &Shop, mode: Mode, orders_per_second: u32) -> io::Result<Self> {
        shop.inventory.set_mode(mode).await?;
        let start = Instant::now();
        let (orders, health) = tokio::join!(
            load::send(orders_per_second, |n| shop.order(&format!("{mode:?}-{n}"), "widget", 1)),
            load::send(HEALTH_CHECKS_PER_SECOND, |_| shop.request(Method::GET, "/health")),
        );
        let client = &shop.orders.inventory;
        let transitions = mem::take(&mut *client.transitions.lock().unwrap());
        Ok(Self {
            orders,
            health,
            attempts: client.attempts.take(),
            reached: shop.inventory.take_requests(),
            transitions: transitions.into_iter().map(|(at, state)| (at - start, state)).collect(),
        })
    }

    pub fn all_orders_got(&self, status: StatusCode) -> bool {
        self.orders.iter().all(|reply| reply.status == Some(status))
    }

    pub fn placed(&self) -> usize {
        self.orders.iter().filter(|reply| reply.status == Some(StatusCode::CREATED)).count()
    }

    pub fn all_placed_from(&self, due: Duration) -> bool {
        let mut later = self.orders.iter().filter(|reply| reply.due >= due);
        later.all(|reply| reply.status == Some(StatusCode::CREATED))
    }

    pub fn breaker_entered(&self, state: BreakerState) -> bool {
        self.transitions.iter().any(|&(_, entered)| entered == state)
    }

    fn statuses(&self) -> String {
        let mut counts = BTreeMap::new();
        for reply in &self.orders {
            *counts.entry(reply.status).or_insert(0) += 1;
        }
        list(counts.iter().map(|(status, count)| {
            format!("{count} x {}", status.as_ref().map_or("no answer", StatusCode::as_str))
        }))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { orders, health, attempts, reached, transitions } = self;
        let [p50, p99, slowest] = [50, 99, 100].map(|percent| percentile(orders, percent));
        let lag = orders.iter().map(|reply| reply.lag).max().unwrap_or_default();
        let breaker = list(transitions.iter().map(|(at, state)| format!("{state} at {at:.2?}")));
        writeln!(f, "  orders      {}, sent at most {lag:.1?} late", self.statuses())?;
        writeln!(f, "  latency     p50 {p50:.1?}, p99 {p99:.1?}, slowest {slowest:.1?}")?;
        writeln!(f, "  /health     p99 {:.1?}", percentile(health, 99))?;
        writeln!(f, "  attempts    {}, peak in flight {}", attempts.total, attempts.peak)?;
        writeln!(
            f,
            "  Inventory   got {} requests, peak in progress {}",
            reached.total, reached.peak
        )?;
        write!(f, "  breaker     {breaker}")
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.reduce(|list, item| format!("{list}, {item}")).unwrap_or_else(|| "no transitions".into())
}
