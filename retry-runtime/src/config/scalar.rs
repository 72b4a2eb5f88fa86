//! One value of a file, as text.
//!
//! Numbers become text too, so `5` in a file and `"5"` from an environment variable cannot be
//! read differently.

use core::fmt;
use std::format;
use std::string::String;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Unexpected, Visitor};

/// Hands the trimmed text to `read`; null is blank. It does so inside the format's own call,
/// which is where the format adds the line to an error.
pub(crate) struct Scalar<'k, F> {
    /// What errors name, where it is known.
    pub(crate) key: Option<&'k str>,
    pub(crate) read: F,
}

impl<'de, T, F: FnOnce(&str) -> Result<T, String>> DeserializeSeed<'de> for Scalar<'_, F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_text {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<T, E> {
            self.visit_str(&format!("{value:?}"))
        }
    )*};
}

impl<'de, T, F: FnOnce(&str) -> Result<T, String>> Visitor<'de> for Scalar<'_, F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a single string or number")?;
        self.key.map_or(Ok(()), |key| write!(f, " for `{key}`"))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        (self.read)(text.trim()).map_err(|fault| error_at(self.key, &fault))
    }

    visit_as_text! {
        visit_bool(bool) visit_i64(i64) visit_i128(i128) visit_u64(u64) visit_u128(u128)
        visit_f32(f32) visit_f64(f64)
    }

    fn visit_unit<E: Error>(self) -> Result<T, E> {
        self.visit_str("")
    }

    fn visit_none<E: Error>(self) -> Result<T, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<T, M::Error> {
        // A format passes a number that serde has no type for as its digits, alone in a map under
        // a reserved key. serde_json does so once any crate turns on `arbitrary_precision`.
        let is_reserved = |key: &str| !key.starts_with(char::is_alphanumeric);
        match map.next_entry::<String, String>() {
            Ok(Some((key, digits)))
                if is_reserved(&key)
                    && digits.parse::<f64>().is_ok()
                    && matches!(map.next_key::<IgnoredAny>(), Ok(None)) =>
            {
                self.visit_str(&digits)
            }
            _ => Err(Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

/// An error that names `key`, where that is known.
pub(super) fn error_at<E: Error>(key: Option<&str>, fault: &str) -> E {
    let fault = shortened(fault);
    match key {
        Some(key) => E::custom(format_args!("`{key}`: {fault}")),
        None => E::custom(fault),
    }
}

/// A message quotes a value of any length near its start, and ends with the advice.
fn shortened(message: &str) -> String {
    const HEAD: usize = 60;
    const TAIL: usize = 240;
    let mut starts = message.char_indices().map(|(start, _)| start);
    match (starts.nth(HEAD), starts.nth_back(TAIL)) {
        (Some(head), Some(tail)) => format!("{}…{}", &message[..head], &message[tail..]),
        _ => message.into(),
    }
}
