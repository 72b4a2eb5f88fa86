//! Calls a gRPC server that is slow to start: `cargo run --example tonic --features grpc`.

use std::net::Ipv4Addr;
use std::time::Duration;

use retry_runtime::classify::idempotent;
use retry_runtime::retry;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

// A timeout becomes a `DEADLINE_EXCEEDED` status, with the `Aborted` as its source.
#[retry(attempts = 10, timeout = "200ms", when = idempotent::error,
        on_retry = |event| println!("failed: {:?}", event.error().map(tonic::Status::code)))]
async fn check(client: &mut HealthClient<Channel>) -> tonic::Result<HealthCheckResponse> {
    Ok(client.check(HealthCheckRequest::default()).await?.into_inner())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let url = format!("http://{}", incoming.local_addr()?);
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        let (_reporter, health) = tonic_health::server::health_reporter();
        Server::builder().serve_with_incoming(health, incoming).await
    });

    let mut client = HealthClient::new(Channel::from_shared(url)?.connect_lazy());
    println!("{:?}", check(&mut client).await?.status());
    Ok(())
}
