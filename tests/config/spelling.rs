//! Values as people and tools write them.

use retry_runtime::{Jitter, Policy};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::{Error, MapDeserializer};

use crate::{Format, assert_loads_as, assert_refused, ms, own_crate};

const DEFAULT: Policy = Policy::DEFAULT;

fn one_key<'de>(key: &'de str, value: impl IntoDeserializer<'de, Error>) -> Result<Policy, Error> {
    Policy::deserialize(MapDeserializer::new([(key, value)].into_iter()))
}

#[test]
fn a_count_may_be_a_string_or_a_whole_float() {
    for count in
        ["'1000'", "' 1000 '", "'+1000'", "'01000'", "'1_000'", "1000.0", "'1000.00'", "1e3"]
    {
        assert_loads_as(&format!("attempts = {count}"), &DEFAULT.with_attempts(1000));
    }
}

#[test]
fn a_number_that_reads_differently_by_country_is_refused() {
    for count in ["'1,000'", "'1.000'", "'1 000'"] {
        assert_refused::<Policy>(&format!("attempts = {count}"), "in plain digits");
    }
    assert_refused::<Policy>(
        "factor = '1,5'",
        r#"`factor`: "1,5" is not a number; write it as in"#,
    );
}

#[test]
fn words_may_have_any_case_and_spaces_around_them() {
    assert_loads_as(
        "attempts = ' Unlimited', backoff = 'LINEAR ', jitter = \"\\tHalf\\u00A0\"",
        &DEFAULT.with_unlimited_attempts().with_linear_backoff().with_jitter(Jitter::HALF),
    );
}

#[test]
fn keys_may_follow_any_naming_convention() {
    for key in ["FIRST_WAIT", "first-wait", "firstWait", "FirstWait", "' first wait '"] {
        assert_loads_as(&format!("{key} = '1ms'"), &DEFAULT.with_first_wait(ms(1)));
    }
}

#[test]
fn every_jitter_has_a_spelling() {
    for (text, jitter) in [
        ("full", Jitter::FULL),
        ("half", Jitter::HALF),
        ("seventh", Jitter::SEVENTH),
        ("None", Jitter::NONE),
        ("decorrelated", Jitter::DECORRELATED),
        ("top 25%", Jitter::top(0.25)),
        ("Top 25 %", Jitter::top(0.25)),
        ("top 0.25", Jitter::top(0.25)),
        ("top( 0.25 )", Jitter::top(0.25)),
        ("top 100%", Jitter::FULL),
        ("top 0%", Jitter::NONE),
    ] {
        assert_loads_as(&format!("jitter = '{text}'"), &DEFAULT.with_jitter(jitter));
        assert_eq!(Format::Yaml.load(text), Ok(jitter));
    }
}

#[test]
fn a_bare_share_is_not_taken_for_a_jitter() {
    for share in ["0.25", "'25%'"] {
        assert_refused::<Policy>(
            &format!("jitter = {share}"),
            "does not say where the spread lies",
        );
    }
}

#[test]
fn null_and_blank_values_count_as_left_out() {
    let json = r#"{"attempts": null, "base": "", "step": " ", "jitter": null}"#;
    assert_eq!(Format::Json.load(json), Ok(DEFAULT));
    assert_eq!(Format::Yaml.load("attempts:\ncap: ~\nfirst_wait: null"), Ok(DEFAULT));
    assert_eq!(Format::Json.load("null"), Ok(Jitter::FULL));
}

#[test]
fn a_null_or_empty_section_is_the_default_policy() {
    assert_eq!(Format::Json.load("null"), Ok(DEFAULT));
    assert_eq!(Format::Yaml.load("# attempts: 5"), Ok(DEFAULT));
}

#[test]
fn environment_variables_load_as_a_file_does() {
    let variables = [("ATTEMPTS", "5"), ("BASE", "8 ms"), ("FACTOR", "1.5"), ("JITTER", "Full")];
    let loaded = Policy::deserialize(MapDeserializer::<_, Error>::new(variables.into_iter()));
    assert_eq!(loaded, Ok(DEFAULT.with_attempts(5).with_base(ms(8)).with_factor(1.5)));
}

#[test]
fn numbers_of_any_width_load() {
    let five = Ok(DEFAULT.with_attempts(5));
    assert_eq!(one_key("attempts", 5_u8), five);
    assert_eq!(one_key("attempts", 5_i128), five);
    assert_eq!(one_key("attempts", 5_u128), five);
    assert_eq!(one_key("factor", 1.1_f32), Ok(DEFAULT.with_factor(1.1)));
}

#[test]
fn numbers_load_when_serde_json_has_arbitrary_precision() {
    let source = r##"
        use retry_runtime::Policy;

        #[test]
        fn loads() {
            let file = r#"{"attempts": 5, "factor": 1.50}"#;
            let tree: serde_json::Value = serde_json::from_str(file).unwrap();
            assert_eq!(tree["factor"].to_string(), "1.50", "the feature is on");
            let policy = Policy::DEFAULT.with_attempts(5).with_factor(1.5);
            assert_eq!(serde_json::from_str::<Policy>(file).unwrap(), policy);
            assert_eq!(serde_json::from_value::<Policy>(tree).unwrap(), policy);
        }
    "##;
    let output = own_crate::test("arbitrary-precision", source);
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(stdout.contains("test loads ... ok"), "{stdout}{stderr}");
}
