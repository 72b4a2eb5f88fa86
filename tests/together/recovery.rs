//! No state is a trap, and nothing is held for longer than it is needed.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use retry_runtime::{Aborted, Breaker, BreakerState, Budget, Bulkhead, RateLimit, retry};

use crate::rig::{
    Boxed, Counter, DOWN, HOUR, OPEN_FOR, Options, Reply, Try, Way, breaker_of, each, each_pair,
    evenly, free_slots, leak, ms, now, pass, within,
};

/// A body whose connection is dead, and which reconnects only when it is retried.
async fn reconnects(attempt: Try) -> Reply {
    if attempt.number > 1 { Ok(()) } else { DOWN }
}

/// Lets an outage open the breaker and empty the budget. Then it calls once a second, and gives the
/// time until a call succeeds.
async fn recovery(way: Way, options: Options, call: impl Fn() -> Boxed) -> Duration {
    for _ in 0..10 {
        way.replies(options, DOWN).await.unwrap_err();
    }
    let start = now();
    while call().await.is_err() && now() - start < HOUR {
        pass(ms(1000)).await;
    }
    now() - start
}

#[test]
fn a_body_that_reconnects_on_a_retry_recovers_from_an_outage() {
    each(Way::ALL, async |way| {
        let (breaker, budget) = (|| breaker_of(3), || leak(Budget::new(0.1, 2)));
        for (options, bound) in [
            (Options::THRICE.breaker(breaker()), OPEN_FOR),
            (Options::THRICE.budget(budget()), ms(10_000)),
            (Options::THRICE.breaker(breaker()).budget(budget()), OPEN_FOR),
        ] {
            let took = recovery(way, options, || way.call(options, reconnects)).await;
            assert!(took.abs_diff(bound) <= ms(100), "{took:?}");
        }
    });
}

#[test]
fn an_inner_call_does_not_use_up_the_retry_that_the_outer_one_reconnects_on() {
    each_pair(Way::ON_ONE_CLOCK, async |outer, inner| {
        let options = Options::THRICE.budget(leak(Budget::new(0.1, 2)));
        let call = || outer.call(options, move |a| inner.call(options, move |_| reconnects(a)));
        assert!(recovery(outer, options, call).await <= ms(11_000));
    });
}

#[test]
fn a_probe_retries_free_of_the_budget() {
    each(Way::ALL, async |way| {
        let options = Options::THRICE.breaker(breaker_of(1)).budget(leak(Budget::new(0.0, 1)));
        assert_eq!(way.replies(options, DOWN).await, DOWN);
        pass(OPEN_FOR).await;
        let probe = way.call(options, async |a| if a.number == 3 { Ok(()) } else { DOWN });
        assert_eq!(probe.await, Ok(()));
    });
}

#[test]
fn an_empty_budget_grants_one_retry_in_ten_seconds_unless_its_ratio_is_zero() {
    each(Way::ALL, async |way| {
        for (ratio, granted) in [(0.1, 6), (0.0, 1)] {
            let (options, runs) =
                (Options::THRICE.budget(leak(Budget::new(ratio, 1))), Counter::new());
            for _ in 0..60 {
                let call =
                    way.call(options, move |_| async move { DOWN.inspect_err(|_| _ = runs.add()) });
                assert_eq!(call.await, DOWN);
                pass(ms(1000)).await;
            }
            assert_eq!(runs.get(), 60 + granted);
        }
    });
}

#[test]
fn a_last_hedge_that_waits_for_its_turn_still_runs_when_the_first_attempt_fails() {
    each(Way::HEDGED, async |way| {
        let quota = leak(RateLimit::new(1, ms(100)));
        let options = Options::ONCE.policy(evenly(2, ms(1))).hedge(ms(10)).rate_limit(quota);
        let call = way.call(options, async |a| a.takes(ms(50)).await.and(reconnects(a).await));
        assert_eq!(within(HOUR, call).await, Some(Ok(())));
    });
}

#[test]
fn a_hedge_that_an_inner_breaker_refuses_does_not_end_the_probe() {
    each(Way::HEDGED, async |outer| {
        let inner = Options::ONCE.breaker(breaker_of(1));
        assert_eq!(outer.replies(inner, DOWN).await, DOWN);
        pass(OPEN_FOR).await;
        let body = move |_| Way::Async.call(inner, |a| a.takes(ms(20)));
        assert_eq!(outer.call(Options::THRICE.hedge(ms(5)), body).await, Ok(()));
    });
}

#[test]
fn naming_a_breaker_that_has_been_used_keeps_its_state_and_leaks_nothing() {
    let open_and_name = || {
        let breaker = Breaker::consecutive(3, OPEN_FOR);
        assert!(format!("{breaker:?}").contains("Closed"));
        breaker.force_open();
        assert_eq!(breaker.named("x").state(), BreakerState::Open);
    };
    open_and_name();
    assert_eq!(allocation_counter::measure(open_and_name).bytes_current, 0);
}

#[test]
fn a_retried_ok_is_dropped_before_a_blocking_wait_unless_the_sleep_can_break() {
    type Connection = Result<Arc<()>, Aborted>;

    #[retry(attempts = 2, when_ok = |_| true, breaker = breaker,
            sleep = |_| held.push(Arc::strong_count(pool) - 1))]
    fn fetch(pool: &Arc<()>, breaker: &Breaker, held: &mut Vec<usize>) -> Connection {
        Ok(Arc::clone(pool))
    }

    let (pool, breaker, mut held) = (Arc::new(()), breaker_of(100), Vec::new());
    drop(fetch(&pool, breaker, &mut held));
    let retry = || evenly(2, ms(1)).builder().when_ok(|_: &Arc<()>| true).breaker(breaker);
    let connect = || Connection::Ok(Arc::clone(&pool));
    let mut note = || held.push(Arc::strong_count(&pool) - 1);
    drop(retry().sleep(|_| note()).run(connect));
    let breaks = |_| {
        note();
        ControlFlow::Break(())
    };
    drop(retry().sleep(breaks).run(connect));
    assert_eq!(held, [0, 0, 1]);
}

#[test]
fn a_slot_is_freed_when_waking_the_first_in_the_queue_drops_it() {
    type Task = std::pin::Pin<Box<dyn Future<Output = Reply> + Send>>;
    struct DropsItsTask(Mutex<Option<Task>>);
    impl Wake for DropsItsTask {
        fn wake(self: Arc<Self>) {
            drop(self.0.lock().unwrap().take());
        }
    }

    let slots = leak(Bulkhead::new(1).with_queue(2, HOUR));
    let slot = slots.try_acquire();
    let _executors = [(); 2].map(|()| {
        let executor = Arc::new(DropsItsTask(Mutex::new(None)));
        let retry = evenly(1, ms(1)).builder().bulkhead(slots);
        let mut task: Task = Box::pin(retry.run_async(async || Ok(())));
        let waker = Waker::from(Arc::clone(&executor));
        assert!(task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
        *executor.0.lock().unwrap() = Some(task);
        executor
    });
    let (freed, is_freed) = mpsc::channel();
    std::thread::spawn(move || {
        drop(slot);
        freed.send(())
    });
    is_freed.recv_timeout(ms(30_000)).expect("a deadlock");
    assert_eq!((free_slots(slots), slots.queued()), (1, 0));
}
