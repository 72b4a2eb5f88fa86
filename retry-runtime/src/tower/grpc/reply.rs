//! Keeps a server's response from making tonic's client panic, or wait past the limit.

use core::pin::Pin;
use core::task::{Context, Poll};

use bytes::Bytes;
use http::Response;
use http_body::{Frame, SizeHint};
use tonic::Status;
use tonic::body::Body;

use crate::Aborted;
use crate::classify::tonic::remove_bad_details;
use crate::nanos::Time;
use crate::time::own_sleep::{Countdown, NoThread};
use crate::time::sleep::Timer;

pub(super) fn checked(mut response: Response<Body>, limit: Time) -> Response<Body> {
    remove_bad_details(response.headers_mut());
    response.map(|body| Body::new(Checked { body, timer: Timer::at(limit) }))
}

struct Checked {
    body: Body,
    timer: Timer,
}

impl http_body::Body for Checked {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Poll::Ready(mut item) = Pin::new(&mut self.body).poll_frame(context) else {
            return self.timer.poll_end(context).map(|ended| {
                self.body = Body::empty();
                let aborted = match ended {
                    Ok(()) => Aborted::Timeout { started: true },
                    Err(NoThread) => Aborted::NoThread { started: true },
                };
                Some(Err(aborted.into()))
            });
        };
        if let Some(trailers) = item.as_mut().and_then(|item| item.as_mut().ok()?.trailers_mut()) {
            remove_bad_details(trailers);
        }
        Poll::Ready(item)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
