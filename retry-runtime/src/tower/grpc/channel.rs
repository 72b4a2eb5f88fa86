//! One attempt on a tonic channel.

use core::error::Error;
use core::pin::Pin;
use core::task::{Context, Poll, ready};
use std::boxed::Box;

use http::{Request, Response};
use pin_project_lite::pin_project;
use tonic::body::Body;
use tonic::{Code, Status};
use tower_service::Service;

use super::{deadline, reply};
use crate::classify::tonic::code_of;
use crate::nanos::{NEVER, Time};
use crate::time::clock;
use crate::{Aborted, scope};

type BoxError = Box<dyn Error + Send + Sync>;

/// A channel that tells the server each attempt's limit. Its error is a `Status`, which can also
/// hold an `Aborted`.
#[derive(Clone, Debug)]
pub struct Channel<S>(pub S);

impl<S, B> Service<Request<Body>> for Channel<S>
where
    S: Service<Request<Body>, Response = Response<B>, Error: Into<BoxError>>,
    B: http_body::Body<Data = bytes::Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Status;
    type Future = Sent<S::Future>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Status>> {
        self.0.poll_ready(context).map_err(|error| Status::from_error(error.into()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let limit = scope::view(true).limit();
        if limit != NEVER {
            deadline::write(request.headers_mut(), clock::until(limit));
        }
        Sent { response: self.0.call(request), limit }
    }
}

pin_project! {
    pub struct Sent<F> {
        #[pin]
        response: F,
        limit: Time,
    }
}

impl<F, B, E> Future for Sent<F>
where
    F: Future<Output = Result<Response<B>, E>>,
    B: http_body::Body<Data = bytes::Bytes, Error: Into<BoxError>> + Send + 'static,
    E: Into<BoxError>,
{
    type Output = Result<Response<Body>, Status>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let (limit, this) = (self.limit, self.project());
        let result = ready!(this.response.poll(context))
            .map(|response| reply::checked(response.map(Body::new), limit))
            .map_err(|error| Status::from_error(error.into()));
        if limit == NEVER {
            return Poll::Ready(result);
        }
        let code = match &result {
            Ok(response) => code_of(response.headers()),
            Err(status) => Some(status.code()),
        };
        // The channel and the server both keep to the limit that we sent, and either may get there
        // before our own timer. The attempt must end the same way whoever is first.
        if matches!(code, Some(Code::Cancelled | Code::DeadlineExceeded)) && clock::now() >= limit {
            return Poll::Ready(Err(Aborted::Timeout { started: true }.into()));
        }
        Poll::Ready(result)
    }
}
