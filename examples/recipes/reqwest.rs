//! Reads from a shop until it works: `cargo run --example reqwest --features web`.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use axum::response::IntoResponse;
use reqwest::{Client, Response, StatusCode};
use retry_runtime::classify::idempotent;
use retry_runtime::{Aborted, Classify, retry};
use tokio::net::TcpListener;

// reqwest's error cannot hold the `Aborted` of a timeout, so the enum holds either.
#[derive(Debug, thiserror::Error, Classify)]
enum Error {
    #[error(transparent)]
    Http(#[from] reqwest::Error),
    #[error(transparent)]
    Aborted(#[from] Aborted),
}

// `when_ok` sees the headers, and so obeys `Retry-After`. `error_for_status()` would drop them.
#[retry(attempts = 5, timeout = "500ms",
        when = idempotent::error, when_ok = idempotent::reqwest_response,
        on_retry = |event| println!("attempt {} failed; waiting {:.1?}", event.attempt(), event.wait()))]
async fn read_order(client: &Client, url: &str) -> Result<Response, Error> {
    Ok(client.get(url).send().await?)
}

async fn unsteady_shop() -> axum::response::Response {
    static SEEN: AtomicU32 = AtomicU32::new(0);
    match SEEN.fetch_add(1, Relaxed) {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response(),
        1 => std::future::pending().await,
        _ => "one teapot".into_response(),
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}/order", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(unsteady_shop)).into_future());

    let client = Client::builder().no_proxy().build()?;
    println!("read: {}", read_order(&client, &url).await?.error_for_status()?.text().await?);
    Ok(())
}
