//! A call through a `Dependency`, beside stacks of retry, timeout, breaker and an adaptive limit.

use std::future::ready;
use std::io;
use std::time::Duration;

use backon::Retryable;
use retry_runtime::{Aborted, Dependency, retry};
use tokio::time::timeout;
use tower::{Layer, ServiceBuilder, service_fn};
use tower_resilience::adaptive::{AdaptiveLimiterLayer, Aimd};
use tower_resilience::{circuitbreaker, timelimiter};

use super::tower::calls;
use crate::contender::{Role, Row, drive, shared};
use crate::peers::{self, BACKON, BASE};
use crate::work::{reply, succeed};

const LIMIT: Duration = Duration::from_secs(10);

pub fn rows() -> Vec<Row> {
    vec![healthy(), healthy().on_threads(2), keyed(), refused()]
}

fn dependency() -> &'static Dependency {
    shared(Dependency::new("bench", LIMIT))
}

#[inline]
#[retry(via = via, idempotent)]
async fn call(via: &Dependency, input: u64) -> io::Result<u64> {
    reply::<false>(input).await
}

fn adaptive() -> AdaptiveLimiterLayer<Aimd> {
    AdaptiveLimiterLayer::new(Aimd::builder().build().unwrap())
}

/// Only tower-resilience has an adaptive limit, so the lightest of the other peers go inside it.
/// Each stack is made once, so that threads share its state as they share ours.
fn healthy() -> Row {
    let (via, failsafe) = (dependency(), shared(peers::failsafe()));
    let mixed = adaptive().layer(service_fn(move |input| {
        let attempt = move || async move { timeout(LIMIT, reply::<false>(input)).await? };
        failsafe::futures::CircuitBreaker::call(failsafe, attempt.retry(BACKON))
    }));
    let retry = tower_resilience::retry::RetryLayer::builder().exponential_backoff(BASE);
    let whole = ServiceBuilder::new()
        .layer(adaptive())
        .layer(circuitbreaker::CircuitBreakerLayer::builder().build().unwrap())
        .layer(retry.build())
        .layer(timelimiter::TimeLimiterLayer::builder().timeout_duration(LIMIT).build())
        .service_fn(|input| ready(succeed::<u64, io::Error>(input)));
    Row::new("Dependency, ready", 2.0)
        .ours("attribute", move |input| drive(call(via, input)))
        .ours("closure", move |input| drive(via.builder().run_async(|| reply::<false>(input))))
        .with("adaptive + backon + failsafe + tokio", Role::Peer, move || calls(mixed.clone()))
        .with("tower-resilience", Role::Peer, move || calls(whole.clone()))
}

/// To be read beside the first row. No peer has keys.
fn keyed() -> Row {
    #[inline]
    #[retry(via = via, key = host, idempotent)]
    async fn call(via: &Dependency, host: &str, input: u64) -> io::Result<u64> {
        reply::<false>(input).await
    }

    let via = dependency();
    let hosts = shared((0..1000).map(|n| format!("host{n}.example.com")).collect::<Vec<_>>());
    Row::new("Dependency, one key of 1,000", 2.0).with("attribute", Role::Ours, move || {
        let mut hosts = hosts.iter().cycle();
        move |input| drive(call(via, hosts.next().unwrap(), input))
    })
}

/// To be read beside the first row. Its error is a bare `Aborted`, since making an `io::Error` of
/// one would allocate. About one call in a few thousand is a probe.
fn refused() -> Row {
    #[inline]
    #[retry(via = via, when = |_| retry_runtime::Verdict::GiveUp)]
    async fn call(via: &Dependency) -> Result<u64, Aborted> {
        Err(Aborted::Timeout { started: true })
    }

    const DEADLINE: Duration = Duration::from_millis(200);
    let via = shared(Dependency::new("down", DEADLINE));
    Row::new("Dependency, refused in an outage", 2.0).with("attribute", Role::Ours, move || {
        while via.status().unkeyed.down_for < Some(3 * DEADLINE) {
            drive(call(via)).unwrap_err();
        }
        move |_| drive(call(via))
    })
}
