//! The scenarios, held to the claims that the example prints.

use std::time::{Duration, Instant};

use reqwest::{Method, StatusCode};
use retry_runtime::BreakerState;
use tokio::task::JoinSet;

use super::{meter_the_clock, status};
use crate::drill::ORDERS_PER_SECOND;
use crate::drill::report::Report;
use crate::drill::rows::{HEALTHY, HEALTHY_AGAIN, REFUSING, Row, SLOW, via};
use crate::inventory::Mode;
use crate::orders::Protection;
use crate::shop::Shop;

fn broken(row: &Row, report: &Report) -> Vec<&'static str> {
    row.claims.iter().filter(|claim| !(claim.holds)(report)).map(|claim| claim.text).collect()
}

async fn assert_hold(protection: Protection, rows: &[Row]) {
    meter_the_clock();
    let shop = Shop::start(protection).await.unwrap();
    for row in rows {
        let report = Report::measure(&shop, row.mode, ORDERS_PER_SECOND).await.unwrap();
        assert_eq!(broken(row, &report), [""; 0], "{}\n{report}", row.name);
    }
}

#[tokio::test(start_paused = true)]
async fn a_healthy_inventory_gets_one_request_for_each_order() {
    assert_hold(Protection::Guarded, &[HEALTHY]).await;
}

#[tokio::test(start_paused = true)]
async fn a_slow_inventory_is_spared_and_orders_fail_fast() {
    assert_hold(Protection::Guarded, &[SLOW]).await;
}

#[tokio::test(start_paused = true)]
async fn the_breaker_opens_on_refused_connections_and_closes_when_inventory_is_back() {
    assert_hold(Protection::Guarded, &[REFUSING, HEALTHY_AGAIN]).await;
}

#[tokio::test(start_paused = true)]
async fn a_dependency_keeps_an_overloaded_inventory_busy_with_useful_work() {
    assert_hold(Protection::Via, &[HEALTHY, via::OVERLOADED]).await;
}

#[tokio::test(start_paused = true)]
async fn a_dependency_spares_a_slow_inventory() {
    assert_hold(Protection::Via, &[via::SLOW]).await;
}

#[tokio::test(start_paused = true)]
async fn a_dependency_notices_soon_that_inventory_is_back() {
    assert_hold(Protection::Via, &[via::REFUSING, via::HEALTHY_AGAIN]).await;
}

#[tokio::test(start_paused = true)]
async fn plain_retries_quadruple_the_load_and_break_the_slow_row() {
    meter_the_clock();
    let shop = Shop::start(Protection::PlainRetries).await.unwrap();
    // The full rate would hold some 700 sockets, too near a common limit for one test of many.
    let report = Report::measure(&shop, Mode::Slow, ORDERS_PER_SECOND / 5).await.unwrap();
    assert_eq!(report.reached.total, 4 * report.orders.len(), "{report}");
    assert_eq!(
        broken(&SLOW, &report),
        [
            "within 450 ms",
            "nine in ten at once (50 ms)",
            "at most 20 calls in flight",
            "at most 50 requests reach Inventory",
        ]
    );
}

/// The count follows from the policy however the threads are scheduled: 20 slots, 2 more calls in
/// the slots of the first 2 that fail, 10 retries in the budget, and one probe a second. The load
/// comes in bursts, since on a starved machine an open loop would pile up until sockets ran out.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn on_the_real_clock_the_guards_bound_the_load_on_a_slow_inventory() {
    let shop = Shop::start(Protection::Guarded).await.unwrap();
    shop.inventory.set_mode(Mode::Slow).await.unwrap();
    let start = Instant::now();
    for burst in 0..3 {
        let order = |n| status(shop.order(&format!("{burst}-{n}"), "widget", 1));
        let orders: JoinSet<_> = (0..30).map(order).collect();
        let sent = Instant::now();
        assert_eq!(status(shop.request(Method::GET, "/health")).await, StatusCode::OK);
        assert_eq!(orders.join_all().await, [StatusCode::SERVICE_UNAVAILABLE; 30]);
        assert!(sent.elapsed() < Duration::from_millis(2900), "sooner than Inventory answers");
    }

    let probes = usize::try_from(start.elapsed().as_secs()).unwrap();
    let attempts = shop.orders.inventory.attempts.take();
    assert!(attempts.peak <= 20 && attempts.total <= 20 + 2 + 10 + probes, "{attempts:?}");
    assert_ne!(shop.orders.inventory.breaker.state(), BreakerState::Closed);
}
