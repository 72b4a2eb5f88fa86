//! A jitter is one string: its name, or `"top 25%"`.

use std::format;
use std::string::String;

use retry_settings::schedule::JITTERS;
use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::scalar::Scalar;
use super::value::{Share, Value, Written};
use crate::Jitter;
use crate::schedule::jitter::{BILLION, Spread};

/// What each of [`JITTERS`] means.
const NAMED: [Jitter; JITTERS.len()] =
    [Jitter::FULL, Jitter::HALF, Jitter::SEVENTH, Jitter::NONE, Jitter::DECORRELATED];

impl Value for Jitter {
    fn read(text: &str) -> Result<Self, String> {
        let named = JITTERS.iter().position(|word| word.eq_ignore_ascii_case(text));
        named.map(|index| NAMED[index]).or_else(|| top(text)).ok_or_else(|| match Share::read(text) {
            Ok(Share(0.0)) => format!(r#"{text:?} is not a jitter; to turn it off, write "none""#),
            // Other libraries mean "plus or minus" by a bare number.
            Ok(_) => format!(
                r#"{text:?} does not say where the spread lies; for the top quarter under the ceiling, write "top 25%""#
            ),
            Err(_) => format!(
                r#"{text:?} is not a jitter; write "{}", or a share of up to 100% as in "top 25%""#,
                JITTERS.join(r#"", ""#)
            ),
        })
    }

    fn write(&self) -> Written {
        Written::Text(match self.0 {
            Spread::Top(share) => format!("top {}%", f64::from(share) / f64::from(BILLION / 100)),
            _ => JITTERS
                .into_iter()
                .zip(NAMED)
                .filter_map(|(word, named)| (named == *self).then_some(word))
                .collect(),
        })
    }
}

/// `top 25%`, `top 0.25`, or `top(0.25)` as in code.
fn top(text: &str) -> Option<Jitter> {
    let text = text.to_ascii_lowercase();
    let rest = text.strip_prefix("top")?.trim_start();
    let bracketed = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let Share(share) = Share::read(bracketed.unwrap_or(rest).trim()).ok()?;
    (0.0..=1.0).contains(&share).then(|| Jitter::top(share))
}

/// Its name, or a share as in `"top 25%"`.
impl Serialize for Jitter {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.write().serialize(to)
    }
}

/// Its name, or a share as in `"top 25%"`. Null is the default.
impl<'de> Deserialize<'de> for Jitter {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let read =
            |text: &str| if text.is_empty() { Ok(Self::default()) } else { Self::read(text) };
        Scalar { key: None, read }.deserialize(from)
    }
}
