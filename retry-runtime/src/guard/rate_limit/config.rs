//! A rate limit in a config file, where it is one string such as `"100/s, burst 10"`.

use core::time::Duration;
use std::format;
use std::string::String;

use retry_settings::{duration, names};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::RateLimit;
use super::schedule::Settings;
use crate::config::scalar::Scalar;
use crate::config::value::{Value, Written};
use crate::guard::shared::Lazy;
use crate::nanos::NEVER;

const FORMS: &str = r#"write it as in "100/s", "5/10s" or "600/min, burst 10, max_wait 2s""#;

impl Value for Settings {
    fn read(text: &str) -> Result<Self, String> {
        read(text).map_err(|fault| format!("{text:?} is not a rate limit: {fault}; {FORMS}"))
    }

    fn write(&self) -> Written {
        let written = |nanos| duration::format(Duration::from_nanos(nanos));
        let per = written(self.per);
        let unit = per.strip_prefix('1').filter(|unit| unit.chars().all(char::is_alphabetic));
        let burst = (self.burst > 1).then(|| format!(", burst {}", self.burst));
        let max_wait =
            (self.max_wait != NEVER).then(|| format!(", max_wait {}", written(self.max_wait)));
        let rate = format!("{}/{}", self.calls, unit.unwrap_or(&per));
        Written::Text([Some(rate), burst, max_wait].into_iter().flatten().collect())
    }
}

fn read(text: &str) -> Result<Settings, &'static str> {
    let rate = text.split_once('/').or_else(|| text.split_once(" per "));
    let (calls, rest) = rate.ok_or("it does not say per how long")?;
    let count = |text: &str| u32::read(text.trim()).map_err(|_| "a count must be a whole number");
    let span = |text: &str| duration::parse(text).map_err(|_| "a time must have a known unit");

    let mut parts = rest.split(',').map(str::trim);
    let per = parts.next().unwrap_or_default();
    let per = span(per).or_else(|fault| {
        if per.starts_with(char::is_alphabetic) { span(&format!("1{per}")) } else { Err(fault) }
    })?;
    let mut settings = Settings::new(count(calls)?, per).map_err(|_| "neither part can be zero")?;
    let (mut has_burst, mut has_max_wait) = (false, false);
    for part in parts {
        let (key, value) =
            part.split_at(part.find(|c: char| c.is_ascii_digit() || c == '.').unwrap_or(0));
        if key.ends_with('-') {
            return Err("nothing in it can be negative");
        }
        let key = key.trim_end_matches([' ', '=', ':']);
        if names::same(key, "burst") && !core::mem::replace(&mut has_burst, true) {
            settings = settings.with_burst(count(value)?).map_err(|_| "a burst is at least 1")?;
        } else if names::same(key, "max_wait") && !core::mem::replace(&mut has_max_wait, true) {
            settings = settings.with_max_wait(span(value)?);
        } else {
            return Err("only a `burst` and a `max_wait` can follow a comma, once each");
        }
    }
    Ok(settings)
}

/// One string, as in `"100/s"` or `"600/min, burst 10, max_wait 2s"`.
impl Serialize for RateLimit {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.settings().write().serialize(to)
    }
}

/// One string, as in `"100/s"` or `"600/min, burst 10, max_wait 2s"`.
impl<'de> Deserialize<'de> for RateLimit {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Scalar { key: None, read: Settings::read }.deserialize(from).map(Lazy::new).map(Self)
    }
}
