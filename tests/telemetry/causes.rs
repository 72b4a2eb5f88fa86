//! What an event says of a failure, through the attribute, the closure API and the layer.

use std::future::pending;
use std::io;

use http::{Request, Response, StatusCode};
use retry_runtime::classify::idempotent::http_response;
use retry_runtime::{Aborted, Cause, Dependency, retry};
use tokio::time::{sleep, timeout};
use tower::{Layer, ServiceExt, service_fn};

use crate::capture::{POLICY, Report, capture, capture_async, ms};

type Reply = io::Result<Response<()>>;

#[derive(Clone, Copy)]
enum Server {
    Hangs,
    Unavailable,
    Refuses,
}

impl Server {
    async fn reply(self) -> Reply {
        sleep(ms(5)).await;
        match self {
            Self::Hangs => pending().await,
            Self::Unavailable => Ok(Response::builder().status(503).body(()).unwrap()),
            Self::Refuses => Err(io::Error::new(io::ErrorKind::ConnectionRefused, "hunter2")),
        }
    }
}

/// Makes the same call in each way. Its caller leaves after `patience` milliseconds.
fn each_way(server: Server, key: &'static str, patience: u64) -> [Report; 3] {
    #[retry(via = via, key = key, policy = POLICY, timeout = "20ms", idempotent,
            when_ok = http_response, name = "get")]
    async fn get(via: &Dependency, key: &str, server: Server) -> Reply {
        server.reply().await
    }

    [0, 1, 2].map(|way| {
        let via = &*Box::leak(Box::new(Dependency::new("api", ms(1000))));
        let builder = POLICY.builder().via(via).name("get").timeout(ms(20));
        let call = async {
            match way {
                0 => get(via, key, server).await,
                1 => {
                    let judged = builder.key(key).idempotent().when_ok(http_response);
                    judged.run_async(|| server.reply()).await
                }
                _ => {
                    let layer = builder.http_layer().key(move |_| key.into());
                    let service = layer.layer(service_fn(move |_| server.reply()));
                    service.oneshot(Request::new(())).await
                }
            }
        };
        capture_async(async { timeout(ms(patience), Box::pin(call)).await })
    })
}

