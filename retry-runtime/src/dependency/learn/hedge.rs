//! How long should a call wait before it hedges?
//!
//! The delay steps up when a call outlasts it and down when one does not, and so settles where a
//! chosen share of calls are hedged. That needs no histogram.

use crate::nanos::{Nanos, scale};

/// The share of calls to hedge. It is below the bound, so that a run of them is not turned down.
const SHARE: f64 = 0.06;
const STEP: f64 = 0.1;
/// Each call earns this many hedges, which is the bound on the load that they add.
const EARNED: f64 = 0.1;
const MOST_SAVED: f64 = 10.0;

#[derive(Default)]
pub struct Hedge {
    delay: Option<Nanos>,
    /// The first hedge is on credit, so this can be as low as -1.
    saved: f64,
}

impl Hedge {
    pub fn learnt(&self) -> Option<Nanos> {
        self.delay
    }

    /// The delay for a call that has `allowed` time. It leaves the hedge at least half.
    pub fn delay(&self, allowed: Nanos) -> Nanos {
        self.delay.unwrap_or(allowed).min(allowed / 2).max(1)
    }

    /// A call that might have hedged is over. Its answer came after `took`, if one did.
    pub fn hear(&mut self, outlasted_delay: bool, took: Option<Nanos>, allowed: Nanos) {
        self.saved = (self.saved + EARNED).min(MOST_SAVED);
        let step = 1.0 + STEP * (f64::from(outlasted_delay) - SHARE);
        let delay = match (self.delay, took) {
            (Some(delay), _) if outlasted_delay || took.is_some() => scale(delay, step),
            (None, Some(took)) => took.saturating_mul(2),
            _ => return,
        };
        // A step must stay large enough to survive rounding.
        self.delay = Some(delay.min(allowed / 2).max(1000));
    }

    pub fn is_affordable(&self) -> bool {
        self.saved >= 0.0
    }

    /// Says whether there was a hedge to spend.
    pub fn spend(&mut self) -> bool {
        let is_affordable = self.is_affordable();
        self.saved -= f64::from(is_affordable);
        is_affordable
    }
}
