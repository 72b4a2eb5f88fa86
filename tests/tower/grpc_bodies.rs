//! What the gRPC layer does with the bodies of requests and of responses.

use std::collections::VecDeque;
use std::future::ready;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use http::{HeaderMap, Request, Response};
use http_body_util::BodyExt;
use hyper::body::{Bytes, Frame};
use tokio::time::Instant;
use tonic::body::Body;
use tonic::{Code, Status};
use tower::{Layer, ServiceExt, service_fn};

use crate::grpc::{check, stock};
use crate::scripted::{POLICY, ms};

enum Part {
    Data(&'static [u8]),
    Trailers(HeaderMap),
    Error,
    /// The next part comes a moment later.
    Pause,
    Silence,
}
use Part::{Data, Pause, Silence, Trailers};

struct Parts(VecDeque<Part>);

fn body(parts: impl Into<VecDeque<Part>>) -> Body {
    Body::new(Parts(parts.into()))
}

impl hyper::body::Body for Parts {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        Poll::Ready(match self.0.pop_front() {
            Some(Data(data)) => Some(Ok(Frame::data(data.into()))),
            Some(Trailers(trailers)) => Some(Ok(Frame::trailers(trailers))),
            Some(Part::Error) => Some(Err(Status::out_of_range("too long to encode"))),
            Some(Pause) => {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
            Some(Silence) => {
                self.0.push_front(Silence);
                return Poll::Pending;
            }
            None => None,
        })
    }
}

/// The body of each attempt, as a server that is always unavailable gets it.
async fn received(limit: usize, body: Body) -> Vec<Result<Bytes, Code>> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let server = service_fn(move |request: Request<Body>| {
        let log = Arc::clone(&log);
        async move {
            let body = request.collect().await.map(http_body_util::Collected::to_bytes);
            log.lock().unwrap().push(body.map_err(|status| status.code()));
            Ok::<Response<Body>, Status>(Status::unavailable("down").into_http())
        }
    });
    let layer = POLICY.builder().grpc_layer().idempotent_if(|_| true).replay_up_to(limit);
    layer.layer(server).oneshot(Request::new(body)).await.unwrap();
    seen.lock().unwrap().clone()
}

#[tokio::test(start_paused = true)]
async fn only_a_body_that_is_whole_and_within_the_limit_is_sent_again() {
    let whole = Ok(Bytes::from("teapot"));
    for (limit, parts, times) in [
        (6, vec![Data(b"tea"), Data(b"pot")], 5),
        (5, vec![Data(b"tea"), Data(b"pot")], 1),
        (2, vec![Data(b"tea"), Data(b"pot")], 1),
        (6, vec![Data(b"tea"), Pause, Data(b"pot")], 1),
        (6, vec![Data(b"teapot"), Trailers(HeaderMap::new())], 1),
    ] {
        assert_eq!(received(limit, body(parts)).await, vec![whole.clone(); times]);
    }
    assert_eq!(received(6, body([Data(b"tea"), Part::Error])).await, [Err(Code::OutOfRange)]);
}

#[tokio::test(start_paused = true)]
async fn attempts_share_one_body() {
    static MESSAGE: [u8; 1000] = [7; 1000];
    let bodies = received(1000, body([Data(&MESSAGE)])).await;
    let addresses: Vec<_> = bodies.iter().flatten().map(|body| body.as_ptr()).collect();
    assert_eq!(addresses, [MESSAGE.as_ptr(); 5]);
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_waits_for_the_server_is_not_held_up() {
    let server = service_fn(|_| ready(Ok::<_, Status>(Response::new(Body::empty()))));
    let channel = POLICY.builder().deadline(ms(100)).grpc_layer().layer(server);
    assert!(channel.oneshot(Request::new(body([Data(b"tea"), Silence]))).await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_task_that_has_used_up_its_turn_still_gets_its_retries() {
    use tokio::task::coop::{consume_budget, has_budget_remaining};

    // tonic's own body for one message gives way to other tasks like this.
    let trailers = async {
        consume_budget().await;
        None
    };
    let body = Body::new(body([Data(b"tea")]).with_trailers(trailers));
    while has_budget_remaining() {
        consume_budget().await;
    }
    assert_eq!(received(6, body).await.len(), 5);
}

#[tokio::test]
async fn details_that_are_not_base64_leave_the_code_and_cause_no_panic() {
    let mut bad = HeaderMap::new();
    bad.insert("grpc-status", (Code::NotFound as i32).into());
    bad.insert("grpc-status-details-bin", "!!!".try_into().unwrap());
    for is_in_the_head in [true, false] {
        let bad = bad.clone();
        let server = service_fn(move |_| {
            let mut response = Response::new(body([Trailers(bad.clone())]));
            if is_in_the_head {
                response.headers_mut().clone_from(&bad);
            }
            ready(Ok::<_, Status>(response))
        });
        let channel = POLICY.builder().grpc_layer().layer(server);
        assert_eq!(check(channel, stock()).await, Err(Code::NotFound));
    }
}

#[tokio::test(start_paused = true)]
async fn a_response_that_stalls_after_its_head_ends_at_the_limit() {
    let server = service_fn(|_| ready(Ok::<_, Status>(Response::new(body([Silence])))));
    let (channel, start) = (POLICY.builder().deadline(ms(200)).grpc_layer(), Instant::now());
    assert_eq!(check(channel.layer(server), stock()).await, Err(Code::DeadlineExceeded));
    assert_eq!(start.elapsed(), ms(200));
}
