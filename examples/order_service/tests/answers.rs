//! What a customer is told.

use std::collections::BTreeSet;
use std::sync::Arc;

use reqwest::{Method, RequestBuilder, Response, StatusCode};
use retry_runtime::BreakerState;
use serde_json::Value;

use super::{shop_with, status};
use crate::inventory::Mode;
use crate::serve::controls;
use crate::server::{self, Port};

async fn assert_problem(response: Response, status: u16, mentions: &str) {
    assert_eq!(response.status(), status, "{mentions}");
    assert_eq!(response.headers()["Content-Type"], "application/problem+json");
    let problem: Value = response.json().await.unwrap();
    assert_eq!(problem["status"], status);
    assert!(problem["detail"].as_str().unwrap().contains(mentions), "{problem}");
}

async fn assert_rejected(request: RequestBuilder, status: u16, mentions: &str) {
    assert_problem(request.send().await.unwrap(), status, mentions).await;
}

#[tokio::test(start_paused = true)]
async fn an_outage_is_a_503_with_a_jittered_retry_after() {
    let shop = shop_with(Mode::Refusing).await;
    let mut hints = BTreeSet::new();
    for _ in 0..100 {
        let response = shop.order("a", "widget", 1).send().await.unwrap();
        hints.insert(response.headers()["Retry-After"].to_str().unwrap().to_owned());
        assert_problem(response, 503, "same Idempotency-Key").await;
    }
    assert_eq!(Vec::from_iter(hints), ["1", "2", "3", "4"]);
}

#[tokio::test(start_paused = true)]
async fn out_of_stock_is_a_409_that_is_neither_retried_nor_held_against_inventory() {
    let shop = shop_with(Mode::Healthy).await;
    for key in ["a", "b", "c", "d", "e"] {
        assert_rejected(shop.order(key, "gadget", 4), 409, "out of stock: 3 left").await;
    }
    assert_eq!(shop.inventory.take_requests().total, 5);
    assert_eq!(shop.orders.inventory.breaker.state(), BreakerState::Closed);
    assert_eq!(status(shop.order("f", "gadget", 3)).await, StatusCode::CREATED);
}

#[tokio::test(start_paused = true)]
async fn a_bad_request_is_told_what_is_wrong_and_never_reaches_inventory() {
    let shop = shop_with(Mode::Healthy).await;
    let post = || shop.request(Method::POST, "/api/orders");
    let with_body = |body| shop.order("a", "", 0).body(body);
    for (request, status, mentions) in [
        (post(), 400, "add an Idempotency-Key"),
        (shop.order("../a", "widget", 1), 400, "letters, digits"),
        (shop.order("", "widget", 1), 400, "1 to 64"),
        (post().header("Idempotency-Key", "a").body("{}"), 415, "application/json"),
        (with_body("{"), 400, "EOF"),
        (with_body(r#"{"sku":"widget"}"#), 422, "quantity"),
        (with_body(r#"{"sku":"widget","qty":1}"#), 422, "qty"),
        (shop.order("a", "widget", 0), 422, "nonzero"),
        (shop.order("a", &"w".repeat(65), 1), 422, "64 bytes"),
        (shop.request(Method::GET, "/api/orders"), 405, "POST /api/orders"),
        (shop.request(Method::GET, "/api/orders/a.b"), 400, "letters, digits"),
        (shop.request(Method::GET, "/"), 404, "POST /api/orders"),
    ] {
        assert_rejected(request, status, mentions).await;
    }
    assert_eq!(shop.inventory.take_requests().total, 0);
    assert_rejected(shop.order("a", "gizmo", 1), 422, "no such sku").await;
}

#[tokio::test(start_paused = true)]
async fn the_controls_change_inventorys_mode() {
    let shop = Arc::new(shop_with(Mode::Healthy).await);
    let mut port = Port::any().unwrap();
    port.open(controls(Arc::clone(&shop))).unwrap();
    let set = |mode| server::client().unwrap().put(format!("http://{}/mode/{mode}", port.address));

    for (key, mode, answer) in
        [("a", "healthy", 201), ("b", "refusing", 503), ("c", "healthy", 201)]
    {
        assert_eq!(status(set(mode)).await, StatusCode::OK);
        assert_eq!(status(shop.order(key, "widget", 1)).await, answer, "{mode}");
    }
    assert_rejected(set("fast"), 400, "`healthy`, `slow`, `overloaded`, `refusing`").await;
}
