//! A rate limit as people write it.

use retry_runtime::RateLimit;

fn understood(text: &str) -> Result<String, String> {
    let limit: RateLimit =
        serde_json::from_value(text.into()).map_err(|error| error.to_string())?;
    Ok(serde_json::to_value(limit).unwrap().as_str().unwrap().to_owned())
}

#[test]
fn each_spelling_saves_as_one_that_loads_again() {
    for (typed, saved) in [
        ("100/s", "100/s"),
        (" 100 / Sec ", "100/s"),
        ("100 per second", "100/s"),
        ("1_000/min", "1000/m"),
        ("5/10s", "5/10s"),
        ("5000/hour", "5000/h"),
        ("2/day", "2/day"),
        ("3/1m30s", "3/1m 30s"),
        ("600/min, burst 10, max_wait 2s", "600/m, burst 10, max_wait 2s"),
        ("600/min,maxWait=.5s,Burst: 10", "600/m, burst 10, max_wait 500ms"),
        ("1/s, max_wait 0s", "1/s, max_wait 0s"),
    ] {
        assert_eq!(understood(typed).as_deref(), Ok(saved), "{typed}");
        assert_eq!(understood(saved).as_deref(), Ok(saved));
    }
}

#[test]
fn a_mistake_is_named_beside_what_to_write() {
    for (typed, fault) in [
        ("100", "per how long"),
        ("", "per how long"),
        ("0.5/s", "whole number"),
        ("1,000/s", "whole number"),
        ("-1/s", "whole number"),
        ("0/s", "zero"),
        ("1/0s", "zero"),
        ("100/", "unit"),
        ("100/60", "unit"),
        ("100/M", "unit"),
        ("1/1,5s", "unit"),
        ("1/s, burst 0", "at least 1"),
        ("1/s, burst -1", "negative"),
        ("1/s, burst 2, burst 3", "once each"),
        ("1/s, queue 2", "only a `burst`"),
    ] {
        let error = understood(typed).unwrap_err();
        assert!(error.contains(fault) && error.contains(r#""100/s""#), "{typed}: {error}");
    }
}
