//! How a duration is spelt.
//!
//! ```
//! use retry_settings::duration::{format, parse};
//! use std::time::Duration;
//!
//! assert_eq!(parse("1.5 s"), Ok(Duration::from_millis(1500)));
//! assert_eq!(format(Duration::from_secs(90)), "1m 30s");
//! ```

use std::time::Duration;

/// The accepted forms, for error messages.
pub const FORMS: &str =
    r#"write a number and a unit (ns, us, ms, s, m, h or d), as in "8ms", "1.5s" or "1m30s""#;

/// Reads a duration such as `"8ms"`, `"1.5 s"`, `"1m30s"` or ISO 8601's `"PT1M30S"`.
///
/// # Errors
///
/// A message that names the cause and the accepted forms.
pub fn parse(text: &str) -> Result<Duration, String> {
    read(text.trim()).map_err(|cause| format!("{text:?} {cause}; {FORMS}"))
}

/// The advice of [`parse_positive`] for a setting that may be left out.
pub const LEAVE_OUT: &str = "for none, leave it out";

/// Reads a duration that means nothing at zero, such as a time limit.
///
/// # Errors
///
/// As for [`parse`]. People write zero or -1 for "no limit", so those get `advice` instead.
pub fn parse_positive(text: &str, advice: &str) -> Result<Duration, String> {
    match read(text.trim()) {
        Ok(Duration::ZERO) | Err(NEGATIVE) => Err(format!("{text:?} must be above zero; {advice}")),
        _ => parse(text),
    }
}

/// Writes a duration so that [`parse`] reads it back equal.
#[must_use]
pub fn format(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}

const NOT_A_DURATION: &str = "is not a duration";
const NEGATIVE: &str = "is negative";
const TOO_LONG: &str = "is too long, or finer than a nanosecond";

fn read(text: &str) -> Result<Duration, &'static str> {
    match text.strip_prefix(['P', 'p']) {
        Some(period) => sum_of_terms(&iso_terms(period)?),
        // Zero is the same in every unit.
        None if matches!(text, "0" | "0.0") => Ok(Duration::ZERO),
        None => sum_of_terms(text),
    }
}

/// What follows the `P` of an ISO 8601 duration is our own terms, with a `T` before the hours.
fn iso_terms(period: &str) -> Result<String, &'static str> {
    let period = period.to_ascii_lowercase();
    let (date, time) = period.split_once('t').unwrap_or((&period, ""));
    let has_only = |part: &str, units: &[&str]| {
        let ends_in_unit = !part.ends_with(|c: char| !c.is_alphabetic());
        let mut words = part.split(|c: char| !c.is_alphabetic());
        ends_in_unit && words.all(|word| word.is_empty() || units.contains(&word))
    };
    if date.contains('m') {
        Err("counts months, since minutes come after a `T`")
    } else if has_only(date, &["w", "d"]) && has_only(time, &["h", "m", "s"]) {
        Ok([date, time].concat())
    } else {
        Err(NOT_A_DURATION)
    }
}

// humantime panics when a sum of terms overflows by exactly one second, so it gets one at a time.
fn sum_of_terms(mut text: &str) -> Result<Duration, &'static str> {
    let mut total = Duration::ZERO;
    loop {
        let (number, rest) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let (unit, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        total = total.checked_add(term(number.trim(), unit)?).ok_or(TOO_LONG)?;
        if rest.is_empty() {
            return Ok(total);
        }
        text = rest;
    }
}

fn term(number: &str, unit: &str) -> Result<Duration, &'static str> {
    let number = plain_digits(number)?;
    let unit = short_name(unit)?;
    let read = |number: &str, unit: &str| {
        humantime::parse_duration(&format!("{number}{unit}")).map_err(|error| match error {
            humantime::DurationError::UnknownUnit { .. } => "has an unknown unit",
            humantime::DurationError::NumberOverflow => TOO_LONG,
            _ => NOT_A_DURATION,
        })
    };
    // humantime refuses a fraction of an hour or a day that is not whole seconds, as in "0.33h".
    match u32::try_from(read("1", &unit)?.as_secs()) {
        Ok(seconds @ 1..) => read(&number, "s")?.checked_mul(seconds).ok_or(TOO_LONG),
        _ => read(&number, &unit),
    }
}

fn plain_digits(number: &str) -> Result<String, &'static str> {
    if number.starts_with('-') {
        return Err(NEGATIVE);
    }
    if number.contains(',') {
        return Err("has a comma, which could mark decimals or thousands");
    }
    let number = number.replace('_', "");
    let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
    let digits = [whole, fraction].concat();
    // humantime would read "1 5s" as fifteen seconds.
    if digits.is_empty() || !digits.chars().all(|c| c.is_ascii_digit()) {
        return Err(NOT_A_DURATION);
    }
    // It would also take trailing zeros for precision.
    Ok(match fraction.trim_end_matches('0') {
        "" => format!("0{whole}"),
        fraction => format!("0{whole}.{fraction}"),
    })
}

/// A name that humantime knows, for a unit as people write it.
fn short_name(unit: &str) -> Result<String, &'static str> {
    match unit {
        "" => return Err("has no unit"),
        "M" => return Err("is ambiguous: `M` could mean minutes (`m`) or months"),
        _ => {}
    }
    let unit = unit.to_lowercase().replace('μ', "u");
    Ok(match unit.strip_suffix('s').unwrap_or(&unit) {
        "millisecond" | "msec" => "ms".into(),
        "microsecond" | "micro" | "usec" => "us".into(),
        "nanosecond" | "nsec" => "ns".into(),
        _ => unit,
    })
}
