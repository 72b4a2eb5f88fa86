//! Who goes when, and who is refused.

use std::pin::pin;
use std::task::{Context, Waker};

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Breaker, BreakerState, RateLimit, Verdict, retry};
use tokio::time::{sleep, timeout};

use crate::ways::{Client, Fault, POLICY, Reply, SECOND, each_way, ms, no_turn};

fn ten_a_second() -> RateLimit {
    RateLimit::new(10, SECOND)
}

async fn together(client: &Client, callers: std::ops::Range<u32>) -> Vec<Reply> {
    let calls: Vec<_> = callers.map(|caller| client.spawn(caller)).collect();
    let mut replies = Vec::new();
    for call in calls {
        replies.push(call.await.unwrap());
    }
    replies
}

#[test]
fn forty_callers_all_succeed_in_order_and_evenly_spaced() {
    each_way(ten_a_second, async |client| {
        assert_eq!(together(&client, 0..40).await, [Ok(()); 40]);
        assert_eq!(client.seen(), (0..40).map(|n| (n, u128::from(n) * 100)).collect::<Vec<_>>());
    });
}

#[test]
fn blocking_calls_wait_on_a_virtual_clock() {
    #[retry(rate_limit = limit)]
    fn call(limit: &RateLimit) -> Reply {
        Ok(())
    }
    let (clock, limit) = (VirtualClock::start(), ten_a_second());
    for _ in 0..20 {
        assert_eq!(call(&limit), Ok(()));
        assert_eq!(POLICY.builder().rate_limit(&limit).run(|| Reply::Ok(())), Ok(()));
    }
    assert_eq!(clock.elapsed(), ms(3900));
}

#[test]
fn an_idle_time_saves_up_no_more_than_the_burst() {
    each_way(
        || ten_a_second().with_burst(3),
        async |client| {
            client.call(0).await.unwrap();
            sleep(60 * SECOND).await;
            together(&client, 1..6).await;
            let times: Vec<_> = client.seen().iter().skip(1).map(|(_, at)| at - 60_000).collect();
            assert_eq!(times, [0, 0, 0, 100, 200]);
        },
    );
}

#[test]
fn a_retry_waits_for_a_turn_too() {
    each_way(ten_a_second, async |client| {
        let client = client.replying(&[Verdict::Retry; 2]);
        assert_eq!(client.call(0).await, Ok(()));
        assert_eq!(client.seen(), [(0, 0), (0, 100), (0, 200)]);
    });
}

#[test]
fn a_hedge_waits_for_a_turn_and_leaves_the_queue_when_the_call_is_won() {
    each_way(ten_a_second, async |mut client| {
        client.latency = ms(150);
        let retry = POLICY.builder().rate_limit(&client.limit);
        assert_eq!(retry.run_hedged(ms(10), |a| client.request(a.number())).await, Ok(()));
        assert_eq!((client.seen(), client.now()), (vec![(1, 0), (2, 100)], 150));
    });
}

#[test]
fn a_caller_whose_turn_is_past_its_deadline_is_refused_at_once_and_uses_no_turn() {
    each_way(ten_a_second, async |mut client| {
        client.deadline = Some(ms(250));
        let waiting = [0, 1, 2].map(|caller| client.spawn(caller));
        assert_eq!((client.spawn(3).await.unwrap(), client.now()), (no_turn(ms(300)), 0));
        client.deadline = None;
        assert_eq!((client.call(4).await, client.now()), (Ok(()), 300));
        assert!(waiting.iter().all(tokio::task::JoinHandle::is_finished));
    });
}

#[test]
fn a_longest_wait_refuses_in_the_same_way() {
    each_way(
        || ten_a_second().with_max_wait(ms(100)),
        async |client| {
            assert_eq!(together(&client, 0..3).await, [Ok(()), Ok(()), no_turn(ms(200))]);
        },
    );
}

