//! No file panics or hangs: it loads as something usable, or is refused with a reason.

use std::time::Duration;

use fastrand::Rng;
use retry_runtime::{Breaker, Budget, Bulkhead, Policy};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::samples::{Inventory, SAMPLES};
use crate::{FORMATS, Format, assert_says, saved};

const PIECES: &str = "0|1|5|0.5|999999999|1000000000|4294967295|18446744073709551615|000|.|,|-|+|_| |%|\
    e|e308|ns|us|µs|ms|s|m|M|h|d|y|İ|٣|\0|top|P|T|(|)|inf|NaN|full|linear|decorrelated|unlimited";

fn text(rng: &mut Rng) -> String {
    let pieces: Vec<_> = PIECES.split('|').collect();
    (0..rng.u8(..5)).map(|_| *rng.choice(&pieces).unwrap()).collect()
}

fn value(rng: &mut Rng) -> Value {
    match rng.u8(..12) {
        0 => json!(f64::from_bits(rng.u64(..))),
        1 => json!(rng.i64(..)),
        2 => rng.choice([json!(null), json!(true), json!([1]), json!({ "a": 1 })]).unwrap(),
        3 | 4 => json!(rng.f64()),
        5 => json!(rng.u8(..)),
        6 => json!(rng.u64(..) >> rng.u32(..64)),
        7 | 8 => json!(format!("{}ms", rng.u64(..) >> rng.u32(..64))),
        _ => json!(text(rng)),
    }
}

fn assert_stable<T: Serialize + DeserializeOwned>(loaded: &T) {
    assert_eq!(saved(&serde_json::from_value::<T>(saved(loaded)).unwrap()), saved(loaded));
}

/// Loads tables of random values under some of `keys`, and hands what loads to `exercise`.
fn load_random_tables<T: Serialize + DeserializeOwned>(keys: &str, exercise: impl Fn(&T)) {
    let keys: Vec<_> = keys.split(' ').collect();
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..10_000 {
        let chosen = rng.choose_multiple(&keys, 3);
        let table: Map<_, _> =
            chosen.into_iter().map(|&key| (key.into(), value(&mut rng))).collect();
        match serde_json::from_value::<T>(table.into()).map_err(|error| error.to_string()) {
            Ok(loaded) => {
                accepted += 1;
                exercise(&loaded);
                assert_stable(&loaded);
            }
            Err(error) => {
                assert!(keys.iter().any(|key| error.contains(&format!("`{key}`"))), "{error}");
            }
        }
    }
    assert!((10..9990).contains(&accepted), "{accepted} tables with {keys:?} loaded");
}

#[test]
fn random_values_give_a_working_policy_or_name_a_key() {
    let keys =
        "attempts base cap backoff factor step jitter first_wait reset_after max_retry_after";
    load_random_tables(keys, |policy: &Policy| assert!(policy.delay(70) <= policy.cap()));
}

#[test]
fn random_values_give_a_working_guard_or_name_a_key() {
    for keys in ["failures open_for slow_call", "failure_rate window open_for"] {
        load_random_tables(keys, |breaker: &Breaker| {
            assert_eq!(breaker.state(), retry_runtime::BreakerState::Closed);
        });
    }
    load_random_tables("ratio reserve", |budget: &Budget| assert!(budget.try_withdraw()));
    load_random_tables("slots queue max_wait", |bulkhead: &Bulkhead| {
        assert!(bulkhead.try_acquire().is_some());
    });
}

#[test]
fn damaged_files_load_or_are_refused() {
    let mut rng = Rng::with_seed(2);
    for (format, sample) in FORMATS.into_iter().zip(SAMPLES) {
        let mut accepted = 0;
        for _ in 0..2000 {
            let mut bytes = sample.as_bytes().to_vec();
            let start = rng.usize(..bytes.len());
            let end = (start + rng.usize(..4)).min(bytes.len());
            let noise = (0..rng.u8(..4)).map(|_| rng.u8(..)).collect();
            bytes.splice(start..end, if rng.bool() { noise } else { text(&mut rng).into_bytes() });
            if let Ok(loaded) = format.load::<Inventory>(&String::from_utf8_lossy(&bytes)) {
                accepted += 1;
                assert_stable(&loaded);
            }
        }
        assert!((50..1950).contains(&accepted), "{accepted} {format:?} files loaded");
    }
}

#[test]
fn random_text_is_a_duration_or_is_told_the_forms() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..30_000 {
        let text = json!(text(&mut rng) + &text(&mut rng));
        if let Err(error) = retry_runtime::config::duration::deserialize::<Duration, _>(text) {
            assert!(error.to_string().contains("write a number and a unit"), "{error}");
        }
    }
}

#[test]
fn very_long_and_very_deep_values_end_promptly() {
    let cap = |value: String| Format::Json.load::<Policy>(&format!(r#"{{"cap": {value}}}"#));
    assert_eq!(cap(format!("{:?}", "1s".repeat(50_000))).unwrap().cap().as_secs(), 50_000);
    assert_says(cap(format!(r#""{}s""#, "9".repeat(100_000))), "is too long");
    assert_says(cap("[".repeat(100_000)), "for `cap`");
}

#[test]
fn a_huge_value_or_key_gives_a_short_message_that_keeps_its_advice() {
    let huge = "é".repeat(2_500_000);
    for (file, saying) in [
        (json!({ "cap": huge }), "write a number and a unit"),
        (json!({ "attempts": huge }), "is not a count"),
        (json!({ "jitter": huge }), "is not a jitter"),
        (json!({ &huge: 1 }), "the keys are `attempts`"),
        (json!(huge), "a table with keys among"),
    ] {
        let message = serde_json::from_value::<Policy>(file).unwrap_err().to_string();
        assert!(message.chars().count() < 400, "{} bytes", message.len());
        assert!(message.contains(saying), "{message}");
    }
}
