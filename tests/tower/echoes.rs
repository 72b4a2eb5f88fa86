//! Answers that another attempt of the same call may have caused.

use std::future::pending;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use http::{Request, Response};
use tokio::time::{Instant, sleep};
use tower::util::BoxCloneService;
use tower::{Layer, ServiceExt, service_fn};

use crate::scripted::{POLICY, ms};

const HANGS: (u16, u64) = (0, 0);

type Server = BoxCloneService<Request<()>, Response<()>, io::Error>;

/// Gives each status after its number of milliseconds, and counts the requests.
fn serve(replies: &[(u16, u64)]) -> (Server, Arc<AtomicUsize>) {
    let (replies, hits) = (replies.to_vec(), Arc::new(AtomicUsize::new(0)));
    let count = Arc::clone(&hits);
    let server = service_fn(move |_| {
        let reply @ (status, millis) = replies[count.fetch_add(1, SeqCst).min(replies.len() - 1)];
        async move {
            if reply == HANGS {
                pending::<()>().await;
            }
            sleep(ms(millis)).await;
            Ok(Response::builder().status(status).body(()).unwrap())
        }
    });
    (BoxCloneService::new(server), hits)
}

fn request(method: &str) -> Request<()> {
    let request = Request::builder().method(method);
    let request = if method == "POST" { request.header("idempotency-key", 7) } else { request };
    request.body(()).unwrap()
}

/// The status of a call that hedges after 10 ms, when it came, and how many requests were sent.
async fn hedged(method: &str, replies: &[(u16, u64)]) -> (u16, u128, usize) {
    let ((server, hits), start) = (serve(replies), Instant::now());
    let layer = POLICY.with_unlimited_attempts().builder().timeout(ms(500)).http_layer();
    let response = layer.hedge(ms(10)).layer(server).oneshot(request(method)).await.unwrap();
    (response.status().as_u16(), start.elapsed().as_millis(), hits.load(SeqCst))
}

#[tokio::test(start_paused = true)]
async fn a_keyed_request_that_timed_out_is_retried_while_it_still_runs() {
    for (method, status, times) in [("POST", 201, 4), ("PUT", 409, 2)] {
        let (server, hits) = serve(&[HANGS, (409, 1), (409, 1), (201, 1)]);
        let service = POLICY.builder().timeout(ms(50)).http_layer().layer(server);
        assert_eq!(service.oneshot(request(method)).await.unwrap().status(), status);
        assert_eq!(hits.load(SeqCst), times);
    }
}

#[tokio::test(start_paused = true)]
async fn a_hedge_that_meets_the_first_attempts_work_does_not_win() {
    for (method, echo) in [("POST", 409), ("DELETE", 404), ("DELETE", 410), ("PUT", 412)] {
        assert_eq!(hedged(method, &[(200, 100), (echo, 1)]).await, (200, 100, 2), "{method}");
    }
}

#[tokio::test(start_paused = true)]
async fn nor_does_a_first_attempt_that_meets_its_hedges_work() {
    assert_eq!(hedged("DELETE", &[(404, 15), (204, 90)]).await, (204, 100, 2));
}

#[tokio::test(start_paused = true)]
async fn an_answer_stands_once_no_other_attempt_can_do_better() {
    assert_eq!(hedged("DELETE", &[(404, 15)]).await, (404, 25, 2));
    assert_eq!(hedged("DELETE", &[(502, 100), (404, 1)]).await, (404, 100, 2));
    assert_eq!(hedged("DELETE", &[HANGS, (404, 1)]).await, (404, 500, 2));
}

#[tokio::test(start_paused = true)]
async fn a_hedges_conflict_is_retried_if_the_first_attempt_gives_no_answer() {
    assert_eq!(hedged("POST", &[HANGS, (409, 1), (201, 1)]).await.0, 201);
}

#[tokio::test(start_paused = true)]
async fn a_read_cannot_cause_anothers_answer_so_the_first_to_come_wins() {
    assert_eq!(hedged("GET", &[(200, 100), (404, 1)]).await, (404, 11, 2));
}