#[test]
fn a_retry_that_could_get_no_turn_in_time_leaves_the_caller_its_own_error() {
    each_way(ten_a_second, async |mut client| {
        client.deadline = Some(ms(90));
        let client = client.replying(&[Verdict::Retry]);
        assert_eq!((client.call(0).await, client.now()), (Err(Fault::Own(Verdict::Retry)), 0));
    });
}

#[test]
fn waiting_is_outside_the_timeout() {
    each_way(ten_a_second, async |mut client| {
        (client.timeout, client.latency) = (Some(ms(20)), ms(10));
        assert_eq!(together(&client, 0..3).await, [Ok(()); 3]);
        assert_eq!(client.seen().len(), 3);
    });
}

#[test]
fn callers_that_leave_waste_no_turn() {
    each_way(ten_a_second, async |client| {
        let leavers: Vec<_> = (0..100).map(|caller| client.spawn(caller)).collect();
        let last = client.spawn(100);
        sleep(ms(50)).await;
        leavers.iter().for_each(tokio::task::JoinHandle::abort);
        assert_eq!(last.await.unwrap(), Ok(()));
        assert_eq!(client.seen(), [(0, 0), (100, 100)]);
    });
}

#[test]
fn a_waiter_that_is_not_polled_is_passed_over_and_gets_its_turn_later() {
    each_way(ten_a_second, async |client| {
        client.call(0).await.unwrap();
        let mut neglected = pin!(client.call(1));
        assert!(neglected.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        assert_eq!(timeout(2 * SECOND, together(&client, 2..4)).await, Ok(vec![Ok(()); 2]));
        assert_eq!(neglected.await, Ok(()));
        assert_eq!(client.seen(), [(0, 0), (2, 700), (3, 800), (1, 900)]);
    });
}

#[test]
fn a_hint_holds_every_caller_and_lets_no_burst_follow() {
    each_way(
        || ten_a_second().with_burst(5),
        async |client| {
            let client = client.replying(&[Verdict::Throttled(Some(2 * SECOND))]);
            assert_eq!(together(&client, 0..3).await, [Ok(()); 3]);
            assert_eq!(client.seen(), [(0, 0), (1, 2000), (2, 2100), (0, 2200)]);
        },
    );
}

#[test]
fn a_hint_that_is_too_long_ends_the_call_and_holds_the_others_for_max_retry_after() {
    each_way(ten_a_second, async |client| {
        let ban = Verdict::Throttled(Some(3600 * SECOND));
        let client = client.replying(&[ban]);
        assert_eq!(together(&client, 0..2).await, [Err(Fault::Own(ban)), Ok(())]);
        assert_eq!(client.seen(), [(0, 0), (1, 60_000)]);
    });
}

#[test]
fn a_throttle_that_must_not_be_repeated_still_holds_the_others() {
    each_way(ten_a_second, async |client| {
        let client = client.replying(&[Verdict::GiveUpThrottled(Some(SECOND))]);
        together(&client, 0..2).await;
        assert_eq!(client.seen(), [(0, 0), (1, 1000)]);
    });
}

#[test]
fn refusals_do_not_open_a_breaker_and_an_open_breaker_uses_no_turn() {
    let _clock = VirtualClock::start();
    let (limit, breaker) = (ten_a_second().with_max_wait(ms(0)), Breaker::consecutive(1, SECOND));
    let call = || POLICY.builder().rate_limit(&limit).breaker(&breaker).run(|| Reply::Ok(()));
    breaker.force_open();
    assert!(call().is_err());
    breaker.reset();
    assert_eq!([call(), call()], [Ok(()), no_turn(ms(100))]);
    assert_eq!(breaker.state(), BreakerState::Closed);
}

#[test]
fn meaningless_settings_are_named() {
    let fault =
        |made: Result<RateLimit, retry_runtime::InvalidSetting>| made.unwrap_err().setting();
    assert_eq!(fault(RateLimit::try_new(0, SECOND)), "calls");
    assert_eq!(fault(RateLimit::try_new(1, ms(0))), "per");
    assert_eq!(fault(ten_a_second().try_with_burst(0)), "burst");
}
