//! The other libraries. Each has 3 attempts, waits from 0.05 of a deadline, a timeout of 0.98, and
//! otherwise its defaults.

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use failsafe::futures::CircuitBreaker;
use layered::{Execute, Service, Stack};
use seatbelt::{RecoveryInfo, ResilienceContext};
use tower::{ServiceBuilder, ServiceExt};
use tower_resilience_adaptive::{AdaptiveLimiterLayer, Aimd};
use tower_resilience_retry::RetryLayer;

use crate::world::{Client, Fault, Link, client};

async fn attempt(link: Link, deadline: Duration) -> Result<(), Fault> {
    let limited = tokio::time::timeout(deadline.mul_f64(0.98), link.request());
    limited.await.unwrap_or(Err(Fault::Failed))
}

pub fn first_wait(deadline: Duration) -> Duration {
    deadline / 20
}

pub fn no_retry(deadline: Duration) -> Client {
    client(move |link| async move { attempt(link, deadline).await.is_ok() })
}

fn backoff(deadline: Duration) -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(first_wait(deadline)).with_max_times(2).with_jitter()
}

pub fn backon(deadline: Duration) -> Client {
    client(move |link| async move {
        (|| attempt(link.clone(), deadline)).retry(backoff(deadline)).await.is_ok()
    })
}

/// The breaker is outside the retries, which loses fewer calls than the other way round.
pub fn backon_and_failsafe(deadline: Duration) -> Client {
    let breaker = failsafe::Config::new().build();
    client(move |link| {
        let breaker = breaker.clone();
        async move {
            let retried = (|| attempt(link.clone(), deadline)).retry(backoff(deadline));
            breaker.call(retried).await.is_ok()
        }
    })
}

/// The breaker is inside the retries, as seatbelt's documentation has it.
pub fn seatbelt(deadline: Duration) -> Client {
    fn recovery(result: Result<(), Fault>) -> RecoveryInfo {
        if result.is_ok() { RecoveryInfo::never() } else { RecoveryInfo::retry() }
    }

    let context = ResilienceContext::<Link, Result<(), Fault>>::new(tick::Clock::new_tokio());
    let retry = seatbelt::retry::Retry::layer("retry", &context)
        .clone_input()
        .recovery_with(|result, _| recovery(*result))
        .max_retry_attempts(2)
        .base_delay(first_wait(deadline));
    let breaker = seatbelt::breaker::Breaker::layer("breaker", &context)
        .recovery_with(|result, _| recovery(*result))
        .rejected_input_error(|_, _| Fault::Failed);
    let execute = Execute::new(move |link| attempt(link, deadline));
    let service = Arc::new((retry, breaker, execute).into_service());
    client(move |link| {
        let service = Arc::clone(&service);
        async move { service.execute(link).await.is_ok() }
    })
}

/// The adaptive limit is outside the retries, so it sees whole calls. It is told that half of the
/// deadline is slow, since its default of 100 ms suits only one world.
pub fn tower_resilience(deadline: Duration) -> Client {
    let aimd = Aimd::builder().latency_threshold(deadline / 2).build();
    let retry = RetryLayer::<Link, (), Fault>::builder()
        .max_attempts(3)
        .exponential_backoff(first_wait(deadline));
    let service = ServiceBuilder::new()
        .layer(AdaptiveLimiterLayer::new(aimd.expect("the limits are the defaults")))
        .layer(retry.build())
        .service_fn(move |link| attempt(link, deadline));
    client(move |link| {
        let call = service.clone().oneshot(link);
        async move { call.await.is_ok() }
    })
}
