//! Our types and durations inside a user's own struct.

use std::time::Duration;

use retry_runtime::{Jitter, Policy, config};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{FORMATS, Format, assert_loads_as, assert_refused, assert_says, ms, saved};

#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Limits {
    #[serde(with = "config::duration")]
    pause: Duration,
    #[serde(default, with = "config::time_limit")]
    deadline: Option<Duration>,
}

#[derive(Debug, Deserialize, Serialize)]
struct Client {
    host: String,
    #[serde(flatten)]
    limits: Limits,
    #[serde(flatten)]
    retry: Policy,
}

#[test]
fn a_duration_field_loads_and_saves_as_a_string() {
    let limits = Limits { pause: ms(0), deadline: Some(ms(1500)) };
    assert_loads_as("pause = '0s', deadline = '1.5 S'", &limits);
    assert_eq!(saved(&limits), json!({ "pause": "0s", "deadline": "1s 500ms" }));
}

#[test]
fn an_optional_duration_may_be_missing_null_or_blank() {
    let limits = Limits { pause: ms(8), deadline: None };
    assert_loads_as("pause = '8ms'", &limits);
    assert_loads_as("pause = '8ms', deadline = ''", &limits);
    for format in FORMATS {
        assert_eq!(format.load(&format.save(&limits)).as_ref(), Ok(&limits));
    }
}

#[test]
fn a_required_duration_may_not_be_null_or_lack_a_unit() {
    assert_says(Format::Yaml.load::<Limits>("pause:"), r#"pause: "" is not a duration"#);
    assert_refused::<Limits>("pause = 8", r#""8" has no unit"#);
}

#[test]
fn a_time_limit_of_zero_is_refused() {
    assert_refused::<Limits>("pause = '8ms', deadline = '0s'", r#""0s" must be above zero"#);
}

#[test]
fn no_limit_is_advised_only_where_the_field_allows_it() {
    for none in ["0", "0.0", "'0'", "-1", "'PT0S'"] {
        assert_refused::<Limits>(&format!("pause = '8ms', deadline = {none}"), "leave it out");
    }
    let required = config::time_limit::deserialize::<Duration, _>(json!(0));
    assert_says(required.map_err(|error| error.to_string()), "cannot be turned off");
}

#[test]
fn a_flattened_policy_takes_the_keys_that_are_left() {
    let client = Client {
        host: "inventory".into(),
        limits: Limits { pause: ms(1), deadline: Some(ms(2000)) },
        retry: Policy::DEFAULT.with_attempts(5).with_factor(1.5).with_jitter(Jitter::NONE),
    };
    let entries = "attempts = 5, host = 'inventory', pause = '1ms', deadline = '2s', \
                   factor = 1.5, jitter = 'none'";
    assert_loads_as(entries, &client);
    for format in FORMATS {
        assert_eq!(format.load::<Client>(&format.save(&client)).unwrap().retry, client.retry);
    }
    let with_null = Format::Yaml.load::<Client>("host: a\npause: 1s\ncap:");
    assert_eq!(with_null.unwrap().retry, Policy::DEFAULT);
}

#[test]
fn a_flattened_policy_still_refuses_unknown_keys_and_names_bad_ones() {
    assert_refused::<Client>("host = 'a', pause = '1s', retries = 5", "unknown key `retries`");
    assert_refused::<Client>("host = 'a', pause = '1s', base = 8", "`base`: \"8\" has no unit");
}
