//! Files as users store them. A change that needs one of these edited breaks those users.

use std::time::Duration;

use retry_runtime::{Breaker, Budget, Bulkhead, Jitter, Policy};
use serde::{Deserialize, Serialize};

use crate::{FORMATS, Format, ms, saved};

/// In the order of [`FORMATS`].
pub const SAMPLES: [&str; 3] = [
    include_str!("samples/inventory.toml"),
    include_str!("samples/inventory.json"),
    include_str!("samples/inventory.yaml"),
];

#[derive(Debug, Deserialize, Serialize)]
pub struct Inventory {
    #[serde(with = "retry_runtime::config::time_limit")]
    timeout: Duration,
    retry: Policy,
    breaker: Breaker,
    budget: Budget,
    bulkhead: Bulkhead,
}

/// What each sample means.
fn meanings() -> [Inventory; 3] {
    let inventory = |retry, breaker, bulkhead| Inventory {
        timeout: ms(200),
        retry,
        breaker,
        budget: Budget::new(0.2, 100),
        bulkhead,
    };
    [
        inventory(
            Policy::new(ms(8), ms(1500), 5)
                .with_factor(1.5)
                .with_jitter(Jitter::top(0.25))
                .with_first_wait(ms(0))
                .with_reset_after(ms(90_000))
                .with_max_retry_after(ms(120_000)),
            Breaker::failure_rate(0.5, 2000, ms(5000)).with_min_calls(20).with_slow_call(ms(2000)),
            Bulkhead::new(20).with_queue(100, ms(50)),
        ),
        inventory(
            Policy::new(ms(10), ms(30_000), 1)
                .with_unlimited_attempts()
                .with_step(ms(250))
                .with_jitter(Jitter::HALF),
            Breaker::consecutive(3, ms(5000)),
            Bulkhead::new(20),
        ),
        inventory(
            Policy::new(ms(5), ms(2000), 4).with_jitter(Jitter::DECORRELATED),
            Breaker::failure_rate(0.5, 100, ms(60_000)),
            Bulkhead::new(20),
        ),
    ]
}

#[test]
fn the_stored_sample_of_each_format_loads() {
    for ((format, sample), meaning) in FORMATS.into_iter().zip(SAMPLES).zip(meanings()) {
        let loaded: Inventory = format.load(sample).unwrap();
        assert_eq!(loaded.retry, meaning.retry);
        assert_eq!(saved(&loaded), saved(&meaning));
    }
}

#[test]
fn a_file_that_was_saved_with_its_defaults_loads() {
    let [meaning, ..] = meanings();
    let loaded = Format::Toml.load::<Inventory>(include_str!("samples/saved.toml"));
    assert_eq!(saved(&loaded.unwrap()), saved(&meaning));
    let defaults = r#"{"attempts":3,"base":"100ms","cap":"20s","backoff":"exponential","factor":2.0,"jitter":"full","max_retry_after":"1m"}"#;
    assert_eq!(Format::Json.load(defaults), Ok(Policy::DEFAULT));
}

#[test]
fn saving_writes_the_stored_form_and_leaves_defaults_out() {
    let stored = include_str!("samples/saved.toml").replace("\r\n", "\n");
    let [meaning, ..] = meanings();
    assert_eq!(Format::Toml.save(&meaning), stored.replace("backoff = \"exponential\"\n", ""));
    assert_eq!(Format::Json.save(&Policy::DEFAULT), "{}");
    assert_eq!(Format::Json.save(&Policy::from_base(ms(30_000))), r#"{"base":"30s"}"#);
    assert_eq!(Format::Json.save(&Policy::DEFAULT.with_cap(ms(40))), r#"{"cap":"40ms"}"#);
}
