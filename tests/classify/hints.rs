//! `Retry-After` and gRPC's pushback.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, HeaderValue, Response};
use prost::Message;
use retry_runtime::classify::{self, retry_after};
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Policy, Reason, Verdict};
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};
use tonic_types::{RetryInfo, pb};

use crate::{LASTING, MAY_HAVE_RUN, both, may_have_run_after, throttled_may_have_run};

const DATES: [&str; 3] =
    ["Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"];
const TOO_LARGE: &str = "99999999999999999999999999";

fn headers(pairs: &[(&'static str, &[u8])]) -> HeaderMap {
    let header = |&(name, value)| {
        (http::HeaderName::from_static(name), HeaderValue::from_bytes(value).unwrap())
    };
    pairs.iter().map(header).collect()
}

fn hint(value: &str) -> Option<Duration> {
    retry_after(&headers(&[("retry-after", value.as_bytes())]))
}

/// The verdicts on a status, which must be the same when it is still a response.
fn judge(status: Status) -> [Verdict; 2] {
    let (verdicts, response) = (both!(error(&status)), status.into_http::<()>());
    assert_eq!(both!(tonic_response(&response)), verdicts);
    verdicts
}

fn with_pushback(code: Code, value: &[u8]) -> [Verdict; 2] {
    let metadata = MetadataMap::from_headers(headers(&[("grpc-retry-pushback-ms", value)]));
    judge(Status::with_metadata(code, "", metadata))
}

fn pushback(value: &[u8]) -> [Verdict; 2] {
    with_pushback(Code::Unavailable, value)
}

/// A status's details, holding a `RetryInfo` with any numbers at all.
fn retry_info(seconds: i64, nanos: i32) -> Vec<u8> {
    let mut info = pb::RetryInfo::default();
    let delay = info.retry_delay.get_or_insert_default();
    (delay.seconds, delay.nanos) = (seconds, nanos);
    let mut status = pb::Status::default();
    status.details.resize_with(1, Default::default);
    status.details[0].type_url = RetryInfo::TYPE_URL.into();
    status.details[0].value = info.encode_to_vec();
    status.encode_to_vec()
}

fn with_details(code: Code, details: Vec<u8>) -> [Verdict; 2] {
    judge(Status::with_details(code, "", details.into()))
}

#[test]
fn retry_after_is_read_in_whole_seconds() {
    let seconds = [0, 120, 7, 5].map(|seconds| Some(Duration::from_secs(seconds)));
    assert_eq!(["0", "120", "007", " 5\t"].map(hint), seconds);
    assert_eq!(hint(TOO_LARGE), Some(Duration::MAX));
}

#[test]
fn a_retry_after_that_does_not_parse_is_ignored() {
    for value in [
        "",
        "-1",
        "+1",
        ".",
        "1.2.3",
        "inf",
        "1e3",
        "5s",
        "1, 2",
        "soon",
        "٣",
        "Tue, 31 Feb 2099 00:00:00 GMT",
    ] {
        assert_eq!(hint(value), None, "{value}");
    }
}

#[test]
fn a_date_in_each_form_is_counted_from_the_responses_own_date() {
    for date in DATES {
        let sent = ("date", b"Sun, 06 Nov 1994 08:48:07 GMT".as_slice());
        let hint = retry_after(&headers(&[sent, ("retry-after", date.as_bytes())]));
        assert_eq!(hint, Some(Duration::from_secs(90)), "{date}");
    }
}

#[test]
fn a_date_in_the_past_is_a_hint_of_zero() {
    assert_eq!(DATES.map(hint), [Some(Duration::ZERO); 3]);
}

#[test]
fn without_a_usable_date_header_a_date_is_counted_from_now() {
    let year_2100 = SystemTime::UNIX_EPOCH + Duration::from_hours(1_139_568);
    let left = || year_2100.duration_since(SystemTime::now()).ok();
    let most = left();
    let hint = retry_after(&headers(&[
        ("date", b"today"),
        ("retry-after", b"Fri, 01 Jan 2100 00:00:00 GMT"),
    ]));
    assert!((left()..=most).contains(&hint), "{hint:?}");
}

#[test]
fn a_hint_is_waited_out_and_one_too_long_ends_the_call() {
    let run = |value: &str| {
        let (clock, mut reason) = (VirtualClock::start(), None);
        let busy = || Response::builder().status(429).header("retry-after", value).body(());
        let retry = Policy::DEFAULT.builder().when_ok(classify::http_response);
        retry.on_give_up(|event| reason = Some(event.reason())).run(busy).unwrap();
        (clock.elapsed().as_secs(), reason.unwrap())
    };
    assert_eq!(run("30"), (60, Reason::Exhausted));
    for value in ["61", "18446744073709551615", TOO_LARGE, "Fri, 31 Dec 9999 23:59:59 GMT"] {
        assert_eq!(run(value), (0, Reason::HintTooLong), "{value}");
    }
}

#[test]
fn a_pushback_of_zero_or_more_is_a_hint() {
    assert_eq!(pushback(b"0"), may_have_run_after(Duration::ZERO));
    assert_eq!(pushback(b"1500"), may_have_run_after(Duration::from_millis(1500)));
    assert_eq!(pushback(TOO_LARGE.as_bytes()), may_have_run_after(Duration::MAX));
}

#[test]
fn a_pushback_that_is_negative_or_does_not_parse_means_stop() {
    for value in [b"-1".as_slice(), b"", b"1.5", b"soon", b"\xff"] {
        assert_eq!(pushback(value), LASTING, "{value:?}");
    }
}

#[test]
fn grpc_details_that_are_not_base64_do_no_harm() {
    let mut response = Response::new(());
    *response.headers_mut() =
        headers(&[("grpc-status", b"13"), ("grpc-status-details-bin", b"?!")]);
    assert_eq!(both!(tonic_response(&response)), LASTING);
}

/// Noise, digits, or a date with a few bytes changed, since noise alone never gets far.
fn random_value(random: &mut fastrand::Rng) -> Vec<u8> {
    let mut value: Vec<u8> = match random.u8(..3) {
        0 => (0..random.usize(..40)).map(|_| random.u8(..)).collect(),
        1 => (0..random.usize(..30)).map(|_| random.u8(b'0'..=b'9')).collect(),
        _ => DATES[random.usize(..3)].into(),
    };
    for _ in 0..random.usize(..4).min(value.len()) {
        let at = random.usize(..value.len());
        value[at] = if random.bool() { random.u8(b'0'..=b'9') } else { random.u8(..) };
    }
    value.retain(|&byte| HeaderValue::from_bytes(&[byte]).is_ok());
    value
}

#[test]
fn random_bytes_in_a_hint_never_panic_or_turn_a_failure_into_an_answer() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut hints = 0;
    for _ in 0..20_000 {
        let (value, date) = (random_value(&mut random), random_value(&mut random));
        let headers = headers(&[("retry-after", &value), ("date", &date)]);
        match classify::http_status(http::StatusCode::TOO_MANY_REQUESTS, &headers) {
            Verdict::Throttled(Some(_)) => hints += 1,
            verdict => assert_eq!(verdict, Verdict::Throttled(None), "{value:?}"),
        }
        let verdicts = pushback(&value);
        let is_number = !value.is_empty() && value.iter().all(u8::is_ascii_digit);
        assert_eq!(matches!(verdicts[1], Verdict::RetryAfter(_)), is_number, "{value:?}");
        assert!(is_number || verdicts == LASTING, "{value:?}");
    }
    assert!((2_000..18_000).contains(&hints), "only one side was tried: {hints} hints");
}

#[test]
fn retry_after_may_have_a_fraction() {
    let millis = [29_500, 100, 500].map(|millis| Some(Duration::from_millis(millis)));
    assert_eq!(["29.5", "0.1", ".5"].map(hint), millis);
}

#[test]
fn the_vendors_headers_are_in_milliseconds_and_the_longest_hint_counts() {
    for name in ["retry-after-ms", "x-ms-retry-after-ms", "x-amz-retry-after"] {
        let beside = |seconds| retry_after(&headers(&[(name, b"1500"), ("retry-after", seconds)]));
        let expected = [1500, 1500, 2000].map(|millis| Some(Duration::from_millis(millis)));
        assert_eq!([beside(b"soon"), beside(b"1"), beside(b"2")], expected, "{name}");
    }
    let repeated = headers(&[("retry-after", b"1"), ("retry-after", b"9")]);
    assert_eq!(retry_after(&repeated), Some(Duration::from_secs(9)));
}

#[test]
fn resource_exhausted_is_a_throttle_only_with_a_hint() {
    let (code, hint) = (Code::ResourceExhausted, Some(Duration::from_millis(2500)));
    assert_eq!(with_pushback(code, b"2500"), throttled_may_have_run(hint));
    assert_eq!(with_details(code, retry_info(2, 500_000_000)), throttled_may_have_run(hint));
    assert_eq!([with_pushback(code, b"-1"), with_details(code, vec![])], [LASTING; 2]);
}

#[test]
fn a_retry_info_that_is_negative_is_ignored_and_a_huge_one_is_too_long() {
    let unavailable = |seconds, nanos| with_details(Code::Unavailable, retry_info(seconds, nanos));
    assert_eq!(unavailable(3, 0), may_have_run_after(Duration::from_secs(3)));
    for (seconds, nanos) in [(-1, 0), (0, -1), (i64::MIN, 0), (i64::MIN, i32::MIN)] {
        assert_eq!(unavailable(seconds, nanos), MAY_HAVE_RUN, "{seconds} s, {nanos} ns");
    }
    let huge = unavailable(i64::MAX, i32::MAX)[1];
    assert!(matches!(huge, Verdict::RetryAfter(hint) if hint.as_secs() > 1 << 62));
}

#[test]
fn damaged_details_never_panic_or_make_a_call_safe_to_repeat() {
    let (mut random, mut hints) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..5_000 {
        let mut details = retry_info(random.i64(..), random.i32(0..));
        for _ in 0..random.u8(..3) {
            let at = random.usize(..details.len());
            details[at] = random.u8(..);
        }
        let [plain, idempotent] = with_details(Code::Unavailable, details);
        assert_eq!(plain, Verdict::GiveUp);
        hints += u32::from(idempotent != Verdict::Retry);
    }
    assert!((500..4_500).contains(&hints), "only one side was tried: {hints} hints");
}

#[test]
fn an_error_for_a_status_keeps_the_hint_even_in_a_box() {
    let check = |status| {
        let response = Response::builder().status(status).header("retry-after", "2").body("");
        classify::error_for_status(reqwest::Response::from(response.unwrap())).map(drop)
    };
    let wait = Duration::from_secs(2);
    for (status, verdicts) in [
        (404, crate::ANSWER),
        (429, throttled_may_have_run(Some(wait))),
        (503, may_have_run_after(wait)),
    ] {
        let error = check(status).unwrap_err();
        assert_eq!(error.status().as_u16(), status);
        assert_eq!(both!(error(&error)), verdicts);
        assert_eq!(both!(error(&anyhow::Error::from(error).context("fetching"))), verdicts);
    }
    assert_eq!([check(200), check(304)], [Ok(()); 2]);
}
