//! What the layered service is to the compiler, and what a call allocates.

use std::cell::Cell;
use std::future::ready;
use std::rc::Rc;

use futures_executor::block_on;
use http::{Request, Response};
use retry_runtime::{Breaker, Bulkhead, RetryEvent};
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Layer, Service, ServiceBuilder, ServiceExt, service_fn};

use crate::scripted::Step::{Fail, Succeed};
use crate::scripted::{Fault, POLICY, Scripted, ms};

#[tokio::test(start_paused = true)]
async fn a_spawned_task_can_hold_a_call_with_boxed_errors_guards_and_closures() {
    static BREAKER: Breaker = Breaker::consecutive(5, ms(1000));
    static SLOTS: Bulkhead = Bulkhead::new(5);
    let layer = POLICY
        .builder()
        .timeout(ms(50))
        .breaker(&BREAKER)
        .bulkhead(&SLOTS)
        .when(|error: &BoxError| error.is::<Fault>())
        .on_retry(|event: &RetryEvent<'_, BoxError>| assert_eq!(event.attempt(), 1))
        .fallback(|_: BoxError| Ok(Response::new(0)))
        .http_layer()
        .hedge(ms(20));
    let inner = Scripted::new([Fail(0), Succeed(0), Succeed(0)]);
    let mut service =
        layer.layer(inner.map_response(Response::new).map_err(|fault| Box::new(fault) as BoxError));

    let task = tokio::spawn(async move {
        let first = service.ready().await?.call(Request::new(String::new())).await?;
        let second = service.oneshot(Request::new(String::new())).await?;
        Ok::<_, BoxError>([first.into_body(), second.into_body()])
    });
    assert_eq!(task.await.unwrap().unwrap(), [2, 3]);
}

#[tokio::test(start_paused = true)]
async fn the_service_can_be_built_in_a_stack_and_kept_in_a_field() {
    let layer = POLICY.builder().when(|_: &Fault| true).timeout(ms(50)).idempotent_layer();
    let stack = ServiceBuilder::new().concurrency_limit(2).layer(layer);
    let prices: BoxCloneSyncService<&str, usize, Fault> =
        BoxCloneSyncService::new(stack.service(Scripted::new([Fail(0), Succeed(0)])));
    assert_eq!(prices.oneshot("tea").await, Ok(2));
}

#[test]
fn a_local_layer_takes_parts_that_are_not_send_on_any_executor() {
    let inner = service_fn(|count: Rc<Cell<u32>>| async move {
        count.set(count.get() + 1);
        if count.get() < 3 { Err(count) } else { Ok(count) }
    });
    let service = POLICY.builder().idempotent_layer().local().layer(inner);
    assert_eq!(block_on(service.oneshot(Rc::default())).unwrap().get(), 3);
}

#[test]
fn a_first_try_success_allocates_once() {
    static BREAKER: Breaker = Breaker::consecutive(5, ms(1000));
    fn allocations(mut service: impl Service<u32, Response = u32, Error = Fault>) -> u64 {
        let mut call = || assert_eq!(block_on((&mut service).oneshot(7)), Ok(7));
        call();
        allocation_counter::measure(call).count_total
    }
    let echo = service_fn(|number: u32| ready(Ok(number)));
    let builder = POLICY.builder().when_ok(|&number: &u32| number == 0).fallback(|_: Fault| Ok(0));

    assert_eq!(allocations(builder.idempotent_layer().layer(echo)), 1);
    let guarded = builder.timeout(ms(50)).breaker(&BREAKER);
    assert_eq!(allocations(guarded.idempotent_layer().layer(echo)), 1);
}

#[test]
fn a_layer_shows_its_builder_and_a_service_its_layer() {
    let retry = POLICY.builder().name("prices");
    let layer = retry.idempotent_layer::<u32>();
    let shown = format!("{layer:?}");
    assert!(shown.starts_with(&format!("RetryLayer {{ retry: {retry:?}, hedge: ")), "{shown}");
    let service = layer.layer(service_fn(|number: u32| ready(Ok::<_, Fault>(number))));
    assert!(format!("{service:?}").contains(&shown));
}
