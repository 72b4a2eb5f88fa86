//! The only code that reads a clock or knows a runtime.

#[cfg(feature = "std")]
pub(crate) mod clock;
#[cfg(feature = "std")]
pub(crate) mod deadline;
pub(crate) mod own_sleep;
#[cfg(feature = "std")]
#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "browser_timer.rs")]
mod portable_timer;
#[cfg(feature = "std")]
pub(crate) mod sleep;
#[cfg(feature = "test-util")]
mod timeline;
#[cfg(feature = "test-util")]
pub mod virtual_clock;
