//! A server stalls for ten seconds under a fleet of clients, each with its own guards.

mod client;
mod fleet;
mod picture;
mod server;
mod timeline;

use std::error::Error;
use std::time::Duration;

use self::client::Strategy;
use self::server::STALL;
use self::timeline::{SECONDS, Second};
use crate::progress::Progress;

/// How much work the server queues. Whether that is more than the clients' timeout of 1 s decides
/// the outcome, so both cases are shown.
const BACKLOGS: [Duration; 2] = [Duration::from_secs(2), Duration::from_millis(500)];

struct Run {
    backlog: Duration,
    strategy: Strategy,
    seconds: Vec<Second>,
}

impl Run {
    fn peak_load(&self) -> u32 {
        self.seconds.iter().map(|second| second.requests).max().unwrap_or(0)
    }

    fn total(&self, count: fn(&Second) -> u32) -> u32 {
        self.seconds.iter().map(count).sum()
    }

    /// How many seconds after the stall useful work was back at 90 % of demand for good.
    fn recovery(&self) -> Option<usize> {
        let after = &self.seconds[STALL.end as usize..];
        let ailing = after.iter().rposition(|second| 10 * second.successes < 9 * second.calls);
        Some(ailing.map_or(0, |last| last + 1)).filter(|&seconds| seconds < after.len())
    }
}

/// Prints the table, and returns the picture.
pub fn run(clients: u32) -> Result<String, Box<dyn Error>> {
    let mut progress = Progress::of(BACKLOGS.len() * Strategy::ALL.len() * SECONDS as usize);
    let mut runs = Vec::new();
    for backlog in BACKLOGS {
        for strategy in Strategy::ALL {
            let seconds = fleet::simulate(clients, backlog, strategy, || progress.step())?;
            runs.push(Run { backlog, strategy, seconds });
        }
    }
    drop(progress);

    println!(
        "{clients} clients for {SECONDS} s; the server can take {clients} requests a second\n"
    );
    println!("Queue  Strategy                    Requests  Peak a second  Calls served  Recovery");
    for run in &runs {
        let (calls, successes) = (run.total(|s| s.calls), run.total(|s| s.successes));
        println!(
            "{:<7}{:26}{:10}{:15}{:12.1} %{:>10}",
            format!("{} s", run.backlog.as_secs_f64()),
            run.strategy.legend().0,
            run.total(|second| second.requests),
            run.peak_load(),
            100.0 * f64::from(successes) / f64::from(calls),
            run.recovery().map_or("none".into(), |seconds| format!("{seconds} s")),
        );
    }
    Ok(picture::draw(clients, &runs)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The server's capacity grows with the fleet, so a small one behaves as a large one does.
    const CLIENTS: u32 = 300;

    fn simulate(backlog: Duration) -> [Run; 4] {
        Strategy::ALL.map(|strategy| {
            let seconds = fleet::simulate(CLIENTS, backlog, strategy, || ()).unwrap();
            let (before, rest) = seconds.split_at(STALL.start as usize);
            let healthy = Run { backlog, strategy, seconds: before.to_vec() };
            assert!(healthy.total(|s| s.requests) <= healthy.total(|s| s.calls));
            assert!(healthy.total(|s| s.successes) >= healthy.total(|s| s.calls) * 99 / 100);
            assert!(rest[1..STALL.len()].iter().all(|second| second.successes == 0));
            Run { backlog, strategy, seconds }
        })
    }

    #[test]
    fn behind_a_queue_longer_than_the_timeout_only_guarded_clients_recover() {
        let [plain, jitter, guarded, via] = simulate(BACKLOGS[0]);
        assert!(via.total(|s| s.successes) >= guarded.total(|s| s.successes));
        assert_eq!((plain.recovery(), jitter.recovery()), (None, None));
        assert!(guarded.recovery().is_some_and(|seconds| seconds <= 20));
    }

    #[test]
    fn behind_a_short_queue_guards_cut_the_load_but_delay_recovery() {
        let [plain, jitter, guarded, via] = simulate(BACKLOGS[1]);
        for unguarded in [plain, jitter] {
            assert!(via.total(|s| s.successes) >= unguarded.total(|s| s.successes));
            assert!(unguarded.recovery().unwrap() < guarded.recovery().unwrap());
            assert!(unguarded.total(|s| s.requests) > guarded.total(|s| s.requests) * 11 / 10);
        }
    }
}
