//! The closure API: the attribute's loop, around a closure.

#[cfg(feature = "std")]
pub(crate) mod builder;
#[cfg(feature = "std")]
pub(crate) mod hooks;
#[cfg(feature = "std")]
pub(crate) mod options;
#[cfg(feature = "std")]
pub(crate) mod otherwise;
mod plain;
#[cfg(feature = "std")]
pub(crate) mod run;
#[cfg(feature = "std")]
pub(crate) mod via;
