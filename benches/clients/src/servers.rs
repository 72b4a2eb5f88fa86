//! The healthy servers.

use std::net::Ipv4Addr;

use anyhow::Result;
use axum::body::Bytes;
use tokio::net::TcpListener;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

/// Starts an HTTP server on loopback, and gives its URL.
pub async fn http() -> Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}/stock/7", listener.local_addr()?);
    let shop = axum::Router::new().fallback(async |_: Bytes| "one teapot");
    tokio::spawn(axum::serve(listener, shop).into_future());
    Ok(url)
}

/// The same for gRPC's health service.
pub fn grpc() -> Result<String> {
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into())?.with_nodelay(Some(true));
    let url = format!("http://{}", incoming.local_addr()?);
    let (_, health) = tonic_health::server::health_reporter();
    tokio::spawn(Server::builder().serve_with_incoming(health, incoming));
    Ok(url)
}
