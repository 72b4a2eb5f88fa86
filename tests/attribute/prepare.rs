//! `prepare`, which binds an argument anew before the first attempt.

use std::cell::Cell;
use std::path::Path;

use retry_runtime::retry;

use crate::support::{Counted, Failed, Flaky, both, spawn, third_time};

both! {
    fn an_argument_is_converted_once_and_each_attempt_borrows_it() {
        either! {
            #[retry(prepare(id = { conversions.call()?; id.into() }))]
            fn run(conversions: &Flaky, work: &Flaky, id: impl Into<String>) -> Result<String, Failed> {
                work.call().map(|attempt| format!("{id} {attempt}"))
            }
        }
        let conversions = Flaky::failing(0);
        assert_eq!(done!(run(&conversions, &third_time(), "a")).unwrap(), "a 3");
        assert_eq!(conversions.attempts(), 1);
    }

    fn a_conversion_that_fails_ends_the_call_before_any_attempt_or_fallback() {
        either! {
            #[retry(prepare(id = id.parse::<u32>().map_err(|_| Failed(99))?), fallback = |_| Ok(0))]
            fn run(work: &Flaky, id: &str) -> Counted {
                work.call().map(|attempt| attempt + id)
            }
        }
        let work = third_time();
        assert_eq!((done!(run(&work, "x")), work.attempts()), (Err(Failed(99)), 0));
        assert_eq!(done!(run(&work, "10")), Ok(13));
    }

    fn later_bindings_and_other_options_see_the_new_value() {
        either! {
            #[retry(attempts = total, prepare(extra = extra.into(), total = extra + u32::from(total)))]
            fn run(work: &Flaky, total: u8, extra: impl Into<u32>) -> Counted {
                work.call()
            }
        }
        assert_eq!(done!(run(&Flaky::failing(9), 2, 3_u8)), Err(Failed(5)));
    }

    fn a_prepared_argument_can_be_cloned_or_kept() {
        either! {
            #[retry(prepare(fresh = fresh.into(), kept = kept.into_iter()), clone(fresh), keep(kept))]
            fn run(mut fresh: impl Into<String>, mut kept: Vec<char>) -> Result<(), String> {
                fresh.extend(kept.next());
                Err(fresh)
            }
        }
        assert_eq!(done!(run("x", vec!['a', 'b', 'c', 'd'])), Err("xc".into()));
    }

    fn the_new_value_can_borrow_the_old() {
        either! {
            #[retry(prepare(path = path.as_ref()))]
            fn run(work: &Flaky, path: impl AsRef<Path>) -> Result<bool, Failed> {
                work.call().map(|_| path.is_relative())
            }
        }
        assert_eq!(done!(run(&third_time(), "a")), Ok(true));
    }

    fn an_iterator_that_is_collected_needs_no_keep() {
        either! {
            #[retry(prepare(items = items.collect::<Vec<_>>()))]
            fn run(work: &Flaky, items: &mut impl Iterator<Item = u32>) -> Counted {
                work.call().map(|_| items.iter().sum())
            }
        }
        assert_eq!(done!(run(&third_time(), &mut (1..=4))), Ok(10));
    }
}

#[test]
fn a_prepared_value_that_is_not_sync_can_be_kept_in_a_task() {
    #[retry(prepare(count = Cell::new(count)), keep(count))]
    async fn run(count: u32) -> Counted {
        tokio::task::yield_now().await;
        count.set(count.get() + 1);
        Err(Failed(count.get()))
    }
    assert_eq!(spawn(run(10)), Err(Failed(13)));
}

#[test]
fn a_hand_built_future_and_an_async_trait_method_can_prepare() {
    #[retry(prepare(id = id.to_owned()))]
    fn built(work: Flaky, id: &str) -> impl Future<Output = Result<String, Failed>> + use<> {
        async move { work.call().map(|attempt| format!("{id} {attempt}")) }
    }
    #[async_trait::async_trait]
    trait Run {
        async fn run(&self, id: &str) -> Counted;
    }
    #[async_trait::async_trait]
    impl Run for Flaky {
        #[retry(prepare(id = id.parse::<u32>().map_err(|_| Failed(0))?))]
        async fn run(&self, id: &str) -> Counted {
            Ok(self.call_async().await? + id)
        }
    }
    assert_eq!(spawn(built(third_time(), "a")).unwrap(), "a 3");
    assert_eq!(spawn(async { third_time().run("10").await }), Ok(13));
}
