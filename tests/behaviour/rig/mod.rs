//! Runs one scripted call through any interface, on virtual time, and reports what happened.

mod clock;
mod run;
mod script;
mod ways;

pub use clock::{advance, now};
pub use script::{Call, Ended, Event, Fault, Guards, Reply, Report, SlowHooks, Step};
pub use ways::{Mode, Way};
