//! Beside `#[instrument]`, which also rewrites the body.

use retry_runtime::retry;
use tracing::instrument;

use crate::support::{Counted, Failed, Flaky, both, spawn, third_time};

both! {
    fn above_instrument_every_kind_of_argument_works() {
        either! {
            #[retry(clone(fresh), keep(kept))]
            #[instrument(skip(work), err, ret)]
            fn run(work: &Flaky, owned: String, mut fresh: u8, mut kept: u8) -> Result<String, Failed> {
                fresh += 1;
                kept += 1;
                work.call().map(|_| format!("{owned} {fresh} {kept}"))
            }
        }
        assert_eq!(done!(run(&third_time(), "a".into(), 0, 0)).unwrap(), "a 1 3");
    }

    fn below_instrument_borrowed_and_cloned_arguments_work() {
        either! {
            #[instrument(skip(work), err)]
            #[retry(clone(owned), keep(log))]
            fn run(work: &Flaky, log: &mut Vec<String>, owned: String) -> Counted {
                log.push(owned);
                work.call()
            }
        }
        let mut log = Vec::new();
        assert_eq!(done!(run(&third_time(), &mut log, "a".into())), Ok(3));
        assert_eq!(log, ["a"; 3]);
    }
}

#[test]
fn an_instrumented_async_trait_method_is_retried() {
    #[async_trait::async_trait]
    trait Run {
        async fn run(&mut self, key: String) -> Counted;
    }
    #[async_trait::async_trait]
    impl Run for Flaky {
        #[retry]
        #[instrument(skip(self), fields(before = self.attempts()), err)]
        async fn run(&mut self, key: String) -> Counted {
            assert_eq!(key, "key");
            self.call_async().await
        }
    }
    assert_eq!(spawn(async { third_time().run("key".into()).await }), Ok(3));
}
