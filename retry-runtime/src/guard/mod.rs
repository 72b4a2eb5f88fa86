//! State that calls share, to protect a dependency and themselves. Start at `protocol`.
//!
//! Each guard is one folder, with its public type, its shared core, its answers to the protocol
//! (`hold.rs`) and its config keys. The files beside the folders are what all guards use.

pub(crate) mod breaker;
pub(crate) mod budget;
pub(crate) mod bulkhead;
pub(crate) mod rate_limit;

mod combine;
pub(crate) mod facts;
pub(crate) mod healthy_time;
pub(crate) mod kind;
pub(crate) mod protocol;
pub(crate) mod queue;
pub(crate) mod shared;
pub(crate) mod sync;
pub(crate) mod time_limits;
