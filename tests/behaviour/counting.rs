//! How many attempts a call makes, and how long it waits between them.

use std::cell::Cell;
use std::time::Duration;

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Jitter, Policy, Reason, retry};

use crate::rig::{Call, Ended};
use crate::support::{
    FAILS, HOUR, NANO, NO_WAITS, P, SUCCEEDS, async_ways, blocking_ways, call, error_of, every_way,
    finish, ms, ways_with_attempt,
};

#[test]
fn a_success_is_returned_at_once() {
    every_way(|way| {
        let report = way.run(&call(P, [SUCCEEDS]));
        assert_eq!((report.end(), report.starts()), ((Ended::Ok(1), ms(0), None), vec![0]));
    });
}

#[test]
fn the_last_error_is_returned_with_no_wait_after_it() {
    every_way(|way| {
        let report = way.run(&call(P, [FAILS]));
        assert_eq!(report.starts(), [0, 8, 24, 56, 96]);
        assert_eq!(report.end(), (error_of(5), ms(96), Some(Reason::Exhausted)));
    });
}

#[test]
fn the_last_attempt_can_still_succeed() {
    every_way(|way| {
        let report = way.run(&call(P, [FAILS, FAILS, FAILS, FAILS, SUCCEEDS]));
        assert_eq!(report.end(), (Ended::Ok(5), ms(96), None));
    });
}

#[test]
fn one_attempt_or_zero_means_no_retry_and_no_wait() {
    every_way(|way| {
        for attempts in [0, 1] {
            let report = way.run(&call(P.with_attempts(attempts), [FAILS]));
            assert_eq!(report.end(), (error_of(1), ms(0), Some(Reason::Exhausted)));
        }
    });
}

#[test]
fn an_unlimited_call_outlasts_ten_thousand_failures() {
    let steps = [vec![FAILS; 10_000], vec![SUCCEEDS]].concat();
    every_way(|way| {
        let report = way.run(&call(P.with_unlimited_attempts(), steps.clone()));
        assert_eq!(report.end(), (Ended::Ok(10_001), ms(56 + 9997 * 40), None));
        assert!(!report.is_last().contains(&true));
    });
}

#[test]
fn a_wait_starts_when_the_attempt_ends_however_long_that_took() {
    every_way(|way| {
        let report = way.run(&call(P, [FAILS.after(2 * HOUR), SUCCEEDS]));
        assert_eq!(report.end(), (Ended::Ok(2), 2 * HOUR + ms(8), None));
    });
}

#[test]
fn the_longest_base_and_cap_overflow_nothing_in_a_call() {
    let longest = call(P.with_cap(Duration::MAX).with_base(Duration::MAX), [FAILS]);
    every_way(|way| {
        let report = way.run(&longest.clone().deadline(Duration::MAX));
        assert_eq!(report.end(), (error_of(1), ms(0), Some(Reason::Deadline)));
        assert!(way.run(&longest).waits()[0] > 500 * 365 * 24 * HOUR);
    });
    blocking_ways(|way| assert_eq!(way.run(&longest).ended, error_of(5)));
    async_ways(|way| assert_eq!(way.run(&longest).starts(), [0]));
}

#[test]
fn only_the_last_attempt_is_told_that_it_is() {
    ways_with_attempt(|way| {
        assert_eq!(way.run(&call(P.with_attempts(3), [FAILS])).is_last(), [false, false, true]);
    });
}

#[test]
fn first_wait_replaces_the_first_wait_alone() {
    every_way(|way| {
        assert_eq!(
            way.run(&call(P.with_first_wait(ms(0)), [FAILS])).waits(),
            [0, 16, 32, 40].map(ms)
        );
    });
}

#[test]
fn jittered_waits_stay_under_their_ceilings_and_are_the_ones_slept() {
    blocking_ways(|way| {
        let report = way.run(&call(P.with_jitter(Jitter::FULL), [FAILS]));
        let waits = report.waits();
        assert_eq!(waits.len(), 4);
        assert!(waits.iter().zip([8, 16, 32, 40]).all(|(&wait, ceiling)| wait < ms(ceiling)));
        assert_eq!(report.took, waits.iter().sum());
    });
}

#[test]
fn an_attempt_that_ran_for_reset_after_starts_the_waits_afresh() {
    let policy = P.with_reset_after(ms(100));
    let third_takes = |time| call(policy, [FAILS, FAILS, FAILS.after(time), FAILS]);
    every_way(|way| {
        assert_eq!(way.run(&third_takes(ms(100))).waits(), [8, 16, 8, 16].map(ms));
        assert_eq!(way.run(&third_takes(ms(99))).waits(), [8, 16, 32, 40].map(ms));
    });
    blocking_ways(|way| {
        assert_eq!(way.run(&third_takes(ms(100).saturating_sub(NANO))).waits()[2], ms(32));
    });
}

