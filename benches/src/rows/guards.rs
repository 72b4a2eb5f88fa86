//! Each guard alone, on one thread and on two.

use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use failsafe::CircuitBreaker;
use retry_runtime::{Aborted, Breaker, Budget, Bulkhead, RateLimit, retry};
use tower::retry::budget::{Budget as _, TpsBudget};
use tower_resilience::retry::RetryBudgetBuilder;

use crate::contender::{Row, shared};
use crate::floor;
use crate::peers::{self, LONG, POLICY};
use crate::work::{Payload, succeed};

pub fn rows() -> Vec<Row> {
    let (consecutive, rate) =
        (|| Breaker::consecutive(5, LONG), || Breaker::failure_rate(0.5, 100, LONG));
    vec![
        closed("Closed breaker", 4.0, consecutive()),
        closed("Closed breaker", 4.0, consecutive()).on_threads(2),
        closed("Closed breaker, rate rule", 2.0, rate()),
        closed("Closed breaker, rate rule", 2.0, rate()).on_threads(2),
        rare_failures(rate()),
        rare_failures(rate()).on_threads(2),
        open(),
        open().on_threads(2),
        budget(),
        budget().on_threads(2),
        bulkhead(),
        bulkhead().on_threads(2),
        rate_limit(),
        rate_limit().on_threads(2),
    ]
}

/// An error that fits in a register, so that a rejection allocates nothing.
#[derive(Debug)]
struct Code(#[expect(dead_code, reason = "only its size matters")] u64);

impl Payload for Code {
    fn of(input: u64) -> Self {
        Self(input)
    }
}

impl From<Aborted> for Code {
    fn from(_: Aborted) -> Self {
        Self(503)
    }
}

fn work(input: u64) -> Result<u64, Code> {
    succeed(input)
}

#[inline]
#[retry(attempts = 1, breaker = breaker)]
fn behind(breaker: &Breaker, input: u64) -> Result<u64, Code> {
    work(input)
}

/// Each breaker is given `history` before it is timed on `inputs`.
fn breakers(
    row: Row,
    ours: Breaker,
    history: u64,
    inputs: impl Fn(u64) -> u64 + Copy + Sync + 'static,
) -> Row {
    let (ours, recloser, failsafe) =
        (shared(ours), shared(peers::recloser()), shared(peers::failsafe()));
    for _ in 0..200 {
        let _ = (
            behind(ours, history),
            recloser.call(|| work(history)),
            failsafe.call(|| work(history)),
        );
    }
    row.ours("attribute", move |input| behind(ours, inputs(input)))
        .ours("closure", move |input| {
            POLICY.with_attempts(1).builder().breaker(ours).run(|| work(inputs(input)))
        })
        .peer("recloser", move |input| recloser.call(|| work(inputs(input))))
        .peer("failsafe", move |input| failsafe.call(|| work(inputs(input))))
}

const FAILS: u64 = u64::MAX;

fn closed(job: &str, goal: f64, ours: Breaker) -> Row {
    let by_hand = shared(floor::Breaker::default());
    breakers(Row::new(job, goal), ours, 0, |input| input).floor(move |input| {
        let result = if by_hand.is_closed() { work(input) } else { return Err(Code(503)) };
        by_hand.record(result.is_ok());
        result
    })
}

/// The window always holds a failure, so every call has to be counted.
fn rare_failures(ours: Breaker) -> Row {
    let inputs = |input| if input % 32 == 31 { FAILS } else { input };
    breakers(Row::new("Closed breaker, rate rule, 3 % failing", 1.0), ours, 0, inputs)
}

fn open() -> Row {
    let until = Instant::now() + LONG;
    breakers(Row::new("Open breaker", 1.0), Breaker::consecutive(5, LONG), FAILS, |input| input)
        .floor(move |input| if Instant::now() < until { Err(Code(503)) } else { work(input) })
}

fn budget() -> Row {
    let (ours, by_hand) = (shared(Budget::new(0.2, 100)), shared(AtomicU64::new(100_000)));
    let tower = shared(TpsBudget::new(Duration::from_secs(10), 10, 0.2));
    let bucket = shared(RetryBudgetBuilder::new().token_bucket().build().unwrap());
    let aimd = shared(RetryBudgetBuilder::new().aimd().build().unwrap());
    Row::new("Deposit into a full budget", 10.0)
        .ours("deposit", move |_| ours.deposit())
        .peer("tower-resilience", move |_| bucket.deposit())
        .peer("tower-resilience, AIMD", move |_| aimd.deposit())
        .peer("tower", move |_| tower.deposit())
        .floor(move |_| floor::deposit(by_hand, 100_000))
}

fn bulkhead() -> Row {
    #[inline]
    #[retry(attempts = 1, bulkhead = bulkhead)]
    fn within(bulkhead: &Bulkhead, input: u64) -> Result<u64, Code> {
        work(input)
    }

    let (ours, by_hand) = (shared(Bulkhead::new(20)), shared(AtomicUsize::new(0)));
    let semaphore = shared(tokio::sync::Semaphore::new(20));
    Row::new("Bulkhead slot", 2.0)
        .ours("attribute", move |input| within(ours, input))
        .ours("closure", move |input| {
            POLICY.with_attempts(1).builder().bulkhead(ours).run(|| work(input))
        })
        .peer("tokio Semaphore", move |input| {
            semaphore.try_acquire().map_or(Err(Code(503)), |_permit| work(input))
        })
        .floor(move |input| floor::Slot::take(by_hand).map_or(Err(Code(503)), |_slot| work(input)))
}

fn rate_limit() -> Row {
    const CALLS: u32 = 1_000_000_000;

    #[inline]
    #[retry(attempts = 1, rate_limit = limit)]
    fn within(limit: &RateLimit, input: u64) -> Result<u64, Code> {
        work(input)
    }

    let ours = shared(RateLimit::new(CALLS, Duration::from_secs(1)).with_burst(CALLS));
    let quota = governor::Quota::per_second(CALLS.try_into().unwrap());
    let governor = shared(governor::RateLimiter::direct(quota));
    Row::new("Rate limit with room", 1.0)
        .ours("attribute", move |input| within(ours, input))
        .ours("closure", move |input| {
            POLICY.with_attempts(1).builder().rate_limit(ours).run(|| work(input))
        })
        .peer("governor", move |input| governor.check().map_or(Err(Code(503)), |()| work(input)))
}
