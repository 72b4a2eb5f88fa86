//! Calls a gRPC server that is slow to start: `cargo run --example tonic --features grpc`.

use std::net::Ipv4Addr;
use std::time::Duration;

use retry_runtime::{Policy, RetryEvent};
use tonic::Status;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tower::Layer;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let channel =
        Channel::from_shared(format!("http://{}", incoming.local_addr()?))?.connect_lazy();
    tokio::spawn(async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        let (_reporter, health) = tonic_health::server::health_reporter();
        Server::builder().serve_with_incoming(health, incoming).await
    });

    // A call that timed out may have run, so it is repeated only because the layer vouches for it.
    let layer = (Policy::DEFAULT.with_attempts(10).builder())
        .timeout(Duration::from_millis(200))
        .on_retry(|event: &RetryEvent<'_, Status>| println!("attempt {} failed", event.attempt()))
        .grpc_layer()
        .idempotent_if(|request| request.uri().path().ends_with("/Check"));
    let mut client = HealthClient::new(layer.layer(channel));

    // This limit covers all of the attempts together.
    let mut request = tonic::Request::new(HealthCheckRequest::default());
    request.set_timeout(Duration::from_secs(10));
    println!("{:?}", client.check(request).await?.get_ref().status());
    Ok(())
}
