//! A dependency that has room is never refused, and one that has none is not swamped.

use std::sync::Mutex;
use std::time::Duration;

use retry_runtime::Aborted;
use tokio::time::{Instant, sleep, sleep_until};

use crate::rig::{Error, Reply, SECOND, after, call, dependency, leak, ms, served, stream};

/// One worker, who takes 10 ms for each request whether or not its caller has left.
pub struct Worker(Mutex<Instant>);

impl Worker {
    pub fn new() -> &'static Self {
        leak(Self(Mutex::new(Instant::now())))
    }

    pub async fn request(&self) -> Reply {
        let done = {
            let mut free_at = self.0.lock().unwrap();
            *free_at = Instant::now().max(*free_at) + ms(10);
            *free_at
        };
        sleep_until(done).await;
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn a_dependency_with_room_is_never_refused_whatever_its_latencies() {
    let latencies: [fn(&mut fastrand::Rng) -> u64; 5] = [
        |_| 900,
        |random| random.u64(1..950),
        |random| random.u64(400..900),
        |random| if random.bool() { 5 } else { 900 },
        |random| if random.u8(..10) == 0 { 5 } else { 600 },
    ];
    for (index, latency) in latencies.into_iter().enumerate() {
        let (via, mut random) = (dependency(), fastrand::Rng::with_seed(1));
        // A trickle, a burst, a flood, and a trickle again.
        for (calls, gap) in [(40, ms(300)), (1000, ms(0)), (1500, ms(2)), (100, ms(50))] {
            let replies = stream(calls, gap, |_| {
                let latency = ms(latency(&mut random));
                call(via, move || after(latency, Ok(())))
            });
            assert_eq!(served(&replies.await), calls as usize, "mix {index}, gap {gap:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_dependency_is_served_from_its_first_call() {
    let via = dependency();
    let replies = stream(1000, ms(3), |_| call(via, || after(ms(950), Ok(())))).await;
    assert_eq!(served(&replies), 1000);
}

#[tokio::test(start_paused = true)]
async fn an_overload_is_shed_at_once_and_the_limit_goes_when_it_is_over() {
    let (via, worker) = (dependency(), Worker::new());
    stream(100, ms(30), |_| call(via, || worker.request())).await;
    let replies = stream(3000, ms(3), |_| call(via, || worker.request())).await;
    assert!(served(&replies) >= 850, "{} of the 900 that it has time for", served(&replies));
    let shed = Aborted::Overloaded { retry_after: SECOND / 3, started: false };
    assert!(
        replies[1000..].iter().all(|reply| [Ok(()), Err(Error::Aborted(shed))].contains(reply))
    );
    assert!(via.status().unkeyed.in_flight_limit.is_some());

    assert_eq!(served(&stream(100, ms(30), |_| call(via, || worker.request())).await), 100);
    assert!(via.status().is_healthy());
}

#[tokio::test(start_paused = true)]
async fn an_old_limit_does_not_refuse_a_later_burst() {
    let (via, worker) = (dependency(), Worker::new());
    stream(100, ms(30), |_| call(via, || worker.request())).await;
    stream(1000, ms(3), |_| call(via, || worker.request())).await;
    sleep(10 * SECOND).await;
    let replies = stream(500, Duration::ZERO, |_| call(via, || after(ms(10), Ok(())))).await;
    assert_eq!(served(&replies), 500);
}

#[tokio::test(start_paused = true)]
async fn a_limit_that_does_not_help_is_given_up() {
    let (via, worker) = (dependency(), Worker::new());
    stream(100, ms(30), |_| call(via, || worker.request())).await;
    stream(1000, ms(3), |_| call(via, || worker.request())).await;
    let replies = stream(3000, ms(10), |_| call(via, || after(ms(700), Ok(())))).await;
    assert_eq!(served(&replies[1500..]), 1500);
}

/// Plain retries would serve nothing here, since the queue never gets shorter than the deadline.
#[tokio::test(start_paused = true)]
async fn processes_that_start_in_an_overload_bring_it_under_control() {
    let (processes, worker) = ([(); 4].map(|()| dependency()), Worker::new());
    *worker.0.lock().unwrap() += 3 * SECOND;
    let replies =
        stream(9000, ms(3), |n| call(processes[n as usize % 4], || worker.request())).await;
    let late = served(&replies[6000..]);
    assert!(late >= 800, "{late} of the 900 that it has time for");
}
