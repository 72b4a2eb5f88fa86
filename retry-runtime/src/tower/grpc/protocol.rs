//! gRPC's rules for repeating a call.

use http::{Request, Response};
use tonic::body::Body;
use tonic::{Code, Status};

use crate::classify::Class;
use crate::classify::tonic::{code_of, of_head};
use crate::tower::protocol::{Judges, Protocol, Safety};
use crate::{Classify, Verdict};

/// A tonic client's requests. None of them says whether its method is idempotent.
#[derive(Clone, Copy)]
pub struct Grpc;

impl Protocol for Grpc {
    type Request = Request<Body>;
    type Replies = Codes;

    #[inline]
    fn safety(&self, _: &Request<Body>) -> Safety {
        Safety::Unsafe
    }
}

/// Judges a response by the gRPC status in its head.
#[derive(Clone, Copy)]
pub struct Codes;

fn class(result: Result<&Response<Body>, &Status>) -> Class {
    result.map_or_else(Status::classify, |response| of_head(response.status(), response.headers()))
}

impl Judges<Response<Body>, Status> for Codes {
    fn classify(self, result: Result<&Response<Body>, &Status>) -> Verdict {
        class(result).idempotent()
    }

    fn took_no_effect(self, result: Result<&Response<Body>, &Status>) -> bool {
        class(result).had_no_effect()
    }

    fn may_be_echo(self, response: &Response<Body>) -> bool {
        let echoes = [Code::NotFound, Code::AlreadyExists, Code::FailedPrecondition, Code::Aborted];
        code_of(response.headers()).is_some_and(|code| echoes.contains(&code))
    }
}
