//! What the `tracing` and `metrics` features report. Without them, all of this compiles to nothing.
//!
//! With them, each report stays out of line, so that it adds nothing to a retried function.
//! Only names and fixed sets are recorded: arguments and error text can hold secrets.
#![cfg_attr(
    not(all(feature = "metrics", feature = "tracing")),
    allow(unused_variables, clippy::unused_self)
)]

#[cfg(feature = "std")]
mod label;

use core::time::Duration;

use crate::plan::Plan;
use crate::{Aborted, Reason};

#[cfg(any(feature = "metrics", feature = "tracing"))]
const TARGET: &str = "retry_runtime";

#[cfg_attr(any(feature = "metrics", feature = "tracing"), cold, inline(never))]
#[cfg_attr(not(any(feature = "metrics", feature = "tracing")), inline)]
pub(crate) fn retrying(plan: &Plan<'_>, attempt: u32, wait: crate::nanos::Nanos) {
    let wait = Duration::from_nanos(wait);
    #[cfg(feature = "tracing")]
    tracing::info!(target: TARGET, name = plan.name.get(), attempt, ?wait, "retrying");
    #[cfg(feature = "metrics")]
    {
        metrics::counter!(target: TARGET, "retry_retries_total", "name" => plan.name.get())
            .increment(1);
        metrics::histogram!(target: TARGET, "retry_wait_seconds", "name" => plan.name.get())
            .record(wait);
    }
}

#[cfg(feature = "std")]
#[cfg_attr(any(feature = "metrics", feature = "tracing"), cold, inline(never))]
#[cfg_attr(not(any(feature = "metrics", feature = "tracing")), inline)]
pub(crate) fn hedging(plan: &Plan<'_>, attempt: u32) {
    #[cfg(feature = "tracing")]
    tracing::debug!(target: TARGET, name = plan.name.get(), attempt, "hedging");
    #[cfg(feature = "metrics")]
    metrics::counter!(target: TARGET, "retry_hedges_total", "name" => plan.name.get()).increment(1);
}

#[cfg_attr(any(feature = "metrics", feature = "tracing"), cold, inline(never))]
#[cfg_attr(not(any(feature = "metrics", feature = "tracing")), inline)]
pub(crate) fn giving_up(plan: &Plan<'_>, attempt: u32, reason: Reason) {
    #[cfg(feature = "tracing")]
    if reason == Reason::Final {
        // The dependency answered, so this is no warning.
        tracing::debug!(target: TARGET, name = plan.name.get(), attempt, reason = reason.as_str(), "giving up");
    } else {
        tracing::warn!(target: TARGET, name = plan.name.get(), attempt, reason = reason.as_str(), "giving up");
    }
    #[cfg(feature = "metrics")]
    metrics::counter!(target: TARGET, "retry_give_ups_total", "name" => plan.name.get(), "reason" => reason.as_str())
        .increment(1);
}

#[cfg_attr(any(feature = "metrics", feature = "tracing"), cold, inline(never))]
#[cfg_attr(not(any(feature = "metrics", feature = "tracing")), inline)]
pub(crate) fn aborting(plan: &Plan<'_>, aborted: Aborted) {
    #[cfg(feature = "metrics")]
    {
        let kind = match aborted {
            Aborted::RateLimited { .. } => "rate_limited",
            Aborted::NoThread { .. } => "no_thread",
            Aborted::Timeout { .. } => "timeout",
            Aborted::Deadline { .. } => "deadline",
            Aborted::Open { .. } => "open",
            Aborted::Full { .. } => "full",
            Aborted::Down { .. } => "down",
            Aborted::Overloaded { .. } => "overloaded",
            Aborted::Throttled { .. } => "throttled",
        };
        metrics::counter!(target: TARGET, "retry_aborts_total", "name" => plan.name.get(), "kind" => kind).increment(1);
    }
}

#[cfg(feature = "std")]
pub(crate) use label::Label;
