//! A tonic client, against a tonic server.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use retry_runtime::classify::{self, idempotent};
use retry_runtime::{Verdict, retry};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tonic::codegen::BoxStream;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::servers::{ClosedPort, NoSuchHost};
use crate::{ANSWER, LASTING, MAY_HAVE_RUN, NO_EFFECT, QUICK, both};

enum Step {
    Succeed,
    Fail(Status),
    Hang,
}

/// A health service that takes one step for each call.
struct Scripted {
    steps: Vec<Step>,
    calls: AtomicUsize,
    hanging: Notify,
}

#[tonic::async_trait]
impl Health for Scripted {
    type WatchStream = BoxStream<HealthCheckResponse>;

    async fn check(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> tonic::Result<Response<HealthCheckResponse>> {
        match &self.steps[self.calls.fetch_add(1, SeqCst)] {
            Step::Succeed => Ok(Response::new(HealthCheckResponse::default())),
            Step::Fail(status) => Err(status.clone()),
            Step::Hang => {
                self.hanging.notify_one();
                std::future::pending().await
            }
        }
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> tonic::Result<Response<Self::WatchStream>> {
        Err(Status::unimplemented("these tests only check"))
    }
}

fn serve(steps: impl IntoIterator<Item = Step>) -> (SocketAddr, Arc<Scripted>) {
    let steps = steps.into_iter().collect();
    let service = Arc::new(Scripted { steps, calls: 0.into(), hanging: Notify::new() });
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let address = incoming.local_addr().unwrap();
    let health = HealthServer::from_arc(service.clone());
    tokio::spawn(Server::builder().serve_with_incoming(health, incoming));
    (address, service)
}

pub fn endpoint(address: SocketAddr) -> Endpoint {
    format!("http://{address}").parse().unwrap()
}

pub async fn check(channel: &Channel) -> tonic::Result<()> {
    HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await.map(drop)
}

#[retry(policy = QUICK, when = when)]
async fn check_again(address: SocketAddr, when: fn(&Status) -> Verdict) -> tonic::Result<()> {
    check(&endpoint(address).connect_lazy()).await
}

fn pushback(milliseconds: i32) -> Step {
    let mut status = Status::unavailable("draining");
    status.metadata_mut().insert("grpc-retry-pushback-ms", milliseconds.into());
    Step::Fail(status)
}

#[tokio::test]
async fn of_the_codes_that_a_server_sends_only_unavailable_is_transient() {
    use Code::{Cancelled, DataLoss, DeadlineExceeded, Internal, ResourceExhausted, Unknown};

    let codes = (1..=16).map(Code::from_i32);
    let (address, _) = serve(codes.clone().map(|code| Step::Fail(Status::new(code, ""))));
    let channel = endpoint(address).connect_lazy();
    for code in codes {
        let verdicts = match code {
            Code::Unavailable => MAY_HAVE_RUN,
            Cancelled | DataLoss | DeadlineExceeded | Internal | ResourceExhausted | Unknown => {
                LASTING
            }
            _ => ANSWER,
        };
        let status = check(&channel).await.unwrap_err();
        assert_eq!((status.code(), both!(tonic_error(&status))), (code, verdicts));
        let response = status.into_http::<()>();
        assert_eq!(both!(tonic_response(&response)), verdicts, "{code}");
    }
}

#[test]
fn a_response_with_no_grpc_status_is_judged_as_http() {
    let response = |status| http::Response::builder().status(status).body(()).unwrap();
    assert_eq!(both!(tonic_response(&response(200))), ANSWER);
    assert_eq!(both!(tonic_response(&response(502))), MAY_HAVE_RUN);
}

#[tokio::test]
async fn a_refused_connection_took_no_effect_whether_the_channel_is_lazy_or_not() {
    let closed = ClosedPort::new();
    let endpoint = endpoint(closed.address());
    let lazy = check(&endpoint.connect_lazy()).await.unwrap_err();
    let eager = endpoint.connect().await.unwrap_err();
    assert_eq!([both!(tonic_error(&lazy)), both!(tonic_error(&eager))], [NO_EFFECT; 2]);
    let report = anyhow::Error::new(lazy).context("while checking");
    assert_eq!(both!(tonic_error(&report)), NO_EFFECT);
}

#[tokio::test]
async fn a_bare_unavailable_is_repeated_only_when_idempotent() {
    let steps = || [Step::Fail(Status::unavailable("lost the database halfway")), Step::Succeed];
    assert!(check_again(serve(steps()).0, classify::tonic_error).await.is_err());
    assert!(check_again(serve(steps()).0, idempotent::tonic_error).await.is_ok());
}

#[tokio::test]
async fn a_pushback_is_waited_out_and_a_negative_one_stops_the_call() {
    let (address, service) = serve([pushback(150), pushback(-1), Step::Succeed]);
    let start = Instant::now();
    assert!(check_again(address, idempotent::tonic_error).await.is_err());
    assert!(start.elapsed() >= Duration::from_millis(150));
    assert_eq!(service.calls.load(SeqCst), 2);
}

#[tokio::test]
async fn a_connection_lost_in_the_middle_of_a_call_may_have_run() {
    let (address, service) = serve([Step::Hang]);
    let relay = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let channel = endpoint(relay.local_addr().unwrap()).connect_lazy();
    let cut_once_the_call_runs = async {
        let (mut client, _) = relay.accept().await.unwrap();
        let mut server = TcpStream::connect(address).await.unwrap();
        tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut client, &mut server) => {}
            () = service.hanging.notified() => {}
        }
    };
    let (result, ()) = tokio::join!(check(&channel), cut_once_the_call_runs);
    let status = result.unwrap_err();
    assert_eq!(service.calls.load(SeqCst), 1);
    assert_eq!(both!(tonic_error(&status)), MAY_HAVE_RUN, "{status:?}");
}

