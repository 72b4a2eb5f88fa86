//! Matching a key as it was typed, and advice when it matches none.

use std::format;
use std::string::String;

use retry_settings::names::{advice, same};

/// Options of the attribute that people expect to find in a table.
const OWN_FIELD: [&str; 7] =
    ["timeout", "deadline", "hedge", "breaker", "budget", "bulkhead", "rate_limit"];

/// The one of `keys` that `typed` is, whatever its case and its separators.
pub(super) fn find(keys: &[&'static str], typed: &str) -> Result<&'static str, String> {
    if let Some(key) = keys.iter().find(|key| same(key, typed)) {
        return Ok(key);
    }
    let advice = if OWN_FIELD.iter().any(|name| same(name, typed)) {
        "it needs a field of its own, outside this table".into()
    } else {
        advice(typed, keys).unwrap_or_else(|| format!("the keys are `{}`", keys.join("`, `")))
    };
    Err(format!("unknown key `{}`; {advice}", typed.escape_debug()))
}
