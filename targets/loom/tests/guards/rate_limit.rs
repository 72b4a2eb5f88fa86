//! No turn is given twice, and none is lost. The clock stands still during each race.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use retry_runtime::{RateLimit, Verdict};

use crate::{Call, Fault, ONE_ATTEMPT, Reply, bounded_model, model, poll, race};

const INTERVAL: Duration = Duration::from_secs(3600);

fn limit(burst: u32) -> Arc<RateLimit> {
    let limit = RateLimit::new(1, INTERVAL).with_burst(burst);
    assert_eq!(limit.queued(), 0);
    Arc::new(limit)
}

/// Whether a call that cannot wait gets a turn.
fn takes_a_turn(limit: &Arc<RateLimit>) -> bool {
    let retry = ONE_ATTEMPT.builder().deadline(Duration::from_secs(1)).rate_limit(limit);
    retry.run(|| Reply::Ok(())).is_ok()
}

/// Std's flag, which loom does not see, so that it adds no ordering to the model.
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

#[test]
fn of_three_callers_two_get_the_turns_of_a_burst() {
    bounded_model(|| {
        let (_clock, limit) = (retry_runtime::test_util::VirtualClock::start(), limit(2));
        let (first, (second, third)) =
            race(&limit, takes_a_turn, |it| race(it, takes_a_turn, takes_a_turn));
        assert_eq!([first, second, third].into_iter().filter(|&has_one| has_one).count(), 2);
    });
}

#[test]
fn a_throttle_that_races_with_a_turn_still_holds_later_callers() {
    model(|clock| {
        let limit = limit(3);
        let throttled = |limit: &Arc<RateLimit>| {
            let retry = ONE_ATTEMPT.builder().rate_limit(limit);
            let retry = retry.when(|_: &Fault| Verdict::Throttled(Some(Duration::from_secs(30))));
            retry.run(|| Reply::Err(Fault::Down))
        };
        assert_eq!(race(&limit, throttled, takes_a_turn).0, Err(Fault::Down));
        assert!(!takes_a_turn(&limit));
        clock.advance(Duration::from_secs(30));
        assert!(takes_a_turn(&limit));
    });
}

/// A caller in the queue. A virtual clock would skip its wait, so these models have none, and the
/// wait outlasts them.
fn waiter(limit: &Arc<RateLimit>, waker: &Waker) -> Call {
    let retry = ONE_ATTEMPT.builder().rate_limit(Arc::clone(limit));
    let mut call: Call = Box::pin(retry.run_async(|| ready(Ok(()))));
    assert!(call.as_mut().poll(&mut Context::from_waker(waker)).is_pending());
    call
}

#[test]
fn a_newcomer_never_overtakes_a_waiter_whose_turn_has_come() {
    loom::model(|| {
        let limit = limit(1);
        assert!(takes_a_turn(&limit));
        let mut first = waiter(&limit, Waker::noop());
        let clock = retry_runtime::test_util::VirtualClock::start();
        clock.advance(INTERVAL);
        let replies = race(&limit, move |_| poll(&mut first), takes_a_turn);
        assert_eq!((replies, limit.queued()), ((Poll::Ready(Ok(())), false), 0));
    });
}

#[test]
fn when_two_waiters_leave_at_once_the_third_is_woken() {
    loom::model(|| {
        let (limit, woken) = (limit(1), Arc::new(Woken(AtomicBool::new(false))));
        assert!(takes_a_turn(&limit));
        let [first, second] = [(); 2].map(|()| waiter(&limit, Waker::noop()));
        let _third = waiter(&limit, &Arc::clone(&woken).into());
        race(&limit, |_| drop(first), |_| drop(second));
        assert_eq!((woken.0.load(Relaxed), limit.queued()), (true, 1));
    });
}
