//! Classifiers and hooks beside a body that borrows the same things.

use retry_runtime::{RetryEvent, retry};
use tokio::sync::oneshot;

use crate::support::{Counted, Failed, Flaky, both};

both! {
    fn hooks_can_use_self_beside_a_body_that_changes_it() {
        struct Client { limit: u32, log: Vec<String> }
        impl Client {
            either! {
                #[retry(
                    attempts = 9,
                    when = |error| error.0 < self.limit,
                    on_retry = |event| self.log.push(format!("retry{}", event.attempt())),
                    on_give_up = |event| self.log.push(event.reason().to_string()),
                    fallback = |error| Ok(self.recover(error)),
                )]
                fn run(&mut self, work: &Flaky) -> Counted {
                    self.log.push("try".into());
                    work.call()
                }
            }

            fn recover(&mut self, error: Failed) -> u32 {
                self.log.push("fallback".into());
                error.0 * 10
            }
        }
        let mut client = Client { limit: 2, log: Vec::new() };
        assert_eq!(done!(client.run(&Flaky::failing(9))), Ok(20));
        assert_eq!(client.log.join(" "), "try retry1 try final fallback");
    }

    fn a_hook_can_change_what_the_next_attempt_reads() {
        either! {
            #[retry(keep(host), on_retry = |_| host += 10)]
            fn run(mut host: u32) -> Counted { Err(Failed(host)) }
        }
        assert_eq!(done!(run(1)), Err(Failed(21)));
    }

    fn a_move_closure_keeps_its_state_for_the_whole_call() {
        either! {
            #[retry(attempts = 9, when = move |_| { patience -= 1; patience > 0 })]
            fn run(work: &Flaky, mut patience: u32) -> Counted { work.call() }
        }
        assert_eq!(done!(run(&Flaky::failing(9), 4)), Err(Failed(4)));
    }

    fn a_hook_can_be_a_field_or_an_argument() {
        struct Client { is_transient: Box<dyn Fn(&Failed) -> bool + Send + Sync> }
        impl Client {
            either! {
                #[retry(attempts = 9, when = self.is_transient, on_retry = notify)]
                fn run(&mut self, work: &Flaky, mut notify: impl FnMut(&RetryEvent<'_, Failed>)) -> Counted {
                    work.call()
                }
            }
        }
        let mut client = Client { is_transient: Box::new(|error| error.0 < 4) };
        let mut retries = 0;
        assert_eq!(done!(client.run(&Flaky::failing(9), |_| retries += 1)), Err(Failed(4)));
        assert_eq!(retries, 3);
    }

    fn a_named_classifier_can_take_what_the_error_derefs_to() {
        either! {
            #[retry(when = str::is_empty)]
            fn run(work: &Flaky) -> Result<u32, String> {
                work.call().map_err(|error| "x".repeat(error.0 as usize - 1))
            }
        }
        assert_eq!(done!(run(&Flaky::failing(9))).unwrap_err(), "x");
    }

    fn on_give_up_can_consume_an_argument() {
        either! {
            #[retry(on_give_up = |event| report.send(event.attempt()).unwrap())]
            fn run(work: &Flaky, report: oneshot::Sender<u32>) -> Counted { work.call() }
        }
        let (report, mut reports) = oneshot::channel();
        assert_eq!(done!(run(&Flaky::failing(9), report)), Err(Failed(3)));
        assert_eq!(reports.try_recv(), Ok(3));
    }

    fn a_fallback_can_give_away_an_argument() {
        either! {
            #[retry(fallback = move |error| Ok(cached + &error.0.to_string()))]
            fn run(work: &Flaky, cached: String) -> Result<String, Failed> {
                work.call().map(|_| cached.to_uppercase())
            }
        }
        assert_eq!(done!(run(&Flaky::failing(9), "old".into())).unwrap(), "old3");
    }
}

#[test]
fn a_hook_may_diverge_or_leave_its_output_to_be_inferred() {
    fn send<Reply: Default>(sent: &mut u32) -> Reply {
        *sent += 1;
        Reply::default()
    }
    #[retry(base = "0s", on_retry = |_| send(sent), on_give_up = |_| unreachable!())]
    fn run(work: &Flaky, sent: &mut u32) -> Counted {
        work.call()
    }
    let mut sent = 0;
    assert_eq!((run(&Flaky::failing(2), &mut sent), sent), (Ok(3), 2));
}
