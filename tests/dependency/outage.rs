//! A dependency that is down, and one that only seems to be.

use std::future::pending;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use retry_runtime::{Aborted, Dependency, retry, test_util::VirtualClock};
use tokio::time::{Instant, sleep, timeout};

use crate::rig::{
    Counter, Error, Reply, SECOND, after, call, dependency, leak, ms, served, stream, take_down,
};

#[test]
fn one_blocking_call_rides_out_a_restart() {
    #[retry(via = dependency)]
    fn fetch(dependency: &Dependency, is_back: impl Fn() -> bool, attempts: &Counter) -> Reply {
        attempts.add();
        if is_back() { Ok(()) } else { Err(Error::Refused) }
    }

    let (clock, dependency) = (VirtualClock::start(), Dependency::new("db", 30 * SECOND));
    // Each restart must leave it ready for the next.
    for _ in 0..50 {
        let (back_at, attempts) = (clock.elapsed() + 10 * SECOND, Counter::default());
        assert_eq!(fetch(&dependency, || clock.elapsed() >= back_at, &attempts), Ok(()));
        assert!(attempts.get() <= 15, "{} attempts", attempts.get());
    }
}

#[tokio::test(start_paused = true)]
async fn a_lone_call_that_outlasts_its_deadline_gets_its_own_error() {
    let (start, via) = (Instant::now(), dependency());
    assert_eq!(call(via, || after(ms(1), Err(Error::Refused))).await, Err(Error::Refused));
    assert!((ms(500)..=SECOND).contains(&start.elapsed()), "{:?}", start.elapsed());
}

#[tokio::test(start_paused = true)]
async fn in_a_lasting_outage_calls_fail_at_once_and_say_when_to_come_back() {
    let via = dependency();
    take_down(via).await;
    let _probe_if_due = call(via, || async { Err(Error::Refused) }).await;
    let start = Instant::now();
    let reply = call(via, || async { Ok(()) }).await;
    let Err(Error::Aborted(Aborted::Down { retry_after, started: false })) = reply else {
        panic!("{reply:?}")
    };
    assert!(start.elapsed().is_zero() && retry_after <= SECOND);
    sleep(retry_after).await;
    assert_eq!(call(via, || async { Ok(()) }).await, Ok(()));
    assert!(via.status().is_healthy());
}

#[tokio::test(start_paused = true)]
async fn a_burst_straight_after_an_outage_is_served() {
    let via = dependency();
    take_down(via).await;
    sleep(SECOND).await;
    let replies = stream(500, Duration::ZERO, |_| call(via, || after(ms(20), Ok(())))).await;
    assert_eq!(served(&replies), 500);
}

#[tokio::test(start_paused = true)]
async fn answers_such_as_not_found_never_lead_to_a_refusal() {
    let via = dependency();
    let replies = stream(5000, ms(20), |_| call(via, || after(ms(5), Err(Error::NotFound)))).await;
    assert!(replies.iter().all(|reply| *reply == Err(Error::NotFound)));
    assert_eq!(via.status().counts.attempts, 5000);
}

#[tokio::test(start_paused = true)]
async fn three_tiers_do_not_multiply_the_load_on_a_last_one_that_is_down() {
    let ([first, second, third], requests) =
        ([(); 3].map(|()| dependency()), leak(Counter::default()));
    // Each tier is a task of its own, and sees only that the next one failed.
    let remote = |tier| async { tokio::spawn(tier).await.unwrap() };
    let last = move || async move {
        requests.add();
        after(ms(1), Err(Error::Refused)).await
    };
    let middle = move || async move { remote(call(third, last)).await.or(Err(Error::Lost)) };
    let front = move || async move {
        tokio::spawn(call(second, middle)).await.unwrap().or(Err(Error::Lost))
    };
    for (calls, gap) in [(1000, ms(10)), (100, ms(1500))] {
        stream(calls, gap, |_| call(first, front)).await;
        let requests = requests.take();
        assert!(requests * 10 <= calls * 12, "{requests} requests for {calls} calls");
    }
}

#[tokio::test(start_paused = true)]
async fn a_crowd_whose_retries_rarely_work_makes_no_storm() {
    let (via, requests) = (dependency(), leak(Counter::default()));
    let attempt = || after(ms(5), if requests.add() % 10 == 0 { Ok(()) } else { Err(Error::Lost) });
    stream(5000, ms(2), |_| call(via, attempt)).await;
    assert!(requests.get() < 5000 * 7 / 4, "{} requests", requests.get());
}

