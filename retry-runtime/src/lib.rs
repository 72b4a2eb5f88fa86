#![doc = include_str!("../doc/front_page.md")]
#![no_std]
#![forbid(unsafe_code)]
#![expect(
    clippy::inline_always,
    reason = "measured: the path of a failure is compiled as one piece"
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "std")]
extern crate std;

#[allow(
    missing_docs,
    clippy::missing_errors_doc,
    reason = "much of it is `pub` only for generated code"
)]
mod call;
mod cause;
pub mod classify;
mod closure;
#[cfg(feature = "serde")]
pub mod config;
#[cfg(feature = "std")]
mod guard;
mod invalid;
mod nanos;
mod schedule;
mod telemetry;
mod time;
#[cfg(feature = "tower")]
pub mod tower;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use call::aborted::Aborted;
pub use call::attempt::Attempt;
pub use call::event::{Event, GiveUpEvent, Reason, RetryEvent};
pub use call::outcome::Outcome;
#[cfg(feature = "std")]
pub use call::timing::{Deadline, IntoDeadline};
pub use call::verdict::{IntoVerdict, Verdict};
pub use cause::Cause;
pub use classify::Classify;
#[cfg(feature = "std")]
pub use closure::builder::Retry;
#[cfg(feature = "std")]
pub use guard::{
    GuardRef,
    breaker::{Breaker, BreakerState, Transition},
    budget::Budget,
    bulkhead::{Bulkhead, Slot},
};
pub use invalid::InvalidSetting;
#[doc = include_str!("../doc/derive.md")]
#[cfg(feature = "macros")]
pub use retry_macros::Classify;
#[doc = include_str!("../doc/attribute.md")]
#[cfg(feature = "macros")]
pub use retry_macros::retry;
pub use schedule::jitter::Jitter;
#[cfg(feature = "std")]
pub use schedule::pacer::Pacer;
pub use schedule::policy::Policy;
pub use time::own_sleep::{Slept, Woke};
#[cfg(feature = "test-util")]
pub use time::virtual_clock as test_util;
