//! A token expires with 50 calls in flight. The refresh is a nested call on the same guards, whose
//! slots the 50 have all taken.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use retry_runtime::{Aborted, Breaker, BreakerState, Budget, Bulkhead, Policy, Verdict, retry};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tower::{Layer, ServiceExt, service_fn};

use crate::support::ms;

const CALLS: usize = 50;

#[derive(Debug, PartialEq)]
enum Error {
    /// With the token that was refused.
    Expired(u32),
    Aborted(Aborted),
}

impl From<Aborted> for Error {
    fn from(aborted: Aborted) -> Self {
        Self::Aborted(aborted)
    }
}

type Reply = Result<u32, Error>;

struct Client {
    breaker: Arc<Breaker>,
    budget: Arc<Budget>,
    slots: Arc<Bulkhead>,
    /// The server accepts any token but the first, which is 0.
    token: AtomicU32,
    issued: AtomicU32,
    all_in_flight: Barrier,
    refreshing: Mutex<()>,
    refreshing_async: tokio::sync::Mutex<()>,
}

/// The closure API's builder, on the client's guards.
macro_rules! guarded {
    ($client:ident) => {
        (Policy::DEFAULT.builder().breaker(Arc::clone(&$client.breaker)))
            .budget(Arc::clone(&$client.budget))
            .bulkhead(Arc::clone(&$client.slots))
    };
}

fn check(token: u32) -> Reply {
    if token == 0 { Err(Error::Expired(token)) } else { Ok(token) }
}

impl Client {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            breaker: Arc::new(Breaker::consecutive(1, ms(30_000))),
            budget: Arc::new(Budget::new(0.0, 10)),
            slots: Arc::new(Bulkhead::new(CALLS)),
            token: AtomicU32::new(0),
            issued: AtomicU32::new(0),
            all_in_flight: Barrier::new(CALLS),
            refreshing: Mutex::default(),
            refreshing_async: tokio::sync::Mutex::default(),
        })
    }

    #[track_caller]
    fn assert_all_succeeded(&self, replies: &[Reply]) {
        assert_eq!((replies, self.issued.load(SeqCst)), (&[const { Ok(1) }; CALLS][..], 1));
        assert_eq!(
            (self.breaker.state(), self.budget.available(), self.slots.available()),
            (BreakerState::Closed, 10, CALLS)
        );
    }

    fn request(&self) -> Reply {
        check(self.token.load(SeqCst)).inspect_err(|_| {
            self.all_in_flight.wait();
        })
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.slots)]
    fn log_in(&self) -> Reply {
        Ok(self.issued.fetch_add(1, SeqCst) + 1)
    }

    fn refresh(&self, error: &Error) -> Verdict {
        let &Error::Expired(refused) = error else { return Verdict::Retry };
        let _alone = self.refreshing.lock().unwrap();
        if self.token.load(SeqCst) == refused {
            self.token.store(self.log_in().unwrap(), SeqCst);
        }
        Verdict::Again
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.slots,
            when = |error| self.refresh(error))]
    fn get(&self) -> Reply {
        self.request()
    }

    async fn request_async(&self) -> Reply {
        let token = self.token.load(SeqCst);
        sleep(ms(10)).await;
        check(token)
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.slots)]
    async fn log_in_async(&self) -> Reply {
        sleep(ms(50)).await;
        Ok(self.issued.fetch_add(1, SeqCst) + 1)
    }

    async fn refresh_async(&self, error: &Error) -> Verdict {
        let &Error::Expired(refused) = error else { return Verdict::Retry };
        let _alone = self.refreshing_async.lock().await;
        if self.token.load(SeqCst) == refused {
            self.token.store(self.log_in_async().await.unwrap(), SeqCst);
        }
        Verdict::Again
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.slots, timeout = "20ms",
            when = async |error| self.refresh_async(error).await)]
    async fn get_async(&self) -> Reply {
        self.request_async().await
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.slots, hedge = "20ms",
            when = async |error| self.refresh_async(error).await)]
    async fn get_hedged(&self) -> Reply {
        self.request_async().await
    }

    /// For a builder, whose `when` cannot await: the attempt mends the cause before it fails.
    async fn request_and_refresh(self: Arc<Self>) -> Reply {
        let reply = self.request_async().await;
        if let Err(error) = &reply {
            self.refresh_async(error).await;
        }
        reply
    }
}

fn on_threads(call: impl Fn(&Client) -> Reply + Sync) {
    let client = Client::new();
    let replies = thread::scope(|scope| {
        [(); CALLS].map(|()| scope.spawn(|| call(&client))).map(|caller| caller.join().unwrap())
    });
    client.assert_all_succeeded(&replies);
}

async fn in_tasks<F: Future<Output = Reply> + Send + 'static>(call: impl Fn(Arc<Client>) -> F) {
    let client = Client::new();
    let tasks: JoinSet<_> = (0..CALLS).map(|_| call(Arc::clone(&client))).collect();
    client.assert_all_succeeded(&tasks.join_all().await);
}

fn again_if_expired(error: &Error) -> Verdict {
    if matches!(error, Error::Expired(_)) { Verdict::Again } else { Verdict::Retry }
}

#[test]
fn all_succeed_through_a_blocking_attribute() {
    on_threads(Client::get);
}

#[test]
fn all_succeed_through_a_blocking_builder() {
    on_threads(|client| {
        guarded!(client).when(|error| client.refresh(error)).run(|| client.request())
    });
}

#[tokio::test(start_paused = true)]
async fn all_succeed_through_an_async_when_though_the_refresh_outlasts_the_timeout() {
    in_tasks(|client| async move { client.get_async().await }).await;
}

#[tokio::test(start_paused = true)]
async fn all_succeed_through_a_hedged_calls_async_when() {
    in_tasks(|client| async move { client.get_hedged().await }).await;
}

#[tokio::test(start_paused = true)]
async fn all_succeed_through_an_async_builder() {
    in_tasks(|client| {
        let retry = guarded!(client).when(again_if_expired);
        retry.run_async(move || Arc::clone(&client).request_and_refresh())
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn all_succeed_through_the_layer() {
    in_tasks(|client| {
        let layer = guarded!(client).when(again_if_expired).idempotent_layer();
        layer.layer(service_fn(Client::request_and_refresh)).oneshot(client)
    })
    .await;
}
