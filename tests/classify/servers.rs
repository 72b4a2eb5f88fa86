//! Servers on loopback, each on a thread of its own so that blocking clients can use them too.

use std::future::{Ready, ready};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll};
use std::thread;

use axum::Router;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use hyper_util::client::legacy::connect::{HttpConnector, dns::Name};
use tokio::net::TcpSocket;

pub struct Server {
    pub address: SocketAddr,
    hits: Arc<AtomicUsize>,
}

impl Server {
    fn start(serve: impl FnOnce(TcpListener, Arc<AtomicUsize>) + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let server = Self { address: listener.local_addr().unwrap(), hits: Arc::default() };
        let hits = server.hits.clone();
        thread::spawn(move || serve(listener, hits));
        server
    }

    /// An axum server. `reply` is told how many requests came before.
    pub fn http<R: IntoResponse + 'static>(
        reply: impl Fn(usize) -> R + Clone + Send + Sync + 'static,
    ) -> Self {
        Self::start(|listener, hits| {
            let reply = move || ready(reply(hits.fetch_add(1, SeqCst)).into_response());
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(async {
                listener.set_nonblocking(true).unwrap();
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                axum::serve(listener, Router::new().fallback(reply)).await.unwrap();
            });
        })
    }

    /// Keeps each connection open after `talk`, if `talk` hands it back.
    pub fn raw(talk: impl Fn(TcpStream) -> Option<TcpStream> + Send + 'static) -> Self {
        Self::start(move |listener, hits| {
            let mut open = Vec::new();
            for stream in listener.incoming() {
                hits.fetch_add(1, SeqCst);
                open.extend(talk(stream.unwrap()));
            }
        })
    }

    pub fn silent() -> Self {
        Self::raw(Some)
    }

    /// Reads a request's head, writes `reply`, and hangs up.
    pub fn closing_after(reply: &'static str) -> Self {
        Self::raw(move |stream| {
            answer(&stream, reply);
            None
        })
    }

    /// Reads a request's head, writes `reply`, and says no more.
    pub fn stalling_after(reply: &'static str) -> Self {
        Self::raw(move |stream| {
            answer(&stream, reply);
            Some(stream)
        })
    }

    /// Hangs up on data that it has not read, which resets the connection.
    pub fn resetting() -> Self {
        Self::raw(|stream| {
            stream.peek(&mut [0]).unwrap();
            None
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// The requests so far, or for a raw server the connections.
    pub fn hits(&self) -> usize {
        self.hits.load(SeqCst)
    }
}

fn answer(mut stream: &TcpStream, reply: &str) {
    BufReader::new(stream).lines().map_while(Result::ok).find(String::is_empty);
    stream.write_all(reply.as_bytes()).unwrap();
}

/// The start of a response whose body never ends.
pub const HALF_A_BODY: &str = "HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\n[1, 2";

/// A status with one header.
pub fn reply(status: u16, name: &'static str, value: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), [(name, value)]).into_response()
}

/// A port that refuses connections. It stays bound, so that nothing else can take it.
pub struct ClosedPort(TcpSocket);

impl ClosedPort {
    pub fn new() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        Self(socket)
    }

    /// Starts to accept connections.
    pub fn open(self) -> tokio::net::TcpListener {
        self.0.listen(8).unwrap()
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address())
    }
}

/// A resolver that knows no name, and asks nobody.
#[derive(Clone)]
pub struct NoSuchHost;

impl NoSuchHost {
    pub fn connector() -> HttpConnector<Self> {
        HttpConnector::new_with_resolver(Self)
    }
}

impl tower::Service<Name> for NoSuchHost {
    type Response = std::iter::Empty<SocketAddr>;
    type Error = io::Error;
    type Future = Ready<io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Name) -> Self::Future {
        let kind_of_a_failed_lookup = io::Error::from_raw_os_error(i32::MAX).kind();
        ready(Err(io::Error::new(kind_of_a_failed_lookup, "no such host")))
    }
}

/// A request body that fails with `error`, as one does that is read from another connection.
pub struct FailingUpload<E>(pub Option<E>);

impl<E: Unpin> hyper::body::Body for FailingUpload<E> {
    type Data = hyper::body::Bytes;
    type Error = E;

    fn poll_frame(
        mut self: std::pin::Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<hyper::body::Frame<Self::Data>, E>>> {
        Poll::Ready(self.0.take().map(Err))
    }
}
