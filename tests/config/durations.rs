//! One table of durations, put to the attribute and to config files.

use std::fmt::Write;
use std::time::Duration;

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Policy, retry};

use crate::{assert_refused, in_each_format, own_crate};

const US: u64 = 1000;
const MS: u64 = 1000 * US;
const S: u64 = 1000 * MS;

macro_rules! cases {
    (accepted { $($text:literal => $nanos:expr,)* } refused { $($bad:literal => $cause:literal,)* }) => {
        /// The text, its meaning, and a failing function that has it as its one wait.
        const ACCEPTED: &[(&str, u64, fn() -> Option<()>)] = &[$(($text, $nanos, {
            #[retry(attempts = 2, base = $text, jitter = "none")]
            fn failing() -> Option<()> {
                None
            }
            failing
        })),*];
        const REFUSED: &[(&str, &str)] = &[$(($bad, $cause)),*];
    };
}

cases! {
    accepted {
        "0s" => 0,
        "0" => 0,
        "7ns" => 7,
        "250us" => 250 * US,
        "250µs" => 250 * US,
        "250μs" => 250 * US,
        "8ms" => 8 * MS,
        "8 ms" => 8 * MS,
        " 8\u{a0}ms " => 8 * MS,
        "8MS" => 8 * MS,
        "008ms" => 8 * MS,
        "1_500ms" => 1500 * MS,
        "0.25ms" => 250 * US,
        "1.5s" => 1500 * MS,
        ".5s" => 500 * MS,
        "2.s" => 2 * S,
        "10.0ns" => 10,
        "1.50000000000000000000s" => 1500 * MS,
        "0.000000001s" => 1,
        "1000000000ns" => S,
        "1m30s" => 90 * S,
        "1m 30s" => 90 * S,
        "0.5s 500ms" => S,
        "1.5m" => 90 * S,
        "0.333h" => 1_198_800 * MS,
        "2H" => 7200 * S,
        "1d" => 86_400 * S,
        "1 week" => 7 * 86_400 * S,
        "5 Seconds" => 5 * S,
        "1 hour 2 mins 3 sec" => 3723 * S,
        "1 millisecond 2 microseconds 3 nanoseconds" => MS + 2 * US + 3,
        "1 msecs 2 usecs 3 nsecs" => MS + 2 * US + 3,
        "1 millis 2 micros 3 nanos" => MS + 2 * US + 3,
        "PT1S" => S,
        "pt0.25s" => 250 * MS,
        "PT1M30S" => 90 * S,
        "P1DT2H" => 93_600 * S,
        "P1W" => 7 * 86_400 * S,
        "1000 years" => u64::MAX,
    }
    refused {
        "8" => "has no unit",
        "1m30" => "has no unit",
        "8xs" => "has an unknown unit",
        "1e3ms" => "has an unknown unit",
        "5M" => "is ambiguous: `M` could mean minutes (`m`) or months",
        "1,5s" => "has a comma",
        "1,000ms" => "has a comma",
        "-1s" => "is negative",
        "1 5s" => "is not a duration",
        "1.2.3s" => "is not a duration",
        ".s" => "is not a duration",
        "ms" => "is not a duration",
        "00:30" => "is not a duration",
        "PT" => "is not a duration",
        "P1T5S" => "is not a duration",
        "P5S" => "is not a duration",
        "PT5MS" => "is not a duration",
        "PT-5S" => "is negative",
        "P5M" => "counts months",
        "0.5ns" => "is too long, or finer than a nanosecond",
        "99999999999999999999s" => "is too long",
        "18446744073709551615m" => "is too long",
        "18446744073709551615s 500ms 500ms" => "is too long",
    }
}

#[test]
fn the_attribute_reads_each_accepted_form() {
    for &(text, nanos, failing) in ACCEPTED {
        let clock = VirtualClock::start();
        assert_eq!((failing(), clock.waits()), (None, vec![Duration::from_nanos(nanos)]), "{text}");
    }
}

#[test]
fn a_file_reads_each_accepted_form() {
    for &(text, nanos, _) in ACCEPTED {
        for policy in in_each_format::<Policy>(&format!("base = '{text}'")) {
            assert_eq!(policy.unwrap().base(), Duration::from_nanos(nanos), "{text}");
        }
    }
}

#[test]
fn a_file_is_told_the_cause_of_each_refused_form() {
    for (text, cause) in REFUSED {
        assert_refused::<Policy>(&format!("base = '{text}'"), &format!("`base`: {text:?} {cause}"));
    }
}

#[test]
fn the_attribute_is_told_the_cause_of_each_refused_form() {
    let mut source = String::new();
    for (n, (text, _)) in REFUSED.iter().enumerate() {
        let function = format!("pub fn case_{n}() -> Option<()> {{ None }}");
        writeln!(source, "#[retry_runtime::retry(base = {text:?})] {function}").unwrap();
    }
    // A snapshot test would need the table a second time.
    let output = own_crate::check("refused-durations", &source);
    let errors: Vec<_> = output.lines().filter(|line| line.contains(": error")).collect();
    assert_eq!(errors.len(), REFUSED.len(), "{output}");
    for (error, (text, cause)) in errors.iter().zip(REFUSED) {
        assert!(error.contains(&format!("{text:?} {cause}")), "{error}");
    }
}
