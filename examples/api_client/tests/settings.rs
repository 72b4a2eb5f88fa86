use retry_runtime::Aborted;

use super::{rig_with, status};
use crate::client::{Error, SettingsError};
use crate::server::Step;

#[tokio::test]
async fn later_calls_go_by_the_new_file() {
    let rig = rig_with("catalogue.policy.attempts = 1").await;
    rig.server.script([Step::Fail(503); 2]);
    assert_eq!(status(rig.client.item(1).await), 503);
    rig.configure("catalogue.policy.attempts = 2").unwrap();
    rig.client.item(1).await.unwrap();
    assert_eq!(rig.server.seen().len(), 3);
}

#[tokio::test]
async fn a_bad_file_keeps_the_old_settings() {
    let rig = rig_with("catalogue.rate_limit = '1/h'").await;
    rig.client.item(1).await.unwrap();
    for (text, cause) in [
        ("", "catalogue"),
        ("[catalogue", "]"),
        ("catalogue.rate_limt = '9/s'", "rate_limt"),
        ("catalogue = { rate_limit = '9/s', deadline = '0s' }", "deadline"),
    ] {
        let refusal = rig.configure(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let missing = rig.client.load_settings("no such file.toml".as_ref());
    assert!(matches!(missing, Err(SettingsError::Unreadable(_))));

    let result = rig.client.item(1).await;
    assert!(matches!(result, Err(Error::Aborted(Aborted::RateLimited { .. }))), "{result:?}");
}

#[tokio::test]
async fn loading_the_file_again_does_not_refill_the_quota() {
    let rig = rig_with("catalogue.rate_limit = '1/h'").await;
    assert_eq!(rig.fetch(2).await, 1);
    rig.configure("catalogue = { rate_limit = '1/h', deadline = '20s' }").unwrap();
    assert_eq!(rig.fetch(2).await, 0);
}
