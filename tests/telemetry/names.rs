//! The name that a call is reported under.

use futures_executor::block_on;
use retry_runtime::retry;

use crate::capture::{POLICY, capture};

/// The name that both the log and the metrics give a call that fails.
fn name_of<T>(call: impl FnOnce() -> Option<T>) -> String {
    let report = capture(|_| call());
    let quoted = |line: &str| line.split('"').nth(1).unwrap().to_owned();
    let name = quoted(&report.log[0]);
    assert!(report.log.iter().chain(&report.samples).all(|line| quoted(line) == name));
    assert!(!report.samples.is_empty());
    name
}

#[retry]
fn free() -> Option<()> {
    None
}

#[retry]
async fn free_async() -> Option<()> {
    async { None }.await
}

#[retry]
fn generic<T: std::str::FromStr>() -> Option<T> {
    "not a number".parse().ok()
}

struct Store(Option<()>);

impl Store {
    #[retry]
    fn method(&self) -> Option<()> {
        self.0
    }
}

#[async_trait::async_trait]
trait Load {
    async fn load(&self) -> Option<()>;
}

#[async_trait::async_trait]
impl Load for Store {
    #[retry]
    async fn load(&self) -> Option<()> {
        self.0
    }
}

#[test]
fn the_default_name_is_the_functions_path() {
    assert_eq!(name_of(free), "telemetry::names::free");
    assert_eq!(name_of(|| block_on(free_async())), "telemetry::names::free_async");
    assert_eq!(name_of(generic::<u8>), "telemetry::names::generic<u8>");
    assert_eq!(name_of(|| Store(None).method()), "telemetry::names::Store::method");
    assert_eq!(
        name_of(|| block_on(Store(None).load())),
        "<telemetry::names::Store as telemetry::names::Load>::load"
    );
}

#[test]
fn a_closure_is_unnamed_until_it_is_given_a_name() {
    assert_eq!(name_of(|| POLICY.run(|| None::<()>)), "unnamed");
    assert_eq!(name_of(|| POLICY.builder().name("prices").run(|| None::<()>)), "prices");
}

#[test]
fn odd_characters_in_a_name_stay_text() {
    #[retry(attempts = 1, name = "{a} %s \"é\"} 9\nWARN C:\\d")]
    fn odd() -> Option<()> {
        None
    }

    let (report, escaped) = (capture(|_| odd()), r#""{a} %s \"é\"} 9\nWARN C:\\d""#);
    let event = format!(
        r#"WARN retry_runtime: giving up name={escaped} attempt=1 cause="unknown" reason="exhausted""#
    );
    assert_eq!(report.log, [event]);
    let sample =
        format!(r#"retry_give_ups_total{{name={escaped},reason="exhausted",cause="unknown"}} 1"#);
    assert_eq!(report.samples, [sample]);
}
