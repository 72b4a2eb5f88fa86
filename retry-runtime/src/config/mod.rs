//! Settings from a config file, with the `serde` feature.
//!
//! [`Policy`](crate::Policy), [`Jitter`](crate::Jitter), [`Breaker`](crate::Breaker),
//! [`Budget`](crate::Budget) and [`Bulkhead`](crate::Bulkhead) load from and save to any
//! self-describing format, such as TOML, JSON or YAML. [`duration`] and [`time_limit`] give a
//! field of your own the same duration strings.
//!
//! | Type | Keys |
//! |---|---|
//! | `Policy` | Any of `attempts`, `base`, `cap`, `backoff`, `factor`, `step`, `jitter`, `first_wait`, `reset_after` and `max_retry_after`, as in the attribute |
//! | `Breaker` | `failures`, or `failure_rate` and `window` and optionally `min_calls`; `open_for`; optionally `slow_call` |
//! | `Budget` | `ratio` and `reserve` |
//! | `Bulkhead` | `slots`; optionally `queue` and `max_wait` |
//! | [`DependencySettings`](crate::DependencySettings) | Any of `deadline`, `timeout`, `hedge`, `max_keys` and `rate_limit`, and the tables `policy`, `breaker`, `budget` and `bulkhead` |
//!
//! An unknown or repeated key, a bad value, or keys that contradict each other are an error that
//! names the key. Saving leaves defaults out, and a guard saves its settings, never its state.
//!
//! ```
//! use retry_runtime::Policy;
//! use serde::Deserialize;
//! use serde::de::value::{Error, MapDeserializer};
//!
//! let pairs = [("attempts", "5"), ("base", "8 ms")];
//! let policy = Policy::deserialize(MapDeserializer::<_, Error>::new(pairs.into_iter()))?;
//! assert_eq!((policy.attempts(), policy.base().as_millis()), (Some(5), 8));
//! # Ok::<(), Error>(())
//! ```

mod field;
mod jitter;
mod key;
mod policy;
pub(crate) mod scalar;
pub(crate) mod table;
#[cfg(test)]
mod tests;
pub(crate) mod value;

pub use field::{DurationField, duration, time_limit};
