//! Policies, guards and durations in config files.

mod durations;
mod fields;
#[path = "../schedule/generate.rs"]
mod generate;
mod guards;
mod layers;
mod own_crate;
mod policy;
mod random_input;
mod round_trip;
mod samples;
mod spelling;

use std::fmt::Debug;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Clone, Copy, Debug)]
enum Format {
    Toml,
    Json,
    Yaml,
}

const FORMATS: [Format; 3] = [Format::Toml, Format::Json, Format::Yaml];

impl Format {
    fn load<T: DeserializeOwned>(self, text: &str) -> Result<T, String> {
        match self {
            // TOML's full message quotes the line, which would name any key for us.
            Self::Toml => toml::from_str(text).map_err(|error| error.message().into()),
            Self::Json => serde_json::from_str(text).map_err(|error| error.to_string()),
            Self::Yaml => serde_yaml_ng::from_str(text).map_err(|error| error.to_string()),
        }
    }

    fn save(self, value: &impl Serialize) -> String {
        match self {
            Self::Toml => toml::to_string(value).unwrap(),
            Self::Json => serde_json::to_string(value).unwrap(),
            Self::Yaml => serde_yaml_ng::to_string(value).unwrap(),
        }
    }
}

/// Writes the TOML entries `entries` in each format, and loads that.
fn in_each_format<T: DeserializeOwned>(entries: &str) -> [Result<T, String>; 3] {
    let file: toml::Table = toml::from_str(&format!("file = {{ {entries} }}")).unwrap();
    FORMATS.map(|format| format.load(&format.save(&file["file"])))
}

/// Guards have no `==`, so values are compared as they are saved.
fn saved(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

#[track_caller]
fn assert_loads_as<T: DeserializeOwned + Serialize>(entries: &str, expected: &T) {
    for loaded in in_each_format::<T>(entries) {
        assert_eq!(loaded.as_ref().map(saved), Ok(saved(expected)), "{entries}");
    }
}

#[track_caller]
fn assert_refused<T: DeserializeOwned + Debug>(entries: &str, saying: &str) {
    for loaded in in_each_format::<T>(entries) {
        assert_says(loaded, saying);
    }
}

#[track_caller]
fn assert_says<T: Debug>(loaded: Result<T, String>, saying: &str) {
    let message = loaded.expect_err(saying);
    assert!(message.contains(saying), "{message}\ndoes not say\n{saying}");
}

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}
