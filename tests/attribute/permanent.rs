//! `a.permanent`, given a whole result.

use retry_runtime::retry;

use crate::support::{Counted, Failed, Flaky, both, third_time};

fn parse(text: &str) -> Counted {
    text.parse().map_err(|_| Failed(99))
}

both! {
    fn a_result_marks_the_attempt_only_if_it_failed() {
        either! {
            #[retry(attempt = a)]
            fn run(work: &Flaky, started: &Flaky, port: &str) -> Counted {
                started.call()?;
                Ok(a.permanent(parse(port))? + work.call()?)
            }
        }
        assert_eq!(done!(run(&third_time(), &Flaky::failing(0), "80")), Ok(83));
        let started = Flaky::failing(0);
        assert_eq!(done!(run(&third_time(), &started, "x")), Err(Failed(99)));
        assert_eq!(started.attempts(), 1);
    }

    fn an_option_may_be_converted_before_it_is_tried() {
        either! {
            #[retry(attempt = a)]
            fn run(work: &Flaky, port: Option<u32>) -> Counted {
                Ok(a.permanent(port).ok_or(Failed(a.number()))? + work.call()?)
            }
        }
        assert_eq!(done!(run(&third_time(), Some(80))), Ok(83));
        assert_eq!(done!(run(&third_time(), None)), Err(Failed(1)));
    }

    fn an_error_that_is_converted_afterwards_still_marks_the_attempt() {
        either! {
            #[retry(attempt = a)]
            fn run() -> Result<(), String> {
                Err(a.permanent(Failed(a.number())).to_string())
            }
        }
        assert_eq!(done!(run()).unwrap_err(), "attempt 1 failed");
    }
}
