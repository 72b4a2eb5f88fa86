use std::time::{Duration, Instant};

use super::{rig, rig_with};
use crate::server::Step;

#[tokio::test]
async fn no_request_comes_before_its_turn_and_retries_need_one_too() {
    let rig = rig_with("catalogue.rate_limit = '40/s'").await;
    rig.server.script([Step::Fail(503), Step::Behave, Step::Fail(502)]);
    let start = Instant::now();
    assert_eq!(rig.fetch(20).await, 20);

    let seen = rig.server.seen();
    assert_eq!(seen.len(), 22);
    for (turn, request) in (0..).zip(seen) {
        assert!(request.at >= start + Duration::from_millis(25) * turn, "request {turn} was early");
    }
}

#[tokio::test]
async fn a_servers_hint_is_obeyed() {
    for status in [429, 503] {
        let rig = rig().await;
        rig.server.script([Step::RetryAfter(status)]);
        assert_eq!(rig.fetch(1).await, 1);
        let seen = rig.server.seen();
        assert!(seen[1].at - seen[0].at >= Duration::from_secs(1), "after a {status}");
    }
}

#[tokio::test]
async fn a_429_holds_back_the_other_callers_too() {
    let rig = rig_with("catalogue.policy.attempts = 1").await;
    rig.server.script([Step::RetryAfter(429)]);
    assert_eq!((rig.fetch(1).await, rig.fetch(1).await), (0, 1));
    let seen = rig.server.seen();
    assert!(seen[1].at - seen[0].at >= Duration::from_secs(1));
}
