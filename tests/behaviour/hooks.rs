//! `on_retry`, `on_give_up`, and what they are told.

use std::future::ready;
use std::sync::{Arc, Mutex};

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, GiveUpEvent, Reason, RetryEvent, Verdict, retry};
use tower::{Layer, ServiceExt, service_fn};

use crate::rig::{Call, Event, Fault, Report};
use crate::support::{
    FAILS, HANGS, HOUR, NO_WAITS, P, SUCCEEDS, TIMEOUT, async_ways, call, every_way, finish,
    guards, ms,
};

fn heard(report: &Report) -> Vec<(u128, Event)> {
    report.pick(|at, event| {
        matches!(event, Event::Retrying { .. } | Event::GaveUp { .. })
            .then_some((at.as_millis(), event))
    })
}

fn retrying(attempt: u32, wait: u64) -> Event {
    Event::Retrying { attempt, error: Some(Fault::Own(attempt, Verdict::Retry)), wait: ms(wait) }
}

#[test]
fn on_retry_comes_before_each_wait_and_on_give_up_once_at_the_end() {
    let error = Some(Fault::Own(5, Verdict::Retry));
    every_way(|way| {
        assert_eq!(
            heard(&way.run(&call(P, [FAILS]))),
            [
                (0, retrying(1, 8)),
                (8, retrying(2, 16)),
                (24, retrying(3, 32)),
                (56, retrying(4, 40)),
                (96, Event::GaveUp { attempts: 5, error, reason: Reason::Exhausted }),
            ]
        );
    });
}

#[test]
fn a_call_that_succeeds_or_is_dropped_does_not_give_up() {
    every_way(|way| {
        assert_eq!(heard(&way.run(&call(P, [SUCCEEDS]))), []);
        assert_eq!(heard(&way.run(&call(P, [FAILS, SUCCEEDS]))), [(0, retrying(1, 8))]);
    });
    async_ways(|way| {
        assert_eq!(heard(&way.run(&Call { dropped_after: Some(ms(5)), ..call(P, [HANGS]) })), []);
    });
}

#[test]
fn a_call_that_was_never_admitted_gives_up_after_no_attempts() {
    every_way(|way| {
        let guards = guards();
        guards.breaker.force_open();
        let error = Some(Aborted::Open { retry_after: HOUR, started: false }.into());
        assert_eq!(
            heard(&way.run(&call(P, [SUCCEEDS]).under(&guards))),
            [(0, Event::GaveUp { attempts: 0, error, reason: Reason::BreakerOpen })]
        );
    });
}

#[test]
fn on_retry_sees_a_timeout_as_the_functions_own_error() {
    async_ways(|way| {
        assert_eq!(
            heard(&way.run(&call(P, [HANGS, SUCCEEDS]).timeout(ms(30)))),
            [(30, Event::Retrying { attempt: 1, error: Some(TIMEOUT.into()), wait: ms(8) })]
        );
    });
}

#[test]
fn in_a_hedged_call_on_retry_names_the_attempt_that_failed() {
    async_ways(|way| {
        let report = way.run(&call(P, [FAILS.after(ms(25)), HANGS, SUCCEEDS]).hedge(ms(20)));
        assert_eq!(heard(&report), [(25, retrying(1, 8))]);
    });
}

