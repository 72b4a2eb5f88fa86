//! The layer between tower's own limits.

use std::time::Duration;

use retry_runtime::{Aborted, BreakerState};
use tokio::task::spawn_local;
use tower::buffer::Buffer;
use tower::limit::ConcurrencyLimit;
use tower::load_shed::LoadShed;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Layer, Service, ServiceExt, service_fn};

use crate::rig::{Counter, HOUR, Options, Way, breaker_of, each, evenly, ms, now, pass, within};

const LAYERS: &[Way] = &[Way::Layer, Way::HedgedLayer];

/// A request is the time that its answer takes, and the answer is the number of requests so far.
type Stack = BoxCloneSyncService<Duration, u32, BoxError>;

/// Serves so many requests at a time, and fails the first `failures`.
fn limited(at_a_time: usize, failures: u32) -> Stack {
    let requests = Counter::new();
    let service = service_fn(move |latency| async move {
        let number = requests.add();
        tokio::time::sleep(latency).await;
        if number > failures { Ok(number) } else { Err(BoxError::from("down")) }
    });
    Stack::new(ConcurrencyLimit::new(service, at_a_time))
}

fn retried(way: Way, options: Options, inner: Stack) -> Stack {
    let retry = options.policy.builder().deadline(options.deadline).breaker(options.breaker);
    if way == Way::Layer {
        Stack::new(retry.idempotent_layer().layer(inner))
    } else {
        Stack::new(retry.idempotent_layer().hedge(options.hedge).layer(inner))
    }
}

#[test]
fn a_neighbour_that_is_cancelled_in_a_buffer_does_not_hold_up_a_retry() {
    each(LAYERS, async |way| {
        let client = Buffer::new(retried(way, Options::THRICE, limited(1, 1)), 8);
        let call = spawn_local(client.clone().oneshot(ms(20)));
        pass(ms(1)).await;
        assert!(within(ms(5), client.clone().oneshot(ms(20))).await.is_none());
        assert_eq!(within(HOUR, call).await.expect("it hung").unwrap().unwrap(), 2);
    });
}

#[test]
fn a_retry_is_not_shed_once_the_service_has_room() {
    each(LAYERS, async |way| {
        let service = limited(1, 0);
        let options = Options::ONCE.policy(evenly(10, ms(4)));
        let mut client = retried(way, options, Stack::new(LoadShed::new(service.clone())));
        for served in [2, 4] {
            spawn_local(service.clone().oneshot(ms(10)));
            pass(ms(1)).await;
            assert_eq!(client.ready().await.unwrap().call(ms(1)).await.unwrap(), served);
        }
    });
}

#[test]
fn a_deadline_covers_the_wait_for_readiness() {
    each(LAYERS, async |way| {
        let (client, start) =
            (retried(way, Options::THRICE.deadline(ms(50)), limited(2, 0)), now());
        for call in [(); 100].map(|()| spawn_local(client.clone().oneshot(HOUR))) {
            let error = call.await.unwrap().unwrap_err();
            assert!(matches!(error.downcast_ref(), Some(Aborted::Deadline { .. })));
        }
        assert_eq!(now() - start, ms(50));
    });
}

#[test]
fn an_open_breaker_refuses_at_once_while_the_service_is_not_ready() {
    each(LAYERS, async |way| {
        let (breaker, service) = (breaker_of(3), limited(1, 0));
        let _holds_the_permit = service.clone().ready_oneshot().await.unwrap();
        breaker.force_open();
        let call = retried(way, Options::THRICE.breaker(breaker), service).oneshot(ms(1));
        let error = within(ms(0), call).await.expect("it waited").unwrap_err();
        assert!(matches!(error.downcast_ref(), Some(Aborted::Open { .. })));
    });
}

#[test]
fn the_wait_for_readiness_is_our_own_queue() {
    each(LAYERS, async |way| {
        let (breaker, served) = (breaker_of(3), Counter::new());
        let client =
            retried(way, Options::THRICE.deadline(ms(300)).breaker(breaker), limited(4, 0));
        for _ in 0..2500 {
            let call = client.clone().oneshot(ms(20));
            spawn_local(async move { call.await.map(|_| served.add()) });
            pass(ms(4)).await;
            assert_eq!(breaker.state(), BreakerState::Closed);
        }
        assert!(served.get() >= 1900, "{}", served.get());
    });
}
