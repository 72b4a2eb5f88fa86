#![doc = include_str!("../doc/front_page.md")]
#![no_std]
#![forbid(unsafe_code)]
#![expect(
    clippy::inline_always,
    reason = "measured: each step of a healthy call, and the draw of a wait, must be one piece"
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "std")]
extern crate std;

mod aborted;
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
mod dependency;
mod event;
#[cfg(feature = "std")]
mod guard;
mod invalid;
mod nanos;
mod outcome;
mod plan;
mod reason;
mod schedule;
#[cfg(feature = "std")]
mod scope;
mod telemetry;
mod time;
#[cfg(feature = "tower")]
pub mod tower;
mod verdict;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use aborted::Aborted;
pub use call::attempt::Attempt;
pub use cause::Cause;
pub use classify::Classify;
#[cfg(feature = "std")]
pub use closure::builder::Retry;
#[cfg(feature = "std")]
pub use dependency::{Counts, Dependency, DependencySettings, DependencyStatus, KeyStatus};
pub use event::{Event, GiveUpEvent, RetryEvent};
#[cfg(feature = "std")]
pub use guard::{
    breaker::{Breaker, BreakerState, Transition},
    budget::Budget,
    bulkhead::{Bulkhead, Slot},
    rate_limit::RateLimit,
    shared::GuardRef,
};
pub use invalid::InvalidSetting;
pub use outcome::Outcome;
pub use reason::Reason;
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
#[cfg(feature = "std")]
pub use time::deadline::{Deadline, IntoDeadline};
pub use time::own_sleep::{Slept, Woke};
#[cfg(feature = "test-util")]
pub use time::virtual_clock as test_util;
pub use verdict::{IntoVerdict, Verdict};
