//! Options that are expressions, and the options that replace a part of the runtime.

use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use retry_runtime::{Jitter, Policy, retry};

use crate::support::{Counted, Failed, Flaky, both, spawn, third_time};

const MS: Duration = Duration::from_millis(1);

both! {
    fn each_expression_is_evaluated_once_per_call() {
        fn counted<T>(evaluations: &Flaky, value: T) -> T {
            evaluations.call().unwrap();
            value
        }
        either! {
            #[retry(
                policy = counted(n, Policy::DEFAULT), attempts = counted(n, 4),
                base = counted(n, MS), cap = counted(n, MS), factor = counted(n, 3.0),
                jitter = counted(n, Jitter::HALF), first_wait = counted(n, MS),
                reset_after = counted(n, MS), max_retry_after = counted(n, MS),
                deadline = counted(n, MS * 999), name = counted(n, "name"), seed = counted(n, 7),
                when = counted(n, |_: &Failed| true), fallback = counted(n, Err),
            )]
            fn run(work: &Flaky, n: &Flaky) -> Counted { work.call() }
        }
        let evaluations = Flaky::failing(0);
        assert_eq!(done!(run(&Flaky::failing(9), &evaluations)), Err(Failed(4)));
        assert_eq!(evaluations.attempts(), 14);
        assert_eq!(done!(run(&Flaky::failing(0), &evaluations)), Ok(1));
        assert_eq!(evaluations.attempts(), 28);
    }

    fn a_setting_read_from_self_holds_for_the_whole_call() {
        struct Client { attempts: u32 }
        impl Client {
            either! {
                #[retry(attempts = self.attempts)]
                fn run(&mut self, work: &Flaky) -> Counted {
                    self.attempts += 1;
                    work.call()
                }
            }
        }
        let mut client = Client { attempts: 2 };
        assert_eq!(done!(client.run(&Flaky::failing(9))), Err(Failed(2)));
        assert_eq!(done!(client.run(&Flaky::failing(9))), Err(Failed(4)));
    }

    fn a_policy_can_be_reached_through_any_pointer() {
        static LAZY: LazyLock<Policy> = LazyLock::new(|| Policy::DEFAULT.with_attempts(5));
        either! { #[retry(policy = LAZY)] fn lazy(work: &Flaky) -> Counted { work.call() } }
        either! {
            #[retry(policy = policy)]
            fn shared(work: &Flaky, policy: &Arc<Policy>) -> Counted { work.call() }
        }
        assert_eq!(done!(lazy(&Flaky::failing(9))), Err(Failed(5)));
        assert_eq!(done!(shared(&Flaky::failing(9), &Arc::new(*LAZY))), Err(Failed(5)));
    }

    fn the_runtime_can_be_named_by_a_path_or_a_string() {
        use retry_runtime as renamed;
        either! { #[retry(crate = renamed)] fn path(work: &Flaky) -> Counted { work.call() } }
        either! {
            #[retry(crate = "crate::hygiene::reexported", deadline = "1m")]
            fn string(work: &Flaky) -> Counted { work.call() }
        }
        assert_eq!(done!(path(&third_time())), Ok(3));
        assert_eq!(done!(string(&third_time())), Ok(3));
    }
}

#[test]
fn an_own_blocking_sleep_gets_each_wait_and_can_end_the_call() {
    struct Client(Vec<Duration>);
    impl Client {
        #[retry(attempts = 9, base = "1ms", jitter = "none", sleep = |wait| self.nap(wait))]
        fn run(&mut self, work: &Flaky) -> Counted {
            self.0.push(Duration::ZERO);
            work.call()
        }

        fn nap(&mut self, wait: Duration) -> ControlFlow<()> {
            *self.0.last_mut().unwrap() = wait;
            if self.0.len() < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }
    }
    let mut client = Client(Vec::new());
    assert_eq!(client.run(&Flaky::failing(9)), Err(Failed(3)));
    assert_eq!(client.0, [MS, MS * 2, MS * 4]);
}

#[test]
fn an_own_async_sleep_can_borrow_mut_self() {
    struct Client(Vec<Duration>);
    impl Client {
        #[retry(base = "1ms", jitter = "none", sleep = |wait| self.nap(wait))]
        async fn run(&mut self, work: &Flaky) -> Counted {
            self.0.push(Duration::ZERO);
            work.call()
        }

        async fn nap(&mut self, wait: Duration) {
            tokio::task::yield_now().await;
            *self.0.last_mut().unwrap() = wait;
        }
    }
    spawn(async {
        let mut client = Client(Vec::new());
        assert_eq!(client.run(&third_time()).await, Ok(3));
        assert_eq!(client.0, [MS, MS * 2, Duration::ZERO]);
    });
}

#[test]
fn a_sleep_can_be_a_path_or_an_async_closure() {
    #[retry(base = "1s", jitter = "none", sleep = tokio::time::sleep)]
    async fn by_path(work: &Flaky) -> Counted {
        work.call()
    }
    #[retry(base = "1s", jitter = "none", sleep = async |wait| tokio::time::sleep(wait * scale).await)]
    async fn by_closure(work: &Flaky, scale: u32) -> Counted {
        work.call()
    }
    spawn(async {
        let start = tokio::time::Instant::now();
        assert_eq!((by_path(&third_time()).await, start.elapsed().as_secs()), (Ok(3), 3));
        assert_eq!((by_closure(&third_time(), 10).await, start.elapsed().as_secs()), (Ok(3), 33));
    });
}

both! {
    fn a_policy_that_changes_is_read_once_for_each_call() {
        /// Each reading allows one more attempt than the one before.
        struct Live([Policy; 3], Flaky);
        impl std::ops::Deref for Live {
            type Target = Policy;

            fn deref(&self) -> &Policy { &self.0[self.1.call().unwrap() as usize - 1] }
        }
        const fn attempts(count: u32) -> Policy { Policy::DEFAULT.with_attempts(count) }
        static LIVE: Live = Live([attempts(4), attempts(5), attempts(6)], Flaky::failing(0));

        either! { #[retry(policy = LIVE)] fn plain(work: &Flaky) -> Counted { work.call() } }
        either! {
            #[retry(policy = LIVE, base = "1ms", deadline = "1m", attempt = a, on_retry = |_| ())]
            fn changed() -> Counted { Err(Failed(a.number())) }
        }
        assert_eq!((done!(plain(&Flaky::failing(9))), LIVE.1.attempts()), (Err(Failed(4)), 1));
        assert_eq!((done!(changed()), LIVE.1.attempts()), (Err(Failed(5)), 2));
    }

    fn idempotent_retries_what_may_have_run_and_no_answer() {
        use std::io::{self, ErrorKind};

        either! {
            #[retry(idempotent)]
            fn run(work: &Flaky, kind: ErrorKind) -> io::Result<u32> { work.call().map_err(|_| kind.into()) }
        }
        for (kind, attempts) in [(ErrorKind::TimedOut, 3), (ErrorKind::NotFound, 1)] {
            let (work, other) = (Flaky::failing(9), Flaky::failing(9));
            assert_eq!(done!(run(&work, kind)).unwrap_err().kind(), kind);
            let builder = Policy::DEFAULT.builder().sleep(drop).idempotent();
            assert!(builder.run(|| other.call().map_err(|_| io::Error::from(kind))).is_err());
            assert_eq!([work.attempts(), other.attempts()], [attempts; 2]);
        }
    }

    fn a_detached_call_inherits_no_time_limit() {
        either! {
            #[retry(base = "1s", jitter = "none", attempt = a)]
            fn attached(work: &Flaky) -> Counted { assert!(a.remaining().is_some()); work.call() }
        }
        either! {
            #[retry(base = "1s", jitter = "none", attempt = a, detached)]
            fn detached(work: &Flaky) -> Counted { assert!(a.remaining().is_none()); work.call() }
        }
        either! {
            #[retry(deadline = "500ms", attempts = 1)]
            fn outer(work: &Flaky, detaches: bool) -> Counted {
                if detaches { done!(detached(work)) } else { done!(attached(work)) }
            }
        }
        assert_eq!(done!(outer(&third_time(), false)), Err(Failed(1)));
        // It starts its wait. The outer deadline can still drop it, if it is a future.
        assert_ne!(done!(outer(&third_time(), true)), Err(Failed(1)));
    }
}
