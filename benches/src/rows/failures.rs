//! Four failures and then a success, with a sleep that takes no time. Only backon, of the peers,
//! lets its sleep be replaced.

use std::cell::Cell;
use std::future::ready;
use std::hint::black_box;
use std::io;
use std::time::Duration;

use backon::{BlockingRetryable, Retryable};
use layered::Service;
use retry_runtime::{Jitter, Policy, retry};

use crate::contender::{Row, drive, shared};
use crate::peers::{BACKON, POLICY};
use crate::work::{FAILURES, Payload, flaky, no_pause, no_sleep};
use crate::{floor, seatbelt};

pub fn rows() -> Vec<Row> {
    let (base, cap) = (Duration::from_millis(350), Duration::from_secs(90));
    let odd = Policy::new(base, cap, 7).with_factor(1.7).with_jitter(Jitter::top(0.3));
    let odd_backon = BACKON.with_min_delay(base).with_max_delay(cap).with_factor(1.7);
    vec![
        blocking::<u64, u64>("16 B result"),
        blocking::<[u64; 32], io::Error>("264 B result"),
        future::<u64, u64>("16 B result"),
        future::<[u64; 32], io::Error>("264 B result"),
        from_config("doubling", shared(POLICY), shared(BACKON)),
        from_config("factor 1.7, top 30 %", shared(odd), shared(odd_backon)),
    ]
}

fn after_four<R>(call: impl FnOnce(&Cell<u64>) -> R) -> R {
    let failures = Cell::new(black_box(4));
    let result = call(&failures);
    assert_eq!(failures.get(), 0, "a contender gave up early");
    result
}

fn blocking<T: Payload, E: Payload>(result: &str) -> Row {
    #[inline]
    #[retry(base = "8ms", cap = "40ms", attempts = 5, sleep = no_sleep)]
    fn plain<T: Payload, E: Payload>(failures: &Cell<u64>) -> Result<T, E> {
        flaky(failures)
    }

    let work = flaky::<T, E>;
    Row::new(format!("Four failures, blocking, {result}"), 3.5)
        .ours("attribute", |_| after_four(plain::<T, E>))
        .ours("closure", move |_| {
            after_four(|left| POLICY.builder().sleep(no_sleep).run(|| work(left)))
        })
        .peer("backon", move |_| {
            after_four(|left| (|| work(left)).retry(BACKON).sleep(no_sleep).call())
        })
        .floor(move |_| after_four(|left| floor::retry(no_sleep, || work(left))))
}

fn future<T: Payload, E: Payload>(result: &str) -> Row {
    #[inline]
    #[retry(base = "8ms", cap = "40ms", attempts = 5, sleep = no_pause)]
    async fn plain<T: Payload, E: Payload>(failures: &Cell<u64>) -> Result<T, E> {
        work(failures).await
    }

    async fn work<T: Payload, E: Payload>(failures: &Cell<u64>) -> Result<T, E> {
        flaky(failures)
    }

    let seatbelt = seatbelt::retried(Duration::ZERO, |_| ready(FAILURES.with(flaky::<T, E>)));
    let work = work::<T, E>;
    Row::new(format!("Four failures, async, {result}"), 3.5)
        .ours("attribute", |_| after_four(|left| drive(plain::<T, E>(left))))
        .ours("closure", move |_| {
            after_four(|left| drive(POLICY.builder().sleep(no_pause).run_async(|| work(left))))
        })
        .peer("backon", move |_| {
            after_four(|left| drive((|| work(left)).retry(BACKON).sleep(no_pause)))
        })
        .peer("seatbelt", move |input| {
            FAILURES.set(4);
            drive(seatbelt.execute(input)).unwrap()
        })
        .floor(move |_| after_four(|left| drive(floor::retry_async(no_pause, || work(left)))))
}

fn from_config(
    schedule: &str,
    policy: &'static Policy,
    backon: &'static backon::ExponentialBuilder,
) -> Row {
    #[inline]
    #[retry(policy = policy, sleep = no_sleep)]
    fn configured(policy: &Policy, failures: &Cell<u64>) -> Result<u64, u64> {
        flaky(failures)
    }

    let work = flaky::<u64, u64>;
    Row::new(format!("Four failures, policy from config, {schedule}"), 2.0)
        .ours("attribute", move |_| after_four(|left| configured(policy, left)))
        .ours("closure", move |_| {
            after_four(|left| policy.builder().sleep(no_sleep).run(|| work(left)))
        })
        .peer("backon", move |_| {
            after_four(|left| (|| work(left)).retry(*backon).sleep(no_sleep).call())
        })
}
