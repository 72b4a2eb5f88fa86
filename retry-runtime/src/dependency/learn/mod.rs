//! What a dependency learns. Each file answers one question, is handed the time, and knows nothing
//! of calls, locks or the other questions.
//!
//! The deadline is the scale for all of them. It says what "slow" and "lasting" mean, which no
//! amount of watching could.

pub(super) mod concurrency;
pub(super) mod hedge;
pub(super) mod outage;
pub(super) mod pace;
pub(super) mod payoff;

mod limit;
mod onset;
mod reply;
