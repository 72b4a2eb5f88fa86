//! One value of a file, as text.
//!
//! Numbers become text too, so `5` in a file and `"5"` from an environment variable cannot be
//! read differently.

use core::fmt;
use std::format;
use std::string::String;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Unexpected, Visitor};

/// Hands the trimmed text to `read`; null is blank. It does so inside the format's own call,
/// which is where the format adds the line to an error.
pub(crate) struct Scalar<F> {
    /// What errors name, where it is known.
    pub(crate) key: Option<&'static str>,
    pub(crate) read: F,
}

impl<'de, T, F: FnOnce(&str) -> Result<T, String>> DeserializeSeed<'de> for Scalar<F> {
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

impl<'de, T, F: FnOnce(&str) -> Result<T, String>> Visitor<'de> for Scalar<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a single string or number")?;
        self.key.map_or(Ok(()), |key| write!(f, " for `{key}`"))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        (self.read)(text.trim()).map_err(|fault| match self.key {
            Some(key) => E::custom(format_args!("`{key}`: {fault}")),
            None => E::custom(fault),
        })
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
        // How serde_json passes a number once any crate of the build turns on `arbitrary_precision`.
        match map.next_key::<String>() {
            Ok(Some(key)) if key == "$serde_json::private::Number" => map.next_value_seed(self),
            _ => Err(Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}
