//! The one file that the server offers for download.

use std::io;

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_RANGE, ETAG, IF_RANGE, RANGE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use futures_util::{StreamExt, stream};

use super::script::Step;

/// How many bytes get through before a cut.
pub const PIECE: usize = 1000;
const LENGTH: usize = 10 * PIECE;

/// Versions differ in every byte, and no two pieces are alike, so that any splice shows.
pub fn contents(version: u8) -> Vec<u8> {
    (0..251).cycle().take(LENGTH).map(|byte: u8| byte.wrapping_add(version)).collect()
}

pub fn range_start(headers: &HeaderMap) -> Option<usize> {
    headers.get(RANGE)?.to_str().ok()?.strip_prefix("bytes=")?.strip_suffix('-')?.parse().ok()
}

pub fn serve(version: &mut u8, step: Step, headers: &HeaderMap) -> Response {
    if matches!(step, Step::NewVersion | Step::RangeOfNewVersion) {
        *version += 1;
    }
    let weak = if matches!(step, Step::CutWithWeakEtag) { "W/" } else { "" };
    let etag = format!("{weak}\"v{version}\"");
    let is_unchanged = headers.get(IF_RANGE).is_none_or(|theirs| *theirs == etag);
    let start = range_start(headers).and_then(|start| match step {
        Step::CutFromStart => None,
        Step::EarlyRange => Some(start - 1),
        Step::RangeOfNewVersion => Some(start),
        _ => is_unchanged.then_some(start),
    });

    let mut response = Response::builder().header(ETAG, etag);
    let mut bytes = contents(*version);
    if let Some(start) = start {
        let end = if matches!(step, Step::ShortRange) { start + PIECE } else { LENGTH };
        bytes = bytes[start..end].to_vec();
        response = (response.status(StatusCode::PARTIAL_CONTENT))
            .header(CONTENT_RANGE, format!("bytes {start}-{}/{LENGTH}", end - 1));
    }
    response = response.header(CONTENT_LENGTH, bytes.len());
    let body = match step {
        Step::Cut | Step::CutWithWeakEtag | Step::CutFromStart => cut(&bytes[..PIECE]),
        _ => Body::from(bytes),
    };
    response.body(body).expect("the headers are valid")
}

fn cut(piece: &[u8]) -> Body {
    let failure = async {
        // The piece is flushed only when the body makes the connection wait.
        tokio::task::yield_now().await;
        Err(io::Error::other("the script cuts the connection"))
    };
    Body::from_stream(stream::iter([Ok(piece.to_vec())]).chain(stream::once(failure)))
}
