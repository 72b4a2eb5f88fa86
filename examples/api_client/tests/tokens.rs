use std::sync::Arc;

use super::{rig, rig_with, status};
use crate::client::{Batch, Client, Error};
use crate::server::{Step, item};

#[tokio::test]
async fn fifty_calls_in_flight_share_one_refresh() {
    let rig = rig().await;
    let fetched = rig.server.with_in_flight(50, rig.fetch(50), || rig.server.expire_token()).await;
    assert_eq!(fetched, 50);
    assert_eq!(rig.server.records().logins, 2);
    assert_eq!(rig.server.seen().len(), 100);
    assert_eq!(rig.fetch(50).await, 50, "the expiry must not count as an outage");
}

#[tokio::test(flavor = "multi_thread")]
async fn spawned_calls_refresh_once_for_each_expiry() {
    let rig = Arc::new(rig().await);
    for expiries in 1..=3 {
        rig.server.expire_token();
        let mut calls = tokio::task::JoinSet::new();
        for id in 0..10 {
            let rig = Arc::clone(&rig);
            calls.spawn(async move { rig.client.store(&mut Batch::new([item(id)])).await });
        }
        calls.join_all().await.into_iter().for_each(Result::unwrap);
        assert_eq!(rig.server.records().logins, 1 + expiries);
    }
}

#[tokio::test]
async fn a_login_that_fails_in_passing_is_retried() {
    let rig = rig().await;
    rig.server.records().login_script.push_back(Step::Fail(503));
    rig.server.expire_token();
    assert_eq!(rig.fetch(10).await, 10);
    assert_eq!(rig.server.records().logins, 3);
}

#[tokio::test]
async fn a_refused_login_ends_the_call_and_not_the_client() {
    let rig = rig().await;
    rig.server.records().login_script.push_back(Step::Fail(403));
    rig.server.expire_token();
    assert!(matches!(rig.client.item(1).await, Err(Error::Unauthorized { .. })));
    assert_eq!(rig.server.seen().len(), 1);
    assert_eq!(rig.client.item(1).await.unwrap(), item(1));
}

#[tokio::test]
async fn a_wrong_secret_is_tried_once() {
    let rig = rig().await;
    assert_eq!(status(Client::connect(rig.server.url(""), "wrong").await.map(drop)), 401);
    assert_eq!(rig.server.records().logins, 2);
}

#[tokio::test]
async fn a_server_that_refuses_every_token_does_not_cause_a_storm_of_logins() {
    let rig = rig_with("catalogue.deadline = '2s'").await;
    rig.server.script([Step::Fail(401); 100]);
    assert_eq!(rig.fetch(1).await, 0);
    let logins = rig.server.records().logins;
    assert!(logins < 15, "{logins} logins");
}
