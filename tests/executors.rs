//! Async retries on executors other than tokio's, on the real clock.
//!
//! With `--all-features` the `tokio` feature is on, so these also show that it does no harm
//! outside a tokio runtime. `.ci/features` runs them with it off.

use std::future::pending;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use retry_runtime::{Aborted, Bulkhead, Pacer, Policy, retry};

const WAIT: Duration = Duration::from_millis(20);

/// Runs `scenario` on a thread of its own, so that a lost wake-up fails the test and cannot hang it.
fn must_end(scenario: fn()) {
    let (alive, ended) = mpsc::channel::<()>();
    let thread = std::thread::spawn(move || {
        let _alive = alive;
        scenario();
    });
    assert_eq!(ended.recv_timeout(Duration::from_secs(50)), Err(RecvTimeoutError::Disconnected));
    thread.join().expect("the scenario failed");
}

/// Makes each scenario a test on each executor.
macro_rules! on_each_executor {
    ($(async fn $name:ident() $body:block)*) => {$(
        async fn $name() $body

        mod $name {
            #[test]
            fn on_futures_executor() {
                crate::must_end(|| futures_executor::block_on(crate::$name()));
            }

            #[test]
            fn spawned_on_smol() {
                crate::must_end(|| smol::block_on(smol::spawn(crate::$name())));
            }
        }
    )*};
}

#[retry(attempts = 3, base = WAIT, jitter = "none", attempt = a)]
async fn succeeds_on(attempt: u32) -> Result<u32, u32> {
    if a.number() == attempt { Ok(a.number()) } else { Err(a.number()) }
}

async fn hangs_once(attempt: u32) -> Result<u32, Aborted> {
    if attempt == 1 { pending().await } else { Ok(attempt) }
}

on_each_executor! {
    async fn each_wait_is_really_slept() {
        let start = Instant::now();
        assert_eq!(succeeds_on(3).await, Ok(3));
        assert!(start.elapsed() >= 3 * WAIT);
    }

    async fn the_last_error_is_returned() {
        assert_eq!(succeeds_on(4).await, Err(3));
    }

    async fn a_timeout_cuts_off_an_attempt_and_the_next_one_runs() {
        #[retry(timeout = WAIT, base = "1ms", attempt = a)]
        async fn call() -> Result<u32, Aborted> {
            hangs_once(a.number()).await
        }

        let start = Instant::now();
        assert_eq!(call().await, Ok(2));
        assert!(start.elapsed() >= WAIT);
    }

    async fn a_deadline_ends_a_call_that_hangs() {
        #[retry(deadline = WAIT)]
        async fn call() -> Result<(), Aborted> {
            pending().await
        }

        let start = Instant::now();
        assert!(matches!(call().await, Err(Aborted::Deadline { .. })));
        assert!(start.elapsed() >= WAIT);
    }

    async fn a_hedge_overtakes_an_attempt_that_hangs() {
        #[retry(hedge = WAIT, attempt = a)]
        async fn call() -> Result<u32, Aborted> {
            hangs_once(a.number()).await
        }

        let start = Instant::now();
        assert_eq!(call().await, Ok(2));
        assert!(start.elapsed() >= WAIT);
    }

    async fn a_queued_call_leaves_after_its_longest_wait() {
        #[retry(bulkhead = *slots)]
        async fn call(slots: &Bulkhead) -> Result<(), Aborted> {
            Ok(())
        }

        let slots = Bulkhead::new(1).with_queue(1, WAIT);
        let _held = slots.try_acquire().expect("the slot is free");
        let start = Instant::now();
        assert!(matches!(call(&slots).await, Err(Aborted::Full { .. })));
        assert!(start.elapsed() >= WAIT);
    }

    async fn a_short_wait_is_not_held_up_by_a_long_one() {
        #[retry(base = "1h", jitter = "none")]
        async fn sleeps_for_an_hour() -> Result<u32, u32> {
            Err(0)
        }

        assert_eq!(smol::future::or(sleeps_for_an_hour(), succeeds_on(2)).await, Ok(2));
    }

    async fn smols_timer_can_be_the_sleep() {
        #[retry(base = WAIT, jitter = "none", attempts = 2, sleep = smol::Timer::after)]
        async fn fails() -> Option<()> {
            None
        }

        let start = Instant::now();
        assert_eq!(fails().await, None);
        assert!(start.elapsed() >= WAIT);
    }

    async fn waits_of_zero_let_other_work_run() {
        #[retry(attempts = "unlimited", base = "0s", cap = "0s")]
        async fn spins() -> Result<u32, u32> {
            Err(0)
        }

        assert_eq!(smol::future::or(spins(), succeeds_on(2)).await, Ok(2));
    }

    async fn the_closure_api_and_the_pacer_wait_too() {
        let policy = Policy::new(WAIT, WAIT, 2).with_first_wait(WAIT);
        let start = Instant::now();
        assert_eq!(policy.run_async(async || None::<u8>).await, None);
        Pacer::new(policy).wait_async().await;
        assert!(start.elapsed() >= 2 * WAIT);
    }
}

