//! The reqwest client and the gRPC layer under a dependency.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use http::{Method, StatusCode, Uri};
use retry_runtime::{Dependency, DependencySettings};
use tokio::time::Instant;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_health::pb::health_client::HealthClient;
use tower::{Layer, service_fn};

use crate::grpc::{SERVED, Step, check, serve, stock, unavailable};
use crate::hyper_and_axum::bound_socket;
use crate::scripted::{POLICY, ms};

/// Enough healthy calls for a dependency to know how long they take.
const LESSONS: usize = 100;

fn dependency() -> Arc<Dependency> {
    Arc::new(Dependency::new("stock", ms(20_000)))
}

fn settings() -> reqwest::ClientBuilder {
    reqwest::Client::builder().no_proxy()
}

/// A server that answers each request by its number, or hangs on `None`, and its count of them.
fn serve_http(status: fn(usize) -> Option<u16>) -> (String, Arc<AtomicUsize>) {
    let ((socket, address), hits) = (bound_socket(), Arc::new(AtomicUsize::new(0)));
    let count = Arc::clone(&hits);
    let server =
        axum::Router::new().fallback(async move || match status(count.fetch_add(1, SeqCst)) {
            Some(status) => StatusCode::from_u16(status).unwrap(),
            None => pending().await,
        });
    tokio::spawn(axum::serve(socket.listen(16).unwrap(), server).into_future());
    (format!("http://{address}"), hits)
}

#[tokio::test]
async fn the_method_still_picks_the_form() {
    for (method, status, times) in [(Method::GET, 200, 2), (Method::POST, 503, 1)] {
        let (url, hits) = serve_http(|hit| Some([503, 200][hit]));
        let client = POLICY.builder().via(dependency()).reqwest_client(settings()).unwrap();
        assert_eq!(client.request(method, url).send().await.unwrap().status(), status);
        assert_eq!(hits.load(SeqCst), times);
    }
    for (is_vouched, expected) in [(true, SERVED), (false, Err(Code::Unavailable))] {
        let layer = POLICY.builder().via(dependency()).grpc_layer();
        let channel = layer.idempotent_if(move |_| is_vouched).layer(serve(unavailable(1)).await.0);
        assert_eq!(check(channel, stock()).await, expected);
    }
}

#[tokio::test]
async fn a_host_that_throttles_holds_only_its_own_requests() {
    static HOSTS: Dependency = Dependency::new("hosts", ms(20_000));
    let ((socket, address), (healthy, _)) = (bound_socket(), serve_http(|_| Some(200)));
    let busy = async || (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "50")]);
    let busy = axum::Router::new().fallback(busy);
    tokio::spawn(axum::serve(socket.listen(16).unwrap(), busy).into_future());

    let client = HOSTS.builder().reqwest_layer().key_by_host().client(settings()).unwrap();
    let get = async |url: &str| client.get(url).send().await.map(|response| response.status());
    let busy = format!("http://user:secret@{address}/stock");
    assert_eq!(get(&busy).await.unwrap(), 429);
    assert!(get(&busy).await.unwrap_err().is_middleware());
    assert_eq!(get(&healthy).await.unwrap(), 200);

    let status = HOSTS.status();
    let troubled: Vec<_> = status.troubled.iter().map(|key| key.key.clone()).collect();
    assert_eq!((status.keys, troubled), (2, vec![Some(address.to_string())]));
}

#[tokio::test]
async fn grpc_calls_are_kept_apart_by_their_origin() {
    static HOSTS: Dependency = Dependency::new("hosts", ms(20_000));
    let channel = HOSTS.builder().grpc_layer().key_by_host().layer(serve(vec![]).await.0);
    for origin in ["http://east.test", "http://west.test", "http://east.test"] {
        let mut client = HealthClient::with_origin(channel.clone(), Uri::from_static(origin));
        tokio::spawn(async move { client.check(stock()).await }).await.unwrap().unwrap();
    }
    assert_eq!((HOSTS.status().keys, HOSTS.status().counts.answered), (2, 3));
}

#[tokio::test(start_paused = true)]
async fn a_grpc_call_ends_at_the_nearer_of_its_own_timeout_and_the_dependencys_deadline() {
    let silent = service_fn(|_| pending::<Result<http::Response<Body>, Status>>());
    for (own, millis) in [(200, 200), (5000, 1000)] {
        let (dependency, mut request, start) = (dependency(), stock(), Instant::now());
        dependency.reconfigure(DependencySettings::default().with_deadline(ms(1000)));
        request.set_timeout(ms(own));
        let channel = POLICY.builder().via(dependency).grpc_layer().layer(silent);
        assert_eq!(check(channel, request).await, Err(Code::DeadlineExceeded));
        assert_eq!(start.elapsed(), ms(millis));
    }
}

#[tokio::test]
async fn a_learnt_hedge_saves_a_request_that_hangs() {
    static STOCK: Dependency = Dependency::new("stock", ms(20_000));
    let (url, _) = serve_http(|hit| (hit != LESSONS).then_some(200));
    let client = STOCK.builder().reqwest_layer().hedge(None).client(settings()).unwrap();
    for _ in 0..=LESSONS {
        assert_eq!(client.get(&url).send().await.unwrap().status(), 200);
    }
    assert!(STOCK.status().counts.hedges >= 1);
}

#[tokio::test]
async fn a_learnt_hedge_saves_a_grpc_call_that_hangs() {
    static STOCK: Dependency = Dependency::new("stock", ms(20_000));
    let (channel, _) = serve([vec![Step::Slow(0); LESSONS], vec![Step::Hang]].concat()).await;
    let channel = STOCK.builder().grpc_layer().idempotent_if(|_| true).hedge(None).layer(channel);
    for _ in 0..=LESSONS {
        assert_eq!(check(channel.clone(), stock()).await, SERVED);
    }
    assert!(STOCK.status().counts.hedges >= 1);
}
