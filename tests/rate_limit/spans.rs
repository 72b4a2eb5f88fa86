//! No span ever holds too many attempts, however callers come, go and are kept waiting.

use std::cell::RefCell;
use std::future::ready;
use std::pin::Pin;
use std::task::{Context, Waker};
use std::time::Duration;

use fastrand::Rng;
use retry_runtime::{Aborted, Policy, RateLimit};
use tokio::time::{Instant, advance};

use crate::ways::{SECOND, ms};

type Call<'a> = Pin<Box<dyn Future<Output = Result<(), Aborted>> + 'a>>;

fn call<'a>(limit: &'a RateLimit, starts: &'a RefCell<Vec<Instant>>) -> Call<'a> {
    Box::pin(Policy::DEFAULT.builder().rate_limit(limit).run_async(|| {
        starts.borrow_mut().push(Instant::now());
        ready(Ok(()))
    }))
}

fn is_waiting(call: &mut Call<'_>) -> bool {
    call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending()
}

/// The most attempts that started in any span of this length.
fn busiest(starts: &[Instant], per: Duration) -> usize {
    let within = |first: usize| starts[first..].partition_point(|&at| at < starts[first] + per);
    (0..starts.len()).map(within).max().unwrap_or(0)
}

#[tokio::test(start_paused = true)]
async fn no_span_holds_more_than_the_limit_and_the_burst_allow() {
    let mut reached = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (calls, per) = (rng.u32(1..30), Duration::from_micros(rng.u64(500..200_000)));
        let burst = if rng.bool() { 1 } else { rng.u32(1..10) };
        let (limit, starts) = (RateLimit::new(calls, per).with_burst(burst), RefCell::default());
        let mut waiting = Vec::new();
        for _ in 0..400 {
            // Polls come early, a little late, and after long stalls.
            let step = [per / calls / 3, per / calls, ms(3), 2 * per, SECOND]
                [rng.usize(..40).saturating_sub(30) / 2];
            advance(step.mul_f64(rng.f64())).await;
            waiting.extend((0..rng.u8(..3)).map(|_| call(&limit, &starts)));
            waiting.retain_mut(|call| rng.u8(..50) != 0 && (rng.u8(..8) == 0 || is_waiting(call)));
        }
        drop(waiting);
        let (busiest, most) = (busiest(&starts.borrow(), per), (calls + burst - 1) as usize);
        assert!(busiest <= most, "seed {seed}: {busiest} of {most}");
        assert_eq!(limit.queued(), 0, "seed {seed}");
        reached += usize::from(busiest == most);
    }
    assert!(reached > 100, "only {reached} runs pressed the limit");
}

#[tokio::test(start_paused = true)]
async fn a_limit_finer_than_the_timer_is_still_reached() {
    let (limit, starts) = (RateLimit::new(10_000, SECOND), RefCell::default());
    let start = Instant::now();
    for _ in 0..30_000 {
        call(&limit, &starts).await.unwrap();
    }
    assert!(start.elapsed() < ms(3010), "{:?}", start.elapsed());
    assert_eq!(busiest(&starts.borrow(), SECOND), 10_000);
}

#[test]
fn threads_on_the_real_clock_share_the_limit() {
    let (limit, start) = (RateLimit::new(100, SECOND), std::time::Instant::now());
    let call = || Policy::DEFAULT.builder().rate_limit(&limit).run(|| Ok::<_, Aborted>(()));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..5).try_for_each(|_| call()).unwrap());
        }
    });
    assert!((ms(190)..30 * SECOND).contains(&start.elapsed()), "{:?}", start.elapsed());
}

#[tokio::test(start_paused = true)]
async fn the_memory_of_waiters_returns_when_they_leave() {
    let (limit, starts) = (RateLimit::new(1, SECOND), RefCell::default());
    let kept = |callers| {
        let used = allocation_counter::measure(|| {
            let mut waiting: Vec<_> = (0..callers).map(|_| call(&limit, &starts)).collect();
            waiting.retain_mut(is_waiting);
        });
        used.bytes_current
    };
    kept(10);
    assert!(kept(10_000) <= 0);
}