#[tokio::test(start_paused = true)]
async fn a_body_that_reconnects_only_on_a_retry_recovers() {
    #[retry(via = via, attempt = a)]
    async fn query(via: &Dependency, is_connected: &AtomicBool) -> Reply {
        is_connected.fetch_or(a.number() > 1, Relaxed);
        if is_connected.load(Relaxed) { Ok(()) } else { Err(Error::Refused) }
    }

    let (via, is_connected) = (dependency(), leak(AtomicBool::new(false)));
    take_down(via).await;
    let replies = stream(200, ms(100), |_| query(via, is_connected)).await;
    assert_eq!(served(&replies[120..]), 80);
}

#[tokio::test(start_paused = true)]
async fn cancelled_calls_leave_nothing_in_flight_and_no_blame() {
    let via = dependency();
    stream(50, ms(5), |_| call(via, || after(ms(20), Ok(())))).await;
    stream(500, ms(1), |_| timeout(ms(5), call(via, || after(ms(20), Ok(()))))).await;
    let status = via.status();
    assert_eq!((status.unkeyed.in_flight, status.counts.failed, status.is_healthy()), (0, 0, true));
}

#[tokio::test(start_paused = true)]
async fn a_hang_is_noticed_though_every_caller_leaves_early() {
    let via = dependency();
    stream(50, ms(5), |_| call(via, || after(ms(20), Ok(())))).await;
    stream(300, ms(10), |_| timeout(ms(300), call(via, pending))).await;
    assert!(via.status().unkeyed.down_for.is_some());
    let replies = stream(100, ms(20), |_| call(via, || after(ms(20), Ok(())))).await;
    assert_eq!(served(&replies[50..]), 50);
}

#[tokio::test(start_paused = true)]
async fn attempts_that_never_end_do_not_shut_the_dependency_for_good() {
    let via = dependency();
    for _ in 0..20 {
        let mut stuck = Box::pin(call(via, pending));
        assert!(timeout(Duration::ZERO, &mut stuck).await.is_err());
        std::mem::forget(stuck);
    }
    take_down(via).await;
    let replies = stream(100, ms(50), |_| call(via, || after(ms(20), Ok(())))).await;
    assert_eq!(served(&replies[40..]), 60);
}

/// Without the dependency, four threads would get through 40 jobs of each kind in the two seconds.
#[test]
fn a_pool_of_threads_keeps_working_while_the_dependency_hangs() {
    #[retry(via = via, idempotent, attempt = a)]
    fn hang(via: &Dependency) -> Reply {
        thread::sleep(a.remaining().unwrap());
        Err(Error::Lost)
    }

    let (via, other_jobs) = (Dependency::new("hangs", ms(200)), Counter::default());
    let start = std::time::Instant::now();
    let work = || {
        while start.elapsed() < 2 * SECOND && other_jobs.get() < 200 {
            assert!(hang(&via).is_err());
            other_jobs.add();
            thread::sleep(ms(1));
        }
    };
    thread::scope(|pool| (0..4).for_each(|_| drop(pool.spawn(work))));
    assert!(other_jobs.get() >= 200, "{} jobs", other_jobs.get());
}

#[test]
fn attempts_that_progress_are_no_outage_and_leave_the_retries_for_others() {
    #[retry(via = via, idempotent, deadline = "1h", attempt = a)]
    fn download(via: &Dependency) -> Reply {
        assert_eq!(via.status().unkeyed.down_for, None);
        if a.number() < 100 {
            a.progressed();
        }
        if a.number() < 103 { Err(Error::Lost) } else { Ok(()) }
    }

    let _clock = VirtualClock::start();
    let via = dependency();
    assert_eq!(download(via), Ok(()));
    assert_eq!(via.status().counts.failed, 102);
}

#[tokio::test(start_paused = true)]
async fn callers_that_met_the_start_of_an_outage_get_a_last_look() {
    for _ in 0..40 {
        let via = leak(Dependency::new("api", 30 * SECOND));
        let back_at = Instant::now() + 25 * SECOND;
        let reply = move || if Instant::now() < back_at { Err(Error::Refused) } else { Ok(()) };
        let replies = stream(50, ms(1), |_| call(via, move || after(ms(5), reply()))).await;
        // A call whose own next wait would outlast its deadline has given up before then.
        assert!(served(&replies) >= 45, "{}", served(&replies));
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_is_forgotten_after_ten_idle_deadlines() {
    let via = dependency();
    take_down(via).await;
    sleep(11 * SECOND).await;
    let replies = stream(100, Duration::ZERO, |_| call(via, || after(ms(500), Ok(())))).await;
    assert_eq!(served(&replies), 100);
}
