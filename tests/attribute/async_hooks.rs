//! Classifiers, hooks and fallbacks that are async closures.

use std::cell::Cell;
use std::rc::Rc;

use retry_runtime::{Breaker, Reason, Verdict, retry};
use tokio::task::yield_now;

use crate::support::{Counted, Failed, Flaky, spawn, third_time};

struct Client {
    breaker: Breaker,
    made: u32,
    log: Vec<String>,
}

impl Client {
    async fn note(&mut self, line: String) {
        yield_now().await;
        self.log.push(line);
    }

    /// Its attempts give an error, an `Ok` that is refused, and an error again.
    #[retry(
        breaker = self.breaker,
        deadline = "1m",
        when = async |error| { self.note(format!("when {}", error.0)).await; true },
        when_ok = async |value| { self.note(format!("when_ok {value}")).await; Verdict::Again },
        on_retry = async |event| self.note(format!("on_retry {}", event.attempt())).await,
        on_retry_ok = async |_, value| self.note(format!("on_retry_ok {value}")).await,
        on_give_up = async |event| self.note(format!("on_give_up {}", event.reason())).await,
        fallback = async |error| { self.note(format!("fallback {}", error.0)).await; Ok(7) },
    )]
    async fn run(&mut self) -> Counted {
        self.made += 1;
        if self.made == 2 { Ok(2) } else { Err(Failed(self.made)) }
    }
}

#[test]
fn each_is_awaited_in_its_turn_may_change_self_and_leaves_the_future_send() {
    let breaker = Breaker::consecutive(9, std::time::Duration::from_secs(1));
    let mut client = Client { breaker, made: 0, log: Vec::new() };
    let (result, log) = spawn(async move { (client.run().await, client.log.join(", ")) });
    assert_eq!(result, Ok(7));
    assert_eq!(
        log,
        "when 1, on_retry 1, when_ok 2, on_retry 2, on_retry_ok 2, when 3, \
         on_give_up exhausted, fallback 3"
    );
}

#[test]
fn they_work_with_no_limit_or_guard_and_may_return_early_or_use_a_question_mark() {
    #[retry(
        when = async |Failed(number): &Failed| -> bool {
            if *number == 1 {
                return true;
            }
            spare.call_async().await.is_ok()
        },
        on_give_up = async |event| *why = Some(event.reason()),
        fallback = async |_| Ok(spare.call_async().await? * 10),
    )]
    async fn run(work: &Flaky, spare: &Flaky, why: &mut Option<Reason>) -> Counted {
        work.call_async().await
    }
    spawn(async {
        let mut why = None;
        assert_eq!(run(&third_time(), &Flaky::failing(0), &mut why).await, Ok(3));
        assert_eq!(run(&third_time(), &Flaky::failing(1), &mut why).await, Ok(20));
        assert_eq!(run(&third_time(), &Flaky::failing(2), &mut why).await, Err(Failed(2)));
        assert_eq!(why, Some(Reason::Final));
    });
}

#[test]
fn a_fallback_may_consume_an_argument() {
    #[retry(fallback = async move |_| { yield_now().await; Ok(key) })]
    async fn run(work: &Flaky, key: String) -> Result<String, Failed> {
        work.call().map(|_| key.to_uppercase())
    }
    assert_eq!(spawn(async { run(&Flaky::failing(9), "key".into()).await }).unwrap(), "key");
}

#[test]
fn they_work_in_a_hedged_call_and_in_a_function_that_returns_a_future() {
    #[retry(hedge = "1s", when = async |error| { yield_now().await; error.0 < 2 })]
    async fn hedged(work: &Flaky) -> Counted {
        work.call_async().await
    }
    #[retry(when = async |error| { yield_now().await; error.0 < 2 })]
    fn boxed(work: &Flaky) -> std::pin::Pin<Box<dyn Future<Output = Counted> + Send + '_>> {
        Box::pin(async move { work.call_async().await })
    }
    spawn(async {
        assert_eq!(hedged(&third_time()).await, Err(Failed(2)));
        assert_eq!(boxed(&third_time()).await, Err(Failed(2)));
    });
}

#[tokio::test(start_paused = true)]
async fn they_need_nothing_to_be_send() {
    #[retry(when = async |left| { yield_now().await; left.replace(left.get() - 1) > 1 })]
    async fn run(left: &Rc<Cell<u32>>) -> Result<(), Rc<Cell<u32>>> {
        Err(Rc::clone(left))
    }
    assert_eq!(run(&Rc::new(Cell::new(2))).await.unwrap_err().get(), 0);
}
