//! tonic's errors, and gRPC's codes and hints.

use core::error::Error as _;
use core::time::Duration;
use std::string::ToString;
use std::sync::Arc;

use http::{HeaderMap, StatusCode};
use prost::Message;
use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::{Code, Status, TimeoutExpired};
use tonic_types::{RetryInfo, pb};

use super::chain::{DynError, downcast, outermost};
use super::class::Class;
use super::contract::Classify;
use super::io;
use crate::{Aborted, Cause};

const PUSHBACK: &str = "grpc-retry-pushback-ms";
const DETAILS: &str = "grpc-status-details-bin";

/// A time limit becomes `DEADLINE_EXCEEDED`, an open breaker `UNAVAILABLE`, and any other refusal
/// `RESOURCE_EXHAUSTED`. The `Aborted` is the source.
impl From<Aborted> for Status {
    fn from(aborted: Aborted) -> Self {
        let code = match Cause::from(aborted) {
            Cause::Timeout | Cause::Deadline => Code::DeadlineExceeded,
            Cause::BulkheadFull | Cause::RateLimited | Cause::Throttled | Cause::Resources => {
                Code::ResourceExhausted
            }
            _ => Code::Unavailable,
        };
        let mut status = Self::new(code, aborted.to_string());
        status.set_source(Arc::new(aborted));
        status
    }
}

/// What this one link shows, if it is one of tonic's errors.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    if let Some(error) = downcast::<tonic::transport::Error>(link) {
        return Some(error.classify());
    } else if link.is::<tonic::ConnectError>() {
        return Some(super::hyper::of_connecting(link));
    }
    if link.is::<TimeoutExpired>() {
        return Some(Class::MAY_HAVE_RUN.with_cause(Cause::Timeout));
    }
    downcast(link).map(Status::classify)
}

/// What this one link shows, if it is an error that a channel or a layer on it gives.
fn recognise_in_channel(link: &DynError) -> Option<Class> {
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    if let Some(class) = super::hyper::recognise(link) {
        return Some(class);
    }
    (recognise(link))
        .or_else(|| super::http::recognise(link))
        .or_else(|| downcast(link).map(Aborted::classify))
}

/// For the cause of a failure in the channel.
fn of_channel(cause: &DynError) -> Class {
    outermost(cause, recognise_in_channel).unwrap_or_else(|| io::of_connection(cause).unproven())
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
#[diagnostic::do_not_recommend]
impl Classify for tonic::transport::Error {
    fn classify(&self) -> Class {
        // Without a cause, it is a mistake in the endpoint's settings, such as a relative URI.
        self.source().map_or(Class::ANSWER, of_channel)
    }
}

#[diagnostic::do_not_recommend]
impl Classify for Status {
    fn classify(&self) -> Class {
        // A status from the wire has no source. tonic makes one up when the channel fails, with
        // one of these codes unless HTTP/2 gave a reason.
        let made_up = [Code::Unknown, Code::Cancelled, Code::Internal, Code::Unavailable];
        let local = self.source().and_then(|cause| {
            if made_up.contains(&self.code()) {
                Some(of_channel(cause))
            } else {
                recognise_in_channel(cause)
            }
        });
        local.unwrap_or_else(|| {
            let pushback = self.metadata().get(PUSHBACK).map(MetadataValue::as_encoded_bytes);
            of_code(self.code(), pushback, self.details())
        })
    }
}

crate::__classify_box!(Status);

/// What the head of a gRPC response shows. A server that fails before any message puts its status
/// there, and a proxy's response has only an HTTP status.
// `Status::from_header_map` would read it, but that panics on details that are not base64.
pub(crate) fn of_head(status: StatusCode, headers: &HeaderMap) -> Class {
    let Some(code) = code_of(headers) else { return super::http::of_status(status, headers) };
    let pushback = headers.get(PUSHBACK).map(http::HeaderValue::as_bytes);
    of_code(code, pushback, details_of(headers).as_deref().unwrap_or_default())
}

pub(crate) fn code_of(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}

/// The details of a status, if it has any and they are base64.
fn details_of(headers: &HeaderMap) -> Option<bytes::Bytes> {
    headers.get(Status::GRPC_STATUS_DETAILS)?;
    MetadataMap::from_headers(headers.clone()).get_bin(DETAILS)?.to_bytes().ok()
}

/// Takes out the details that tonic's client would panic on. The code and the message stay.
pub(crate) fn remove_bad_details(headers: &mut HeaderMap) {
    if headers.contains_key(Status::GRPC_STATUS_DETAILS) && details_of(headers).is_none() {
        headers.remove(Status::GRPC_STATUS_DETAILS);
    }
}

/// No code proves that a call had no effect, since a handler may pass on another server's status,
/// hints and all, after doing its own work.
fn of_code(code: Code, pushback: Option<&[u8]>, details: &[u8]) -> Class {
    let lasting = |cause| Class::LASTING.with_cause(cause);
    let class = match code {
        Code::Unavailable => Class::MAY_HAVE_RUN.with_cause(Cause::Unavailable),
        Code::ResourceExhausted => Class::THROTTLED_MAY_HAVE_RUN,
        Code::DeadlineExceeded => return lasting(Cause::Timeout),
        Code::Unknown | Code::Internal | Code::DataLoss | Code::Cancelled => {
            return lasting(Cause::ServerError);
        }
        _ => return Class::ANSWER,
    };
    let hint = match pushback.map(milliseconds) {
        // A server says "do not retry" with a pushback that is not a number of milliseconds.
        Some(None) => return lasting(class.cause()),
        pushback => pushback.flatten().max(retry_delay(details)),
    };
    if code == Code::ResourceExhausted && hint.is_none() {
        // This is also the code for a full disk and for a message that is too large.
        return lasting(Cause::Resources);
    }
    class.with_hint(hint)
}

/// A number too large to hold is longer than any limit.
fn milliseconds(pushback: &[u8]) -> Option<Duration> {
    let text = core::str::from_utf8(pushback).ok()?;
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().map_or(Duration::MAX, Duration::from_millis))
}

/// The delay of a `google.rpc.RetryInfo` among a status's details.
// `StatusExt` would read it, but that overflows on the most negative delay.
fn retry_delay(details: &[u8]) -> Option<Duration> {
    let details = pb::Status::decode(details).ok()?.details;
    let info = details.iter().find(|detail| detail.type_url == RetryInfo::TYPE_URL)?;
    let delay = pb::RetryInfo::decode(&*info.value).ok()?.retry_delay?;
    let seconds = Duration::from_secs(delay.seconds.try_into().ok()?);
    seconds.checked_add(Duration::from_nanos(delay.nanos.try_into().ok()?))
}
