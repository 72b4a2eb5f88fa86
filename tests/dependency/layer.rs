//! A dependency under the tower layer.

use std::future::pending;

use http::{Request, Response, StatusCode};
use retry_runtime::Aborted;
use tokio::time::Instant;
use tower::{BoxError, Layer, ServiceExt, service_fn};

use crate::rig::{Counter, Error, after, dependency, leak, ms, stream};

#[tokio::test(start_paused = true)]
async fn an_idempotent_layer_goes_by_classify_and_keys_by_request() {
    let (via, requests) = (dependency(), leak(Counter::default()));
    let layer = via.builder().idempotent_layer::<(u8, Error)>();
    let service = layer.key(|(shard, _)| shard.to_string().into()).layer(service_fn(
        move |(_, error)| async move { if requests.add() == 1 { Err(error) } else { Ok(()) } },
    ));
    assert_eq!(service.clone().oneshot((1, Error::Lost)).await, Ok(()));
    assert_eq!(requests.take(), 2);
    assert_eq!(service.oneshot((2, Error::NotFound)).await, Err(Error::NotFound));
    assert_eq!((requests.take(), via.status().keys), (1, 2));
}

#[tokio::test(start_paused = true)]
async fn an_http_layer_keeps_hosts_apart_and_shows_no_password() {
    let via = dependency();
    let service = via.builder().http_layer().key_by_host().layer(service_fn(
        |request: Request<()>| async move {
            let mut response = Response::new(());
            if request.uri().host() == Some("bad") {
                *response.status_mut() = StatusCode::BAD_GATEWAY;
            }
            Ok::<_, BoxError>(response)
        },
    ));
    let get = |uri| service.clone().oneshot(Request::get(uri).body(()).unwrap());
    let replies = stream(300, ms(10), |_| get("http://me:secret@bad:81/")).await;
    let mut refusals = replies.iter().filter_map(|reply| reply.as_ref().err()?.downcast_ref());
    assert!(refusals.any(|aborted| matches!(aborted, Aborted::Down { started: false, .. })));
    assert_eq!(get("http://good/").await.unwrap().status(), StatusCode::OK);
    let keys: Vec<_> = via.status().troubled.into_iter().map(|status| status.key).collect();
    assert_eq!(keys, [Some("bad:81".into())]);
}

#[tokio::test(start_paused = true)]
async fn a_layer_hedges_after_the_learnt_delay() {
    let (requests, start) = (leak(Counter::default()), Instant::now());
    let service =
        dependency().builder().idempotent_layer().hedge(None).layer(service_fn(|()| async {
            if requests.add() == 2 { pending().await } else { after(ms(10), Ok(())).await }
        }));
    for _ in 0..2 {
        assert_eq!(service.clone().oneshot(()).await, Ok(()));
    }
    assert_eq!(start.elapsed(), ms(10 + 20 + 10));
}
