//! The layer between a tonic client and its channel, against tonic-health over loopback.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use axum::body::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use retry_runtime::{Breaker, BreakerState, Reason};
use tonic::body::Body;
use tonic::service::InterceptorLayer;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::util::BoxCloneService;
use tower::{BoxError, Layer, Service, ServiceExt, service_fn};

use crate::hyper_and_axum::bound_socket;
use crate::scripted::{GiveUps, POLICY, ms};

/// A health server that first answers with each of `failures`, and its count of calls.
async fn serve(failures: Vec<Status>) -> (Channel, Arc<AtomicUsize>) {
    let ((socket, address), calls) = (bound_socket(), Arc::new(AtomicUsize::new(0)));
    let count = Arc::clone(&calls);
    let fail_first = InterceptorLayer::new(move |request| {
        failures.get(count.fetch_add(1, SeqCst)).cloned().map_or(Ok(request), Err)
    });
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_service_status("stock", tonic_health::ServingStatus::NotServing).await;
    let incoming = TcpIncoming::from(socket.listen(16).unwrap());
    tokio::spawn(Server::builder().layer(fail_first).serve_with_incoming(health, incoming));
    (channel(address), calls)
}

fn channel(address: SocketAddr) -> Channel {
    Endpoint::try_from(format!("http://{address}")).unwrap().connect_lazy()
}

fn takes_collected(
    channel: Channel,
) -> BoxCloneService<Request<Full<Bytes>>, Response<Body>, tonic::transport::Error> {
    BoxCloneService::new(channel.map_request(|request: Request<_>| request.map(Body::new)))
}

/// Collects each request's body so that `retrying` can clone it, and checks the health of "stock".
async fn check_stock<S>(retrying: S) -> Result<ServingStatus, Code>
where
    S: Service<Request<Full<Bytes>>, Response = Response<Body>, Error: Into<BoxError>> + Clone,
{
    let collecting = service_fn(|request: Request<Body>| async {
        let (head, body) = request.into_parts();
        let body = Full::new(body.collect().await?.to_bytes());
        retrying.clone().oneshot(Request::from_parts(head, body)).await.map_err(Into::into)
    });
    let reply = HealthClient::new(collecting).check(stock()).await;
    reply.map(|reply| reply.get_ref().status()).map_err(|status| status.code())
}

fn stock() -> HealthCheckRequest {
    HealthCheckRequest { service: "stock".into() }
}

#[tokio::test]
async fn unavailable_is_retried_with_the_same_message_only_for_a_method_that_is_vouched_for() {
    let cases = [("Check", Ok(ServingStatus::NotServing), 3), ("Other", Err(Code::Unavailable), 1)];
    for (method, expected, times) in cases {
        let (channel, calls) = serve(vec![Status::unavailable("restarting"); 2]).await;
        let layer = POLICY.builder().grpc_layer();
        let layer = layer.idempotent_if(move |request| request.uri().path().ends_with(method));
        assert_eq!(check_stock(layer.layer(takes_collected(channel))).await, expected);
        assert_eq!(calls.load(SeqCst), times);
    }
}

#[tokio::test]
async fn a_vouched_method_is_retried_after_the_pushback_that_the_server_asks_for() {
    let mut draining = Status::unavailable("draining");
    draining.metadata_mut().insert("grpc-retry-pushback-ms", 200.into());
    let ((channel, _), start) = (serve(vec![draining]).await, Instant::now());
    let layer = POLICY.builder().grpc_layer().idempotent_if(|_| true);
    let service = layer.layer(takes_collected(channel));
    assert_eq!(check_stock(service).await, Ok(ServingStatus::NotServing));
    assert!(start.elapsed() >= ms(208));
}

#[tokio::test]
async fn any_method_is_retried_while_the_channel_cannot_connect() {
    let ((_refusing, address), give_ups) = (bound_socket(), GiveUps::default());
    let layer = POLICY.builder().on_give_up(give_ups.hook()).grpc_layer();
    let reply = check_stock(layer.layer(takes_collected(channel(address)))).await;
    assert_eq!((reply, give_ups.seen()), (Err(Code::Unavailable), vec![(5, Reason::Exhausted)]));
}

#[tokio::test]
async fn a_spawned_client_sends_tonics_own_body_once_behind_a_breaker() {
    static BREAKER: Breaker = Breaker::consecutive(1, ms(600_000));
    let (channel, calls) = serve(vec![Status::not_found("no"), Status::unavailable("down")]).await;
    let layer = POLICY.builder().timeout(ms(30_000)).breaker(&BREAKER).grpc_layer().send_once();
    let channel = channel.map_err(|error| Status::from_error(error.into()));
    let mut client = HealthClient::new(layer.layer(channel));

    let task = tokio::spawn(async move {
        assert_eq!(client.check(stock()).await.unwrap_err().code(), Code::NotFound);
        assert_eq!(BREAKER.state(), BreakerState::Closed);
        assert_eq!(client.check(stock()).await.unwrap_err().code(), Code::Unavailable);
        client.check(stock()).await.unwrap_err()
    });
    let refused = task.await.unwrap();
    assert_eq!(refused.code(), Code::Unavailable);
    assert!(refused.message().starts_with("the circuit breaker is open"));
    assert_eq!(calls.load(SeqCst), 2);
}
