//! The reqwest client that retries.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::{Extensions, Method, StatusCode};
use reqwest::redirect::Policy as Redirects;
use reqwest::{Client, ClientBuilder, Request, Response};
use reqwest_middleware::{ClientWithMiddleware, Error, Middleware, Next};
use retry_runtime::{Aborted, Breaker, Classify, GiveUpEvent, Verdict, classify};

use crate::servers::{ClosedPort, FailingUpload, Server, reply};
use crate::{MAY_HAVE_RUN, NO_EFFECT, QUICK, both};

pub fn settings() -> ClientBuilder {
    Client::builder().no_proxy()
}

fn client() -> ClientWithMiddleware {
    QUICK.builder().reqwest_client(settings()).unwrap()
}

fn answering(statuses: &'static [u16]) -> Server {
    Server::http(|hit| StatusCode::from_u16(statuses[hit % statuses.len()]).unwrap())
}

/// A client, and the number of attempts of each call that gave up.
fn counting_client() -> (ClientWithMiddleware, impl Fn() -> Vec<u32>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let note = move |event: &GiveUpEvent<'_, Error>| log.lock().unwrap().push(event.attempt());
    let client = QUICK.builder().on_give_up(note).reqwest_client(settings()).unwrap();
    (client, move || seen.lock().unwrap().clone())
}

#[tokio::test]
async fn the_method_or_a_key_says_what_is_repeated() {
    let client = client();
    for (method, key, status, hits) in [
        (Method::GET, "", &[503], 3),
        (Method::GET, "", &[404], 1),
        (Method::PUT, "", &[502], 3),
        (Method::POST, "", &[503], 1),
        (Method::POST, "", &[429], 3),
        (Method::PATCH, "", &[408], 3),
        (Method::POST, "order-7", &[503], 3),
        (Method::POST, "order-7", &[409], 1),
    ] {
        let server = answering(status);
        let request = client.request(method.clone(), server.url()).header("idempotency-key", key);
        assert_eq!(request.body("tea").send().await.unwrap().status(), status[0]);
        assert_eq!(server.hits(), hits, "{method}, {key:?}, {status:?}");
    }
}

#[tokio::test]
async fn a_hint_sets_the_wait_and_proves_nothing() {
    let server = Server::http(|hit| reply([503, 503, 200][hit], "retry-after", "0.2"));
    assert_eq!(client().post(server.url()).send().await.unwrap().status(), 503);
    let start = Instant::now();
    assert_eq!(client().get(server.url()).send().await.unwrap().status(), 200);
    assert!(start.elapsed() >= Duration::from_millis(200));
}

#[tokio::test]
async fn a_conflict_is_retried_only_after_an_attempt_that_may_still_be_running() {
    for (statuses, last) in [(&[504, 409, 201], 201), (&[429, 409, 201], 409)] {
        let server = answering(statuses);
        let request = client().post(server.url()).header("idempotency-key", "order-7");
        assert_eq!(request.send().await.unwrap().status(), last);
    }
}

#[tokio::test]
async fn a_post_that_was_redirected_is_sent_once_whatever_follows() {
    let (closed, busy) = (ClosedPort::new(), answering(&[429]));
    for status in [302, 303, 307] {
        for receipt in [closed.url(), busy.url()] {
            let shop = Server::http(move |_| reply(status, "location", &receipt));
            match client().post(shop.url()).send().await {
                Ok(response) => assert_eq!(response.status(), 429),
                Err(error) => assert_eq!(both!(error(&error)), MAY_HAVE_RUN),
            }
            assert_eq!(shop.hits(), 1);
        }
    }
}

#[tokio::test]
async fn a_url_cannot_pass_for_proof_that_nothing_ran() {
    let closed = ClosedPort::new();
    let proven = client().post(closed.url()).send().await.unwrap_err();
    let receipt = closed.url();
    let shop = Server::http(move |_| reply(303, "location", &receipt));
    let url = format!("{}#{}", shop.url(), proven.url().unwrap().fragment().unwrap());
    assert_eq!(both!(error(&client().post(&url).send().await.unwrap_err())), MAY_HAVE_RUN);
    let bare = settings().build().unwrap().post(&url).send().await.unwrap_err();
    assert_eq!(both!(error(&bare)), MAY_HAVE_RUN);
}

