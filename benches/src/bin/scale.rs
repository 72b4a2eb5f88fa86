//! Memory per call, and how late the waits end, when a great many async calls retry at once.
//!
//! Each case runs in a process of its own, on one executor thread.

use std::cell::{Cell, RefCell};
use std::process::Command;
use std::time::{Duration, Instant};

use backon::{ConstantBuilder, FuturesTimerSleeper, Retryable};
use futures_executor::LocalPool;
use futures_task::LocalSpawn;
use retry_runtime::retry;

/// Long enough for every call to be waiting before the first one wakes.
const WAIT: Duration = Duration::from_secs(3);
const BACKON: ConstantBuilder = ConstantBuilder::new().with_delay(WAIT);

thread_local! {
    static LATENESS: RefCell<Vec<Duration>> = const { RefCell::new(Vec::new()) };
    static MEMORY_WHILE_WAITING: Cell<usize> = const { Cell::new(0) };
}

/// Fails the first time, and then records how late it was called again.
fn attempt(failed_at: &Cell<Option<Instant>>) -> Result<(), ()> {
    let failed_at = failed_at.replace(Some(Instant::now())).ok_or(())?;
    if MEMORY_WHILE_WAITING.get() == 0 {
        MEMORY_WHILE_WAITING.set(memory());
    }
    LATENESS.with_borrow_mut(|all| all.push(failed_at.elapsed().saturating_sub(WAIT)));
    Ok(())
}

fn memory() -> usize {
    memory_stats::memory_stats().expect("this platform reports memory").physical_mem
}

async fn ours() {
    #[retry(base = WAIT, jitter = "none")]
    async fn call(failed_at: &Cell<Option<Instant>>) -> Result<(), ()> {
        attempt(failed_at)
    }
    call(&Cell::new(None)).await.unwrap();
}

async fn backon(sleeper: impl backon::Sleeper) {
    let failed_at = Cell::new(None);
    (|| async { attempt(&failed_at) }).retry(BACKON).sleep(sleeper).await.unwrap();
}

fn on_tokio<F: Future<Output = ()> + 'static>(calls: usize, call: fn() -> F) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let tasks = tokio::task::LocalSet::new();
    for _ in 0..calls {
        tasks.spawn_local(call());
    }
    runtime.block_on(tasks);
}

fn on_local_pool<F: Future<Output = ()> + 'static>(calls: usize, call: fn() -> F) {
    let mut pool = LocalPool::new();
    for _ in 0..calls {
        pool.spawner().spawn_local_obj(Box::new(call()).into()).unwrap();
    }
    pool.run();
}

type Case = (&'static str, fn(usize));

const CASES: [Case; 4] = [
    ("tokio | ours", |calls| on_tokio(calls, ours)),
    ("tokio | backon", |calls| on_tokio(calls, || backon(tokio::time::sleep))),
    ("futures | ours", |calls| on_local_pool(calls, ours)),
    ("futures | backon", |calls| on_local_pool(calls, || backon(FuturesTimerSleeper))),
];

fn measure((name, run): Case, calls: usize) {
    LATENESS.set(Vec::with_capacity(calls));
    let before = memory();
    run(calls);
    let mut lateness = LATENESS.take();
    assert_eq!(lateness.len(), calls);
    lateness.sort();
    let bytes = (MEMORY_WHILE_WAITING.get() - before) / calls;
    let [p50, p99] = [50, 99].map(|share| lateness[calls * share / 100].as_secs_f64() * 1e3);
    println!("| {calls} | {name} | {bytes} | {p50:.1} | {p99:.1} |");
}

fn main() {
    if let [case, calls] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        return measure(CASES[case.parse::<usize>().unwrap()], calls.parse().unwrap());
    }
    println!("| Calls | Executor | Crate | Bytes per call | Late, p50 ms | Late, p99 ms |");
    println!("|--:|---|---|--:|--:|--:|");
    for calls in [100_000, 1_000_000] {
        for case in 0..CASES.len() {
            let mut child = Command::new(std::env::current_exe().unwrap());
            assert!(child.args([case, calls].map(|n| n.to_string())).status().unwrap().success());
        }
    }
}
