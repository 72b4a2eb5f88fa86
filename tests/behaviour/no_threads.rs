//! Isolated attempts when the system refuses another thread.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::{env, thread};

use retry_runtime::{Aborted, Breaker, BreakerState, Bulkhead, Reason, retry};

use crate::support::{HOUR, P};

const IN_CHILD: &str = "RETRY_TEST_SHORT_OF_THREADS";

/// Runs one test again, in a process whose address space has room for fewer than eight stacks.
fn rerun_short_of_threads(test: &str) {
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -v 2097152 && exec "$0" --exact "$1""#])
        .arg(env::current_exe().unwrap())
        .arg(test)
        .envs([(IN_CHILD, "1"), ("RUST_MIN_STACK", "268435456"), ("MALLOC_ARENA_MAX", "1")])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}

fn hang() -> Result<(), Aborted> {
    loop {
        thread::park();
    }
}

fn use_up_threads() {
    assert!((0..8).any(|_| thread::Builder::new().spawn(hang).is_err()));
}

#[test]
fn an_attempt_that_gets_no_thread_is_not_counted_and_ends_the_call() {
    #[retry(policy = P, isolate, timeout = "5ms", breaker = breaker, bulkhead = bulkhead,
            sleep = |_| use_up_threads(),
            on_give_up = |event| endings.push((event.attempt(), event.reason())))]
    fn call(
        breaker: &Breaker,
        bulkhead: &Bulkhead,
        endings: &mut Vec<(u32, Reason)>,
    ) -> Result<(), Aborted> {
        hang()
    }

    if env::var_os(IN_CHILD).is_none() {
        return rerun_short_of_threads(
            "no_threads::an_attempt_that_gets_no_thread_is_not_counted_and_ends_the_call",
        );
    }
    // The first call has one attempt, which times out and keeps its slot. The second has none.
    let (bulkhead, mut endings) = (Bulkhead::new(3), Vec::new());
    for (started, state) in [(true, BreakerState::Open), (false, BreakerState::Closed)] {
        let breaker = Breaker::consecutive(1, HOUR);
        assert_eq!(call(&breaker, &bulkhead, &mut endings), Err(Aborted::NoThread { started }));
        assert_eq!((breaker.state(), bulkhead.available()), (state, 2));
    }
    assert_eq!(endings, [(1, Reason::NoThread), (0, Reason::NoThread)]);
}
