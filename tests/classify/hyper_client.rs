//! The http classifiers, around hyper's own client.

use std::error::Error;
use std::io::{self, ErrorKind};

use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::client::conn::http1;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo};
use retry_runtime::classify::by_method;
use tokio::net::TcpStream;

use crate::derived::Transparent;
use crate::servers::{ClosedPort, FailingUpload, HALF_A_BODY, NoSuchHost, Server};
use crate::{ANSWER, LASTING, MAY_HAVE_RUN, NO_EFFECT, QUICK, both};

async fn send(method: &str, url: &str) -> Result<Response<Incoming>, Box<dyn Error + Send + Sync>> {
    let request = Request::builder().method(method).uri(url).body(String::new())?;
    Ok(Client::builder(TokioExecutor::new()).build_http().request(request).await?)
}

#[tokio::test]
async fn each_way_that_a_request_fails_is_told_apart() {
    let (closed, hanging_up, resetting) =
        (ClosedPort::new(), Server::closing_after(""), Server::resetting());
    for (url, verdicts) in [
        (closed.url(), NO_EFFECT),
        (hanging_up.url(), MAY_HAVE_RUN),
        (resetting.url(), MAY_HAVE_RUN),
        ("not a url".into(), ANSWER),
        ("/relative".into(), ANSWER),
        (closed.url().replace("http", "https"), ANSWER),
    ] {
        let error = send("POST", &url).await.unwrap_err();
        assert_eq!(both!(http_error(&error)), verdicts, "{error:?}");
    }
}

#[test]
fn a_connection_that_fails_for_good_is_not_the_servers_answer() {
    let bad_certificate = io::Error::other(io::Error::from(ErrorKind::InvalidData));
    assert_eq!(both!(http_error(&bad_certificate)), LASTING);
}

#[tokio::test]
async fn after_a_bad_gateway_a_put_is_sent_again_and_a_post_is_not() {
    for (method, status, hits) in [(http::Method::PUT, 200, 2), (http::Method::POST, 502, 1)] {
        let server = Server::http(|hit| [StatusCode::BAD_GATEWAY, StatusCode::OK][hit]);
        let url = server.url();
        let response = QUICK
            .builder()
            .when(|error| by_method::http_error(&method, error))
            .when_ok(|response| by_method::http_response(&method, response))
            .run_async(|| send(method.as_str(), &url));
        assert_eq!((response.await.unwrap().status().as_u16(), server.hits()), (status, hits));
    }
}

#[tokio::test]
async fn a_failed_lookup_took_no_effect() {
    let client = Client::builder(TokioExecutor::new()).build::<_, String>(NoSuchHost::connector());
    let error = client.get("http://inventory.invalid/".parse().unwrap()).await.unwrap_err();
    assert_eq!(both!(error(&error)), NO_EFFECT, "{error:?}");
}

#[tokio::test]
async fn an_upload_that_fails_with_another_requests_refusal_may_have_run() {
    let (closed, server) = (ClosedPort::new(), Server::silent());
    let upload = FailingUpload(send("GET", &closed.url()).await.err());
    let request = Request::post(server.url()).body(upload).unwrap();
    let error = Client::builder(TokioExecutor::new()).build_http().request(request).await;
    assert_eq!(both!(error(error.as_ref().unwrap_err())), MAY_HAVE_RUN, "{error:?}");
}

async fn connect<B>(server: &Server) -> (http1::SendRequest<B>, http1::Connection<Socket, B>)
where
    B: hyper::body::Body<Data: Send, Error: Into<tower::BoxError>> + 'static,
{
    http1::handshake(TokioIo::new(TcpStream::connect(server.address).await.unwrap())).await.unwrap()
}

type Socket = TokioIo<TcpStream>;

#[tokio::test]
async fn a_failed_upload_may_have_run_even_when_a_wrapper_hides_hypers_error() {
    let (mut sender, connection) = connect(&Server::silent()).await;
    tokio::spawn(connection);
    let upload = FailingUpload(Some(io::Error::from(ErrorKind::ConnectionRefused)));
    let error = sender.send_request(Request::post("/").body(upload).unwrap()).await.unwrap_err();
    let hidden = anyhow::Error::new(Transparent(error));
    assert_eq!(both!(error(&hidden)), MAY_HAVE_RUN);
}

#[tokio::test]
async fn a_request_for_a_connection_that_has_closed_took_no_effect() {
    let (mut sender, connection) = connect::<String>(&Server::silent()).await;
    drop(connection);
    let unready = sender.ready().await.unwrap_err();
    let unsent = sender.send_request(Request::default()).await.unwrap_err();
    assert_eq!([both!(error(&unready)), both!(error(&unsent))], [NO_EFFECT; 2]);
}

#[tokio::test]
async fn a_body_that_ends_with_an_error_of_no_cause_may_have_run() {
    for through_reqwest in [false, true] {
        let (mut sender, connection) =
            connect::<String>(&Server::stalling_after(HALF_A_BODY)).await;
        let connection = tokio::spawn(connection);
        let response = sender.send_request(Request::default()).await.unwrap();
        connection.abort();
        if through_reqwest {
            let response = reqwest::Response::from(response.map(reqwest::Body::wrap));
            let error = response.bytes().await.unwrap_err();
            assert_eq!(both!(error(&error)), MAY_HAVE_RUN, "{error:?}");
        } else {
            let error = response.collect().await.unwrap_err();
            assert_eq!((error.source().is_none(), both!(error(&error))), (true, MAY_HAVE_RUN));
        }
    }
}
