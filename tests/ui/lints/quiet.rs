//! Functions that raise no lint as written, so they must raise none when retried. With `forbid`,
//! an `allow` in generated code would be an error too.
#![forbid(
    future_incompatible,
    let_underscore,
    missing_docs,
    nonstandard_style,
    rust_2018_idioms,
    rust_2021_compatibility,
    trivial_casts,
    trivial_numeric_casts,
    unreachable_pub,
    unsafe_code,
    unused,
    unused_lifetimes,
    unused_qualifications,
    unused_results,
    clippy::all,
    clippy::nursery,
    clippy::pedantic,
    clippy::absolute_paths,
    clippy::allow_attributes,
    clippy::arithmetic_side_effects,
    clippy::clone_on_ref_ptr,
    clippy::default_numeric_fallback,
    clippy::expect_used,
    clippy::let_underscore_must_use,
    clippy::panic,
    clippy::unreachable,
    clippy::unwrap_used
)]
#![warn(rust_2024_compatibility)]

use std::future::{Future, ready};
use std::io::{self, Write};
use std::pin::Pin;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use retry_runtime::{Breaker, Budget, Bulkhead, Jitter, Policy, RetryEvent, retry};

static SLOTS: Bulkhead = Bulkhead::new(8);
const LIMIT: Duration = Duration::from_millis(200);

fn work(text: &str) -> io::Result<u32> {
    text.parse().map_err(io::Error::other)
}

fn log(event: &RetryEvent<'_, io::Error>) {
    eprintln!("{}", event.attempt());
}

/// Each option, and each way to take an argument.
#[doc(hidden)]
pub mod functions {
    use super::{
        Arc, Duration, Future, Jitter, LIMIT, Pin, Policy, SLOTS, Write, io, log, ready, retry,
        thread, work,
    };

    #[retry(prepare(text = text.into()), attempt = a)]
    pub fn prepared(text: impl Into<String>) -> io::Result<u32> {
        Ok(a.permanent(work(&text))?.saturating_add(1))
    }

    #[retry(prepare(items = items.into_iter()), keep(items))]
    pub fn prepared_and_kept(mut items: Vec<u32>) -> Option<u32> {
        items.next()
    }

    #[retry]
    pub fn passes_on_a_copy(pause: Duration) -> Option<Duration> {
        thread::sleep(pause);
        Some(pause)
    }

    #[rustfmt::skip]
    #[retry]
    pub fn one_line() -> io::Result<u32> { work("7") }

    #[rustfmt::skip]
    #[retry]
    pub async fn one_line_async() -> io::Result<u32> { ready(work("7")).await }

    #[retry]
    pub fn unfinished(_x: u8) -> io::Result<u32> {
        todo!()
    }

    #[retry]
    pub async fn unfinished_async(_x: u8) -> io::Result<u32> {
        ready(()).await;
        todo!()
    }

    #[retry(attempts = 100_000, base = "1h", cap = "100d", factor = 1.000_001, jitter = "half")]
    pub fn with_an_item() -> io::Result<u32> {
        const TEXT: &str = "7";
        work(TEXT)
    }

    #[retry(policy = Policy::DEFAULT, attempts = attempts, jitter = Jitter::top(0.25), seed = 7)]
    pub fn with_expressions(attempts: u32) -> io::Result<u32> {
        work("7")
    }

    #[retry(when = |error| error.kind() == io::ErrorKind::Other, when_ok = |&value| value == 0)]
    pub fn with_classifiers() -> io::Result<u32> {
        work("7")
    }

    #[retry(on_retry = log, on_give_up = |_| (), fallback = Err, sleep = thread::sleep, name = "x")]
    pub fn with_hooks() -> io::Result<u32> {
        work("7")
    }

    #[retry(sleep = thread::sleep)]
    pub fn with_a_side_effect() -> Option<u32> {
        SLOTS.try_acquire().map(|_| 7)
    }

    #[retry(when = move |_| patient, sleep = |_| ready(()), crate = retry_runtime)]
    pub async fn with_stored_closure(patient: bool) -> io::Result<u32> {
        ready(work("7")).await
    }

    #[retry(timeout = LIMIT, deadline = end, attempt = attempt, map_abort = io::Error::other)]
    pub fn with_limits(end: Duration) -> io::Result<Option<Duration>> {
        work("7").map(|_| attempt.remaining())
    }

    #[retry(isolate, timeout = "1s", bulkhead = SLOTS, clone(text), attempt = attempt)]
    pub fn isolated(text: Arc<str>) -> io::Result<(Arc<str>, u32)> {
        work(&text).map(|_| (text, attempt.number()))
    }

    #[retry(hedge = "1s", timeout = "2s", clone(text), attempt = attempt)]
    pub async fn hedged(text: String) -> io::Result<(String, u32)> {
        ready(work(&text)).await.map(|_| (text, attempt.number()))
    }

    #[retry(clone(text, flag), keep(tries, fixed))]
    pub async fn owning(mut text: String, flag: bool, mut tries: u8, fixed: char) -> Option<u32> {
        tries = tries.checked_add(flag.into())?;
        text.extend([tries.into(), fixed]);
        ready(work(&text).ok()).await
    }

    #[retry]
    pub fn borrowing(
        mut buffer: &mut [u8],
        optional: Option<&mut Vec<u8>>,
        pinned: Pin<&mut Vec<u8>>,
    ) -> io::Result<()> {
        pinned.get_mut().extend(optional.and_then(Vec::pop));
        buffer.write_all(b"7")
    }

    #[must_use]
    #[retry(clone(text))]
    pub fn hand_built(lent: &str) -> Pin<Box<dyn Future<Output = Option<String>> + Send + '_>> {
        let text = String::from(lent);
        Box::pin(async move { ready(work(&text)).await.ok().map(|_| text) })
    }
}

#[doc(hidden)]
pub struct Client {
    breaker: Breaker,
    budget: Arc<Budget>,
    text: String,
}

#[doc(hidden)]
impl Client {
    fn budget(&self) -> &Budget {
        &self.budget
    }

    #[retry(breaker = self.breaker, budget = self.budget(), bulkhead = &SLOTS)]
    pub fn shared(&self) -> io::Result<u32> {
        work(&self.text)
    }

    #[retry(breaker = self.breaker, timeout = "1s", on_retry = |_| self.text.clear())]
    pub async fn exclusive(&mut self) -> io::Result<u32> {
        let Self { text, .. } = self;
        text.push('7');
        ready(work(text)).await
    }
}
