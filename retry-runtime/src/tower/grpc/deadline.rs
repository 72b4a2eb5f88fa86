//! The `grpc-timeout` header: the caller's is the call's deadline, and each attempt sends its own.

use core::time::Duration;
use std::format;

use http::{HeaderMap, HeaderName, HeaderValue};

use crate::Deadline;
use crate::guard::facts::Terms;
use crate::guard::kind;
use crate::guard::protocol::Guard;
use crate::nanos::Nanos;
use crate::time::clock;

const TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");

/// The header is a number of at most eight digits, and one of these units.
const MOST: u64 = 99_999_999;
const UNITS: [(char, Nanos); 6] = [
    ('n', 1),
    ('u', 1_000),
    ('m', 1_000_000),
    ('S', 1_000_000_000),
    ('M', 60_000_000_000),
    ('H', 3_600_000_000_000),
];

/// The time that a request asks for. It can only shorten the builder's deadline.
pub struct CallersDeadline(Option<Deadline>);

impl CallersDeadline {
    pub(super) fn of(headers: &HeaderMap) -> Self {
        Self(headers.get(TIMEOUT).and_then(read).map(Deadline::After))
    }
}

impl Guard for CallersDeadline {
    type Kind = kind::Deadline;

    #[inline]
    fn describe(&self, terms: &mut Terms) {
        if let Some(own) = self.0 {
            let now = clock::now();
            let both = terms.deadline.into_iter().chain([own]);
            terms.deadline = both.min_by_key(|deadline| deadline.counted_from(now));
        }
    }
}

fn read(value: &HeaderValue) -> Option<Duration> {
    let text = value.to_str().ok()?;
    UNITS.iter().find_map(|&(unit, size)| {
        let count: u64 = text.strip_suffix(unit)?.parse().ok()?;
        Some(Duration::from_nanos(count.saturating_mul(size)))
    })
}

/// Takes the finest unit that fits. It rounds up, so that the server never gives up before we do.
pub(super) fn write(headers: &mut HeaderMap, time_left: Nanos) {
    let counts = UNITS.iter().map(|&(unit, size)| (time_left.max(1).div_ceil(size), unit));
    let mut fitting = counts.filter(|&(count, _)| count <= MOST);
    if let Some(Ok(value)) = fitting.next().map(|(count, unit)| format!("{count}{unit}").try_into())
    {
        headers.insert(TIMEOUT, value);
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, HeaderMap, HeaderValue, TIMEOUT, read, write};

    #[test]
    fn a_timeout_takes_the_finest_unit_that_fits_and_is_rounded_up() {
        for (nanos, text) in [
            (0, "1n"),
            (12_345_678, "12345678n"),
            (123_456_789, "123457u"),
            (100_000_000_000, "100000m"),
            (u64::MAX, "5124096H"),
        ] {
            let mut headers = HeaderMap::new();
            write(&mut headers, nanos);
            assert_eq!(headers[TIMEOUT], text);
            assert!(read(&headers[TIMEOUT]) >= Some(Duration::from_nanos(nanos)));
        }
    }

    #[test]
    fn a_timeout_that_does_not_parse_is_no_limit() {
        for text in ["", "S", "-1S", "1234s", "1234", "1.5S"] {
            assert_eq!(read(&HeaderValue::from_static(text)), None, "{text}");
        }
    }
}