#[tokio::test]
async fn a_redirect_to_the_same_address_is_seen_too() {
    let shop = Server::http(|hit| reply([303, 429][hit % 2], "location", "/"));
    assert_eq!(client().post(shop.url()).send().await.unwrap().status(), 429);
    assert_eq!(shop.hits(), 2);
}

#[tokio::test]
async fn one_calls_redirect_does_not_hold_back_its_neighbour() {
    let (client, busy) = (client(), answering(&[429]));
    let shop = Server::http(|hit| reply([303, 429][hit % 2], "location", "/"));
    let _ = tokio::join!(client.post(shop.url()).send(), client.post(busy.url()).send());
    assert_eq!((shop.hits(), busy.hits()), (2, 3));
}

#[tokio::test]
async fn the_users_own_redirect_policy_holds() {
    let server = Server::http(|_| reply(302, "location", "/"));
    let stops = Redirects::custom(|redirect| match redirect.url().path() {
        "/" => redirect.stop(),
        _ => redirect.follow(),
    });
    for policy in [Redirects::none(), stops] {
        let client = QUICK.builder().reqwest_client(settings().redirect(policy)).unwrap();
        assert_eq!(client.get(server.url()).send().await.unwrap().status(), 302);
    }
    assert_eq!(server.hits(), 2);
}

#[tokio::test]
async fn reqwests_own_retries_are_turned_off() {
    let own = reqwest::retry::for_host("127.0.0.1").classify_fn(|reply| {
        if reply.error().is_none() { reply.retryable() } else { reply.success() }
    });
    let (client, server) =
        (QUICK.builder().reqwest_client(settings().retry(own)), answering(&[503]));
    assert_eq!(client.unwrap().get(server.url()).send().await.unwrap().status(), 503);
    assert_eq!(server.hits(), 3);
}

