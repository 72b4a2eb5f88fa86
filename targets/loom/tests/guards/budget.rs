//! No overdraft, and no lost deposit.

use std::sync::Arc;
use std::time::Duration;

use retry_runtime::{Budget, Policy};

use crate::{Fault, Reply, model, race};

fn budget(ratio: f64, reserve: u32, spent: u32) -> Arc<Budget> {
    let budget = Budget::new(ratio, reserve);
    assert!((0..spent).all(|_| budget.try_withdraw()));
    assert_eq!(budget.available(), reserve - spent);
    Arc::new(budget)
}

fn retries_granted(budget: &Arc<Budget>) -> u32 {
    let mut attempts = 0;
    let retry = Policy::DEFAULT.builder().budget(budget).count_attempts(&mut attempts);
    assert_eq!(retry.run(|| -> Reply { Err(Fault::Down) }), Err(Fault::Down));
    attempts - 1
}

#[test]
fn two_calls_that_want_four_retries_get_the_three_that_there_are() {
    model(|_| {
        let budget = budget(0.5, 3, 0);
        let (first, second) = race(&budget, retries_granted, retries_granted);
        assert_eq!((first + second, budget.available()), (3, 0));
    });
}

#[test]
fn two_half_deposits_make_one_retry_whenever_it_is_withdrawn() {
    model(|_| {
        let budget = budget(0.5, 2, 2);
        let earn_and_spend = |budget: &Arc<Budget>| {
            budget.deposit();
            u32::from(budget.try_withdraw())
        };
        let (first, second) = race(&budget, earn_and_spend, earn_and_spend);
        assert_eq!(first + second + budget.available(), 1);
    });
}

#[test]
fn racing_deposits_never_pass_the_reserve() {
    model(|_| {
        let budget = budget(1.0, 2, 1);
        race(&budget, |it| it.deposit(), |it| it.deposit());
        assert_eq!(budget.available(), 2);
    });
}

#[test]
fn of_two_calls_that_find_it_empty_one_gets_the_retry_of_these_ten_seconds() {
    model(|clock| {
        let budget = budget(0.1, 1, 1);
        clock.advance(Duration::from_secs(10));
        let (first, second) = race(&budget, retries_granted, retries_granted);
        assert_eq!((first + second, budget.available()), (1, 0));
    });
}

#[test]
fn the_loser_of_a_race_for_the_last_retry_is_granted_no_other() {
    model(|_| {
        let budget = budget(0.1, 1, 0);
        let (first, second) = race(&budget, |it| it.try_withdraw(), |it| it.try_withdraw());
        assert_ne!(first, second);
    });
}