#[tokio::test]
async fn an_unavailable_from_a_missed_keep_alive_may_have_run() {
    let (silent, soon) = (crate::servers::Server::silent(), Duration::from_millis(20));
    let endpoint =
        endpoint(silent.address).http2_keep_alive_interval(soon).keep_alive_timeout(soon);
    let status = check(&endpoint.connect_lazy()).await.unwrap_err();
    assert_eq!((status.code(), both!(tonic_error(&status))), (Code::Unavailable, MAY_HAVE_RUN));
}

#[tokio::test]
async fn the_channels_timeout_may_have_run() {
    let channel = endpoint(serve([Step::Hang]).0).timeout(Duration::from_millis(30)).connect_lazy();
    let status = check(&channel).await.unwrap_err();
    assert_eq!((status.code(), both!(tonic_error(&status))), (Code::Cancelled, MAY_HAVE_RUN));
}

#[tokio::test]
async fn a_pushback_does_not_make_the_plain_form_repeat_a_handlers_work() {
    let (address, service) = serve([pushback(1), Step::Succeed]);
    assert!(check_again(address, classify::error).await.is_err());
    assert_eq!(service.calls.load(SeqCst), 1);
}

#[tokio::test]
async fn a_servers_retry_info_is_waited_out() {
    use tonic_types::{ErrorDetails, StatusExt};

    let details = ErrorDetails::with_retry_info(Some(Duration::from_millis(150)));
    let quota = Status::with_error_details(Code::ResourceExhausted, "over quota", details);
    let (address, start) = (serve([Step::Fail(quota), Step::Succeed]).0, Instant::now());
    check_again(address, idempotent::error).await.unwrap();
    assert!(start.elapsed() >= Duration::from_millis(150));
}

#[tokio::test]
async fn a_failed_lookup_took_no_effect() {
    let endpoint = Endpoint::from_static("http://inventory.invalid");
    let status = check(&endpoint.connect_with_connector_lazy(NoSuchHost::connector())).await;
    assert_eq!(both!(error(status.as_ref().unwrap_err())), NO_EFFECT, "{status:?}");
}

#[tokio::test]
async fn an_endpoint_that_is_no_address_is_final() {
    let status = check(&Endpoint::from_static("/relative").connect_lazy()).await.unwrap_err();
    assert_eq!(both!(error(&status)), ANSWER, "{status:?}");
    let error = Endpoint::from_shared("not a uri").unwrap_err();
    assert_eq!(both!(error(&error)), ANSWER, "{error:?}");
}
