//! A dependency that asks for less.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use retry_runtime::{Aborted, Dependency};
use tokio::time::{Instant, sleep};

use crate::rig::{
    Counter, Error, Reply, SECOND, after, call, dependency, leak, ms, served, stream,
};

/// Bans for 3 s whoever sends more than 100 requests in a second.
#[derive(Default)]
struct Strict {
    recent: VecDeque<Instant>,
    banned_until: Option<Instant>,
    bans: u32,
    sent_while_banned: u32,
}

impl Strict {
    fn ban(&mut self) {
        (self.banned_until, self.bans) = (Some(Instant::now() + 3 * SECOND), self.bans + 1);
    }

    fn request(&mut self) -> Reply {
        let now = Instant::now();
        self.recent.retain(|&sent| now - sent < SECOND);
        self.recent.push_back(now);
        match self.banned_until {
            Some(until) if until > now => self.sent_while_banned += 1,
            _ if self.recent.len() > 100 => self.ban(),
            _ => return Ok(()),
        }
        Err(Error::Banned(self.banned_until.unwrap() - now))
    }
}

async fn send(via: &Dependency, server: &Mutex<Strict>) -> Reply {
    call(via, || after(ms(5), server.lock().unwrap().request())).await
}

#[tokio::test(start_paused = true)]
async fn steady_callers_sit_out_a_ban_and_do_not_earn_another() {
    let (via, server) =
        (leak(Dependency::new("api", 10 * SECOND)), leak(Mutex::<Strict>::default()));
    let replies = stream(1500, ms(20), |number| {
        if number == 500 {
            server.lock().unwrap().ban();
        }
        send(via, server)
    });
    assert_eq!(served(&replies.await), 1500);
    let server = server.lock().unwrap();
    assert_eq!((server.bans, server.sent_while_banned), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn a_burst_that_earns_a_ban_comes_back_spread_out() {
    let (via, server) =
        (leak(Dependency::new("api", 30 * SECOND)), leak(Mutex::<Strict>::default()));
    assert_eq!(served(&stream(400, Duration::ZERO, |_| send(via, server)).await), 400);
    assert_eq!(server.lock().unwrap().bans, 1);
}

#[tokio::test(start_paused = true)]
async fn a_ban_that_outlasts_the_deadline_refuses_at_once() {
    let via = dependency();
    let banned = Err(Error::Banned(20 * SECOND));
    assert_eq!(call(via, || async { banned }).await, banned);
    let refusal = Aborted::Throttled { retry_after: 20 * SECOND, started: false };
    assert_eq!(call(via, || async { Ok(()) }).await, Err(refusal.into()));
    assert_eq!(via.status().unkeyed.banned_for, Some(20 * SECOND));
    sleep(20 * SECOND).await;
    assert_eq!(call(via, || async { Ok(()) }).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_hint_holds_callers_no_longer_than_max_retry_after() {
    let via = dependency();
    assert!(call(via, || async { Err(Error::Banned(Duration::MAX)) }).await.is_err());
    assert_eq!(via.status().unkeyed.banned_for, Some(60 * SECOND));
}

#[tokio::test(start_paused = true)]
async fn callers_slow_down_while_all_are_throttled_and_speed_up_afterwards() {
    let (via, requests) = (dependency(), leak(Counter::default()));
    stream(500, ms(5), |_| call(via, || after(ms(5), Ok(())))).await;
    let throttled = || {
        requests.add();
        after(ms(5), Err(Error::Banned(Duration::ZERO)))
    };
    stream(2000, ms(5), |_| call(via, throttled)).await;
    assert!(requests.get() < 400, "{} requests", requests.get());
    let replies = stream(2000, ms(5), |_| call(via, || after(ms(5), Ok(())))).await;
    assert_eq!(served(&replies[1000..]), 1000);
    assert!(via.status().is_healthy());
}

#[tokio::test(start_paused = true)]
async fn one_hint_from_a_server_that_is_not_yet_known_delays_calls_little_and_loses_none() {
    for (deadline, calls, gap) in [(30, 50, 10), (10, 50, 10), (60, 200, 0), (3, 100, 100)] {
        let via = leak(Dependency::new("api", deadline * SECOND));
        let (start, requests) = (Instant::now(), leak(Counter::default()));
        let reply = || if requests.add() == 1 { Err(Error::Banned(SECOND)) } else { Ok(()) };
        let replies = stream(calls, ms(gap), |_| call(via, move || after(ms(5), reply()))).await;
        assert_eq!(served(&replies), replies.len(), "with a deadline of {deadline} s");
        assert!(start.elapsed() < calls * ms(gap) + 6 * SECOND, "{:?}", start.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn turns_from_before_a_second_ban_do_not_come_due_together() {
    let (via, server) =
        (leak(Dependency::new("api", 60 * SECOND)), leak(Mutex::<Strict>::default()));
    server.lock().unwrap().ban();
    assert_eq!(served(&stream(1500, ms(1), |_| send(via, server)).await), 1500);
    assert!(server.lock().unwrap().bans <= 2, "{} bans", server.lock().unwrap().bans);
}

#[tokio::test(start_paused = true)]
async fn under_lasting_throttling_a_call_waits_a_quarter_of_its_deadline_at_most() {
    let via = dependency();
    let waits = stream(2000, ms(5), |_| async {
        let (start, mut first_attempt) = (Instant::now(), None);
        let throttled = || {
            first_attempt.get_or_insert(start.elapsed());
            after(ms(5), Err(Error::Banned(Duration::ZERO)))
        };
        let error = call(via, throttled).await.unwrap_err();
        if let Error::Aborted(Aborted::Throttled { retry_after, .. }) = error {
            assert!((ms(1)..2 * SECOND).contains(&retry_after), "{retry_after:?}");
        }
        first_attempt
    });
    let longest = waits.await.into_iter().skip(1000).flatten().max().unwrap();
    assert!((ms(100)..=ms(251)).contains(&longest), "{longest:?}");
}
