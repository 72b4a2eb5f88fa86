//! Time and memory for each caller, when a great many wait for one rate limit.
//!
//! Time is virtual, so what is measured is the work of joining the queue and of leaving it.

use std::io;
use std::time::{Duration, Instant};

use retry_runtime::{RateLimit, retry};
use tokio::task::JoinSet;

static QUOTA: RateLimit = RateLimit::new(100, Duration::from_secs(1));

#[retry(rate_limit = QUOTA)]
async fn call() -> io::Result<()> {
    Ok(())
}

/// Queues the callers, cancels every second one, and serves the rest.
#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn queue(callers: u32) {
    let mut tasks = JoinSet::new();
    let handles: Vec<_> = (0..callers).map(|_| tasks.spawn(call())).collect();
    while QUOTA.queued() + 1 < handles.len() {
        tokio::task::yield_now().await;
    }
    handles.into_iter().step_by(2).for_each(|handle| handle.abort());
    while tasks.join_next().await.is_some() {}
}

fn main() {
    println!("| Callers | ns a caller | Bytes a caller | Bytes left afterwards |");
    println!("|--:|--:|--:|--:|");
    for callers in [10_000, 100_000, 1_000_000] {
        let start = Instant::now();
        let heap = allocation_counter::measure(|| queue(callers));
        let time = (start.elapsed() / callers).as_nanos();
        let (held, left) = (heap.bytes_max / u64::from(callers), heap.bytes_current);
        println!("| {callers} | {time} | {held} | {left} |");
    }
}
