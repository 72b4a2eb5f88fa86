//! reqwest's blocking client.

use std::io::Read;
use std::time::Duration;

use http::StatusCode;
use reqwest::blocking::{Client, Response};
use retry_runtime::classify::idempotent;
use retry_runtime::retry;
use retry_runtime::test_util::VirtualClock;

use crate::servers::{ClosedPort, HALF_A_BODY, Server, reply};
use crate::{MAY_HAVE_RUN, QUICK, both};

fn client() -> Client {
    Client::builder().no_proxy().build().unwrap()
}

#[test]
fn a_refused_connection_proves_nothing() {
    let closed = ClosedPort::new();
    let error = client().post(closed.url()).send().unwrap_err();
    assert_eq!(both!(error(&error)), MAY_HAVE_RUN);
}

#[test]
fn responses_are_retried_after_their_hints() {
    #[retry(policy = QUICK, when_ok = idempotent::reqwest_response)]
    fn get(url: &str) -> reqwest::Result<Response> {
        client().get(url).send()
    }
    let server = Server::http(|hit| reply([429, 502, 200][hit], "retry-after", "20"));
    let clock = VirtualClock::start();
    assert_eq!(get(&server.url()).unwrap().status(), StatusCode::OK);
    assert_eq!((server.hits(), clock.elapsed().as_secs()), (3, 40));
}

#[test]
fn a_body_cut_short_is_found_inside_the_io_error_of_a_read() {
    let server = Server::closing_after(HALF_A_BODY);
    let mut response = client().get(server.url()).send().unwrap();
    let error = response.read_to_end(&mut Vec::new()).unwrap_err();
    assert_eq!(both!(error(&error)), MAY_HAVE_RUN, "{error:?}");
}

#[test]
fn a_timeout_handed_to_the_request_needs_no_other_error_type() {
    #[retry(policy = QUICK, timeout = "50ms", attempt = a, when = idempotent::reqwest_error)]
    fn get(client: &Client, url: &str, made: &mut u32) -> reqwest::Result<String> {
        *made = a.number();
        client.get(url).timeout(a.remaining().unwrap_or(Duration::MAX)).send()?.text()
    }
    for server in [Server::silent(), Server::stalling_after(HALF_A_BODY)] {
        let mut made = 0;
        assert!(get(&client(), &server.url(), &mut made).unwrap_err().is_timeout());
        assert_eq!(made, 3);
    }
}
