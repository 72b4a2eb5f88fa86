//! Runs real clients against the server.

use std::future::pending;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use tokio::time::{Instant, sleep_until, timeout};

use super::arrivals::arrivals;
use super::score::Score;
use super::server::{Fault, Server};
use super::shape::World;
use super::weather::{END, Weather};

/// A caller leaves just after its deadline, so that a client's own limit fires first.
const PATIENCE: f64 = 1.01;

/// One process. It makes a call over the link, and says whether the call succeeded.
pub type Client = Box<dyn Fn(Link) -> Pin<Box<dyn Future<Output = bool> + Send>>>;

pub fn client<F>(call: impl Fn(Link) -> F + 'static) -> Client
where
    F: Future<Output = bool> + Send + 'static,
{
    Box::new(move |link| Box::pin(call(link)))
}

struct Shared {
    origin: Instant,
    deadline: Duration,
    server: Mutex<Server>,
    score: Mutex<Score>,
}

impl Shared {
    fn now(&self) -> f64 {
        self.origin.elapsed().div_duration_f64(self.deadline)
    }

    fn instant(&self, time: f64) -> Instant {
        self.origin + self.deadline.mul_f64(time)
    }
}

/// One call's way to the server.
#[derive(Clone)]
pub struct Link {
    shared: Arc<Shared>,
    started: f64,
}

impl Link {
    pub async fn request(self) -> Result<(), Fault> {
        let now = self.shared.now();
        self.shared.score.lock().unwrap().request(self.started, now);
        let reply = self.shared.server.lock().unwrap().request(now);
        let Some((arrives, result)) = reply else { return pending().await };
        sleep_until(self.shared.instant(arrives)).await;
        result
    }
}

/// Gives each call to one of `processes` at random. The runtime's clock must be paused.
pub async fn run(world: World, weather: Weather, processes: &[Client]) -> Score {
    let mut random = Rng::with_seed(world.seed);
    let shared = Arc::new(Shared {
        origin: Instant::now(),
        deadline: world.deadline,
        server: Mutex::new(Server::new(world, weather, random.fork())),
        score: Mutex::new(Score::new(weather)),
    });
    for started in arrivals(&world, weather, &mut random) {
        // The timer has steps of 1 ms, so the calls of one step start together.
        if shared.now() < started {
            sleep_until(shared.instant(started)).await;
        }
        let link = Link { shared: Arc::clone(&shared), started };
        let call = processes[random.usize(..processes.len())](link);
        let shared = Arc::clone(&shared);
        tokio::spawn(async move {
            let began = shared.now();
            let succeeded = timeout(shared.deadline.mul_f64(PATIENCE), call).await == Ok(true);
            shared.score.lock().unwrap().call(started, shared.now() - began, succeeded);
        });
    }
    sleep_until(shared.instant(END + 2.0 * PATIENCE)).await;
    shared.score.lock().unwrap().clone()
}
