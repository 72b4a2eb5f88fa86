//! A policy's keys, defaults and refusals.

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Jitter, Policy, retry};

use crate::{Format, assert_loads_as, assert_refused, assert_says, in_each_format, ms};

const DEFAULT: Policy = Policy::DEFAULT;

#[test]
fn each_key_changes_its_own_setting_and_leaves_the_defaults() {
    for (entries, policy) in [
        ("", DEFAULT),
        ("attempts = 1", DEFAULT.with_attempts(1)),
        ("attempts = 4294967295", DEFAULT.with_attempts(u32::MAX)),
        ("attempts = 'unlimited'", DEFAULT.with_unlimited_attempts()),
        ("base = '0s'", DEFAULT.with_base(ms(0))),
        ("cap = '1m'", DEFAULT.with_cap(ms(60_000))),
        ("base = '1s', cap = '1s'", Policy::new(ms(1000), ms(1000), 3)),
        ("backoff = 'exponential'", DEFAULT),
        ("backoff = 'linear'", DEFAULT.with_linear_backoff()),
        ("backoff = 'constant'", DEFAULT.with_constant_backoff()),
        ("backoff = 'linear', step = '1s'", DEFAULT.with_step(ms(1000))),
        ("factor = 3", DEFAULT.with_factor(3.0)),
        ("factor = 1", DEFAULT.with_constant_backoff()),
        ("jitter = 'half'", DEFAULT.with_jitter(Jitter::HALF)),
        ("first_wait = 0", DEFAULT.with_first_wait(ms(0))),
        ("first_wait = '0s'", DEFAULT.with_first_wait(ms(0))),
        ("reset_after = '1s'", DEFAULT.with_reset_after(ms(1000))),
        ("max_retry_after = '0s'", DEFAULT.with_max_retry_after(ms(0))),
    ] {
        assert_loads_as(entries, &policy);
    }
}

#[test]
fn a_missing_base_or_cap_makes_way_for_the_other() {
    assert_loads_as("base = '1m'", &Policy::new(ms(60_000), ms(60_000), 3));
    assert_loads_as("cap = '40ms'", &Policy::new(ms(40), ms(40), 3));
}

#[test]
fn the_same_options_give_the_same_waits_in_the_attribute_and_in_a_file() {
    macro_rules! compare {
        ($(($($key:ident = $value:literal),*))*) => {$({
            #[retry($($key = $value),*)]
            fn failing() -> Option<()> {
                None
            }
            let waits = |call: &dyn Fn() -> Option<()>| {
                let clock = VirtualClock::seeded(1);
                assert_eq!(call(), None);
                clock.waits()
            };
            let entries = stringify!($($key = $value),*);
            for policy in in_each_format::<Policy>(entries).map(Result::unwrap) {
                assert_eq!(waits(&|| policy.run(|| None)), waits(&failing), "{entries}");
            }
        })*};
    }
    compare! {
        ()
        (base = "1m")
        (cap = "40ms")
        (first_wait = 0)
        (cap = "40ms", jitter = "decorrelated")
        (attempts = 12, jitter = "seventh")
        (attempts = 5, backoff = "linear", base = "7s")
        (step = "1s", base = "0s", backoff = "linear")
        (factor = 1.5, first_wait = "1h", jitter = "none")
        (backoff = "constant", jitter = "half")
    }
}

