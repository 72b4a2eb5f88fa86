//! The layer between a tonic client and its channel, against tonic-health over loopback.

use std::future::pending;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::HeaderMap;
use retry_runtime::{Breaker, BreakerState, Reason};
use tokio::time::sleep;
use tonic::body::Body;
use tonic::client::GrpcService;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Code, Request, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::util::BoxCloneSyncService;
use tower::{Layer, ServiceExt, service_fn};

use crate::hyper_and_axum::bound_socket;
use crate::scripted::{GiveUps, POLICY, ms};

#[derive(Clone)]
pub enum Step {
    Fail(Status),
    /// Serves the call after this many milliseconds.
    Slow(u64),
    Hang,
}
use Step::{Fail, Hang, Slow};

/// The headers of each call that a server got.
#[derive(Clone, Default)]
pub struct Calls(Arc<Mutex<Vec<HeaderMap>>>);

impl Calls {
    pub fn count(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    fn header(&self, name: &str) -> Vec<Option<String>> {
        let text = |headers: &HeaderMap| Some(headers.get(name)?.to_str().unwrap().to_owned());
        self.0.lock().unwrap().iter().map(text).collect()
    }

    /// The `grpc-timeout` of each, if it is between 0.1 and 100 s.
    fn timeouts(&self) -> Vec<Duration> {
        let micros = |text: Option<String>| text?.strip_suffix('u')?.parse().ok();
        let timeouts = self.header("grpc-timeout").into_iter();
        timeouts.map(|text| Duration::from_micros(micros(text).unwrap())).collect()
    }
}

/// A health server that first takes each of `steps`.
pub async fn serve(steps: Vec<Step>) -> (Channel, Calls) {
    let ((socket, address), calls) = (bound_socket(), Calls::default());
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_service_status("stock", tonic_health::ServingStatus::NotServing).await;
    let log = calls.clone();
    let scripted = service_fn(move |request: http::Request<Body>| {
        let (step, health) = (steps.get(log.count()).cloned(), health.clone());
        log.0.lock().unwrap().push(request.headers().clone());
        async move {
            match step {
                Some(Fail(status)) => return Ok(status.into_http()),
                Some(Slow(millis)) => sleep(ms(millis)).await,
                Some(Hang) => pending().await,
                None => {}
            }
            health.oneshot(request).await
        }
    });
    let incoming = TcpIncoming::from(socket.listen(16).unwrap());
    tokio::spawn(Server::builder().serve_with_incoming(scripted, incoming));
    (channel(address), calls)
}

fn channel(address: SocketAddr) -> Channel {
    Endpoint::try_from(format!("http://{address}")).unwrap().connect_lazy()
}

pub fn unavailable(times: usize) -> Vec<Step> {
    vec![Fail(Status::unavailable("restarting")); times]
}

pub fn stock() -> Request<HealthCheckRequest> {
    Request::new(HealthCheckRequest { service: "stock".into() })
}

fn stock_within(limit: Duration) -> Request<HealthCheckRequest> {
    let mut request = stock();
    request.set_timeout(limit);
    request
}

pub async fn check(
    channel: impl GrpcService<Body, ResponseBody = Body>,
    request: Request<HealthCheckRequest>,
) -> Result<ServingStatus, Code> {
    let reply = HealthClient::new(channel).check(request).await;
    reply.map(|reply| reply.get_ref().status()).map_err(|status| status.code())
}

pub const SERVED: Result<ServingStatus, Code> = Ok(ServingStatus::NotServing);

#[tokio::test]
async fn unavailable_is_retried_with_the_same_message_only_for_a_method_that_is_vouched_for() {
    for (method, expected, times) in [("Check", SERVED, 3), ("Other", Err(Code::Unavailable), 1)] {
        let (channel, calls) = serve(unavailable(2)).await;
        let layer = POLICY.builder().grpc_layer();
        let layer = layer.idempotent_if(move |request| request.uri().path().ends_with(method));
        assert_eq!(check(layer.layer(channel), stock()).await, expected);
        let numbers = [None, Some("1".to_owned()), Some("2".to_owned())];
        assert_eq!(calls.header("grpc-previous-rpc-attempts"), numbers[..times]);
        assert_eq!(calls.header("grpc-timeout"), vec![None; times]);
    }
}

#[tokio::test]
async fn a_pushback_sets_the_wait_and_proves_nothing() {
    let mut draining = Status::unavailable("draining");
    draining.metadata_mut().insert("grpc-retry-pushback-ms", 200.into());
    let (channel, calls) = serve(vec![Fail(draining); 2]).await;
    let layer = POLICY.builder().grpc_layer();
    assert_eq!(check(layer.layer(channel.clone()), stock()).await, Err(Code::Unavailable));
    assert_eq!(calls.count(), 1);

    let start = Instant::now();
    assert_eq!(check(layer.idempotent_if(|_| true).layer(channel), stock()).await, SERVED);
    assert!(start.elapsed() >= ms(208));
}

#[tokio::test]
async fn any_method_is_retried_while_the_channel_cannot_connect() {
    let ((_refusing, address), give_ups) = (bound_socket(), GiveUps::default());
    let layer = POLICY.builder().on_give_up(give_ups.hook()).grpc_layer();
    let reply = check(layer.layer(channel(address)), stock()).await;
    assert_eq!((reply, give_ups.seen()), (Err(Code::Unavailable), vec![(5, Reason::Exhausted)]));
}

#[tokio::test(start_paused = true)]
async fn a_requests_timeout_covers_all_attempts_and_never_lengthens_the_deadline() {
    let silent = service_fn(|_| pending::<Result<http::Response<Body>, Status>>());
    for (deadline, millis) in [(None, 200), (Some(ms(900)), 200), (Some(ms(120)), 120)] {
        let layer = POLICY.builder().timeout(ms(80)).deadline(deadline).grpc_layer();
        let (channel, start) =
            (layer.idempotent_if(|_| true).layer(silent), tokio::time::Instant::now());
        assert_eq!(check(channel, stock_within(ms(200))).await, Err(Code::DeadlineExceeded));
        assert_eq!(start.elapsed(), ms(millis));
    }
}

#[tokio::test]
async fn each_attempt_tells_the_server_the_time_that_is_left() {
    let (channel, calls) = serve(unavailable(2)).await;
    let channel = POLICY.builder().grpc_layer().idempotent_if(|_| true).layer(channel);
    assert_eq!(check(channel, stock_within(ms(30_000))).await, SERVED);
    let [first, second, third] = calls.timeouts()[..] else { panic!("{:?}", calls.timeouts()) };
    assert!((ms(20_000)..=ms(30_000)).contains(&first));
    assert!(second < first.saturating_sub(ms(7)) && third < second.saturating_sub(ms(15)));
}

#[tokio::test]
async fn an_inherited_limit_goes_onto_the_wire() {
    let (channel, calls) = serve(vec![]).await;
    let channel = POLICY.builder().grpc_layer().layer(channel);
    let call = || async { Ok::<_, Status>(check(channel.clone(), stock_within(ms(90_000))).await) };
    assert_eq!(POLICY.builder().deadline(ms(30_000)).run_async(call).await.unwrap(), SERVED);
    assert!((ms(20_000)..=ms(30_000)).contains(&calls.timeouts()[0]));
}

#[tokio::test]
async fn an_attempt_that_times_out_is_retried_whoever_notices_first() {
    let (channel, give_ups) = (serve(vec![Hang; 20]).await.0, GiveUps::default());
    let retry = POLICY.with_attempts(20).builder().timeout(ms(5)).on_give_up(give_ups.hook());
    let channel = retry.grpc_layer().idempotent_if(|_| true).layer(channel);
    assert_eq!(check(channel, stock()).await, Err(Code::DeadlineExceeded));
    assert_eq!(give_ups.seen(), [(20, Reason::Exhausted)]);
}

#[tokio::test]
async fn a_hedge_that_meets_the_first_attempts_work_does_not_win() {
    let (channel, calls) = serve(vec![Slow(500), Fail(Status::already_exists("done"))]).await;
    let layer = POLICY.with_attempts(2).builder().grpc_layer().idempotent_if(|_| true);
    assert_eq!(check(layer.hedge(ms(10)).layer(channel), stock()).await, SERVED);
    assert_eq!(calls.count(), 2);
}

#[tokio::test]
async fn a_stream_of_replies_is_retried_until_it_opens() {
    let (channel, calls) = serve(unavailable(1)).await;
    let channel = POLICY.builder().grpc_layer().idempotent_if(|_| true).layer(channel);
    let mut replies = HealthClient::new(channel).watch(stock()).await.unwrap().into_inner();
    assert_eq!(
        (Ok(replies.message().await.unwrap().unwrap().status()), calls.count()),
        (SERVED, 2)
    );
}

#[tokio::test]
async fn a_spawned_client_from_a_field_sends_once_behind_a_breaker() {
    static BREAKER: Breaker = Breaker::consecutive(1, ms(600_000));
    let steps = vec![Fail(Status::not_found("no")), Fail(Status::unavailable("down"))];
    let (channel, calls) = serve(steps).await;
    let layer = POLICY.builder().timeout(ms(30_000)).breaker(&BREAKER).grpc_layer();
    let channel = layer.idempotent_if(|_| true).send_once().layer(channel);
    let mut client = HealthClient::new(channel.clone());
    let mut kept = HealthClient::new(BoxCloneSyncService::new(channel));

    let task = tokio::spawn(async move {
        assert_eq!(client.check(stock()).await.unwrap_err().code(), Code::NotFound);
        assert_eq!(BREAKER.state(), BreakerState::Closed);
        assert_eq!(client.check(stock()).await.unwrap_err().code(), Code::Unavailable);
        kept.check(stock()).await.unwrap_err()
    });
    let refused = task.await.unwrap();
    assert_eq!(refused.code(), Code::Unavailable);
    assert!(refused.message().starts_with("the circuit breaker is open"));
    assert_eq!(calls.count(), 2);
}
