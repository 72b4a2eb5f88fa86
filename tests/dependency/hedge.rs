//! The learnt hedge.

use std::future::pending;

use retry_runtime::{Dependency, DependencySettings, retry};
use tokio::time::Instant;

use crate::rig::{Counter, Reply, after, call, dependency, leak, ms, served, stream};

#[retry(via = via, idempotent, hedge)]
async fn hedged(via: &Dependency, latency: &(impl Fn() -> Option<u64> + Sync)) -> Reply {
    match latency() {
        Some(millis) => after(ms(millis), Ok(())).await,
        None => pending().await,
    }
}

#[tokio::test(start_paused = true)]
async fn requests_that_are_never_answered_are_hedged_at_little_cost() {
    let (via, requests) = (dependency(), leak(Counter::default()));
    let latency = leak(|| {
        let mut random = fastrand::Rng::with_seed(requests.add().into());
        (random.u8(..100) >= 3).then(|| 20 + random.u64(..20) * random.u64(..5))
    });
    let served = served(&stream(10_000, ms(5), |_| hedged(via, latency)).await);
    assert!(served >= 9970 && requests.get() <= 11_000, "{served}, {}", requests.get());
    let status = via.status();
    assert!((ms(60)..ms(200)).contains(&status.unkeyed.hedge_delay.unwrap()), "{status:?}");
    assert_eq!(status.unkeyed.in_flight, 0);
}

#[tokio::test(start_paused = true)]
async fn hedges_add_at_most_a_tenth_when_every_call_would_like_one() {
    let via = leak(
        Dependency::new("slow", ms(1000))
            .with_settings(DependencySettings::new().with_hedge(ms(5))),
    );
    stream(1000, ms(10), |_| hedged(via, &|| Some(50))).await;
    let hedges = via.status().counts.hedges;
    assert!((90..=101).contains(&hedges), "{hedges}");
}

#[tokio::test(start_paused = true)]
async fn a_delay_in_the_settings_applies_only_to_calls_that_name_hedge() {
    let (via, requests) = (dependency(), Counter::default());
    via.reconfigure(DependencySettings::new().with_hedge(ms(30)));
    assert_eq!(call(via, || after(ms(100), Ok(()))).await, Ok(()));
    assert_eq!(via.status().counts.attempts, 1);

    let start = Instant::now();
    assert_eq!(hedged(via, &|| (requests.add() > 1).then_some(10)).await, Ok(()));
    assert_eq!(start.elapsed(), ms(40));
}

#[tokio::test(start_paused = true)]
async fn the_closure_form_learns_its_delay_when_given_none() {
    let (via, start) = (dependency(), Instant::now());
    for hangs in [false, true] {
        let reply = via.builder().run_hedged(None, |a| async move {
            if hangs && a.number() == 1 { pending().await } else { after(ms(10), Ok(())).await }
        });
        assert_eq!(reply.await, Ok(()));
    }
    assert_eq!(start.elapsed(), ms(10 + 20 + 10));
}
