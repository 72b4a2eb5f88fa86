//! The sizes of a world.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
pub struct World {
    pub deadline: Duration,
    pub workers: u32,
    /// The mean time that a request holds a worker.
    pub service: f64,
    /// The σ of that time, which is log-normal.
    pub spread: f64,
    /// Calm demand, as a share of capacity.
    pub load: f64,
    /// What [`Weather::Farther`](super::Weather::Farther) adds to each reply.
    pub farther: f64,
    /// It decides when calls arrive and how long each request takes.
    pub seed: u64,
}

impl World {
    pub const fn standard(seed: u64) -> Self {
        let deadline = Duration::from_secs(1);
        Self { deadline, workers: 40, service: 0.04, spread: 0.5, load: 0.4, farther: 0.3, seed }
    }

    /// Sizes that span an order of magnitude are drawn evenly on a logarithmic scale.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "at most 200")]
    pub fn drawn(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut even = |range: Range<f64>| range.start + random.f64() * (range.end - range.start);
        let mut logarithmic = |low: f64, high: f64| even(low.ln()..high.ln()).exp();
        Self {
            deadline: Duration::from_secs_f64(logarithmic(1.0, 60.0).round()),
            workers: logarithmic(8.0, 200.0).round() as u32,
            service: logarithmic(0.005, 0.1),
            spread: even(0.2..0.9),
            load: even(0.2..0.6),
            farther: even(0.1..0.5),
            seed,
        }
    }

    /// Requests that the server can finish in a deadline.
    pub fn capacity(&self) -> f64 {
        f64::from(self.workers) / self.service
    }

    /// Calls that arrive in a calm deadline.
    pub fn demand(&self) -> f64 {
        self.capacity() * self.load
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { deadline, workers, service, spread, load, farther, .. } = self;
        write!(f, "{deadline:?}, {workers} workers, service {service:.3}, σ {spread:.1}, ")?;
        write!(f, "load {load:.2}, farther {farther:.2}")
    }
}
