//! An error type, a server that is a closure, and a steady stream of calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use retry_runtime::{Aborted, Classify, Dependency, Verdict};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

pub const SECOND: Duration = Duration::from_secs(1);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[derive(Clone, Copy, Debug, PartialEq, Classify)]
pub enum Error {
    #[classify(no_effect)]
    Refused,
    #[classify(may_have_run)]
    Lost,
    #[classify(answer)]
    NotFound,
    #[classify(throttled)]
    Banned(Duration),
    Aborted(Aborted),
}

impl From<Aborted> for Error {
    fn from(aborted: Aborted) -> Self {
        Self::Aborted(aborted)
    }
}

pub type Reply = Result<(), Error>;

pub fn verdict(error: &Error) -> Verdict {
    match error {
        Error::Banned(hint) => Verdict::Throttled(Some(*hint).filter(|hint| !hint.is_zero())),
        _ => retry_runtime::classify::idempotent::error(error),
    }
}

/// One with a deadline of a second.
pub fn dependency() -> &'static Dependency {
    leak(Dependency::new("test", SECOND))
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub async fn after(latency: Duration, reply: Reply) -> Reply {
    sleep(latency).await;
    reply
}

pub async fn call<F: Future<Output = Reply>>(
    via: &Dependency,
    attempt: impl FnMut() -> F,
) -> Reply {
    via.builder().when(verdict).run_async(attempt).await
}

#[derive(Clone, Default)]
pub struct Counter(Arc<AtomicU32>);

impl Counter {
    /// Returns the count with this one.
    pub fn add(&self) -> u32 {
        self.0.fetch_add(1, Relaxed) + 1
    }

    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn take(&self) -> u32 {
        self.0.swap(0, Relaxed)
    }
}

/// Starts `count` calls, one each `gap`, and gives their results in that order.
pub async fn stream<T: Send + 'static, F>(
    count: u32,
    gap: Duration,
    mut call: impl FnMut(u32) -> F,
) -> Vec<T>
where
    F: Future<Output = T> + Send + 'static,
{
    let (start, mut calls) = (Instant::now(), JoinSet::new());
    for number in 0..count {
        sleep_until(start + gap * number).await;
        let call = call(number);
        calls.spawn(async move { (number, call.await) });
    }
    let mut results = calls.join_all().await;
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

pub fn served(replies: &[Reply]) -> usize {
    replies.iter().filter(|reply| reply.is_ok()).count()
}

/// Fails every call for three seconds.
pub async fn take_down(via: &'static Dependency) {
    stream(300, ms(10), |_| call(via, || after(ms(1), Err(Error::Refused)))).await;
    assert!(via.status().unkeyed.down_for.is_some());
}
