//! Many calls under a drawn combination of guards, limits, nesting, hedges and cancellation,
//! through an outage that ends.
//!
//! `RETRY_SIMULATIONS` sets the number of seeds, and `RETRY_SIMULATION_SEED` the first of them.

mod run;
mod scenario;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::scenario::Scenario;
use crate::rig::on_virtual_time;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

#[test]
fn guards_never_make_things_worse() {
    let first = setting("RETRY_SIMULATION_SEED", 0);
    let fails = |&seed: &u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let scenario = Scenario::draw(&mut random);
        let run = || on_virtual_time(scenario.is_blocking(), run::check(scenario.clone(), random));
        catch_unwind(AssertUnwindSafe(run))
            .inspect_err(|_| println!("seed {seed}: {scenario:?}"))
            .is_err()
    };
    let seeds = first..first + setting("RETRY_SIMULATIONS", 200);
    assert_eq!(seeds.filter(fails).take(20).collect::<Vec<_>>(), [0_u64; 0], "these seeds failed");
}
