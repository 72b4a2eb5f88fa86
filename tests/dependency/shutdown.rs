//! A sleep that breaks, while calls are waiting for a guard.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use retry_runtime::{Aborted, Bulkhead, Dependency, RateLimit, retry};
use tokio::time::{Instant, sleep, sleep_until};

use crate::rig::{Counter, Error, Reply, SECOND, leak, ms, stream, verdict};

const HOUR: Duration = Duration::from_hours(1);
const NEVER_STARTED: Reply = Err(Error::Aborted(Aborted::Interrupted { started: false }));

async fn sleep_or_stop(stop: Instant, wait: Duration) -> ControlFlow<()> {
    tokio::select! {
        biased;
        () = sleep_until(stop) => Break(()),
        () = sleep(wait) => Continue(()),
    }
}

#[tokio::test(start_paused = true)]
async fn calls_that_wait_out_an_outage_or_a_ban_end_at_once_and_send_no_more() {
    #[retry(via = via, when = verdict, sleep = |wait| sleep_or_stop(stop, wait))]
    async fn send(via: &Dependency, stop: Instant, error: Error, late: &Counter) -> Reply {
        if Instant::now() > stop {
            late.add();
        }
        Err(error)
    }

    for error in [Error::Refused, Error::Banned(5 * SECOND)] {
        let (via, late) = (leak(Dependency::new("api", 20 * SECOND)), leak(Counter::default()));
        let stop = Instant::now() + ms(1500);
        let replies = stream(50, ms(10), |_| send(via, stop, error, late)).await;
        assert_eq!((Instant::now(), late.get()), (stop, 0));
        assert_eq!([replies[0], replies[49]].map(|reply| reply == Err(error)), [true, false]);
        assert!(replies.iter().all(|&reply| reply == Err(error) || reply == NEVER_STARTED));
    }
}

#[tokio::test(start_paused = true)]
async fn calls_leave_the_queue_of_a_rate_limit_or_a_bulkhead() {
    let (quota, slots) =
        (leak(RateLimit::new(1, HOUR)), leak(Bulkhead::new(1).with_queue(9, HOUR)));
    let start = Instant::now();
    for (quota, slots) in [(Some(quota), None), (None, Some(slots))] {
        let stop = Instant::now() + SECOND;
        let replies = stream(3, ms(1), |_| {
            let retry = retry_runtime::Policy::DEFAULT.builder().rate_limit(quota).bulkhead(slots);
            retry.sleep(move |wait| sleep_or_stop(stop, wait)).run_async(|| async {
                sleep(2 * SECOND).await;
                Ok(())
            })
        });
        assert_eq!(replies.await, [Ok(()), NEVER_STARTED, NEVER_STARTED]);
    }
    assert_eq!(start.elapsed(), 4 * SECOND);
    assert_eq!((quota.queued(), slots.queued(), slots.available()), (0, 0, 1));
}

fn wait_for_stop(stop: &Receiver<()>, wait: Duration) -> ControlFlow<()> {
    match stop.recv_timeout(wait) {
        Err(RecvTimeoutError::Timeout) => Continue(()),
        _ => Break(()),
    }
}

/// On the real clock, since a virtual one would skip the wait.
#[test]
fn a_blocked_call_leaves_the_queue_too() {
    #[retry(rate_limit = quota, sleep = |wait| wait_for_stop(stop, wait))]
    fn attribute(quota: &RateLimit, stop: &Receiver<()>) -> Reply {
        Ok(())
    }
    fn closure(quota: &RateLimit, stop: &Receiver<()>) -> Reply {
        let retry = retry_runtime::Policy::DEFAULT.builder().rate_limit(quota);
        retry.sleep(|wait| wait_for_stop(stop, wait)).run(|| Ok(()))
    }

    for send in [attribute, closure] {
        let (quota, (stop, stopped)) = (leak(RateLimit::new(1, HOUR)), mpsc::channel());
        let caller = thread::spawn(move || [send(quota, &stopped), send(quota, &stopped)]);
        while quota.queued() == 0 {
            thread::yield_now();
        }
        drop(stop);
        assert_eq!((caller.join().unwrap(), quota.queued()), ([Ok(()), NEVER_STARTED], 0));
    }
}
