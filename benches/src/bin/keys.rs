//! Memory, and the time that a call takes, while a dependency meets a million distinct keys.

use std::io;
use std::time::{Duration, Instant};

use retry_runtime::Dependency;

const BATCH: u32 = 200_000;

fn memory() -> usize {
    memory_stats::memory_stats().expect("this platform reports memory").physical_mem
}

fn main() {
    let dependency = Dependency::new("hosts", Duration::from_secs(1));
    let (long, before) = ("x".repeat(4000), memory());
    println!("| Keys seen | Keys kept | Bytes a kept key | ns a call |\n|--:|--:|--:|--:|");
    for seen in (0..5).map(|batch| batch * BATCH) {
        let start = Instant::now();
        for number in seen..seen + BATCH {
            let key = format!("{number}.{}", if number % 10 == 0 { &long } else { "example.com" });
            dependency.builder().key(key).run(|| io::Result::Ok(())).unwrap();
        }
        let (took, kept) = (start.elapsed() / BATCH, dependency.status().keys);
        let bytes = memory().saturating_sub(before) / kept;
        println!("| {} | {kept} | {bytes} | {} |", seen + BATCH, took.as_nanos());
    }
}
