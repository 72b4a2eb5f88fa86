//! Keeps a request's body for later attempts, if all of it is there from the start.

use core::future::poll_fn;
use core::mem::take;
use core::pin::Pin;
use core::task::{Context, Poll};
use std::collections::VecDeque;
use std::vec::Vec;

use bytes::Bytes;
use http::{HeaderName, Request};
use http_body::{Body as _, Frame};
use tonic::Status;
use tonic::body::Body;

use crate::tower::copy::{CopyRequest, Once};
use crate::tower::http::with_body;

const PREVIOUS_ATTEMPTS: HeaderName = HeaderName::from_static("grpc-previous-rpc-attempts");

/// How many bytes of a body may be kept, if any.
#[diagnostic::on_unimplemented(
    message = "the gRPC layer copies requests itself",
    note = "use `replay_up_to` or `send_once`"
)]
pub trait ReplayLimit {
    fn limit(&self) -> Option<usize>;
}

/// Keeps a body of up to this many bytes.
#[derive(Clone, Copy, Debug)]
pub struct UpTo(pub(super) usize);

impl ReplayLimit for UpTo {
    fn limit(&self) -> Option<usize> {
        Some(self.0)
    }
}

impl ReplayLimit for Once {
    fn limit(&self) -> Option<usize> {
        None
    }
}

/// Makes the copies of one request, and numbers them.
pub(super) struct Replay {
    whole_body: Option<Vec<Bytes>>,
    copies: u32,
}

impl Replay {
    /// Reads as much of `body` as is ready, and leaves a body in its place that gives the same.
    ///
    /// It never waits, because a stream's next message may depend on the server's answer.
    pub(super) async fn read(body: &mut Body, limit: Option<usize>) -> Self {
        let read = poll_fn(|context| {
            Poll::Ready(limit.and_then(|limit| read_whole(body, limit, context)))
        });
        // In a task that has used up its turn, even a single message would say that it is not ready.
        let whole_body = tokio::task::unconstrained(read).await;
        Self { whole_body, copies: 0 }
    }
}

fn read_whole(body: &mut Body, limit: usize, context: &mut Context<'_>) -> Option<Vec<Bytes>> {
    let (mut chunks, mut size) = (Vec::new(), 0_usize);
    let last = loop {
        if size > limit {
            break None;
        }
        match Pin::new(&mut *body).poll_frame(context) {
            Poll::Ready(Some(Ok(frame))) => match frame.into_data() {
                Ok(chunk) => {
                    // An empty chunk takes room too.
                    size = size.saturating_add(chunk.len().max(1));
                    chunks.push(chunk);
                }
                Err(trailers) => break Some(Ok(trailers)),
            },
            Poll::Ready(None) => {
                *body = Resumed::body(&chunks, None, Body::empty());
                return Some(chunks);
            }
            Poll::Ready(error) => break error,
            Poll::Pending => break None,
        }
    };
    *body = Resumed::body(&chunks, last, take(body));
    None
}

impl CopyRequest<Request<Body>> for Replay {
    fn copy(&self, request: &Request<Body>) -> Option<Request<Body>> {
        self.whole_body.is_some().then(|| with_body(request, Body::empty()))
    }

    fn complete(&mut self, copy: &mut Request<Body>) {
        let chunks = self.whole_body.as_deref().unwrap_or_default();
        *copy.body_mut() = Resumed::body(chunks, None, Body::empty());
        self.copies = self.copies.saturating_add(1);
        copy.headers_mut().insert(PREVIOUS_ATTEMPTS, self.copies.into());
    }
}

type Item = Result<Frame<Bytes>, Status>;

/// What has been read of a body, and then the rest of it.
struct Resumed {
    chunks: VecDeque<Bytes>,
    /// The trailers or the error that came after the chunks.
    last: Option<Item>,
    rest: Body,
}

impl Resumed {
    fn body(chunks: &[Bytes], last: Option<Item>, rest: Body) -> Body {
        Body::new(Self { chunks: chunks.to_vec().into(), last, rest })
    }
}

impl http_body::Body for Resumed {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Item>> {
        let chunk = self.chunks.pop_front().map(|chunk| Ok(Frame::data(chunk)));
        match chunk.or_else(|| self.last.take()) {
            Some(item) => Poll::Ready(Some(item)),
            None => Pin::new(&mut self.rest).poll_frame(context),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.chunks.is_empty() && self.last.is_none() && self.rest.is_end_stream()
    }
}
