//! How long to wait.

pub(crate) mod backoff;
pub(crate) mod cursor;
pub(crate) mod jitter;
#[cfg(feature = "std")]
pub(crate) mod pacer;
#[cfg(feature = "std")]
pub(crate) mod part;
pub(crate) mod policy;
mod presets;
pub(crate) mod random;
mod waits;