#[test]
fn events_carry_the_functions_path_or_the_name_given() {
    #[retry(base = "0s", attempts = 2, on_retry = |event| names.push(event.name()))]
    fn blocking(names: &mut Vec<&str>) -> Option<()> {
        None
    }
    #[retry(attempts = 1, on_give_up = |event| names.push(event.name()))]
    async fn future(names: &mut Vec<&str>) -> Option<()> {
        None
    }
    #[retry(attempts = 1, name = "inventory", on_give_up = |event| names.push(event.name()))]
    fn named(names: &mut Vec<&str>) -> Option<()> {
        None
    }
    let mut names = Vec::new();
    assert_eq!([blocking(&mut names), finish(future(&mut names)), named(&mut names)], [None; 3]);
    let twice = NO_WAITS.with_attempts(2).builder();
    twice
        .on_retry(|event: &RetryEvent<'_, ()>| names.push(event.name()))
        .run(|| Err::<(), _>(()))
        .unwrap_err();
    let billing = twice.name("billing");
    billing
        .on_give_up(|event: &GiveUpEvent<'_, ()>| names.push(event.name()))
        .run(|| Err::<(), _>(()))
        .unwrap_err();

    let here = "behaviour::hooks::events_carry_the_functions_path_or_the_name_given";
    let paths = ["blocking", "future"].map(|function| format!("{here}::{function}"));
    assert_eq!(names, [&paths[0], &paths[1], "inventory", "unnamed", "billing"]);
}

#[test]
fn each_reason_has_a_fixed_name() {
    for (reason, name) in [
        (Reason::Exhausted, "exhausted"),
        (Reason::Final, "final"),
        (Reason::GiveUp, "give_up"),
        (Reason::HintTooLong, "hint_too_long"),
        (Reason::Deadline, "deadline"),
        (Reason::Budget, "budget"),
        (Reason::BreakerOpen, "breaker_open"),
        (Reason::BulkheadFull, "bulkhead_full"),
        (Reason::Interrupted, "interrupted"),
    ] {
        assert_eq!((reason.as_str(), reason.to_string().as_str()), (name, name));
    }
}

#[test]
fn a_function_with_only_a_schedule_and_on_retry_still_waits() {
    #[retry(base = "8ms", jitter = "none", on_retry = |event| told.push(event.wait()))]
    fn fail(told: &mut Vec<std::time::Duration>) -> Option<()> {
        None
    }
    let (clock, mut told) = (VirtualClock::start(), Vec::new());
    assert_eq!(fail(&mut told), None);
    assert_eq!([told, clock.waits()], [[ms(8), ms(16)]; 2]);
}

#[tokio::test(start_paused = true)]
async fn on_retry_ok_sees_each_ok_that_is_retried_and_no_error() {
    type Reply = Result<u32, ()>;
    type Seen = Mutex<Vec<(u32, u32)>>;
    const REPLIES: [Reply; 4] = [Ok(503), Err(()), Ok(429), Ok(200)];

    #[retry(policy = NO_WAITS, attempt = a, when_ok = |status| *status != 200,
            on_retry_ok = |event, status| seen.lock().unwrap().push((event.attempt(), *status)))]
    fn blocking(seen: &Seen) -> Reply {
        REPLIES[a.number() as usize - 1]
    }
    #[retry(policy = NO_WAITS, attempt = a, when_ok = |status| *status != 200,
            on_retry_ok = |event, status| seen.lock().unwrap().push((event.attempt(), *status)))]
    async fn future(seen: &Seen) -> Reply {
        REPLIES[a.number() as usize - 1]
    }
    let seen = Arc::new(Seen::default());
    let log = Arc::clone(&seen);
    let builder = NO_WAITS.builder().when_ok(|status: &u32| *status != 200).on_retry_ok(
        move |event: &RetryEvent<'_, ()>, status: &u32| {
            log.lock().unwrap().push((event.attempt(), *status));
        },
    );
    let script = || {
        let mut replies = REPLIES.into_iter();
        move || replies.next().unwrap()
    };
    let (mut next, mut served) = (script(), script());
    let service = service_fn(move |()| ready(served()));
    let replies = [
        blocking(&seen),
        future(&seen).await,
        builder.clone().run(script()),
        builder.clone().run_async(|| ready(next())).await,
        builder.idempotent_layer().layer(service).oneshot(()).await,
    ];
    assert_eq!(replies, [Ok(200); 5]);
    assert_eq!(*seen.lock().unwrap(), [(1, 503), (3, 429)].repeat(5));
}
