//! `poll_ready`, and the capacity that it reserves.

use std::sync::Arc;

use retry_runtime::{Aborted, Breaker, BreakerState, Bulkhead, Reason};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tower::buffer::Buffer;
use tower::limit::ConcurrencyLimit;
use tower::{Layer, Service, ServiceExt};

use crate::scripted::Step::{Fail, Succeed};
use crate::scripted::{Fault, GiveUps, POLICY, Scripted, ms, with_and_without_limits};

/// `inner`, one request at a time, and the semaphore that limits it.
fn one_at_a_time(inner: &Scripted) -> (ConcurrencyLimit<Scripted>, Arc<Semaphore>) {
    let permits = Arc::new(Semaphore::new(1));
    (ConcurrencyLimit::with_semaphore(inner.clone(), Arc::clone(&permits)), permits)
}

#[tokio::test(start_paused = true)]
async fn the_service_is_readied_exactly_once_for_each_attempt() {
    with_and_without_limits!(|builder| {
        let inner = Scripted::new([Fail(0), Fail(0), Succeed(0)]);
        assert_eq!(builder.idempotent_layer().layer(inner.clone()).oneshot("tea").await, Ok(3));
        assert_eq!(inner.times_readied(), 3);
    });
}

#[tokio::test(start_paused = true)]
async fn the_layered_service_is_always_ready_and_the_call_waits_for_the_inner_one() {
    let inner = Scripted::new([Succeed(0)]);
    let (limited, permits) = one_at_a_time(&inner);
    let mut service = POLICY.builder().idempotent_layer().layer(limited);
    let taken = permits.acquire().await;
    let ready = timeout(ms(0), service.ready()).await.unwrap().unwrap();
    let call = tokio::spawn(ready.call("tea"));
    sleep(ms(1000)).await;
    drop(taken);
    assert_eq!((call.await.unwrap(), inner.arrivals()), (Ok(1), vec![1000]));
}

#[tokio::test(start_paused = true)]
async fn a_readiness_error_before_the_first_attempt_is_the_calls_result() {
    let (inner, give_ups) = (Scripted::failing().ready_only(0), GiveUps::default());
    let layer = POLICY.builder().on_give_up(give_ups.hook()).idempotent_layer();
    let mut service = layer.layer(inner);
    assert_eq!(service.ready().await.unwrap().call("tea").await, Err(Fault::Unready));
    assert_eq!(give_ups.seen(), [(1, Reason::GiveUp)]);
}

#[tokio::test(start_paused = true)]
async fn a_readiness_error_before_a_retry_ends_the_call_whatever_when_says() {
    with_and_without_limits!(|builder| {
        let (inner, give_ups) = (Scripted::failing().ready_only(2), GiveUps::default());
        let layer = builder.when(|_: &Fault| true).on_give_up(give_ups.hook()).idempotent_layer();
        assert_eq!(layer.layer(inner.clone()).oneshot("tea").await, Err(Fault::Unready));
        assert_eq!(inner.arrivals(), [0, 8]);
        assert_eq!(give_ups.seen(), [(3, Reason::GiveUp)]);
    });
}

#[tokio::test(start_paused = true)]
async fn a_readiness_error_before_a_retry_counts_against_the_breaker() {
    static BREAKER: Breaker = Breaker::consecutive(1, ms(1000));
    let builder = POLICY.builder().when(|fault: &Fault| *fault != Fault::Unready);
    let layer = builder.breaker(&BREAKER).idempotent_layer();
    let reply = layer.layer(Scripted::failing().ready_only(1)).oneshot("tea").await;
    assert_eq!((reply, BREAKER.state()), (Err(Fault::Unready), BreakerState::Open));
}

#[tokio::test(start_paused = true)]
async fn another_call_uses_the_capacity_during_a_wait_and_the_retry_queues_for_it() {
    with_and_without_limits!(|builder| {
        let inner = Scripted::new([Fail(1), Succeed(20), Succeed(0)]);
        let service = builder.idempotent_layer().layer(one_at_a_time(&inner).0);
        let replies = tokio::join!(service.clone().oneshot("a"), service.oneshot("b"));
        assert_eq!(replies, (Ok(3), Ok(2)));
        assert_eq!(inner.arrivals(), [0, 1, 21]);
    });
}

#[tokio::test(start_paused = true)]
async fn a_buffer_of_one_serves_many_retrying_calls() {
    with_and_without_limits!(|builder| {
        let inner = Scripted::new([[Fail(1); 10], [Succeed(1); 10]].concat());
        let service = builder.idempotent_layer().layer(Buffer::new(inner.clone(), 1));
        let calls: Vec<_> = (0..10).map(|n| tokio::spawn(service.clone().oneshot(n))).collect();
        for call in calls {
            assert!(timeout(ms(1000), call).await.unwrap().unwrap().is_ok());
        }
        assert_eq!(inner.arrivals().len(), 20);
    });
}

#[tokio::test(start_paused = true)]
async fn a_timeout_covers_waiting_for_readiness_and_leaves_no_claim_on_the_capacity() {
    let inner = Scripted::new([Fail(0), Succeed(0)]);
    let (limited, permits) = one_at_a_time(&inner);
    let layer = POLICY.builder().timeout(ms(10)).idempotent_layer();
    let call = tokio::spawn(layer.layer(limited).oneshot("tea"));

    // The second attempt waits for the permit from 8 to 18 ms, and the third starts at 34 ms.
    sleep(ms(1)).await;
    let taken = permits.acquire().await;
    sleep(ms(19)).await;
    drop(taken);
    assert_eq!(permits.available_permits(), 1);
    assert_eq!(call.await.unwrap(), Ok(2));
    assert_eq!(inner.arrivals(), [0, 34]);
}

#[tokio::test(start_paused = true)]
async fn a_call_queued_at_the_bulkhead_does_not_keep_the_capacity_from_the_one_ahead() {
    static SLOT: Bulkhead = Bulkhead::new(1).with_queue(1, ms(5000));
    let inner = Scripted::new([Fail(1), Succeed(1), Succeed(1)]);
    let layer = POLICY.builder().bulkhead(&SLOT).idempotent_layer();
    let service = layer.layer(one_at_a_time(&inner).0);

    let replies = tokio::join!(service.clone().oneshot("a"), service.oneshot("b"));
    assert_eq!(replies, (Ok(2), Ok(3)));
    assert_eq!(inner.arrivals(), [0, 9, 10]);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_refused_or_never_polled_takes_no_capacity() {
    static BREAKER: Breaker = Breaker::consecutive(1, ms(1000));
    BREAKER.force_open();
    let (limited, permits) = one_at_a_time(&Scripted::failing());
    let mut service = POLICY.builder().breaker(&BREAKER).idempotent_layer().layer(limited);

    let mut refused = service.ready().await.unwrap().call("a");
    assert_eq!(permits.available_permits(), 1);
    assert!(matches!((&mut refused).await, Err(Fault::Aborted(Aborted::Open { .. }))));
    assert_eq!(permits.available_permits(), 1);
}

#[tokio::test(start_paused = true)]
async fn each_retry_sees_what_the_attempt_before_it_did_to_the_service() {
    with_and_without_limits!(|builder| {
        let mut backend = 0;
        let round_robin = tower::service_fn(move |()| {
            backend += 1;
            std::future::ready(if backend < 3 { Err(Fault::Unready) } else { Ok(backend) })
        });
        assert_eq!(builder.idempotent_layer().layer(round_robin).oneshot(()).await, Ok(3));
    });
}
