use std::time::Duration;

use tokio::time::timeout;

use super::{rig, rig_with, status};
use crate::client::Error;
use crate::server::{Step, item};

#[tokio::test]
async fn the_running_attempt_finishes_and_its_own_error_is_returned() {
    let rig = rig().await;
    rig.server.script([Step::Fail(503)]);
    let result = rig.server.with_in_flight(1, rig.client.item(7), || rig.client.shut_down()).await;
    assert_eq!(status(result), 503);
    assert_eq!(rig.server.seen().len(), 1);
}

#[tokio::test]
async fn the_running_attempt_can_still_succeed() {
    let rig = rig().await;
    let result = rig.server.with_in_flight(1, rig.client.item(7), || rig.client.shut_down()).await;
    assert_eq!(result.unwrap(), item(7));
}

#[tokio::test]
async fn a_long_wait_ends_at_once() {
    let settings = "catalogue = { deadline = '1h', policy = { base = '10m', jitter = 'none' } }";
    let rig = rig_with(settings).await;
    rig.server.script([Step::Fail(503)]);
    let mut call = Box::pin(rig.client.item(7));
    while rig.server.seen().is_empty() {
        assert!(timeout(Duration::from_millis(300), &mut call).await.is_err());
    }
    rig.client.shut_down();
    let result = timeout(Duration::from_secs(30), call).await.expect("the wait should end");
    assert_eq!(status(result), 503);
}

#[tokio::test]
async fn nothing_is_sent_afterwards() {
    let rig = rig().await;
    rig.client.shut_down();
    assert!(matches!(rig.client.item(7).await, Err(Error::ShutDown)));
    assert!(matches!(rig.client.download(rig.server.url("file")).await, Err(Error::ShutDown)));
    assert!(rig.server.seen().is_empty());
}