#[tokio::test]
async fn a_refused_connection_is_retried_and_shows_a_derived_error_that_nothing_ran() {
    #[derive(Debug, thiserror::Error, Classify)]
    enum Own {
        #[error(transparent)]
        Http(#[from] Error),
    }
    let (closed, (client, attempts)) = (ClosedPort::new(), counting_client());
    let refused = async || client.post(closed.url()).send().await.unwrap_err();
    assert!(refused().await.is_connect());
    assert_eq!(attempts(), [3]);
    assert_eq!(both!(error(&Own::from(refused().await))), NO_EFFECT);
    assert_eq!(both!(error(&anyhow::Error::new(refused().await))), NO_EFFECT);
}

#[tokio::test]
async fn a_refusal_after_an_attempt_that_may_have_run_proves_nothing() {
    let (closed, server) = (ClosedPort::new(), answering(&[500]));
    let elsewhere = closed.url().parse::<reqwest::Url>().unwrap();
    let client = inside(client(), move |request, extensions| {
        if extensions.insert(()).is_some() {
            request.url_mut().clone_from(&elsewhere);
        }
    });
    let error = client.put(server.url()).send().await.unwrap_err();
    assert!(error.is_connect());
    assert_eq!((both!(error(&error)), server.hits()), (MAY_HAVE_RUN, 1));
}

#[tokio::test]
async fn an_upload_is_sent_once_even_if_it_fails_with_a_proven_refusal() {
    let (closed, server) = (ClosedPort::new(), Server::silent());
    let refused = client().get(closed.url()).send().await.unwrap_err();
    let (client, attempts) = counting_client();
    let upload = reqwest::Body::wrap(FailingUpload(Some(refused)));
    let error = client.put(server.url()).body(upload).send().await.unwrap_err();
    assert_eq!((both!(error(&error)), attempts()), (MAY_HAVE_RUN, vec![1]));
}

#[tokio::test]
async fn a_time_limit_or_a_guard_ends_a_call_with_an_aborted() {
    static BREAKER: Breaker = Breaker::consecutive(1, Duration::from_mins(10));
    let retry = QUICK.builder().timeout(Duration::from_millis(200)).breaker(&BREAKER);
    let (client, server) = (retry.reqwest_client(settings()).unwrap(), Server::silent());
    let aborted = async || match tokio::spawn(client.post(server.url()).send()).await.unwrap() {
        Err(Error::Middleware(error)) => error.downcast::<Aborted>().unwrap(),
        other => panic!("{other:?}"),
    };
    assert_eq!(aborted().await, Aborted::Timeout { started: true });
    assert!(matches!(aborted().await, Aborted::Open { started: false, .. }));
    assert!(server.hits() <= 1);
    assert_eq!(classify::error(&Error::from(Aborted::Full { started: false })), Verdict::Retry);
}

#[tokio::test]
async fn a_refused_response_is_freed_before_the_wait() {
    let alive = Arc::new(());
    let (tag, watched) = (Arc::downgrade(&alive), Arc::downgrade(&alive));
    let retry = QUICK.builder().sleep(move |_| {
        let watched = watched.clone();
        async move { assert_eq!(watched.strong_count(), 1) }
    });
    let tag_responses = After(move |mut response: Response| {
        response.extensions_mut().insert(tag.upgrade());
        Ok(response)
    });
    let (client, server) = (retry.reqwest_client(settings()).unwrap(), answering(&[503]));
    let client = reqwest_middleware::ClientBuilder::from_client(client).with(tag_responses).build();
    let _last = client.get(server.url()).send().await.unwrap();
    assert_eq!((server.hits(), Arc::strong_count(&alive)), (3, 2));
}

#[tokio::test]
async fn attempts_share_one_body_and_hand_their_extensions_on() {
    let client = inside(client(), |request, extensions| {
        let body = request.body().unwrap().as_bytes().unwrap();
        extensions.get_or_insert_default::<Vec<usize>>().push(body.as_ptr().addr());
    });
    let (server, body, mut extensions) = (answering(&[503]), vec![7; 1000], Extensions::new());
    let address = body.as_ptr().addr();
    let request = client.put(server.url()).body(body).build().unwrap();
    client.execute_with_extensions(request, &mut extensions).await.unwrap();
    assert_eq!(extensions.get(), Some(&vec![address; 3]));
}

#[tokio::test]
async fn a_middleware_that_fails_after_the_response_does_not_repeat_a_post() {
    let refused = || std::io::Error::from(std::io::ErrorKind::ConnectionRefused);
    let fails = After(move |_| Err(Error::middleware(refused())));
    let client = reqwest_middleware::ClientBuilder::from_client(client()).with(fails).build();
    let server = answering(&[201]);
    let error = client.post(server.url()).send().await.unwrap_err();
    assert_eq!((both!(error(&error)), server.hits()), (MAY_HAVE_RUN, 1));
}

#[tokio::test]
async fn over_another_client_the_middleware_repeats_only_what_is_idempotent() {
    let other = reqwest_middleware::ClientBuilder::new(settings().build().unwrap());
    let client = other.with(QUICK.builder().reqwest_layer()).build();
    for (method, hits) in [(Method::POST, 1), (Method::GET, 3)] {
        let server = answering(&[429]);
        client.request(method, server.url()).send().await.unwrap();
        assert_eq!(server.hits(), hits);
    }
}

#[tokio::test]
async fn a_post_that_is_vouched_for_is_hedged() {
    let layer = QUICK.builder().deadline(Duration::from_secs(1)).reqwest_layer();
    let layer = layer.idempotent_if(|request| request.url().path() == "/search");
    let client = layer.hedge(Duration::from_millis(10)).client(settings()).unwrap();
    let (search, order) = (Server::silent(), Server::silent());
    let _ =
        tokio::join!(client.post(search.url() + "search").send(), client.post(order.url()).send());
    assert_eq!((search.hits(), order.hits()), (3, 1));
}

/// Shows each attempt to `look` before it is sent.
fn inside(
    client: ClientWithMiddleware,
    look: impl Fn(&mut Request, &mut Extensions) + Send + Sync + 'static,
) -> ClientWithMiddleware {
    reqwest_middleware::ClientBuilder::from_client(client).with(Before(look)).build()
}

struct Before<F>(F);

#[tonic::async_trait]
impl<F: Fn(&mut Request, &mut Extensions) + Send + Sync + 'static> Middleware for Before<F> {
    async fn handle(
        &self,
        mut request: Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> Result<Response, Error> {
        self.0(&mut request, extensions);
        next.run(request, extensions).await
    }
}

struct After<F>(F);

#[tonic::async_trait]
impl<F: Fn(Response) -> Result<Response, Error> + Send + Sync + 'static> Middleware for After<F> {
    async fn handle(
        &self,
        request: Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> Result<Response, Error> {
        self.0(next.run(request, extensions).await?)
    }
}