#[test]
fn a_bad_value_is_refused_with_its_key_and_what_to_write() {
    for (entries, saying) in [
        ("attempts = 0", "`attempts`: the first attempt counts, so write at least 1"),
        ("attempts = -1", r#"at most 4294967295, or "unlimited""#),
        ("attempts = 2.5", r#"`attempts`: "2.5" is not a count"#),
        ("attempts = 4294967296", r#"`attempts`: "4294967296" is not a count"#),
        ("attempts = true", r#"`attempts`: "true" is not a count"#),
        ("attempts = [5]", "expected a single string or number for `attempts`"),
        ("base = 8", r#"`base`: "8" has no unit; write a number and a unit"#),
        ("cap = 0.5", r#"`cap`: "0.5" has no unit"#),
        ("attempts = { max = '5' }", "expected a single string or number for `attempts`"),
        ("cap = { secs = 1, nanos = 0 }", "expected a single string or number for `cap`"),
        (
            "backoff = 'fibonacci'",
            r#"`backoff`: "fibonacci" is not a backoff; write one of "exponential""#,
        ),
        ("factor = 0.999", "`factor`: a factor below 1 would shrink the waits"),
        ("factor = 'inf'", r#"`factor`: "inf" is not a number"#),
        ("factor = 'NaN'", r#"`factor`: "NaN" is not a number"#),
        ("jitter = false", r#"`jitter`: "false" is not a jitter; write "full""#),
        ("jitter = 'top 101%'", r#"`jitter`: "top 101%" is not a jitter"#),
        ("jitter = 'top -0.1'", r#"`jitter`: "top -0.1" is not a jitter"#),
        ("backoff = 'linear', step = '0s'", r#"`step`: "0s" must be above zero"#),
        ("reset_after = '0ms'", r#"`reset_after`: "0ms" must be above zero"#),
    ] {
        assert_refused::<Policy>(entries, saying);
    }
}

#[test]
fn keys_that_contradict_each_other_are_refused_as_in_the_attribute() {
    for (entries, saying) in [
        ("base = '41ms', cap = '40ms'", "`base` (41ms) is above `cap` (40ms)"),
        ("jitter = 'decorrelated', backoff = 'exponential'", "`backoff` would do nothing"),
        ("jitter = 'decorrelated', factor = 3", "`factor` would do nothing"),
        ("jitter = 'decorrelated', step = '1s'", "`step` would do nothing"),
        ("factor = 2, backoff = 'linear'", "`factor` is for exponential backoff"),
        ("factor = 2, backoff = 'constant'", "`factor` is for exponential backoff"),
        ("factor = 2, step = '1s'", "`factor` is for exponential backoff"),
        ("step = '1s'", "`step` is for linear backoff"),
        ("step = '1s', backoff = 'constant'", "`step` is for linear backoff"),
        ("base = '0s', jitter = 'decorrelated'", "grows from `base`"),
        ("base = '0s', backoff = 'linear'", "grows from `base`"),
    ] {
        assert_refused::<Policy>(entries, saying);
    }
}

#[test]
fn an_unknown_key_is_refused_with_advice() {
    for (entries, saying) in [
        ("retries = 5", "unknown key `retries`; write `attempts`, which counts the first"),
        ("maxAttempts = 5", "unknown key `maxAttempts`; write `attempts`"),
        ("max_delay = '1s'", "unknown key `max_delay`; write `cap`"),
        ("timeout = '1s'", "unknown key `timeout`; it needs a field of its own"),
        ("atempts = 5", "unknown key `atempts`; write `attempts`"),
        ("threshold = 5", "unknown key `threshold`; the keys are `attempts`, `base`, `cap`"),
    ] {
        assert_refused::<Policy>(entries, saying);
    }
}

#[test]
fn following_the_advice_gives_a_file_that_loads() {
    for (entries, advice, mended) in [
        ("jitter = 0", r#"write "none""#, "jitter = 'none'"),
        ("jitter = '0%'", r#"write "none""#, "jitter = 'none'"),
        ("reset_after = 0", "leave it out", ""),
        ("reset_after = -1", "leave it out", ""),
        ("factor = 3, step = '1s'", "remove `step`", "factor = 3"),
    ] {
        assert_refused::<Policy>(entries, advice);
        assert!(in_each_format::<Policy>(mended).iter().all(Result::is_ok), "{mended}");
    }
}

#[test]
fn a_repeated_key_is_refused_however_it_is_spelt() {
    assert_says(
        Format::Json.load::<Policy>(r#"{"cap": "1s", "cap": "2s"}"#),
        "`cap` is given twice",
    );
    assert_says(Format::Yaml.load::<Policy>("cap:\ncap: 2s"), "`cap` is given twice");
    assert_refused::<Policy>("first_wait = '1s', First-Wait = '1s'", "`first_wait` is given twice");
}

#[test]
fn anything_but_a_table_is_refused() {
    for text in ["5", r#""fast""#, "[5]"] {
        assert_says(
            Format::Json.load::<Policy>(text),
            "a table with keys among `attempts`, `base`",
        );
    }
}

#[test]
fn an_error_points_at_the_line_of_the_key() {
    for fault in ["cap = 40", "cop = \"40ms\""] {
        let toml = format!("attempts = 5\n{fault}\nbase = \"8ms\"\n");
        assert_says(toml::from_str::<Policy>(&toml).map_err(|error| error.to_string()), "line 2");
        assert_says(Format::Yaml.load::<Policy>(&toml.replace(" =", ":")), "line 2");
    }
    assert_says(Format::Json.load::<Policy>("{\n\"cap\": 40,\n\"base\": \"8ms\"\n}"), "line 2");
}
