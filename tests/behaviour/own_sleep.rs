//! The `sleep` option.

use std::future::{pending, ready};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::Duration;

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, Breaker, GiveUpEvent, Reason, retry};

use crate::support::{HOUR, NO_WAITS, P, TIMEOUT, finish, ms};

#[test]
fn an_own_sleep_gets_each_wait_in_place_of_the_built_in_one() {
    #[retry(policy = P, sleep = |wait| waits.push(wait))]
    fn blocking(waits: &mut Vec<Duration>) -> Option<()> {
        None
    }
    #[retry(policy = P, sleep = |wait| { waits.push(wait); ready(()) })]
    async fn future(waits: &mut Vec<Duration>) -> Option<()> {
        None
    }
    let (clock, mut waits) = (VirtualClock::start(), Vec::new());
    blocking(&mut waits);
    finish(future(&mut waits));
    P.builder().sleep(|wait| waits.push(wait)).run(|| None::<()>);
    let sleep = |wait| {
        waits.push(wait);
        ready(())
    };
    finish(P.builder().sleep(sleep).run_async(|| ready(None::<()>)));
    assert_eq!((waits, clock.elapsed()), ([8, 16, 32, 40].map(ms).repeat(4), ms(0)));
}

fn shuts_down_at_32_ms(wait: Duration) -> ControlFlow<&'static str> {
    if wait < ms(32) { ControlFlow::Continue(()) } else { ControlFlow::Break("shutdown") }
}

#[test]
fn a_sleep_that_breaks_ends_the_call_with_its_last_result() {
    #[retry(
        policy = P,
        attempt = a,
        sleep = shuts_down_at_32_ms,
        on_give_up = |event| heard.push((event.attempt(), event.reason())),
    )]
    fn failing(heard: &mut Vec<(u32, Reason)>) -> Result<(), u32> {
        Err(a.number())
    }
    let mut heard = Vec::new();
    assert_eq!(failing(&mut heard), Err(3));
    let result = P
        .builder()
        .sleep(shuts_down_at_32_ms)
        .on_give_up(|event: &GiveUpEvent<'_, u32>| heard.push((event.attempt(), event.reason())))
        .fallback(|error| Ok(error * 10))
        .run_with(|a| Err(a.number()));
    assert_eq!((result, heard), (Ok(30), vec![(3, Reason::Interrupted); 2]));

    let mut numbers = 1..;
    let unjittered = P.run_seeded(7, shuts_down_at_32_ms, || Err::<(), _>(numbers.next()));
    assert_eq!(unjittered, Err(Some(3)));
}

#[tokio::test(start_paused = true)]
async fn time_limits_do_not_use_an_own_sleep() {
    let start = tokio::time::Instant::now();
    let call =
        P.builder().timeout(ms(30)).sleep(|_| ready(())).run_async(pending::<Result<(), Aborted>>);
    assert_eq!(
        (tokio::time::timeout(HOUR, call).await, start.elapsed()),
        (Ok(Err(TIMEOUT)), 5 * ms(30))
    );
}

#[test]
fn a_failed_result_is_dropped_before_an_async_wait() {
    let (connection, mut holders) = (Rc::new(()), Vec::new());
    let sleep = |_| {
        holders.push(Rc::strong_count(&connection));
        ready(())
    };
    let result = finish(
        NO_WAITS.builder().sleep(sleep).run_async(|| ready(Err::<(), _>(Rc::clone(&connection)))),
    );
    assert_eq!((holders, Rc::strong_count(&result.unwrap_err())), (vec![1; 4], 2));
}

/// An error that notes the time at which it is dropped.
struct DroppedAt<'t>(&'t VirtualClock, &'t std::cell::RefCell<Vec<Duration>>);

impl Drop for DroppedAt<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0.elapsed());
    }
}

#[test]
fn a_failed_result_is_dropped_before_a_blocking_wait_that_cannot_end_the_call() {
    #[retry(policy = P)]
    fn attribute<E>(error: impl Fn() -> E) -> Result<(), E> {
        Err(error())
    }
    for interface in 0..3 {
        let (clock, times) = (VirtualClock::start(), std::cell::RefCell::default());
        let error = || DroppedAt(&clock, &times);
        drop(match interface {
            0 => attribute(error),
            1 => P.run(|| Err(error())),
            _ => P.builder().run(|| Err(error())),
        });
        assert_eq!(times.take(), [0, 8, 24, 56, 96].map(ms));
    }
}

#[test]
fn a_function_with_only_a_schedule_drops_a_failed_result_before_it_waits() {
    #[retry(base = "8ms", jitter = "none")]
    fn fail<'a>(stamp: impl Fn() -> DroppedAt<'a>) -> Result<(), DroppedAt<'a>> {
        Err(stamp())
    }
    let (clock, dropped_at) = (VirtualClock::start(), std::cell::RefCell::default());
    drop(fail(|| DroppedAt(&clock, &dropped_at)));
    assert_eq!(dropped_at.take(), [0, 8, 24].map(ms));
}

#[test]
fn a_retried_ok_is_dropped_before_a_blocking_wait_unless_the_sleep_can_break() {
    static BREAKER: Breaker = Breaker::consecutive(u32::MAX, HOUR);
    type Held<T> = Result<T, Aborted>;

    #[retry(policy = P, breaker = BREAKER, when_ok = |_| true)]
    fn guarded<T>(value: impl Fn() -> T) -> Held<T> {
        Ok(value())
    }
    #[retry(policy = P, when_ok = |_| true, sleep = |wait| clock.advance(wait))]
    fn own_sleep<T>(clock: &VirtualClock, value: impl Fn() -> T) -> Held<T> {
        Ok(value())
    }
    for way in 0..5 {
        let (clock, times) = (VirtualClock::start(), std::cell::RefCell::default());
        let value = || DroppedAt(&clock, &times);
        let retry = P.builder().breaker(&BREAKER).when_ok(|_: &DroppedAt<'_>| true);
        let can_break = |wait| {
            clock.advance(wait);
            ControlFlow::<()>::Continue(())
        };
        drop(match way {
            0 => guarded(value),
            1 => own_sleep(&clock, value),
            2 => retry.run(|| Ok(value())),
            3 => retry.sleep(|wait| clock.advance(wait)).run(|| Ok(value())),
            _ => retry.sleep(can_break).run(|| Ok(value())),
        });
        let dropped_at = if way < 4 { [0, 8, 24, 56, 96] } else { [8, 24, 56, 96, 96] };
        assert_eq!(times.take(), dropped_at.map(ms), "way {way}");
    }
}
