//! Snapshots of a dependency, for a health endpoint.

use core::ops::AddAssign;
use core::time::Duration;
use std::string::String;
use std::vec::Vec;

/// What a [`Dependency`](crate::Dependency) has learnt and counted. With the `serde` feature it
/// can be serialized.
///
/// ```
/// use retry_runtime::Dependency;
/// use std::time::Duration;
///
/// let status = Dependency::new("mail", Duration::from_secs(5)).status();
/// assert!(status.is_healthy());
/// assert_eq!((status.counts.attempts, status.unkeyed.in_flight_limit), (0, None));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DependencyStatus {
    /// The dependency's name.
    pub name: &'static str,
    /// The deadline that is in force.
    pub deadline: Duration,
    /// The counts of all calls, whatever their keys.
    pub counts: Counts,
    /// The state of the calls that give no key.
    pub unkeyed: KeyStatus,
    /// How many keys have state of their own.
    pub keys: usize,
    /// How many keys are in trouble.
    pub keys_in_trouble: usize,
    /// Those keys in alphabetical order, and at most 100 of them.
    pub troubled: Vec<KeyStatus>,
}

impl DependencyStatus {
    /// Whether nothing is in trouble, with or without a key.
    #[must_use]
    pub fn is_healthy(&self) -> bool {
        !self.unkeyed.is_in_trouble && self.keys_in_trouble == 0
    }
}

/// What has been learnt about one key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyStatus {
    /// The key's first 128 bytes. It is `None` for calls with no key, and among the troubled keys
    /// for the state that keys share when there is no room for more.
    pub key: Option<String>,
    /// Whether it is down, throttled or overloaded, or a breaker in its settings is not closed.
    pub is_in_trouble: bool,
    /// For how long it has been down, if it is.
    pub down_for: Option<Duration>,
    /// What is left of the wait that the server has asked for, if it has.
    pub banned_for: Option<Duration>,
    /// The attempts that are running.
    pub in_flight: u32,
    /// The learnt limit on them. There is none unless the dependency is overloaded.
    pub in_flight_limit: Option<f64>,
    /// The learnt pace. There is none unless the dependency throttles.
    pub attempts_per_second: Option<f64>,
    /// Whether enough retries succeed for more to be made.
    pub are_retries_paying: bool,
    /// The learnt delay of a hedge, once a call that names `hedge` has been answered.
    pub hedge_delay: Option<Duration>,
    /// The counts of this key.
    pub counts: Counts,
}

/// What has happened so far. An attempt that says nothing about the dependency, such as one that
/// its caller dropped, is neither answered, failed nor throttled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Attempts that were let through, with retries and hedges.
    pub attempts: u64,
    /// Attempts that got an answer, even one such as "not found".
    pub answered: u64,
    /// Attempts that failed or timed out.
    pub failed: u64,
    /// Attempts that were throttled.
    pub throttled: u64,
    /// Retries that were granted.
    pub retries: u64,
    /// Hedges that were granted.
    pub hedges: u64,
    /// Attempts that were refused for what has been learnt.
    pub refused: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.attempts += other.attempts;
        self.answered += other.answered;
        self.failed += other.failed;
        self.throttled += other.throttled;
        self.retries += other.retries;
        self.hedges += other.hedges;
        self.refused += other.refused;
    }
}
