//! What each HTTP status and method means.

use std::io::{self, ErrorKind};
use std::time::Duration;

use http::{Method, Response};
use retry_runtime::Verdict;
use retry_runtime::classify::by_method;

use crate::{
    ANSWER, LASTING, MAY_HAVE_RUN, NO_EFFECT, both, may_have_run_after, throttled,
    throttled_may_have_run,
};

fn status(code: u16) -> Response<()> {
    Response::builder().status(code).body(()).unwrap()
}

#[test]
fn every_status_has_its_class() {
    let judged = |verdicts| -> Vec<u16> {
        (100..1000).filter(|&code| both!(http_response(&status(code))) == verdicts).collect()
    };
    assert_eq!(judged(NO_EFFECT), [408, 425]);
    assert_eq!(judged(throttled(None)), [429]);
    assert_eq!(judged(MAY_HAVE_RUN), [500, 502, 503, 504, 520, 521, 522, 523, 524, 529]);
    assert_eq!(judged(LASTING), (506..520).chain(525..529).chain(530..600).collect::<Vec<_>>());
    assert_eq!(judged(ANSWER).len(), 900 - 7 - 94);
}

#[test]
fn a_retry_after_sets_the_timing_and_proves_nothing() {
    let hint = Duration::from_secs(7);
    let hinted = |code| {
        let response = Response::builder().status(code).header("retry-after", "7").body(());
        both!(http_response(response.as_ref().unwrap()))
    };
    assert_eq!([408, 425].map(hinted), [[Verdict::RetryAfter(hint); 2]; 2]);
    assert_eq!([429, 413].map(hinted), [throttled(Some(hint)), throttled_may_have_run(Some(hint))]);
    assert_eq!([500, 502, 503, 504, 529].map(hinted), [may_have_run_after(hint); 5]);
    assert_eq!([200, 301, 404].map(hinted), [ANSWER; 3]);
}

#[test]
fn the_method_picks_the_form() {
    let verdicts = |method: &str| {
        let method: Method = method.parse().unwrap();
        let error = |kind| by_method::http_error(&method, &io::Error::from(kind));
        let response = |code| by_method::http_response(&method, &status(code));
        assert_eq!([error(ErrorKind::ConnectionRefused), response(408)], [Verdict::Retry; 2]);
        [error(ErrorKind::TimedOut), response(502)]
    };
    for method in ["GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "PUT", "DELETE"] {
        assert_eq!(verdicts(method), [Verdict::Retry; 2], "{method}");
    }
    for method in ["POST", "PATCH", "CONNECT", "LOCK", "get"] {
        assert_eq!(verdicts(method), [Verdict::GiveUp; 2], "{method}");
    }
}
