//! Which calls are nested, and what the scope costs.

use std::panic::catch_unwind;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use retry_runtime::{Breaker, Budget, Bulkhead, retry};
use tokio::task::spawn_local;

use crate::rig::{
    Boxed, DOWN, FULL, HOUR, Options, Reply, Way, breaker_of, calls_to_open, each, evenly,
    free_slots, leak, ms,
};

#[retry(attempt = a)]
fn limit() -> Result<Option<Duration>, ()> {
    Ok(a.remaining())
}

#[retry(attempt = a)]
async fn limit_async() -> Result<Option<Duration>, ()> {
    Ok(a.remaining())
}

/// A call that succeeds only if it is nested in one that has these options.
fn if_nested(way: Way, options: Options) -> Boxed {
    way.replies(Options { deadline: None, ..options }, Ok(()))
}

fn one_slot() -> Options {
    Options::ONCE.deadline(HOUR).bulkhead(leak(Bulkhead::new(1)))
}

#[test]
fn a_spawned_task_is_not_nested() {
    each(Way::ASYNC, async |way| {
        let options = one_slot();
        let body = move |_| async move {
            assert_eq!(limit_async().await, Ok(Some(HOUR)));
            assert_eq!(spawn_local(limit_async()).await.unwrap(), Ok(None));
            spawn_local(if_nested(way, options)).await.unwrap()
        };
        assert_eq!(way.call(options, body).await, FULL);
    });
}

#[test]
fn a_neighbour_in_a_join_is_not_nested() {
    each(Way::ASYNC, async |way| {
        let options = one_slot();
        let call = way.call(options, |a| a.takes(ms(10)));
        let replies = tokio::join!(biased; call, limit_async(), if_nested(way, options));
        assert_eq!(replies, (Ok(()), Ok(None), FULL));
    });
}

#[test]
fn a_spawned_thread_is_not_nested_and_a_worker_is() {
    each(Way::BLOCKING, async |way| {
        let body = async |_| {
            assert_eq!(limit(), Ok(Some(HOUR)));
            assert_eq!(std::thread::spawn(limit).join().unwrap(), Ok(None));
            Ok(())
        };
        assert_eq!(way.call(one_slot(), body).await, Ok(()));
    });
}

#[test]
fn an_async_call_inherits_nothing_from_a_blocking_one() {
    each(Way::BLOCKING, async |way| {
        let options = one_slot();
        let body = move |_| async move {
            assert_eq!(limit_async().await, Ok(None));
            for &inner in Way::ASYNC {
                assert_eq!(if_nested(inner, options).await, FULL);
                let deeper = move |_| if_nested(inner, options);
                assert_eq!(inner.call(Options::ONCE, deeper).await, FULL);
            }
            Ok(())
        };
        assert_eq!(way.call(options, body).await, Ok(()));
    });
}

#[test]
fn a_blocking_call_inherits_from_an_async_one() {
    each(Way::ASYNC, async |way| {
        let options = one_slot();
        let body = move |_| async move {
            assert_eq!(limit(), Ok(Some(HOUR)));
            if_nested(Way::Blocking, options).await
        };
        assert_eq!(way.call(options, body).await, Ok(()));
    });
}

#[test]
fn a_panic_leaves_the_scope_and_gives_the_slot_back() {
    for &way in Way::ALL {
        let options = one_slot();
        let panics =
            move |_| way.call(options, |_| async { std::panic::resume_unwind(Box::new(())) });
        let call = std::panic::AssertUnwindSafe(way.call(options, panics));
        catch_unwind(|| futures_executor::block_on({ call }.0)).unwrap_err();
        assert_eq!(limit(), Ok(None));
        assert!((0..30_000).any(|_| {
            std::thread::sleep(ms(1));
            free_slots(options.bulkhead.unwrap()) == 1
        }));
    }
}

#[test]
fn a_hundred_levels_share_one_slot_one_limit_and_one_failure() {
    fn nest(way: Way, options: Options, levels: u32, reply: Reply) -> Boxed {
        way.call(options, move |_| async move {
            if levels > 1 {
                return nest(way, Options { deadline: None, ..options }, levels - 1, reply).await;
            }
            assert_eq!(limit(), Ok(Some(HOUR)));
            reply
        })
    }

    let scenario = async |way| {
        let breaker = breaker_of(3);
        let options = one_slot().breaker(breaker).budget(leak(Budget::new(0.1, 1)));
        assert_eq!(nest(way, options, 100, Ok(())).await, Ok(()));
        let fails = async || assert_eq!(nest(way, options, 100, DOWN).await, DOWN);
        assert_eq!(calls_to_open(breaker, fails).await, Some(3));
        crate::rig::pass(HOUR).await;
        assert_eq!(nest(way, options, 100, Ok(())).await, Ok(()));
        assert_eq!(free_slots(options.bulkhead.unwrap()), 1);
    };
    let deep_stack = std::thread::Builder::new().stack_size(64 << 20);
    deep_stack.spawn(move || each(Way::ON_ONE_CLOCK, scenario)).unwrap().join().unwrap();
}

#[test]
fn the_scope_allocates_nothing() {
    static BREAKER: Breaker = Breaker::consecutive(3, HOUR);
    static SLOTS: Bulkhead = Bulkhead::new(1);

    #[retry(deadline = "1h", breaker = BREAKER, bulkhead = SLOTS)]
    fn blocking(levels: u32) -> Reply {
        if levels == 0 { Ok(()) } else { blocking(levels - 1) }
    }
    #[retry(deadline = "1h", breaker = BREAKER, bulkhead = SLOTS)]
    async fn future() -> Reply {
        let retry = evenly(1, ms(1)).builder().breaker(&BREAKER).bulkhead(&SLOTS);
        retry.run_async(async || blocking(50)).await
    }

    let call = || {
        let poll = pin!(future()).poll(&mut Context::from_waker(Waker::noop()));
        assert_eq!(poll, Poll::Ready(Ok(())));
    };
    call();
    assert_eq!(allocation_counter::measure(call).count_total, 0);
}
