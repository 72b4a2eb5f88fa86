//! Duration strings for the fields of a user's own struct.

use core::time::Duration;
use std::string::String;

use serde::de::DeserializeSeed;
use serde::{Deserializer, Serialize, Serializer};

use super::scalar::Scalar;
use super::value::Value;

/// The types that [`duration`] and [`time_limit`] work on: `Duration` and `Option<Duration>`.
pub trait DurationField: sealed::Field {}

impl DurationField for Duration {}
impl DurationField for Option<Duration> {}

mod sealed {
    pub trait Field: Sized + From<super::Duration> {
        /// What null or a blank string gives, if it is allowed.
        const BLANK: Option<Self>;

        fn save<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error>;
    }
}

impl sealed::Field for Duration {
    const BLANK: Option<Self> = None;

    fn save<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.write().serialize(to)
    }
}

impl sealed::Field for Option<Duration> {
    const BLANK: Option<Self> = Some(None);

    fn save<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.as_ref().map(Value::write).serialize(to)
    }
}

fn load<'de, T: DurationField, D: Deserializer<'de>>(
    from: D,
    parse: impl FnOnce(&str) -> Result<Duration, String>,
) -> Result<T, D::Error> {
    let read = |text: &str| match T::BLANK {
        Some(blank) if text.is_empty() => Ok(blank),
        _ => parse(text).map(T::from),
    };
    Scalar { key: None, read }.deserialize(from)
}

/// For `#[serde(with = "retry_runtime::config::duration")]`: a duration spelt as in the attribute.
///
/// On an `Option`, null is `None`; add `default` if the key may be left out.
///
/// ```
/// use serde::de::value::{Error, StrDeserializer};
/// use std::time::Duration;
///
/// let from = StrDeserializer::<Error>::new("1m30s");
/// let period: Duration = retry_runtime::config::duration::deserialize(from)?;
/// assert_eq!(period.as_secs(), 90);
/// # Ok::<(), Error>(())
/// ```
pub mod duration {
    use super::{Deserializer, DurationField, Serializer, Value, load};

    /// Reads a string such as `"1.5s"`.
    ///
    /// # Errors
    ///
    /// If it is not a duration. A number needs a unit.
    pub fn deserialize<'de, T: DurationField, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        load(from, Value::read)
    }

    /// Writes a string such as `"1s 500ms"`.
    ///
    /// # Errors
    ///
    /// Only those of the format.
    pub fn serialize<T: DurationField, S: Serializer>(field: &T, to: S) -> Result<S::Ok, S::Error> {
        field.save(to)
    }
}

/// [`duration`] for a `timeout`, a `deadline` or a `hedge`. Like the attribute it refuses zero,
/// which people write for "no limit" and which would leave no time at all.
///
/// ```
/// use retry_runtime::config::time_limit;
/// use serde::de::value::{Error, StrDeserializer};
/// use std::time::Duration;
///
/// let read = |text| time_limit::deserialize::<Duration, _>(StrDeserializer::<Error>::new(text));
/// assert_eq!(read("200 ms"), Ok(Duration::from_millis(200)));
/// assert!(read("0s").is_err());
/// ```
pub mod time_limit {
    pub use super::duration::serialize;
    use super::{Deserializer, DurationField, load};
    use retry_settings::duration::{LEAVE_OUT, parse_positive};

    /// Reads a string such as `"1.5s"`.
    ///
    /// # Errors
    ///
    /// If it is not a duration, or is zero.
    pub fn deserialize<'de, T: DurationField, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        let required = r#"this limit cannot be turned off, so write a time such as "2s""#;
        let advice = if T::BLANK.is_some() { LEAVE_OUT } else { required };
        load(from, |text| parse_positive(text, advice))
    }
}
