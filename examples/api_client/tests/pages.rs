use super::{rig, status};
use crate::client::Error;
use crate::server::{Step, item};

#[tokio::test]
async fn only_the_page_that_failed_is_fetched_again() {
    let rig = rig().await;
    rig.server.script([Step::Behave, Step::Fail(503)]);
    assert_eq!(rig.client.items().await.unwrap(), (0..25).map(item).collect::<Vec<_>>());
    let targets: Vec<_> = rig.server.seen().into_iter().map(|seen| seen.target).collect();
    assert_eq!(targets, ["/items", "/items?cursor=10", "/items?cursor=10", "/items?cursor=20"]);
}

#[tokio::test]
async fn a_missing_page_is_an_error_and_not_a_short_list() {
    let rig = rig().await;
    rig.server.script([Step::Behave, Step::Fail(404)]);
    assert_eq!(status(rig.client.items().await), 404);
    assert_eq!(rig.server.seen().len(), 2);
}

#[tokio::test]
async fn pages_that_go_round_in_a_circle_are_an_error() {
    let rig = rig().await;
    rig.server.script([Step::Behave, Step::RepeatPage]);
    assert!(matches!(rig.client.items().await, Err(Error::EndlessPages)));
}
