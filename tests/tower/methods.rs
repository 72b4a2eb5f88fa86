//! The HTTP layer: a request's method decides what is sent again.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use http::{Method, Request, Response, Version};
use retry_runtime::{Breaker, BreakerState};
use tower::util::BoxCloneService;
use tower::{Layer, ServiceExt};

use crate::scripted::Step::{Hang, Succeed};
use crate::scripted::{POLICY, Scripted, ms, with_and_without_limits};

type Server<B = ()> = Scripted<Request<B>>;

#[derive(Clone, Copy, Debug)]
enum Answer {
    Status(u16),
    /// A 503 that asks for a wait of one second.
    Later,
    Error(ErrorKind),
}
use Answer::{Error, Later, Status};

/// `server`, giving `answer` to every request that does not hang.
fn answering<B: Send + 'static>(
    server: &Server<B>,
    answer: Answer,
) -> BoxCloneService<Request<B>, Response<()>, io::Error> {
    BoxCloneService::new(server.clone().map_err(io::Error::other).map_result(
        move |_| match answer {
            Status(status) => Ok(Response::builder().status(status).body(()).unwrap()),
            Later => Ok(Response::builder().status(503).header("retry-after", 1).body(()).unwrap()),
            Error(kind) => Err(io::Error::from(kind)),
        },
    ))
}

fn request(method: &str) -> Request<()> {
    Request::builder().method(method).body(()).unwrap()
}

#[tokio::test(start_paused = true)]
async fn what_may_have_run_is_repeated_only_for_an_idempotent_method() {
    let idempotent = ["GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "PUT", "DELETE"];
    let attempts_by_answer = [
        (Status(200), 1, 1),
        (Status(404), 1, 1),
        (Status(429), 5, 5),
        (Status(500), 5, 1),
        (Status(503), 5, 1),
        (Later, 5, 1),
        (Error(ErrorKind::ConnectionRefused), 5, 5),
        (Error(ErrorKind::ConnectionReset), 5, 1),
        (Error(ErrorKind::InvalidData), 1, 1),
    ];
    with_and_without_limits!(|builder| {
        for method in idempotent.into_iter().chain(["POST", "PATCH", "CONNECT", "PURGE"]) {
            for (answer, if_idempotent, otherwise) in attempts_by_answer {
                let server = Server::failing();
                let service = builder.http_layer().layer(answering(&server, answer));
                let _ = service.oneshot(request(method)).await;
                let expected = if idempotent.contains(&method) { if_idempotent } else { otherwise };
                assert_eq!(server.arrivals().len(), expected, "{method}, {answer:?}");
            }
        }
    });
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_obeyed_and_the_last_response_is_returned() {
    let server = Server::failing();
    let service = POLICY.with_attempts(3).builder().http_layer().layer(answering(&server, Later));
    assert_eq!(service.oneshot(request("GET")).await.unwrap().status(), 503);
    assert_eq!(server.arrivals(), [0, 1008, 2024]);
}

#[tokio::test(start_paused = true)]
async fn a_post_that_times_out_is_not_repeated_and_counts_against_the_breaker() {
    for (method, attempts, state) in
        [("POST", 1, BreakerState::Open), ("GET", 2, BreakerState::Closed)]
    {
        let (server, breaker) = (Server::new([Hang]), Arc::new(Breaker::consecutive(1, ms(1000))));
        let layer = POLICY.builder().timeout(ms(30)).breaker(Arc::clone(&breaker)).http_layer();
        let _ = layer.layer(answering(&server, Status(200))).oneshot(request(method)).await;
        assert_eq!((server.arrivals().len(), breaker.state()), (attempts, state), "{method}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_own_classifier_says_what_is_transient_but_not_that_a_post_is_safe() {
    let layer = POLICY
        .builder()
        .when_ok(|response: &Response<()>| response.status() == 409)
        .name("orders")
        .http_layer();
    let cases = [
        ("GET", Status(409), 5),
        ("POST", Status(409), 1),
        ("GET", Status(503), 1),
        ("GET", Error(ErrorKind::ConnectionReset), 5),
    ];
    for (method, answer, attempts) in cases {
        let server = Server::failing();
        let _ = layer.layer(answering(&server, answer)).oneshot(request(method)).await;
        assert_eq!(server.arrivals().len(), attempts, "{method}, {answer:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_key_or_idempotent_if_vouches_for_a_post_and_takes_nothing_from_a_get() {
    let layer = POLICY.builder().http_layer().idempotent_if(|request| request.uri() == "/search");
    let search = Request::post("/search").body(()).unwrap();
    let keyed = Request::post("/").header("idempotency-key", 7).body(()).unwrap();
    for (request, attempts) in [(search, 5), (keyed, 5), (request("POST"), 1), (request("GET"), 5)]
    {
        let server = Server::failing();
        let _ = layer.layer(answering(&server, Status(502))).oneshot(request).await;
        assert_eq!(server.arrivals().len(), attempts);
    }
}

#[tokio::test(start_paused = true)]
async fn a_post_is_never_hedged() {
    let layer = POLICY.builder().http_layer().hedge(ms(10));
    for (method, arrivals) in [("POST", vec![0]), ("GET", vec![0, 10])] {
        let server = Server::new([Succeed(100), Succeed(0)]);
        let reply = layer.layer(answering(&server, Status(200))).oneshot(request(method)).await;
        assert_eq!(reply.unwrap().status(), 200);
        assert_eq!(server.arrivals(), arrivals, "{method}");
    }
}

#[tokio::test(start_paused = true)]
async fn copy_body_with_keeps_the_whole_head() {
    struct Body(u8);
    let layer = POLICY.builder().http_layer().copy_body_with(|body: &Body| Some(Body(body.0)));
    let request = Request::put("/stock?sku=1").version(Version::HTTP_2).extension("trace");
    let request = request.header("tag", "a").header("tag", "b").body(Body(7)).unwrap();

    let server = Server::failing();
    let _ = layer.layer(answering(&server, Status(503))).oneshot(request).await;
    let last = server.take_requests().remove(4);
    assert_eq!((last.method(), last.version(), last.body().0), (&Method::PUT, Version::HTTP_2, 7));
    assert_eq!(last.uri(), "/stock?sku=1");
    assert_eq!(last.headers().get_all("tag").iter().collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(last.extensions().get::<&str>(), Some(&"trace"));
}
