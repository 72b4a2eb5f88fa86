//! reqwest's async client.

use std::io::{self, ErrorKind};
use std::time::Duration;

use anyhow::Context;
use http::StatusCode;
use reqwest::{Client, ClientBuilder, Response};
use retry_runtime::classify::{self, idempotent};
use retry_runtime::{Cause, Classify, retry};

use crate::derived::Transparent;
use crate::servers::{ClosedPort, FailingUpload, HALF_A_BODY, Server, reply};
use crate::wrapped::Own;
use crate::{ANSWER, LASTING, MAY_HAVE_RUN, QUICK, both, throttled_may_have_run};

fn client() -> ClientBuilder {
    Client::builder().no_proxy()
}

async fn failure(client: ClientBuilder, url: &str) -> reqwest::Error {
    let numbers = async {
        client.build()?.post(url).send().await?.error_for_status()?.json::<Vec<u8>>().await
    };
    numbers.await.unwrap_err()
}

#[retry(policy = QUICK, when = classify::error)]
async fn post(client: &Client, url: &str) -> reqwest::Result<Response> {
    client.post(url).send().await?.error_for_status()
}

#[tokio::test]
async fn each_way_that_a_server_fails_is_told_apart() {
    for (server, verdicts) in [
        (Server::resetting(), MAY_HAVE_RUN),
        (Server::closing_after(""), MAY_HAVE_RUN),
        (Server::closing_after(HALF_A_BODY), MAY_HAVE_RUN),
        (Server::http(|_| StatusCode::TOO_MANY_REQUESTS), throttled_may_have_run(None)),
        (Server::http(|_| StatusCode::BAD_GATEWAY), MAY_HAVE_RUN),
        (Server::http(|_| StatusCode::NOT_FOUND), ANSWER),
        (Server::http(|_| "[1, 2"), ANSWER),
        (Server::http(|_| reply(307, "location", "/")), ANSWER),
    ] {
        let error = failure(client(), &server.url()).await;
        assert_eq!(both!(error(&error)), verdicts, "{error:?}");
    }
}

#[tokio::test]
async fn a_request_that_cannot_be_built_is_final() {
    let closed = ClosedPort::new();
    // These tests build reqwest without TLS.
    for url in ["not a url", "/relative", &closed.url().replace("http", "https")] {
        let error = failure(client(), url).await;
        assert_eq!(both!(error(&error)), ANSWER, "{error:?}");
    }
}

#[tokio::test]
async fn a_refused_connection_proves_nothing_however_it_is_wrapped() {
    let closed = ClosedPort::new();
    let refused = async || failure(client(), &closed.url()).await;
    assert_eq!(refused().await.classify().cause(), Cause::Connect);
    assert_eq!(both!(error(&refused().await)), MAY_HAVE_RUN);
    let report = anyhow::Error::new(Own(refused().await)).context("while paying");
    assert_eq!(both!(error(&report)), MAY_HAVE_RUN);
    assert_eq!(both!(error(&tonic::Status::from_error(refused().await.into()))), MAY_HAVE_RUN);
    assert_eq!(both!(error(&anyhow::Error::new(Transparent(refused().await)))), MAY_HAVE_RUN);
}

#[tokio::test]
async fn an_upload_that_fails_with_another_requests_refusal_may_have_run() {
    let (closed, server) = (ClosedPort::new(), Server::silent());
    let upload = reqwest::Body::wrap(FailingUpload(Some(failure(client(), &closed.url()).await)));
    let error = client().build().unwrap().post(server.url()).body(upload).send().await.unwrap_err();
    assert_eq!(both!(error(&error)), MAY_HAVE_RUN, "{error:?}");
}

#[tokio::test]
async fn a_post_that_was_answered_with_a_redirect_is_sent_once_whatever_follows() {
    let (closed, busy) = (ClosedPort::new(), Server::http(|_| StatusCode::TOO_MANY_REQUESTS));
    for receipt in [closed.url(), busy.url()] {
        let shop = Server::http(move |_| reply(303, "location", &receipt));
        let result = post(&client().build().unwrap(), &shop.url()).await;
        assert!(result.is_err());
        assert_eq!(shop.hits(), 1);
    }
}

#[tokio::test]
async fn the_clients_timeout_may_have_run() {
    for server in [Server::silent(), Server::stalling_after(HALF_A_BODY)] {
        let error = failure(client().timeout(Duration::from_millis(200)), &server.url()).await;
        assert!(error.is_timeout());
        assert_eq!(both!(error(&error)), MAY_HAVE_RUN, "{error:?}");
    }
}

#[tokio::test]
async fn a_timeout_while_connecting_is_a_failure_to_connect() {
    let never_connects =
        tower::util::MapFutureLayer::new(|_| std::future::pending::<Result<_, tower::BoxError>>());
    let client =
        client().connect_timeout(Duration::from_millis(10)).connector_layer(never_connects);
    let closed = ClosedPort::new();
    let error = failure(client, &closed.url()).await;
    assert!(error.is_timeout());
    assert_eq!((both!(error(&error)), error.classify().cause()), (MAY_HAVE_RUN, Cause::Connect));
}

#[tokio::test]
async fn a_bad_certificate_or_address_is_not_retried() {
    for kind in [ErrorKind::InvalidData, ErrorKind::InvalidInput] {
        let fails = tower::util::MapFutureLayer::new(move |_| {
            std::future::ready(Err::<_, tower::BoxError>(io::Error::from(kind).into()))
        });
        let closed = ClosedPort::new();
        let error = failure(client().connector_layer(fails), &closed.url()).await;
        assert!(error.is_connect());
        assert_eq!(both!(error(&error)), LASTING, "{error:?}");
    }
}

#[tokio::test]
async fn a_post_that_may_have_run_is_sent_once() {
    let client = client().build().unwrap();
    for server in [Server::http(|_| reply(503, "retry-after", "0")), Server::closing_after("")] {
        let result = post(&client, &server.url()).await;
        assert!(result.is_err());
        assert_eq!(server.hits(), 1);
    }
}

#[tokio::test]
async fn the_attributes_timeout_is_retried_inside_anyhow() {
    #[retry(policy = QUICK, timeout = "30ms", when = idempotent::reqwest_error)]
    async fn get(client: &Client, url: &str, made: &mut u32) -> anyhow::Result<Response> {
        *made += 1;
        client.get(url).send().await.context("while reading")
    }
    let (server, mut made) = (Server::silent(), 0);
    let error = get(&client().build().unwrap(), &server.url(), &mut made).await.unwrap_err();
    assert!(error.is::<retry_runtime::Aborted>());
    assert_eq!(made, 3);
}
