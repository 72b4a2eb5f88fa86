//! Settings from files, and the status as JSON.

use retry_runtime::{Breaker, Budget, Bulkhead, DependencySettings, Policy, RateLimit};
use serde_json::json;

use crate::rig::{Counter, Error, Reply, SECOND, call, dependency, ms, verdict};

fn inventory() -> DependencySettings {
    DependencySettings::new()
        .with_deadline(2 * SECOND)
        .with_timeout(ms(500))
        .with_hedge(ms(80))
        .with_max_keys(500)
        .with_policy(Policy::from_base(ms(20)).with_attempts(4))
        .with_breaker(&Breaker::consecutive(5, 10 * SECOND))
        .with_budget(&Budget::new(0.2, 10))
        .with_bulkhead(&Bulkhead::new(20))
        .with_rate_limit(&RateLimit::new(100, SECOND))
}

#[test]
fn the_samples_load() {
    assert_eq!(toml::from_str(include_str!("samples/inventory.toml")), Ok(inventory()));
    let from_yaml: DependencySettings =
        serde_yaml_ng::from_str(include_str!("samples/inventory.yaml")).unwrap();
    assert_eq!(from_yaml, inventory());
    assert_ne!(inventory(), inventory().with_breaker(&Breaker::consecutive(6, 10 * SECOND)));
}

#[test]
fn saved_settings_load_again_and_leave_out_what_is_learnt() {
    assert_eq!(toml::from_str(&toml::to_string(&inventory()).unwrap()), Ok(inventory()));
    assert_eq!(serde_json::to_string(&DependencySettings::new()).unwrap(), "{}");
    assert_eq!(toml::from_str(""), Ok(DependencySettings::new()));
}

#[test]
fn a_bad_file_is_an_error_that_names_the_key() {
    for (file, key) in [
        (r#"deadline = "0s""#, "deadline"),
        (r#"dedline = "1s""#, "`deadline`"),
        ("timeout = 5", "timeout"),
        ("max_keys = -1", "max_keys"),
        ("idempotent = true", "idempotent"),
        ("attempts = 3", "attempts"),
        ("bulkhead.slots = 0", "slots"),
        (r#"policy.base = "soon""#, "policy.base"),
        ("breaker.failures = 3", "open_for"),
    ] {
        let error = toml::from_str::<DependencySettings>(file).unwrap_err();
        assert!(error.message().contains(key), "{file}: {error}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_status_serializes() {
    let via = dependency();
    let banned: Reply = Err(Error::Banned(5 * SECOND));
    assert_eq!(via.builder().key("a\"\n").when(verdict).run(|| banned), banned);
    let status = serde_json::to_value(via.status()).unwrap();
    assert_eq!((&status["name"], &status["deadline"]), (&json!("test"), &json!("1s")));
    assert_eq!(status["counts"]["throttled"], 1);
    assert_eq!(status["unkeyed"]["down_for"], json!(null));
    let key = &status["troubled"][0];
    assert_eq!((&key["key"], &key["banned_for"]), (&json!("a\"\n"), &json!("5s")));
}

#[tokio::test(start_paused = true)]
async fn a_policy_table_changes_only_what_it_names() {
    for (table, attempts) in
        [("", 5), ("max_retry_after = '5m'", 5), ("cap = '2s'", 5), ("attempts = 3", 3)]
    {
        let settings: DependencySettings = toml::from_str(&format!("[policy]\n{table}")).unwrap();
        assert_eq!(toml::from_str(&toml::to_string(&settings).unwrap()).as_ref(), Ok(&settings));
        let (via, made) = (dependency(), Counter::default());
        via.reconfigure(settings);
        let _ =
            call(via, || async { if made.add() < 5 { Err(Error::Refused) } else { Ok(()) } }).await;
        assert_eq!(made.get(), attempts, "{table}");
    }
}
