//! Settings that replace what is learnt, and changing them while calls run.

use std::future::pending;

use retry_runtime::{
    Aborted, Breaker, Budget, Bulkhead, Dependency, DependencySettings, Policy, RateLimit,
};
use tokio::task::yield_now;
use tokio::time::Instant;

use crate::rig::{Error, Reply, SECOND, after, call, dependency, ms, served, stream, take_down};

fn with(settings: DependencySettings) -> &'static Dependency {
    let via = dependency();
    via.reconfigure(settings);
    via
}

async fn attempts_of_a_failing_call(via: &Dependency) -> u64 {
    let before = via.status().counts.attempts;
    assert!(call(via, || after(ms(1), Err(Error::Refused))).await.is_err());
    via.status().counts.attempts - before
}

#[tokio::test(start_paused = true)]
async fn a_policy_or_a_budget_bounds_the_attempts() {
    let by_policy = DependencySettings::new().with_policy(Policy::DEFAULT.with_attempts(2));
    assert_eq!(attempts_of_a_failing_call(with(by_policy)).await, 2);
    let by_budget = DependencySettings::new().with_budget(&Budget::new(0.0, 2));
    assert_eq!(attempts_of_a_failing_call(with(by_budget)).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_timeout_cuts_off_attempts_but_repeats_only_what_is_declared_safe() {
    let (via, start) = (with(DependencySettings::new().with_timeout(ms(100))), Instant::now());
    let timed_out = Err(Aborted::Timeout { started: true }.into());
    assert_eq!(via.builder().run_async(pending::<Reply>).await, timed_out);
    assert_eq!((via.status().counts.attempts, start.elapsed()), (1, ms(100)));
    let again = via.builder().idempotent().run_async_with(|a| after(ms(150) / a.number(), Ok(())));
    assert_eq!(again.await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_builder_that_was_made_earlier_sees_new_settings() {
    let (via, start) = (dependency(), Instant::now());
    let builder = via.builder();
    via.reconfigure(DependencySettings::new().with_deadline(ms(300)));
    assert!(builder.run_async(pending::<Reply>).await.is_err());
    assert_eq!((start.elapsed(), via.status().deadline), (ms(300), ms(300)));
}

#[tokio::test(start_paused = true)]
async fn an_open_breaker_stays_open_through_a_reload() {
    let breaker = |failures| {
        DependencySettings::new().with_breaker(&Breaker::consecutive(failures, 60 * SECOND))
    };
    let via = with(breaker(1));
    attempts_of_a_failing_call(via).await;
    via.reconfigure(breaker(50));
    assert!(matches!(
        call(via, || async { Ok(()) }).await,
        Err(Error::Aborted(Aborted::Open { .. }))
    ));
    assert!(!via.status().is_healthy());
}

#[tokio::test(start_paused = true)]
async fn slots_in_use_stay_counted_through_a_reload() {
    let slots = |slots| DependencySettings::new().with_bulkhead(&Bulkhead::new(slots));
    let via = with(slots(5));
    let _busy = [(); 2].map(|()| tokio::spawn(call(via, pending)));
    yield_now().await;
    for (settings, has_room) in
        [(slots(2), false), (slots(3), true), (slots(1), false), (DependencySettings::new(), true)]
    {
        via.reconfigure(settings);
        assert_eq!(call(via, || async { Ok(()) }).await.is_ok(), has_room);
    }
}

#[tokio::test(start_paused = true)]
async fn a_reload_does_not_forget_an_outage() {
    let via = dependency();
    take_down(via).await;
    via.reconfigure(DependencySettings::new().with_timeout(ms(500)));
    assert!(via.status().unkeyed.down_for.is_some());
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_spaces_the_attempts() {
    let via = with(DependencySettings::new().with_rate_limit(&RateLimit::new(10, SECOND)));
    let start = Instant::now();
    let replies = stream(30, ms(0), |_| call(via, || after(ms(5), Ok(())))).await;
    assert_eq!((served(&replies), via.status().unkeyed.in_flight), (10, 0));
    assert!(start.elapsed() >= ms(900));
}
