//! The rules that the `#[retry]` attribute and config files share, so that the two cannot
//! disagree. Use it through `retry-runtime`.
//!
//! Each error is a message for the user, which says what to write.
#![forbid(unsafe_code)]

pub mod duration;
pub mod names;
pub mod schedule;
