//! The kinds of value that keys take, and how each is spelt.

use core::str::FromStr;
use core::time::Duration;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use retry_settings::duration;
use serde::{Serialize, Serializer};

/// `read` gives back whatever `write` wrote.
pub(crate) trait Value: Sized {
    /// `text` is trimmed. The error says what to write instead.
    fn read(text: &str) -> Result<Self, String>;
    fn write(&self) -> Written;
}

pub(crate) enum Written {
    Count(u32),
    Number(f64),
    Text(String),
    Table(Vec<(&'static str, Written)>),
}

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Count(count) => serializer.serialize_u32(*count),
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Table(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

impl Value for Duration {
    fn read(text: &str) -> Result<Self, String> {
        duration::parse(text)
    }

    fn write(&self) -> Written {
        Written::Text(duration::format(*self))
    }
}

/// A duration that means nothing at zero.
#[derive(Clone, Copy)]
pub(crate) struct Positive(pub(crate) Duration);

impl Value for Positive {
    fn read(text: &str) -> Result<Self, String> {
        duration::parse_positive(text, duration::LEAVE_OUT).map(Self)
    }

    fn write(&self) -> Written {
        self.0.write()
    }
}

impl Value for u32 {
    fn read(text: &str) -> Result<Self, String> {
        count(text, Self::MAX)
    }

    fn write(&self) -> Written {
        Written::Count(*self)
    }
}

impl Value for usize {
    fn read(text: &str) -> Result<Self, String> {
        count(text, Self::MAX)
    }

    fn write(&self) -> Written {
        // Not every format holds 64 bits.
        u32::try_from(*self).map_or_else(|_| Written::Text(self.to_string()), Written::Count)
    }
}

fn count<N: FromStr + core::fmt::Display + Copy>(text: &str, most: N) -> Result<N, String> {
    // Some tools write every number as a float. Three zeros could be a thousand, as in "1.000".
    let whole = text.strip_suffix(".0").or(text.strip_suffix(".00")).unwrap_or(text);
    whole.replace('_', "").parse().map_err(|_| {
        format!("{text:?} is not a count; write a whole number in plain digits, at most {most}")
    })
}

impl Value for f64 {
    fn read(text: &str) -> Result<Self, String> {
        finite(text).ok_or_else(|| format!("{text:?} is not a number; write it as in 2 or 1.5"))
    }

    fn write(&self) -> Written {
        // serde_json may change the last digit of a longer number as it reads it.
        const EXACT_DIGITS: usize = 15;
        if self.to_string().len() <= EXACT_DIGITS {
            Written::Number(*self)
        } else {
            Written::Text(format!("{self:?}"))
        }
    }
}

/// A number that may be written as a percentage.
#[derive(Clone, Copy)]
pub(crate) struct Share(pub(crate) f64);

impl Value for Share {
    fn read(text: &str) -> Result<Self, String> {
        let share = match text.strip_suffix('%') {
            // Dividing by 100 would round twice, and 0.7 % would not be 0.007.
            Some(percent) => finite(&format!("{}e-2", percent.trim_end())),
            None => finite(text),
        };
        share
            .map(Self)
            .ok_or_else(|| format!(r#"{text:?} is not a number; write it as in 0.5 or "50%""#))
    }

    fn write(&self) -> Written {
        self.0.write()
    }
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
