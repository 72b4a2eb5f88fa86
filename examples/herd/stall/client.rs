//! One client, and the four ways in which it can retry.

use std::time::Duration;

use plotters::style::RGBColor;
use retry_runtime::{Aborted, Breaker, Budget, Classify, Dependency, retry};

use super::server::Server;
use crate::chart::{OCEAN, ORANGE, TEAL, VERMILION};

#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    Plain,
    Jitter,
    Guarded,
    Via,
}

impl Strategy {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Jitter, Self::Guarded, Self::Via];

    pub fn legend(self) -> (&'static str, RGBColor) {
        match self {
            Self::Plain => ("Plain retries", VERMILION),
            Self::Jitter => ("Jitter alone", ORANGE),
            Self::Guarded => ("Jitter, budget and breaker", OCEAN),
            Self::Via => ("Dependency", TEAL),
        }
    }
}

/// Rejected, timed out or never sent: the model treats them alike.
#[derive(Classify)]
#[classify(may_have_run)]
pub struct Failed;

impl From<Aborted> for Failed {
    fn from(_: Aborted) -> Self {
        Self
    }
}

pub struct Client {
    dependency: Dependency,
    budget: Budget,
    breaker: Breaker,
    /// Makes a run repeatable. Outside a simulation, leave `seed` out.
    seed: u64,
}

impl Client {
    pub fn new(seed: u64) -> Self {
        Self {
            // The others wait as long, over their three attempts.
            dependency: Dependency::new("server", Duration::from_secs(3)),
            budget: Budget::new(0.2, 10),
            breaker: Breaker::consecutive(3, Duration::from_secs(5)),
            seed,
        }
    }

    pub async fn call(&self, server: &Server, strategy: Strategy) -> Result<(), Failed> {
        match strategy {
            Strategy::Plain => self.plain(server).await,
            Strategy::Jitter => self.jitter(server).await,
            Strategy::Guarded => self.guarded(server).await,
            Strategy::Via => self.via(server).await,
        }
    }

    #[retry(timeout = "1s", jitter = "none")]
    async fn plain(&self, server: &Server) -> Result<(), Failed> {
        server.request().await
    }

    #[retry(timeout = "1s", seed = self.seed)]
    async fn jitter(&self, server: &Server) -> Result<(), Failed> {
        server.request().await
    }

    #[retry(timeout = "1s", seed = self.seed, budget = self.budget, breaker = self.breaker)]
    async fn guarded(&self, server: &Server) -> Result<(), Failed> {
        server.request().await
    }

    #[retry(via = self.dependency, idempotent, seed = self.seed)]
    async fn via(&self, server: &Server) -> Result<(), Failed> {
        server.request().await
    }
}
