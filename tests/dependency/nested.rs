//! A dependency that is called inside its own attempts, or inside another call's limit.

use std::future::pending;

use retry_runtime::{Dependency, Policy};
use tokio::time::{Instant, sleep};

use crate::overload::Worker;
use crate::rig::{
    Counter, Error, Reply, SECOND, after, call, dependency, ms, served, stream, take_down,
};

/// Fetches a token and then uses it, both through `via`.
async fn get(via: &Dependency, token: Reply, then: Reply) -> Reply {
    call(via, || async {
        call(via, || after(ms(2), token)).await?;
        after(ms(2), then).await
    })
    .await
}

#[tokio::test(start_paused = true)]
async fn a_probe_is_not_refused_by_its_own_outage() {
    let via = dependency();
    take_down(via).await;
    sleep(SECOND).await;
    assert_eq!(get(via, Ok(()), Ok(())).await, Ok(()));
    assert!(via.status().is_healthy());
}

#[tokio::test(start_paused = true)]
async fn an_inner_success_does_not_hide_the_outer_failures() {
    let via = dependency();
    stream(300, ms(10), |_| get(via, Ok(()), Err(Error::Refused))).await;
    assert!(via.status().unkeyed.down_for > Some(2 * SECOND));
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_passes_through_two_levels_counts_once() {
    let via = dependency();
    let once = || Policy::DEFAULT.with_attempts(1).builder().via(via);
    for failures in 1..=5 {
        assert_eq!(once().run(|| once().run(|| Reply::Err(Error::Refused))), Err(Error::Refused));
        assert_eq!(via.status().is_healthy(), failures < 5);
    }
}

#[tokio::test(start_paused = true)]
async fn two_levels_do_not_multiply_their_retries() {
    let (via, requests) = (dependency(), Counter::default());
    let inner = || {
        requests.add();
        after(ms(1), Err(Error::Refused))
    };
    assert!(call(via, || call(via, inner)).await.is_err());
    assert!(requests.get() <= 15, "{} requests", requests.get());
}

#[tokio::test(start_paused = true)]
async fn outer_calls_do_not_starve_their_inner_ones_in_an_overload() {
    let (via, worker) = (dependency(), Worker::new());
    let nested = |_| call(via, move || call(via, || worker.request()));
    stream(100, ms(30), nested).await;
    let served = served(&stream(3000, ms(3), nested).await);
    assert!(served >= 850, "{served} of the 900 that it has time for");
    assert_eq!(via.status().unkeyed.in_flight, 0);
}

#[tokio::test(start_paused = true)]
async fn it_waits_no_longer_than_the_limit_that_it_inherits() {
    let (via, start) = (dependency(), Instant::now());
    let outer = Policy::DEFAULT.with_attempts(1).builder().deadline(ms(100));
    let reply = outer.run_async(|| call(via, || after(ms(1), Err(Error::Refused)))).await;
    assert_eq!(reply, Err(Error::Refused));
    assert!(start.elapsed() < ms(100));
}

#[tokio::test(start_paused = true)]
async fn callers_with_too_little_time_do_not_take_it_down_for_the_others() {
    let via = dependency();
    stream(20, ms(10), |_| call(via, || after(ms(20), Ok(())))).await;
    let hurried = || Policy::DEFAULT.builder().deadline(ms(5));
    stream(300, ms(10), |_| hurried().run_async(|| call(via, pending))).await;
    assert!(via.status().is_healthy());
}
