//! Retry, timeout, breaker and bulkhead together, around work that succeeds.

use std::future::poll_fn;
use std::hint::black_box;
use std::io;
use std::pin::pin;
use std::sync::atomic::AtomicUsize;
use std::task::Poll;
use std::time::Duration;

use backon::Retryable;
use layered::Service;
use retry_runtime::{Breaker, Bulkhead, retry};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until, timeout};

use crate::contender::{Row, drive, shared};
use crate::peers::{self, BACKON, LONG, POLICY};
use crate::work::{reply, succeed};
use crate::{floor, seatbelt};

const LIMIT: Duration = Duration::from_secs(10);

pub fn rows() -> Vec<Row> {
    vec![
        stack::<false>(Row::new("Whole stack, ready", 2.0)),
        stack::<false>(Row::new("Whole stack, ready", 2.0)).on_threads(2),
        stack::<true>(Row::new("Whole stack, yielding once", 1.25)),
        blocking(),
        hedged(),
    ]
}

struct Guards {
    breaker: Breaker,
    slots: Bulkhead,
}

impl Guards {
    fn shared() -> &'static Self {
        shared(Self { breaker: Breaker::consecutive(5, LONG), slots: Bulkhead::new(20) })
    }

    #[inline]
    #[retry(policy = POLICY, timeout = "10s", breaker = self.breaker, bulkhead = self.slots)]
    async fn call<const YIELDS: bool>(&self, input: u64) -> io::Result<u64> {
        reply::<YIELDS>(input).await
    }

    #[inline]
    #[retry(policy = POLICY, timeout = "10s", breaker = self.breaker, bulkhead = self.slots, attempt = a)]
    fn call_blocking(&self, input: u64) -> io::Result<u64> {
        black_box(a);
        succeed(input)
    }
}

fn refused() -> io::Error {
    io::ErrorKind::Other.into()
}

fn stack<const YIELDS: bool>(row: Row) -> Row {
    let (ours, semaphore) = (Guards::shared(), shared(Semaphore::new(20)));
    let (failsafe, recloser) =
        (shared(peers::failsafe()), shared(recloser::AsyncRecloser::from(peers::recloser())));
    let by_hand = shared((floor::Breaker::default(), AtomicUsize::new(0)));
    let seatbelt = seatbelt::stacked(LIMIT, refused, reply::<YIELDS>);
    let peers_inside = move |input| async move {
        let _permit = semaphore.try_acquire().map_err(|_| refused())?;
        (|| async { timeout(LIMIT, reply::<YIELDS>(input)).await? }).retry(BACKON).await
    };
    row.ours("attribute", move |input| drive(ours.call::<YIELDS>(input)))
        .ours("closure", move |input| {
            let retry =
                POLICY.builder().timeout(LIMIT).breaker(&ours.breaker).bulkhead(&ours.slots);
            drive(retry.run_async(|| reply::<YIELDS>(input)))
        })
        .peer("backon + failsafe + tokio", move |input| {
            drive(failsafe::futures::CircuitBreaker::call(failsafe, peers_inside(input)))
        })
        .peer("backon + recloser + tokio", move |input| drive(recloser.call(peers_inside(input))))
        .peer("seatbelt + tokio", move |input| {
            let _permit = semaphore.try_acquire().map_err(|_| refused())?;
            drive(seatbelt.execute(input))
        })
        .floor(move |input| {
            drive(async {
                let (breaker, slots) = by_hand;
                let _slot = breaker
                    .is_closed()
                    .then(|| floor::Slot::take(slots))
                    .flatten()
                    .ok_or_else(refused)?;
                let sleep = |wait| Box::pin(tokio::time::sleep(wait));
                let result = floor::retry_async(sleep, || limited::<YIELDS>(input)).await;
                breaker.record(result.is_ok());
                result
            })
        })
}

/// A timeout that is counted from the attempt's start, and armed only if the attempt waits.
async fn limited<const YIELDS: bool>(input: u64) -> io::Result<u64> {
    let (start, mut work, mut timer) = (Instant::now(), pin!(reply::<YIELDS>(input)), pin!(None));
    poll_fn(|context| {
        if let Poll::Ready(result) = work.as_mut().poll(context) {
            return Poll::Ready(result);
        }
        if timer.is_none() {
            timer.set(Some(sleep_until(start + LIMIT)));
        }
        timer.as_mut().as_pin_mut().unwrap().poll(context).map(|()| Err(refused()))
    })
    .await
}

/// No peer has a blocking timeout.
fn blocking() -> Row {
    let ours = Guards::shared();
    Row::new("Whole stack, blocking", 2.0)
        .ours("attribute", move |input| ours.call_blocking(input))
        .ours("closure", move |input| {
            let retry =
                POLICY.builder().timeout(LIMIT).breaker(&ours.breaker).bulkhead(&ours.slots);
            retry.run_with(|attempt| {
                black_box(attempt);
                succeed::<u64, io::Error>(input)
            })
        })
}

fn hedged() -> Row {
    #[inline]
    #[retry(hedge = "10s")]
    async fn call(input: u64) -> io::Result<u64> {
        reply::<false>(input).await
    }

    Row::new("Hedged call, ready", 2.0)
        .ours("attribute", |input| drive(call(input)))
        .ours("closure", |input| {
            drive(POLICY.builder().run_hedged(LIMIT, |_| reply::<false>(input)))
        })
}
