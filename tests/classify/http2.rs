//! HTTP/2's refusals, from a server that writes its frames by hand.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};

use h2::Reason;
use http::Request;
use http_body_util::BodyExt;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use retry_runtime::{Verdict, classify};
use tower::BoxError;

use crate::derived::Transparent;
use crate::servers::Server;
use crate::{
    LASTING, MAY_HAVE_RUN, NO_EFFECT, QUICK, both, grpc, reqwest_client, throttled_may_have_run,
};

const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const GOAWAY: u8 = 7;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = u8::try_from(payload.len()).unwrap();
    [&[0, 0, length, kind, flags], &stream.to_be_bytes()[..], payload].concat()
}

/// The client's first request is always stream 1.
fn reset(reason: Reason) -> Vec<u8> {
    frame(RST_STREAM, 0, 1, &u32::from(reason).to_be_bytes())
}

fn go_away(last_stream: u32, reason: Reason) -> Vec<u8> {
    frame(GOAWAY, 0, 0, &[last_stream, reason.into()].map(u32::to_be_bytes).concat())
}

/// Reads frames up to and including the next one of this kind.
fn read_until(mut stream: &TcpStream, kind: u8) -> io::Result<()> {
    let mut head = [0; 9];
    loop {
        stream.read_exact(&mut head)?;
        let length = u32::from_be_bytes([0, head[0], head[1], head[2]]);
        io::copy(&mut stream.take(length.into()), &mut io::sink())?;
        if head[3] == kind {
            return Ok(());
        }
    }
}

fn await_request(mut stream: &TcpStream) {
    let mut preface = [0; 24];
    stream.read_exact(&mut preface).unwrap();
    stream.write_all(&frame(SETTINGS, 0, 0, &[])).unwrap();
    read_until(stream, HEADERS).unwrap();
}

/// Answers the first request of each connection with `frames`, and then has no more to say.
fn answering(frames: Vec<u8>) -> Server {
    Server::raw(move |mut stream| {
        await_request(&stream);
        stream.write_all(&frames).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        Some(stream)
    })
}

async fn post(server: &Server) -> Result<http::Response<hyper::body::Incoming>, BoxError> {
    let client = Client::builder(TokioExecutor::new()).http2_only(true).build_http();
    Ok(client.request(Request::post(server.url()).body(String::new())?).await?)
}

async fn through_hyper_and_tonic(server: &Server) -> [[Verdict; 2]; 2] {
    let error = post(server).await.unwrap_err();
    let status = grpc::check(&grpc::endpoint(server.address).connect_lazy()).await.unwrap_err();
    println!("{error:?}\n{status:?}");
    [both!(error(&error)), both!(error(&status))]
}

#[tokio::test]
async fn only_a_refused_stream_and_one_past_a_goaway_took_no_effect() {
    for (frames, verdicts) in [
        (reset(Reason::REFUSED_STREAM), NO_EFFECT),
        (go_away(0, Reason::NO_ERROR), NO_EFFECT),
        (go_away(0, Reason::INTERNAL_ERROR), NO_EFFECT),
        (go_away(1, Reason::NO_ERROR), MAY_HAVE_RUN),
        (go_away(1, Reason::REFUSED_STREAM), MAY_HAVE_RUN),
        (reset(Reason::INTERNAL_ERROR), MAY_HAVE_RUN),
        (reset(Reason::CANCEL), MAY_HAVE_RUN),
        (reset(Reason::ENHANCE_YOUR_CALM), throttled_may_have_run(None)),
        (reset(Reason::HTTP_1_1_REQUIRED), LASTING),
        (reset(Reason::INADEQUATE_SECURITY), LASTING),
    ] {
        assert_eq!(through_hyper_and_tonic(&answering(frames)).await, [verdicts; 2]);
    }
}

#[tokio::test]
async fn the_plain_form_sends_a_refused_post_again() {
    let server = answering(reset(Reason::REFUSED_STREAM));
    assert!(QUICK.builder().when(classify::error).run_async(|| post(&server)).await.is_err());
    assert_eq!(server.hits(), 3);
}

#[tokio::test]
async fn the_reqwest_client_sends_a_refused_post_once_for_each_attempt() {
    let server = answering(reset(Reason::REFUSED_STREAM));
    // Each request then comes on a connection of its own, which is what the server counts.
    let settings = reqwest_client::settings().http2_prior_knowledge().pool_max_idle_per_host(0);
    let client = QUICK.builder().reqwest_client(settings).unwrap();
    let error = client.post(server.url()).send().await.unwrap_err();
    assert_eq!((both!(error(&error)), server.hits()), (NO_EFFECT, 3));
}

#[tokio::test]
async fn a_refusal_that_comes_after_the_response_has_begun_proves_nothing() {
    let (end_headers, status_200) = (4, [0x88]);
    let begun = frame(HEADERS, end_headers, 1, &status_200);
    let server = answering([begun, reset(Reason::REFUSED_STREAM)].concat());
    let status = grpc::check(&grpc::endpoint(server.address).connect_lazy()).await.unwrap_err();
    assert_eq!(both!(error(&status)), MAY_HAVE_RUN, "{status:?}");
    let error = post(&server).await.unwrap().collect().await.unwrap_err();
    assert_eq!(both!(error(&error)), MAY_HAVE_RUN, "{error:?}");
    let hidden = anyhow::Error::new(Transparent(error));
    assert_eq!(both!(error(&hidden)), MAY_HAVE_RUN);
}

#[tokio::test]
async fn h2s_own_client_shows_a_refusal_too() {
    for (frames, verdicts) in [
        (reset(Reason::REFUSED_STREAM), NO_EFFECT),
        (go_away(0, Reason::NO_ERROR), NO_EFFECT),
        (go_away(1, Reason::NO_ERROR), MAY_HAVE_RUN),
    ] {
        let server = answering(frames);
        let socket = tokio::net::TcpStream::connect(server.address).await.unwrap();
        let (mut client, connection) = h2::client::handshake(socket).await.unwrap();
        tokio::spawn(connection);
        let request = Request::post(server.url()).body(()).unwrap();
        let error = client.send_request(request, true).unwrap().0.await.unwrap_err();
        assert_eq!(both!(error(&error)), verdicts, "{error:?}");
    }
}
