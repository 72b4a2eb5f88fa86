//! What a call takes from the heap.

use std::future::ready;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use allocation_counter::measure;
use retry_runtime::{Aborted, Breaker, Budget, Bulkhead, Policy, retry};

use crate::support::{HOUR, NO_WAITS, P, ms};

type Reply = Result<u32, Option<Aborted>>;

static BREAKER: Breaker = Breaker::consecutive(3, HOUR);
static BUDGET: Budget = Budget::new(0.1, 10);
static SLOTS: Bulkhead = Bulkhead::new(20);

/// Polls without an executor, which would allocate.
fn within<T>(polls: u32, future: impl Future<Output = T>) -> T {
    let (mut future, mut context) = (pin!(future), Context::from_waker(Waker::noop()));
    for _ in 0..polls {
        if let Poll::Ready(output) = future.as_mut().poll(&mut context) {
            return output;
        }
    }
    panic!("not ready after {polls} polls");
}

#[track_caller]
fn allocates_nothing(call: impl Fn() -> Reply) {
    assert_eq!(measure(|| assert_eq!(call(), Ok(7))).count_total, 0);
}

/// A guard makes its state at its first use, and each thread looks up a call's metrics once.
#[track_caller]
fn allocates_nothing_again(call: impl Fn() -> Reply) {
    assert_eq!(call(), Ok(7));
    allocates_nothing(call);
}

#[test]
fn the_counter_sees_allocations() {
    assert_eq!(measure(|| drop(std::hint::black_box(Box::new(7)))).count_total, 1);
}

#[test]
fn a_first_try_success_allocates_nothing() {
    #[retry]
    fn blocking(reply: Reply) -> Reply {
        reply
    }
    #[retry(when = Option::is_none, attempt = a, fallback = Err)]
    async fn future() -> Reply {
        Ok(6 + a.number())
    }
    allocates_nothing(|| blocking(Ok(7)));
    allocates_nothing(|| within(1, future()));
    allocates_nothing(|| P.run(|| Ok(7)));
    allocates_nothing(|| within(1, P.run_async(|| ready(Ok(7)))));
    allocates_nothing(|| P.builder().when(Option::is_none).run_with(|a| Ok(6 + a.number())));
}

#[test]
fn nor_does_one_under_time_limits_and_guards_that_have_been_used_before() {
    #[retry(timeout = "1s", deadline = "2s", breaker = BREAKER, budget = BUDGET, bulkhead = SLOTS, attempt = a)]
    fn blocking() -> Reply {
        a.remaining().map(|_| 7).ok_or(None)
    }
    #[retry(timeout = "1s", deadline = "2s", breaker = BREAKER, budget = BUDGET, bulkhead = SLOTS)]
    async fn future() -> Reply {
        Ok(7)
    }
    let retry = || P.builder().timeout(ms(1000)).breaker(&BREAKER).budget(&BUDGET).bulkhead(&SLOTS);
    allocates_nothing_again(blocking);
    allocates_nothing_again(|| within(1, future()));
    allocates_nothing_again(|| retry().run_with(|_| Ok(7)));
    allocates_nothing_again(|| within(1, retry().run_async(|| ready(Ok(7)))));
}

const ENDLESS: Policy = NO_WAITS.with_unlimited_attempts();

/// The most heap in use at once during a call of so many attempts, which must give all of it back.
fn peak(attempts: u32, call: impl Fn(u32) -> Option<()>) -> u64 {
    let used = measure(|| assert_eq!(call(attempts), Some(())));
    assert_eq!(used.bytes_current, 0);
    used.bytes_max
}

#[test]
fn a_million_blocking_failures_take_the_memory_of_ten() {
    #[retry(policy = ENDLESS, attempt = a)]
    fn call(attempts: u32) -> Option<()> {
        (a.number() == attempts).then_some(())
    }
    call(2);
    assert_eq!(peak(1_000_000, call), peak(10, call));
}

#[test]
fn a_million_async_failures_take_the_memory_of_ten() {
    #[retry(policy = ENDLESS, attempt = a)]
    async fn future(attempts: u32) -> Option<()> {
        (a.number() == attempts).then_some(())
    }
    let call = |attempts| within(attempts, future(attempts));
    call(2);
    assert_eq!(peak(1_000_000, call), peak(10, call));
}

#[test]
fn a_hedged_calls_memory_does_not_grow_with_its_failures() {
    let call = |attempts| {
        let attempt = |a: std::sync::Arc<retry_runtime::Attempt>| {
            ready((a.number() == attempts).then_some(()))
        };
        within(attempts, ENDLESS.builder().run_hedged(HOUR, attempt))
    };
    call(2);
    assert_eq!(peak(20_000, call), peak(10, call));
}

#[test]
fn async_hooks_allocate_nothing_whether_they_run_or_not() {
    #[retry(deadline = "1h", bulkhead = SLOTS, base = "0s", sleep = |_| ready(()), attempt = a,
            when = async |error| ready(error.is_none()).await,
            when_ok = async |value| ready(*value == 0).await,
            on_retry = async |_| ready(()).await,
            on_give_up = async |_| ready(()).await,
            fallback = async |_| ready(Ok(7)).await)]
    async fn future(replies: [Reply; 3]) -> Reply {
        replies[a.number() as usize - 1]
    }
    #[retry(deadline = "1h", bulkhead = SLOTS, base = "0s", sleep = |_| ready(()), attempt = a,
            when_ok = |value| *value == 0, fallback = |_| Ok(7))]
    async fn control(replies: [Reply; 3]) -> Reply {
        replies[a.number() as usize - 1]
    }
    allocates_nothing_again(|| within(1, future([Ok(7); 3])));

    // The metrics of a retry may allocate, so the hooks must only add nothing to that.
    let count = |call: &dyn Fn() -> Reply| {
        assert_eq!(call(), Ok(7));
        measure(|| assert_eq!(call(), Ok(7))).count_total
    };
    for replies in [[Err(None), Ok(0), Ok(7)], [Err(None); 3]] {
        assert_eq!(count(&|| within(3, future(replies))), count(&|| within(3, control(replies))));
    }
}