#[test]
fn reset_after_times_the_attempt_and_not_the_waits() {
    every_way(|way| {
        let report = way.run(&call(P.with_reset_after(ms(10)), [FAILS.after(ms(9))]));
        assert_eq!(report.waits(), [8, 16, 32, 40].map(ms));
    });
}

#[test]
fn reset_after_resets_neither_the_count_nor_the_deadline() {
    let slow = call(P.with_attempts(3).with_reset_after(ms(1000)), [FAILS.after(ms(2000))]);
    every_way(|way| {
        assert_eq!(way.run(&slow).end(), (error_of(3), ms(6016), Some(Reason::Exhausted)));
        let report = way.run(&slow.clone().deadline(ms(4010)));
        assert_eq!(report.end(), (error_of(2), ms(4008), Some(Reason::Deadline)));
    });
}

#[test]
fn a_future_dropped_during_a_wait_makes_no_more_attempts() {
    async_ways(|way| {
        let report = way.run(&Call { dropped_after: Some(ms(5)), ..call(P, [FAILS]) });
        assert_eq!((report.end(), report.starts()), ((Ended::Dropped, ms(5), None), vec![0]));
    });
}

#[tokio::test(start_paused = true)]
async fn nothing_runs_before_the_first_poll_or_an_hour_after_the_drop() {
    #[retry(policy = P)]
    async fn failing(attempts: &Cell<u32>) -> Option<()> {
        attempts.set(attempts.get() + 1);
        None
    }
    let attempts = Cell::new(0);
    let future = failing(&attempts);
    tokio::time::sleep(HOUR).await;
    assert_eq!(attempts.get(), 0);
    assert!(tokio::time::timeout(ms(5), future).await.is_err());
    tokio::time::sleep(HOUR).await;
    assert_eq!(attempts.get(), 1);
}

#[test]
fn a_policy_in_a_field_is_read_for_each_call() {
    struct Client {
        policy: Policy,
    }
    impl Client {
        #[retry(policy = self.policy, attempt = a)]
        fn blocking(&self) -> Result<(), u32> {
            Err(a.number())
        }

        #[retry(policy = self.policy, attempt = a)]
        async fn future(&self) -> Result<(), u32> {
            Err(a.number())
        }
    }
    let mut client = Client { policy: NO_WAITS };
    for attempts in [2, 4] {
        client.policy = NO_WAITS.with_attempts(attempts);
        assert_eq!((client.blocking(), finish(client.future())), (Err(attempts), Err(attempts)));
    }
}

#[test]
fn a_bare_attribute_makes_three_attempts_from_a_base_of_100_ms() {
    #[retry(jitter = "none", attempt = a)]
    fn failing() -> Result<(), u32> {
        Err(a.number())
    }
    let clock = VirtualClock::start();
    assert_eq!((failing(), clock.waits()), (Err(3), vec![ms(100), ms(200)]));
}

#[test]
fn literal_options_and_a_policy_alone_run_the_same_schedule() {
    #[retry(base = "8ms", cap = "40ms", attempts = 5, jitter = "none")]
    fn blocking(attempt: &dyn Fn() -> Result<(), u32>) -> Result<(), u32> {
        attempt()
    }
    #[retry(base = "8ms", cap = "40ms", attempts = 5, jitter = "none")]
    async fn future(attempt: &dyn Fn() -> Result<(), u32>) -> Result<(), u32> {
        attempt()
    }
    let made = Cell::new(0);
    let attempt = || Err(made.replace(made.get() + 1) + 1);
    let calls: [&dyn Fn() -> Result<(), u32>; 6] = [
        &|| blocking(&attempt),
        &|| finish(future(&attempt)),
        &|| P.run(attempt),
        &|| finish(P.run_async(|| async { attempt() })),
        &|| P.builder().run(attempt),
        &|| finish(P.builder().run_async(|| async { attempt() })),
    ];
    for call in calls {
        let clock = VirtualClock::start();
        made.set(0);
        assert_eq!((call(), clock.waits()), (Err(5), [8, 16, 32, 40].map(ms).to_vec()));
    }
}

#[test]
fn a_policy_alone_obeys_reset_after() {
    let clock = VirtualClock::start();
    let policy = P.with_reset_after(Duration::from_secs(1));
    let slow = || {
        clock.advance(Duration::from_secs(1));
        None::<()>
    };
    assert_eq!((policy.run(slow), finish(policy.run_async(|| async { slow() }))), (None, None));
    assert_eq!(clock.waits(), [ms(8); 8]);
}
