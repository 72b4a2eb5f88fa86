//! What the `tracing` and `metrics` features report. Without them, all of this compiles to nothing.
//!
//! Only names, numbers, keys and fixed sets are recorded: arguments and error text can hold
//! secrets. A key is a field of a log event, and never the label of a metric.
#![cfg_attr(
    not(all(feature = "metrics", feature = "tracing")),
    allow(unused_variables, clippy::unused_self, clippy::needless_pass_by_value)
)]

#[cfg(feature = "metrics")]
mod handles;
#[cfg(feature = "std")]
pub(crate) mod label;

#[cfg(any(feature = "metrics", feature = "tracing"))]
use crate::Reason;
use crate::plan::Plan;
use crate::{Aborted, GiveUpEvent, RetryEvent};

/// Whether anything is reported, and so whether an event is worth building.
pub(crate) const IS_ON: bool = cfg!(any(feature = "metrics", feature = "tracing"));

#[cfg(feature = "std")]
pub(crate) use label::Label;

#[cfg(feature = "tracing")]
macro_rules! log {
    ($level:ident, $event:ident, $message:literal, $($fields:tt)*) => {
        tracing::$level!(
            target: "retry_runtime",
            name = $event.name(),
            key = $event.key(),
            attempt = $event.attempt(),
            cause = $event.cause().as_str(),
            $($fields)*,
            elapsed = $event.elapsed().map(tracing::field::debug),
            $message
        )
    };
}

pub(crate) fn retrying(event: &RetryEvent<'_, ()>) {
    #[cfg(feature = "tracing")]
    log!(info, event, "retrying", wait = ?event.wait());
    #[cfg(feature = "metrics")]
    {
        let (name, cause) = (event.name(), event.cause().as_str());
        metrics::counter!(target: "retry_runtime", "retry_retries_total", "name" => name, "cause" => cause)
            .increment(1);
        metrics::histogram!(target: "retry_runtime", "retry_wait_seconds", "name" => name)
            .record(event.wait());
    }
}

#[cfg(feature = "std")]
pub(crate) fn hedging(plan: &Plan<'_>, attempt: u32) {
    #[cfg(feature = "tracing")]
    tracing::debug!(target: "retry_runtime", name = plan.name.get(), attempt, "hedging");
    #[cfg(feature = "metrics")]
    metrics::counter!(target: "retry_runtime", "retry_hedges_total", "name" => plan.name.get())
        .increment(1);
}

pub(crate) fn giving_up(event: &GiveUpEvent<'_, ()>) {
    let reason = event.reason().as_str();
    #[cfg(feature = "tracing")]
    if is_a_warning(event) {
        log!(warn, event, "giving up", reason);
    } else {
        log!(debug, event, "giving up", reason);
    }
    #[cfg(feature = "metrics")]
    metrics::counter!(
        target: "retry_runtime", "retry_give_ups_total",
        "name" => event.name(), "reason" => reason, "cause" => event.cause().as_str()
    )
    .increment(1);
}

/// An answer is no warning. Nor is a refusal that its guard has warned of, once for all calls.
#[cfg(feature = "tracing")]
fn is_a_warning(event: &GiveUpEvent<'_, ()>) -> bool {
    match event.reason() {
        Reason::Final | Reason::Down | Reason::Overloaded | Reason::Throttled => false,
        // These guards do not know what failed, so a call that does must say so.
        Reason::BreakerOpen | Reason::BulkheadFull | Reason::RateLimit => event.attempt() > 0,
        _ => true,
    }
}

#[inline]
pub(crate) fn aborting(plan: &Plan<'_>, aborted: Aborted) {
    #[cfg(feature = "metrics")]
    {
        let kind = match aborted {
            Aborted::Open { .. } => "open",
            Aborted::Full { .. } => "full",
            _ => Reason::of(aborted).map_or("timeout", Reason::as_str),
        };
        handles::count("retry_aborts_total", plan.name, ("kind", kind), crate::time::clock::now());
    }
}

/// Counts a guarded call that has ended. `now` need only be recent.
#[cfg(feature = "std")]
#[inline]
pub(crate) fn call_ended(
    plan: &Plan<'_>,
    outcome: &'static str,
    now: impl FnOnce() -> crate::nanos::Time,
) {
    #[cfg(feature = "metrics")]
    handles::count("retry_calls_total", plan.name, ("outcome", outcome), now());
}