#[test]
fn a_thousand_tasks_wait_at_once() {
    must_end(|| {
        let tasks: Vec<_> = (0..1000).map(|_| smol::spawn(succeeds_on(3))).collect();
        assert!(tasks.into_iter().all(|task| smol::block_on(task) == Ok(3)));
    });
}

#[test]
fn a_wait_begun_on_one_executor_ends_on_another() {
    must_end(|| {
        let mut call = Box::pin(succeeds_on(3));
        assert_eq!(smol::block_on(smol::future::poll_once(&mut call)), None);
        assert_eq!(futures_executor::block_on(call), Ok(3));
    });
}

/// Runtimes in which tokio's own timer would panic or hang.
#[cfg(feature = "virtual-time")]
mod beside_tokio {
    use tokio::runtime::Builder;

    use super::*;

    async fn waits_and_limits() {
        each_wait_is_really_slept().await;
        a_timeout_cuts_off_an_attempt_and_the_next_one_runs().await;
        a_hedge_overtakes_an_attempt_that_hangs().await;
        a_queued_call_leaves_after_its_longest_wait().await;
    }

    #[test]
    fn a_runtime_needs_no_time_driver() {
        must_end(|| Builder::new_current_thread().build().unwrap().block_on(waits_and_limits()));
    }

    #[test]
    fn another_executor_may_block_a_current_thread_runtime() {
        must_end(|| {
            let runtime = Builder::new_current_thread().enable_time().build().unwrap();
            runtime.block_on(async { futures_executor::block_on(waits_and_limits()) });
        });
    }

    #[test]
    fn a_blocking_task_can_wait_after_its_runtime_has_shut_down() {
        must_end(|| {
            let runtime = Builder::new_current_thread().enable_time().build().unwrap();
            let ((started, has_started), (shut_down, has_shut_down)) =
                (mpsc::channel(), mpsc::channel());
            let task = runtime.spawn_blocking(move || {
                started.send(()).unwrap();
                has_shut_down.recv().unwrap();
                futures_executor::block_on(waits_and_limits());
            });
            has_started.recv().unwrap();
            runtime.shutdown_background();
            shut_down.send(()).unwrap();
            futures_executor::block_on(task).unwrap();
        });
    }

    #[test]
    fn paused_time_skips_waits_and_limits_until_it_is_resumed() {
        #[retry(timeout = "1h", base = "1h", cap = "1h", jitter = "none", attempt = a)]
        async fn takes_two_hours() -> Result<u32, Aborted> {
            hangs_once(a.number()).await
        }

        must_end(|| {
            let runtime = Builder::new_current_thread().enable_time().start_paused(true).build();
            runtime.unwrap().block_on(async {
                let start = tokio::time::Instant::now();
                assert_eq!(takes_two_hours().await, Ok(2));
                assert_eq!(start.elapsed().as_secs(), 2 * 60 * 60);
                tokio::time::resume();
                waits_and_limits().await;
            });
        });
    }
}

/// The test runs again in a process whose address space has room for only a few stacks.
#[test]
#[cfg(target_os = "linux")]
fn with_no_thread_for_the_timer_a_call_ends_and_a_later_one_tries_again() {
    const NAME: &str = "with_no_thread_for_the_timer_a_call_ends_and_a_later_one_tries_again";
    const IN_CHILD: &str = "RETRY_TEST_SHORT_OF_THREADS";

    if std::env::var_os(IN_CHILD).is_none() {
        let output = std::process::Command::new("sh")
            .args(["-c", r#"ulimit -v 2097152 && exec timeout 50 "$0" --exact "$1""#])
            .arg(std::env::current_exe().unwrap())
            .arg(NAME)
            .envs([(IN_CHILD, "1"), ("RUST_MIN_STACK", "268435456"), ("MALLOC_ARENA_MAX", "1")])
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
        return;
    }
    let hog = || {
        let (hold, released) = mpsc::channel::<()>();
        Some((hold, std::thread::Builder::new().spawn(move || released.recv()).ok()?))
    };
    let hogs: Vec<_> = std::iter::from_fn(hog).take(8).collect();
    let no_thread = |started| Err(Aborted::NoThread { started });
    futures_executor::block_on(async {
        assert_eq!(succeeds_on(2).await, Err(1));
        let retry = Policy::DEFAULT.builder();
        assert_eq!(retry.timeout(WAIT).run_async(|| hangs_once(1)).await, no_thread(true));
        assert_eq!(retry.run_hedged(WAIT, async |a| Err::<(), _>(a.number())).await, Err(1));

        let slots = Bulkhead::new(1).with_queue(1, WAIT);
        let _held = slots.try_acquire();
        assert_eq!(retry.bulkhead(&slots).run_async(|| hangs_once(2)).await, no_thread(false));
        assert_eq!(slots.queued(), 0);
    });
    for (hold, thread) in hogs {
        drop(hold);
        thread.join().unwrap().unwrap_err();
    }
    assert_eq!(futures_executor::block_on(succeeds_on(2)), Ok(2));
}
