//! Tables inside a table.

use core::time::Duration;
use std::string::{String, ToString};

use serde_json::json;

use super::table::{Refusal, table};
use crate::Policy;
use crate::schedule::part::PartPolicy;

#[derive(Clone, Debug, Default, PartialEq)]
struct Outer {
    pause: Option<Duration>,
    policy: Option<PartPolicy>,
}

table! {
    struct Keys for Outer {
        pause: Duration,
        policy: PartPolicy,
    }
}

impl Keys {
    fn of(&Outer { pause, policy }: &Outer) -> Self {
        Self { pause, policy }
    }

    fn build(self) -> Result<Outer, Refusal> {
        match self {
            Self { pause: Some(Duration::ZERO), .. } => Err("`pause` is zero")?,
            Self { pause, policy } => Ok(Outer { pause, policy }),
        }
    }
}

fn load(file: serde_json::Value) -> Result<Outer, String> {
    serde_json::from_value(file).map_err(|error| error.to_string())
}

#[test]
fn a_nested_table_loads_and_saves() {
    let file = json!({ "pause": "1s", "policy": { "attempts": 5 } });
    let policy = Policy::DEFAULT.with_attempts(5);
    let policy = Some(PartPolicy { policy, has_attempts: true, ..PartPolicy::NONE });
    let outer = Outer { pause: Some(Duration::from_secs(1)), policy };
    assert_eq!(serde_json::to_value(&outer).unwrap(), file);
    assert_eq!(load(file), Ok(outer));
}

#[test]
fn a_null_or_blank_table_is_left_out_and_an_empty_one_is_not() {
    assert_eq!(load(json!({ "policy": null })), Ok(Outer::default()));
    assert_eq!(load(json!({ "policy": " " })), Ok(Outer::default()));
    assert_eq!(load(json!({ "policy": {} })).unwrap().policy, Some(PartPolicy::NONE));
}

#[test]
fn an_error_names_the_nested_key() {
    for (policy, saying) in [
        (json!({ "base": 8 }), r#"`policy.base`: "8" has no unit"#),
        (json!({ "base": [] }), "a single string or number for `policy.base`"),
        (json!({ "retries": 8 }), "`policy`: unknown key `retries`"),
        (json!({ "step": "1s" }), "`policy`: `step` is for linear backoff"),
        (json!("fast"), "`max_retry_after` for `policy`"),
    ] {
        let message = load(json!({ "policy": policy })).unwrap_err();
        assert!(message.contains(saying), "{message}");
    }
    assert_eq!(load(json!({ "pause": 0 })).unwrap_err(), "`pause` is zero");
}
