//! Functions that build their future in their last expression.

use std::cell::Cell;
use std::pin::Pin;
use std::sync::Arc;

use retry_runtime::retry;
use tracing::Instrument;

use crate::support::{Counted, Failed, Flaky, spawn, third_time};

type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

#[test]
fn every_spelling_of_the_tail_is_retried() {
    #[retry]
    fn opaque(work: Flaky) -> impl Future<Output = Counted> {
        async move { Ok(work.call_async().await? * 10) }
    }
    #[retry]
    fn borrowing(work: &Flaky) -> impl Future<Output = Counted> {
        async { work.call_async().await }
    }
    #[retry]
    fn boxed(work: Flaky) -> Pin<Box<dyn Future<Output = Counted> + Send>> {
        Box::pin(async move { work.call_async().await })
    }
    #[retry]
    fn aliased(work: &Flaky) -> BoxFuture<'_, Counted> {
        Box::pin(async move { work.call_async().await }) as BoxFuture<'_, _>
    }
    #[retry]
    fn traced(work: Flaky) -> BoxFuture<'static, Counted> {
        Box::pin(async move { work.call_async().await }.in_current_span())
    }
    spawn(async {
        assert_eq!(opaque(third_time()).await, Ok(30));
        assert_eq!(borrowing(&third_time()).await, Ok(3));
        assert_eq!(boxed(third_time()).await, Ok(3));
        assert_eq!(aliased(&third_time()).await, Ok(3));
        assert_eq!(traced(third_time()).await, Ok(3));
    });
}

#[test]
fn statements_before_the_tail_run_once_when_the_function_is_called() {
    #[retry]
    fn run(setup: &Flaky, work: Flaky) -> impl Future<Output = Counted> + use<> {
        let scale = setup.call().unwrap() * 10;
        async move { Ok(work.call()? * scale) }
    }
    let setup = Flaky::failing(0);
    let call = run(&setup, third_time());
    assert_eq!(setup.attempts(), 1);
    assert_eq!((spawn(call), setup.attempts()), (Ok(30), 1));
}

#[test]
fn a_return_in_a_closure_before_the_tail_is_no_early_exit() {
    #[retry]
    fn run(work: Flaky) -> impl Future<Output = Counted> {
        let typed = |n: u32| -> Result<u32, Failed> {
            if n == 0 {
                return Err(Failed(0));
            }
            Ok(n * 10)
        };
        let bare = |n: u32| 1 + if n > 99 { return 0 } else { n };
        async move { typed(work.call()?).map(bare) }
    }
    assert_eq!(spawn(run(third_time())), Ok(31));
}

#[test]
fn locals_are_cloned_or_kept_like_arguments() {
    #[retry(clone(fresh), keep(kept))]
    fn run() -> impl Future<Output = Result<(), (u8, u8)>> {
        let (mut fresh, mut kept) = (0, 0);
        async move {
            fresh += 1;
            kept += 1;
            Err((fresh, kept))
        }
    }
    assert_eq!(spawn(run()), Err((1, 3)));
}

#[test]
fn a_service_can_return_an_associated_future_that_outlives_self() {
    trait Service {
        type Future;
        fn call(&mut self, request: String) -> Self::Future;
    }
    struct Client(Arc<Flaky>, u32);
    impl Service for Client {
        type Future = BoxFuture<'static, Result<String, Failed>>;

        #[retry(attempts = self.1, clone(request))]
        fn call(&mut self, request: String) -> Self::Future {
            let work = Arc::clone(&self.0);
            Box::pin(async move { Ok(request + &work.call_async().await?.to_string()) })
        }
    }
    let call = Client(Arc::new(Flaky::failing(4)), 5).call("try".into());
    assert_eq!(spawn(call).unwrap(), "try5");
}

#[test]
fn a_boxed_future_reborrows_what_it_borrows_mutably() {
    struct Client(Cell<u32>);
    impl Client {
        #[retry]
        fn run<'a>(&'a mut self, output: &'a mut Vec<u8>) -> BoxFuture<'a, Counted> {
            Box::pin(async move {
                std::io::copy(&mut &b"x"[..], &mut std::io::BufWriter::new(output)).unwrap();
                self.0.set(self.0.get() + 1);
                Err(Failed(self.0.get()))
            })
        }
    }
    spawn(async {
        let mut output = Vec::new();
        assert_eq!(Client(Cell::new(0)).run(&mut output).await, Err(Failed(3)));
        assert_eq!(output, b"xxx");
    });
}

#[test]
fn time_limits_and_hedges_work_inside_the_tail() {
    #[retry(timeout = "1h", hedge = "1s", attempt = a, clone(label))]
    fn run(label: String) -> BoxFuture<'static, Result<String, Failed>> {
        Box::pin(async move {
            if a.number() == 1 {
                std::future::pending::<()>().await;
            }
            Ok(label + &a.number().to_string())
        })
    }
    assert_eq!(spawn(run("try".into())).unwrap(), "try2");
}

#[test]
fn a_result_from_before_the_tail_may_stand_beside_work_that_is_repeated() {
    #[retry]
    fn run(work: Flaky, text: &str) -> impl Future<Output = Counted> + use<> {
        let base = text.parse::<u32>().map_err(|_| Failed(0));
        async move {
            let attempt = work.call_async().await?;
            base.map(|base| base + attempt)
        }
    }
    assert_eq!(spawn(run(third_time(), "10")), Ok(13));
}
