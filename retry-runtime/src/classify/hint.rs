//! The headers in which a server says when to come back.

use core::time::Duration;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time::SystemTime;

use http::header::{DATE, HeaderMap, HeaderValue, RETRY_AFTER};
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time::SystemTime;

/// Azure and AWS send their hints in these.
const IN_MILLISECONDS: [&str; 3] = ["retry-after-ms", "x-ms-retry-after-ms", "x-amz-retry-after"];

/// The wait that a response asks for, or `None` if it has no hint that parses.
///
/// `Retry-After` may hold seconds, with or without a fraction, or a date in any of HTTP's three
/// forms. `retry-after-ms`, `x-ms-retry-after-ms` and `x-amz-retry-after` hold milliseconds. Of
/// several hints, the longest counts.
///
/// A date is counted from the response's own `Date`, if it has one, so that a wrong clock on
/// either side does no harm. A date in the past is zero. A number too large to hold is
/// `Duration::MAX`.
///
/// ```
/// use retry_runtime::classify::retry_after;
/// use std::time::Duration;
///
/// let mut headers = http::HeaderMap::new();
/// headers.insert("date", "Sun, 06 Nov 1994 08:49:07 GMT".parse()?);
/// headers.insert("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT".parse()?);
/// assert_eq!(retry_after(&headers), Some(Duration::from_secs(30)));
/// # Ok::<(), http::header::InvalidHeaderValue>(())
/// ```
#[must_use]
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let values = |name| headers.get_all(name).into_iter().filter_map(text);
    let standard = values(RETRY_AFTER.as_str())
        .filter_map(|value| decimal(value, 1.0).or_else(|| time_until(value, headers)));
    let vendors =
        IN_MILLISECONDS.into_iter().flat_map(values).filter_map(|value| decimal(value, 1000.0));
    standard.chain(vendors).max()
}

/// A number of units, of which `per_second` make a second. It has no sign and no exponent.
fn decimal(value: &str, per_second: f64) -> Option<Duration> {
    if !value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    let seconds = value.parse::<f64>().ok()? / per_second;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn time_until(value: &str, headers: &HeaderMap) -> Option<Duration> {
    let until = since_epoch(value)?;
    let now = headers.get(DATE).and_then(text).and_then(since_epoch).unwrap_or_else(|| {
        SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
    });
    Some(until.saturating_sub(now))
}

fn text(value: &HeaderValue) -> Option<&str> {
    value.to_str().ok().map(str::trim)
}

fn since_epoch(date: &str) -> Option<Duration> {
    httpdate::parse_http_date(date).ok()?.duration_since(std::time::UNIX_EPOCH).ok()
}