#[test]
fn a_timeout_a_503_and_a_refused_connection_are_told_apart() {
    let servers = [
        (Server::Hangs, "timeout", 20),
        (Server::Unavailable, "unavailable", 5),
        (Server::Refuses, "connect", 5),
    ];
    for (server, cause, took) in servers {
        let fields = |attempt| format!(r#"name="get" key="eu" attempt={attempt} cause="{cause}""#);
        for report in each_way(server, "eu", 1000) {
            assert_eq!(
                report.lines_with(""),
                [
                    format!("INFO retrying {} wait=8ms elapsed={took}ms", fields(1)),
                    format!("INFO retrying {} wait=16ms elapsed={}ms", fields(2), 2 * took + 8),
                    format!(
                        r#"WARN giving up {} reason="exhausted" elapsed={}ms"#,
                        fields(3),
                        3 * took + 24
                    ),
                ]
            );
            assert_eq!(
                ["retry_retries", "retry_give_ups", "retry_calls"]
                    .map(|name| report.samples_of(name).concat()),
                [
                    format!(r#"retry_retries_total{{name="get",cause="{cause}"}} 2"#),
                    format!(
                        r#"retry_give_ups_total{{name="get",reason="exhausted",cause="{cause}"}} 1"#
                    ),
                    r#"retry_calls_total{name="get",outcome="exhausted"} 1"#.to_owned(),
                ]
            );
        }
    }
}

#[test]
fn a_key_stays_text_and_neither_it_nor_the_error_reaches_a_metric() {
    for report in each_way(Server::Refuses, "tenant\" a=1\r\nWARN \u{1b}[31m\\{}\u{2028}", 1000) {
        let field = r#" key="tenant\" a=1\r\nWARN \u{1b}[31m\\{}\u{2028}" "#;
        assert_eq!((report.log.len(), report.lines_with(field).len()), (3, 3));
        assert!(report.samples.iter().all(|sample| !sample.contains("tenant")));
        assert!(report.log.iter().chain(&report.samples).all(|line| !line.contains("hunter2")));
    }
}

#[test]
fn a_dropped_call_is_always_counted_and_is_logged_if_it_had_failed() {
    // It is dropped in its first attempt, in the wait after that, and in its second attempt.
    for (patience, attempt) in [(2, None), (10, Some(1)), (15, Some(2))] {
        let warning = attempt.map(|attempt| {
            format!(
                r#"WARN giving up name="get" key="eu" attempt={attempt} cause="connect" reason="dropped" elapsed={patience}ms"#
            )
        });
        for report in each_way(Server::Refuses, "eu", patience) {
            assert_eq!(report.lines_with("giving up"), warning.as_slice());
            let counted = r#"retry_calls_total{name="get",outcome="dropped"} 1"#;
            assert_eq!(report.samples_of("retry_calls"), [counted]);
        }
    }
}

#[test]
fn an_event_displays_on_one_line_and_escapes_the_error_that_it_is_asked_for() {
    let (via, mut lines) = (Dependency::new("api", ms(1000)), Vec::new());
    let error = || io::Error::new(io::ErrorKind::TimedOut, "can't \"log\"\nWARN \u{1b}[0m é\\");
    let mut retries = Vec::new();
    capture(|_| {
        let builder = POLICY.builder().via(&via).name("get").key("a\nb").idempotent();
        let builder = builder.on_retry(|event| retries.push(event.to_string()));
        let builder = builder.on_give_up(|event| {
            lines = vec![event.to_string(), event.with_error().to_string()];
        });
        builder.run(|| Err::<(), _>(error()))
    });
    assert_eq!(
        retries[1],
        r#"get for "a\nb" at 8.0ms: attempt 2 failed (timeout); retrying in 16.0ms"#
    );
    let line = r#"get for "a\nb" at 24.0ms: gave up (exhausted) after 3 attempts (timeout)"#;
    assert_eq!(lines, [line, &format!(r#"{line}: "can't \"log\"\nWARN \u{{1b}}[0m é\\""#)]);
}

#[test]
fn a_hook_sees_a_retried_ok() {
    static SEEN: std::sync::Mutex<Vec<(Cause, StatusCode)>> = std::sync::Mutex::new(Vec::new());
    fn see(event: &retry_runtime::RetryEvent<'_, io::Error>, response: &Response<()>) {
        SEEN.lock().unwrap().push((event.cause(), response.status()));
    }
    #[retry(policy = POLICY, when_ok = http_response, on_retry_ok = see)]
    async fn get() -> Reply {
        Server::Unavailable.reply().await
    }

    capture_async(async {
        let (builder, reply) = (POLICY.builder().on_retry_ok(see), || Server::Unavailable.reply());
        get().await.unwrap();
        builder.when_ok(http_response).run_async(reply).await.unwrap();
        let service = builder.http_layer().layer(service_fn(move |_| reply()));
        service.oneshot(Request::new(())).await.unwrap();
    });
    assert_eq!(*SEEN.lock().unwrap(), [(Cause::Unavailable, StatusCode::SERVICE_UNAVAILABLE); 6]);
}

#[test]
fn a_cause_does_not_pass_from_one_call_to_the_next() {
    let report = capture(|_| {
        let _ = retry_runtime::classify::error(&Aborted::Timeout { started: true });
        let _ = POLICY.builder().when(|()| true).run(|| Err::<(), ()>(()));
        let _ = http_response(&Response::builder().status(504).body(()).unwrap());
        POLICY.builder().when_ok(|()| true).run(|| Ok::<(), ()>(()))
    });
    assert_eq!(report.lines_with(r#"cause="unknown""#).len(), 6);
}
