//! The tower layer, beside tower's own retry and tower-resilience.

use std::future::{Ready, poll_fn, ready};
use std::hint::black_box;
use std::io;
use std::time::Duration;

use retry_runtime::{Breaker, Bulkhead};
use tower::retry::backoff::{Backoff, ExponentialBackoff, ExponentialBackoffMaker, MakeBackoff};
use tower::util::rng::HasherRng;
use tower::{Layer, Service, ServiceBuilder, service_fn};
use tower_resilience::{bulkhead, circuitbreaker, retry, timelimiter};

use crate::contender::{Role, Row, drive};
use crate::peers::{BASE, CAP, LONG, POLICY};
use crate::work::{FAILURES, Payload, flaky, no_pause, succeed};

pub fn rows() -> Vec<Row> {
    vec![
        first_try::<u64>("16 B result"),
        first_try::<[u64; 32]>("264 B result"),
        final_failure(),
        four_failures(),
        stack(),
        stack().on_threads(2),
        http(),
        hedged(),
    ]
}

/// Makes the service once for each round, and then readies and calls it.
pub(super) fn calls<S: Service<u64>>(
    mut service: S,
) -> impl FnMut(u64) -> Result<S::Response, S::Error> {
    move |input| {
        drive(poll_fn(|context| service.poll_ready(context)))?;
        drive(service.call(input))
    }
}

/// A policy for tower's retry, which leaves the count and the backoff to its user.
#[derive(Clone)]
struct Counted<F> {
    retries: u32,
    wait: F,
}

impl<T, W: Future<Output = ()>, F: FnMut(u32) -> W> tower::retry::Policy<u64, T, u64>
    for Counted<F>
{
    type Future = W;

    fn retry(&mut self, _: &mut u64, result: &mut Result<T, u64>) -> Option<W> {
        result.as_ref().err().filter(|error| is_transient(error) && self.retries < 4)?;
        self.retries += 1;
        Some((self.wait)(self.retries - 1))
    }

    fn clone_request(&mut self, request: &u64) -> Option<u64> {
        Some(*request)
    }
}

const PERMANENT: u64 = u64::MAX;

#[expect(clippy::trivially_copy_pass_by_ref, reason = "classifiers take a reference")]
fn is_transient(error: &u64) -> bool {
    *error != PERMANENT
}

/// Every contender around `work`, with its real sleep, which is never reached. tower's own retry is
/// the floor, since its user writes the policy by hand and it boxes nothing.
fn without_waits<T: Send + 'static>(
    row: Row,
    work: impl Fn(u64) -> Ready<Result<T, u64>> + Copy + Send + Sync + 'static,
) -> Row {
    row.with("layer", Role::Ours, move || {
        calls(POLICY.builder().when(is_transient).idempotent_layer().layer(service_fn(work)))
    })
    .with("tower", Role::Floor, move || {
        let maker = ExponentialBackoffMaker::new(BASE, CAP, 1.0, HasherRng::new());
        let mut backoff: ExponentialBackoff = maker.unwrap().make_backoff();
        let policy = Counted { retries: 0, wait: move |_| backoff.next_backoff() };
        calls(tower::retry::Retry::new(policy, service_fn(work)))
    })
    .with("tower-resilience", Role::Peer, move || {
        let layer = retry::RetryLayer::builder().max_attempts(5).exponential_backoff(BASE);
        calls(layer.retry_on(is_transient).build().layer(service_fn(work)))
    })
}

fn first_try<T: Payload>(result: &str) -> Row {
    without_waits(Row::new(format!("Tower, first try, {result}"), 2.0), |input| {
        ready(succeed::<T, u64>(input))
    })
}

fn final_failure() -> Row {
    without_waits(Row::new("Tower, a failure that is not retried", 2.0), |_| {
        ready(succeed::<u64, u64>(black_box(PERMANENT)))
    })
}

/// Neither tower-resilience nor tower's own backoff lets its sleep be replaced, so tower is given
/// tokio-retry's jitter.
fn four_failures() -> Row {
    let service = service_fn(|_: u64| ready(FAILURES.with(flaky::<u64, u64>)));
    let after_four = |input| {
        FAILURES.set(4);
        input
    };
    Row::new("Tower, four failures", 1.0)
        .with("layer", Role::Ours, move || {
            let layer = POLICY.builder().when(is_transient).sleep(no_pause).idempotent_layer();
            let mut call = calls(layer.layer(service));
            move |input| call(after_four(input)).unwrap()
        })
        .with("tower", Role::Peer, move || {
            let wait = |n: u32| no_pause(tokio_retry::strategy::jitter(CAP.min(BASE * (1 << n))));
            let mut call = calls(tower::retry::Retry::new(Counted { retries: 0, wait }, service));
            move |input| call(after_four(input)).unwrap()
        })
}

fn stack() -> Row {
    static BREAKER: Breaker = Breaker::consecutive(5, LONG);
    static SLOTS: Bulkhead = Bulkhead::new(20);
    const LIMIT: Duration = Duration::from_secs(10);

    let work = |input| ready(succeed::<u64, io::Error>(input));
    Row::new("Tower, whole stack", 2.0)
        .with("layer", Role::Ours, move || {
            let retry = POLICY.builder().timeout(LIMIT).breaker(&BREAKER).bulkhead(&SLOTS);
            calls(retry.idempotent_layer().layer(service_fn(work)))
        })
        .with("tower-resilience", Role::Peer, move || {
            let breaker = circuitbreaker::CircuitBreakerLayer::builder().consecutive_failures(5);
            let slots = bulkhead::BulkheadLayer::builder().max_concurrent_calls(20);
            let stack = ServiceBuilder::new()
                .layer(breaker.build().unwrap())
                .layer(slots.reject_when_full().build().unwrap())
                .layer(
                    retry::RetryLayer::builder().max_attempts(5).exponential_backoff(BASE).build(),
                )
                .layer(timelimiter::TimeLimiterLayer::builder().timeout_duration(LIMIT).build());
            calls(stack.service(service_fn(work)))
        })
}

fn http() -> Row {
    type Request = http::Request<String>;

    fn sends<S: Service<Request>>(
        mut service: S,
    ) -> impl FnMut(u64) -> Result<S::Response, S::Error> {
        let request = http::Request::get("/stock/A-17").header("accept", "application/json");
        let request = request.body(String::new()).unwrap();
        move |_| {
            drive(poll_fn(|context| service.poll_ready(context)))?;
            drive(service.call(request.clone()))
        }
    }

    let server =
        service_fn(|_: Request| ready(succeed::<u64, io::Error>(7).map(http::Response::new)));
    Row::new("Tower, an HTTP request", 1.0)
        .with("layer", Role::Ours, move || sends(POLICY.builder().http_layer().layer(server)))
        .with("tower-resilience", Role::Peer, move || {
            let layer = retry::RetryLayer::builder().max_attempts(5).exponential_backoff(BASE);
            sends(layer.build().layer(server))
        })
}

fn hedged() -> Row {
    let service = service_fn(|input| ready(succeed::<u64, u64>(input)));
    Row::new("Tower, a hedged call that is ready", 1.0).with("layer", Role::Ours, move || {
        calls(POLICY.builder().idempotent_layer().hedge(LONG).layer(service))
    })
}
