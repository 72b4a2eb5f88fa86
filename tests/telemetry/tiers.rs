//! How much one failing request logs on its way through three services.

use std::io;

use retry_runtime::{Dependency, Policy};

use crate::capture::{Report, capture_async, ms};

type Tiers = Option<&'static [Dependency; 3]>;

/// Each tier runs in a task of its own, so it shares no limit with its caller, as over a network.
fn request(tier: usize, tiers: Tiers) -> tokio::task::JoinHandle<io::Result<()>> {
    tokio::spawn(async move {
        tokio::time::sleep(ms(1)).await;
        let next = move || async move {
            request(tier + 1, tiers).await?.map_err(|_| io::ErrorKind::ConnectionReset.into())
        };
        match tiers {
            _ if tier == 3 => Err(io::ErrorKind::ConnectionRefused.into()),
            None => Policy::DEFAULT.run_async(next).await,
            Some(tiers) => tiers[tier].builder().idempotent().run_async(next).await,
        }
    })
}

/// The report on one request, with all that it leaves running.
fn report_on(tiers: Tiers) -> Report {
    capture_async(async {
        assert!(request(0, tiers).await.unwrap().is_err());
        tokio::time::sleep(ms(5000)).await;
    })
}

fn warnings_and_infos(report: &Report) -> (usize, usize) {
    (report.lines_with("WARN").len(), report.lines_with("INFO").len())
}

#[test]
fn plain_retries_multiply_the_lines_at_each_tier() {
    assert_eq!(warnings_and_infos(&report_on(None)), (13, 26));
}

#[test]
fn dependencies_keep_the_lines_from_multiplying() {
    let lines = |_| {
        let tiers = ["front", "middle", "store"].map(|name| Dependency::new(name, ms(1000)));
        let (warnings, infos) = warnings_and_infos(&report_on(Some(Box::leak(Box::new(tiers)))));
        warnings + infos
    };
    // The waits are random, and so is the number of retries that fit in a deadline.
    let mut counts: Vec<_> = (0..101).map(lines).collect();
    counts.sort_unstable();
    println!("from {} to {} lines, and typically {}", counts[0], counts[100], counts[50]);
    assert!((5..20).contains(&counts[50]), "{counts:?}");
}
