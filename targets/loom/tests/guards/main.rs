//! The guards under every order in which loom can run their atomics and locks, through the public
//! API.
//!
//! Loom's threads all share one real thread, and so one `VirtualClock`. Each model reads its guard
//! before it spawns, because the `OnceLock` that makes the guard's core is std's and not loom's.

#[cfg(not(loom))]
compile_error!("run this in targets/loom, and add `--cfg loom` to RUSTFLAGS if that is set");

mod breaker;
mod budget;
mod bulkhead;
mod rate_limit;
mod reconfigure;

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, Policy};

const ONE_ATTEMPT: Policy = Policy::DEFAULT.with_attempts(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    Down,
    Refused(Aborted),
}

impl From<Aborted> for Fault {
    fn from(aborted: Aborted) -> Self {
        Self::Refused(aborted)
    }
}

type Reply = Result<(), Fault>;
type Call = Pin<Box<dyn Future<Output = Reply>>>;

fn poll(call: &mut Call) -> Poll<Reply> {
    call.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

fn model(scenario: impl Fn(&VirtualClock) + Send + Sync + 'static) {
    loom::model(move || scenario(&VirtualClock::start()));
}

/// [`model`] for a scenario whose orders are too many to run, and without its clock: it tries those with at
/// most three preemptions, or `LOOM_MAX_PREEMPTIONS`.
fn bounded_model(scenario: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(3);
    model.check(scenario);
}

/// Runs `first` and `second` at the same time.
fn race<S: Clone + 'static, A: 'static, B>(
    shared: &S,
    first: impl FnOnce(&S) -> A + 'static,
    second: impl FnOnce(&S) -> B,
) -> (A, B) {
    let theirs = shared.clone();
    let thread = loom::thread::spawn(move || first(&theirs));
    let second = second(shared);
    (thread.join().unwrap(), second)
}
