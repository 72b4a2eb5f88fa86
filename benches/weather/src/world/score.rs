//! What became of the calls.

use super::weather::{END, TROUBLE, Weather};

/// What happened in a quarter of a deadline. A call belongs to the quarter in which it started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quarter {
    pub calls: f64,
    pub possible: f64,
    pub served: f64,
    /// The requests that were sent in this quarter, whenever their calls started.
    pub requests: f64,
}

/// The figures count the calls that start once the weather has begun.
#[derive(Clone, Debug)]
pub struct Score {
    pub weather: Weather,
    pub timeline: Vec<Quarter>,
    scored: Quarter,
    served_took: Vec<f64>,
    failed_took: f64,
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a small index")]
fn quarter(time: f64) -> usize {
    (time * 4.0) as usize
}

impl Score {
    pub fn new(weather: Weather) -> Self {
        let timeline = vec![Quarter::default(); quarter(END)];
        let scored = Quarter::default();
        Self { weather, timeline, scored, served_took: Vec::new(), failed_took: 0.0 }
    }

    pub fn request(&mut self, call_started: f64, now: f64) {
        if let Some(quarter) = self.timeline.get_mut(quarter(now)) {
            quarter.requests += 1.0;
        }
        self.scored.requests += f64::from(call_started >= TROUBLE.start);
    }

    pub fn call(&mut self, started: f64, took: f64, succeeded: bool) {
        let (served, possible) = (succeeded && took <= 1.0, self.weather.possible(started));
        let add = |to: &mut Quarter| {
            to.calls += 1.0;
            to.possible += possible;
            to.served += f64::from(served);
        };
        add(&mut self.timeline[quarter(started)]);
        if started >= TROUBLE.start {
            add(&mut self.scored);
            if served {
                self.served_took.push(took);
            } else {
                self.failed_took += took;
            }
        }
    }

    /// Calls served, in percent of those that could be.
    pub fn served(&self) -> f64 {
        (100.0 * self.scored.served / self.scored.possible).min(100.0)
    }

    pub fn requests_a_call(&self) -> f64 {
        self.scored.requests / self.scored.calls
    }

    pub fn mean_failure_time(&self) -> f64 {
        self.failed_took / (self.scored.calls - self.scored.served).max(1.0)
    }

    pub fn median_served_time(&self) -> f64 {
        let mut times = self.served_took.clone();
        times.sort_unstable_by(f64::total_cmp);
        times.get(times.len() / 2).copied().unwrap_or(f64::NAN)
    }
}

/// The percentage that was not served, with each score weighing the same.
#[expect(clippy::cast_precision_loss, reason = "a small count")]
pub fn lost(scores: &[Score]) -> f64 {
    100.0 - scores.iter().map(Score::served).sum::<f64>() / scores.len() as f64
}
