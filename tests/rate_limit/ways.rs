//! One limited call, written once for each way of making it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use retry_runtime::{Aborted, Jitter, Policy, RateLimit, Verdict, retry};
use tokio::time::{Instant, sleep};
use tower::{Layer, ServiceExt, service_fn};

pub const SECOND: Duration = ms(1000);
/// Three attempts, with waits of 8 and 16 ms.
pub const POLICY: Policy = Policy::new(ms(8), ms(40), 3).with_jitter(Jitter::NONE);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Own(Verdict),
    Aborted(Aborted),
}

impl Fault {
    pub fn verdict(&self) -> Verdict {
        if let Self::Own(verdict) = self { *verdict } else { Verdict::Retry }
    }
}

impl From<Aborted> for Fault {
    fn from(aborted: Aborted) -> Self {
        Self::Aborted(aborted)
    }
}

pub type Reply = Result<(), Fault>;

pub const fn no_turn(retry_after: Duration) -> Reply {
    Err(Fault::Aborted(Aborted::RateLimited { retry_after, started: false }))
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Attribute,
    Closure,
    Layer,
}

/// A limit, and a server that gives the scripted replies and then succeeds.
#[derive(Clone)]
pub struct Client {
    way: Way,
    pub limit: Arc<RateLimit>,
    pub timeout: Option<Duration>,
    pub deadline: Option<Duration>,
    pub latency: Duration,
    script: Arc<Mutex<Vec<Reply>>>,
    seen: Arc<Mutex<Vec<(u32, u128)>>>,
    start: Instant,
}

/// Runs `scenario` through each async interface, on a paused clock.
pub fn each_way(limit: impl Fn() -> RateLimit, scenario: impl AsyncFn(Client)) {
    for way in [Way::Attribute, Way::Closure, Way::Layer] {
        println!("{way:?}");
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.enable_time().start_paused(true).build().unwrap().block_on(async {
            let limit = Arc::new(limit());
            let client = Client {
                way,
                limit: Arc::clone(&limit),
                timeout: None,
                deadline: None,
                latency: Duration::ZERO,
                script: Arc::default(),
                seen: Arc::default(),
                start: Instant::now(),
            };
            scenario(client).await;
            assert_eq!(limit.queued(), 0);
        });
    }
}

impl Client {
    pub fn replying(self, replies: &[Verdict]) -> Self {
        self.script.lock().unwrap().extend(replies.iter().rev().map(|&it| Err(Fault::Own(it))));
        self
    }

    /// Which caller each request came from, and at how many milliseconds.
    pub fn seen(&self) -> Vec<(u32, u128)> {
        self.seen.lock().unwrap().clone()
    }

    pub fn now(&self) -> u128 {
        self.start.elapsed().as_millis()
    }

    pub async fn request(&self, caller: u32) -> Reply {
        self.seen.lock().unwrap().push((caller, self.now()));
        let reply = self.script.lock().unwrap().pop().unwrap_or(Ok(()));
        if !self.latency.is_zero() {
            sleep(self.latency).await;
        }
        reply
    }

    pub fn spawn(&self, caller: u32) -> tokio::task::JoinHandle<Reply> {
        let client = self.clone();
        tokio::spawn(async move { client.call(caller).await })
    }

    pub async fn call(&self, caller: u32) -> Reply {
        let retry = POLICY.builder().when(Fault::verdict).timeout(self.timeout);
        let retry = retry.deadline(self.deadline).rate_limit(Arc::clone(&self.limit));
        match self.way {
            Way::Attribute => self.by_attribute(caller).await,
            Way::Closure => retry.run_async(|| self.request(caller)).await,
            Way::Layer => {
                let server = service_fn(|(client, caller): (Self, u32)| async move {
                    client.request(caller).await
                });
                retry.idempotent_layer().layer(server).oneshot((self.clone(), caller)).await
            }
        }
    }

    #[retry(policy = POLICY, when = Fault::verdict, timeout = self.timeout,
            deadline = self.deadline, rate_limit = self.limit)]
    async fn by_attribute(&self, caller: u32) -> Reply {
        self.request(caller).await
    }
}
