//! Each remaining option on a healthy call, to show what naming it costs.

use std::hint::black_box;
use std::io;
use std::time::Duration;

use backon::Retryable;
use retry_runtime::{Breaker, Budget, Bulkhead, retry};
use tokio::time::timeout;

use crate::contender::{Row, drive, shared};
use crate::peers::{BACKON, LONG, POLICY};
use crate::work::{reply, succeed};

const LIMIT: Duration = Duration::from_secs(10);

/// A row of one set of options through the attribute and the closure API, blocking and async.
macro_rules! option {
    ($job:literal, ($($option:tt)*), |$builder:ident| $with:expr) => {{
        #[inline]
        #[retry(policy = POLICY, $($option)*)]
        fn blocking(input: u64) -> io::Result<u64> {
            succeed(input)
        }

        #[inline]
        #[retry(policy = POLICY, $($option)*)]
        async fn future(input: u64) -> io::Result<u64> {
            reply::<false>(input).await
        }

        let builder = || {
            let $builder = POLICY.builder();
            $with
        };
        Row::new($job, 1.0)
            .ours("attribute, blocking", blocking)
            .ours("closure, blocking", move |input| builder().run(|| succeed::<u64, io::Error>(input)))
            .ours("attribute, async", |input| drive(future(input)))
            .ours("closure, async", move |input| drive(builder().run_async(|| reply::<false>(input))))
    }};
}

pub fn rows() -> Vec<Row> {
    static BUDGET: Budget = Budget::new(0.2, 100);
    let deadline = option!("With a deadline", (deadline = "10s"), |it| it.deadline(LIMIT));
    vec![
        deadline.peer("backon + tokio", |input| {
            drive(timeout(LIMIT, (|| reply::<false>(input)).retry(BACKON)))
        }),
        option!("With when_ok", (when_ok = |&n| n == u64::MAX), |it| it
            .when_ok(|&n: &u64| n == u64::MAX)),
        option!("With a fallback", (fallback = |_| Ok(0)), |it| it
            .fallback(|_: io::Error| Ok(0_u64))),
        option!("With idempotent", (idempotent), |it| it.idempotent::<io::Error>()),
        option!("With a budget", (budget = BUDGET), |it| it.budget(&BUDGET)),
        option!("With detached", (detached), |it| it.detached()),
        async_when(),
        progressed(),
        isolated(),
        queued(),
        nested(),
    ]
}

fn async_when() -> Row {
    #[inline]
    #[retry(policy = POLICY, when = async |_| reply::<true>(0).await.is_ok())]
    async fn call(input: u64) -> io::Result<u64> {
        reply::<false>(input).await
    }

    Row::new("With an async when", 1.0).ours("attribute, async", |input| drive(call(input)))
}

fn progressed() -> Row {
    #[inline]
    #[retry(policy = POLICY, attempt = a)]
    fn call(input: u64) -> io::Result<u64> {
        a.progressed();
        succeed(input)
    }

    Row::new("With progressed", 1.0).ours("attribute, blocking", call).ours(
        "closure, blocking",
        |input| {
            POLICY.builder().run_with(|a| {
                a.progressed();
                succeed::<u64, io::Error>(input)
            })
        },
    )
}

fn isolated() -> Row {
    static WORKERS: Bulkhead = Bulkhead::new(4);

    #[retry(isolate, timeout = "10s", bulkhead = WORKERS)]
    fn call(input: u64) -> io::Result<u64> {
        succeed(input)
    }

    Row::new("With isolate", 1.0)
        .ours("attribute, blocking", call)
        .floor(|input| std::thread::spawn(move || succeed::<u64, io::Error>(input)).join())
}

/// The call finds the slot taken, queues, and is handed it.
fn queued() -> Row {
    #[inline]
    #[retry(bulkhead = slots)]
    async fn call(slots: &Bulkhead, input: u64) -> io::Result<u64> {
        reply::<false>(input).await
    }

    async fn behind<T>(slot: impl Sized, call: impl Future<Output = T>) -> T {
        let (mut slot, mut call) = (Some(slot), std::pin::pin!(call));
        std::future::poll_fn(|context| {
            let poll = call.as_mut().poll(context);
            slot = None;
            poll
        })
        .await
    }

    let slots = shared(Bulkhead::new(1).with_queue(10, LONG));
    let semaphore = shared(tokio::sync::Semaphore::new(1));
    Row::new("Through a bulkhead's queue", 1.0)
        .ours("attribute, async", move |input| {
            drive(behind(slots.try_acquire(), call(slots, input)))
        })
        .peer("tokio", move |input| {
            drive(behind(semaphore.try_acquire(), async {
                let _permit = timeout(LONG, semaphore.acquire()).await;
                reply::<false>(input).await
            }))
        })
}

fn nested() -> Row {
    static BREAKER: Breaker = Breaker::consecutive(5, LONG);
    static SLOTS: Bulkhead = Bulkhead::new(1);

    #[retry(breaker = BREAKER, bulkhead = SLOTS)]
    fn call(depth: u32, input: u64) -> io::Result<u64> {
        if depth == 1 { succeed(input) } else { call(depth - 1, input) }
    }

    Row::new("Nested on one breaker and bulkhead", 1.0)
        .ours("1 deep", |input| call(black_box(1), input))
        .ours("10 deep", |input| call(black_box(10), input))
        .ours("100 deep", |input| call(black_box(100), input))
}
