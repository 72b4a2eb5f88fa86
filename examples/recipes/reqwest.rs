//! A reqwest client that retries: `cargo run --example reqwest --features web`.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use reqwest::{Client, Method, StatusCode};
use retry_runtime::Policy;
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}/order", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(unsteady_shop)).into_future());

    let retry = Policy::DEFAULT.builder().timeout(Duration::from_secs(2));
    let client = retry.reqwest_client(Client::builder().no_proxy())?;

    // A 429 is a refusal, so even a POST is sent again. After a 502 the order may have been placed.
    println!("a POST ends with {}", client.post(&url).send().await?.status());
    // With a key, the shop can tell a second copy from a second order.
    let keyed = client.post(&url).header("idempotency-key", "order-7");
    println!("a POST with a key ends with {}", keyed.send().await?.status());
    Ok(())
}

async fn unsteady_shop(method: Method) -> Response {
    static SEEN: AtomicU32 = AtomicU32::new(0);
    let response = match SEEN.fetch_add(1, Relaxed) {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response(),
        1 | 2 => StatusCode::BAD_GATEWAY.into_response(),
        _ => StatusCode::CREATED.into_response(),
    };
    println!("  shop: {method} gets {}", response.status());
    response
}
