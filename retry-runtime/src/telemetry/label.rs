//! What a guard reports under its own name.

use core::fmt::Display;
use core::time::Duration;
use std::sync::Arc;
#[cfg(any(feature = "metrics", feature = "tracing"))]
use {
    core::sync::atomic::{AtomicBool, Ordering::Relaxed},
    std::sync::{OnceLock, PoisonError, RwLock},
};

use crate::nanos::Time;
use crate::plan::Plan;
use crate::{Cause, Reason};

/// A guard's name: its own, or that of the first call to use it.
#[derive(Default)]
pub struct Label {
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    is_used: AtomicBool,
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    named: RwLock<Named>,
    /// It is set if the guard is one key's copy. The state that keys share has no key to give.
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    copy_for: OnceLock<Option<Arc<str>>>,
    #[cfg(feature = "metrics")]
    gauges: super::handles::Gauges,
    #[cfg(feature = "tracing")]
    warned_at: core::sync::atomic::AtomicU64,
}

#[cfg(any(feature = "metrics", feature = "tracing"))]
#[derive(Default)]
struct Named {
    name: Option<&'static str>,
    /// So that a healthy call need not build one. A handle is not kept instead: one made before
    /// the recorder was installed, or that it has evicted, would stay mute.
    #[cfg(feature = "metrics")]
    keys: std::vec::Vec<metrics::Key>,
}

impl Label {
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    fn change<T>(&self, change: impl FnOnce(&mut Named) -> T) -> T {
        change(&mut self.named.write().unwrap_or_else(PoisonError::into_inner))
    }

    #[cfg(any(feature = "metrics", feature = "tracing"))]
    fn read<T>(&self, read: impl FnOnce(&Named) -> T) -> T {
        read(&self.named.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn rename(&self, name: Option<&'static str>) {
        #[cfg(any(feature = "metrics", feature = "tracing"))]
        if name.is_some() {
            self.change(|named| {
                *named = Named::default();
                named.name = name;
            });
        }
    }

    /// Marks the guard as one key's copy. It logs the key, and has no gauges, since the copies
    /// would overwrite each other's.
    pub(crate) fn set_key(&self, key: Option<Arc<str>>) {
        #[cfg(any(feature = "metrics", feature = "tracing"))]
        self.copy_for.get_or_init(|| key);
    }

    #[cfg(feature = "tracing")]
    fn name_and_key(&self) -> (Option<&'static str>, Option<&str>) {
        (self.read(|named| named.name), self.copy_for.get().and_then(Option::as_deref))
    }

    /// Whether this call is the first to use the guard, which then takes its name if it has none.
    #[inline]
    pub(crate) fn is_first_use(&self, call: &Plan<'_>) -> bool {
        #[cfg(any(feature = "metrics", feature = "tracing"))]
        if !self.is_used.load(Relaxed) {
            self.change(|named| named.name = named.name.or(Some(call.name.get())));
            return !self.is_used.swap(true, Relaxed);
        }
        false
    }

    #[inline]
    pub(crate) fn gauge(&self, metric: &'static str, read: impl Fn() -> u64) {
        #[cfg(feature = "metrics")]
        if let Some(gauge) = self.look_up(metric) {
            // Read again after writing, or a slower thread could leave a stale value for good.
            let mut written = None;
            while let Some(value) = Some(read()).filter(|&value| written != Some(value)) {
                gauge.set(u32::try_from(value).unwrap_or(u32::MAX));
                written = Some(value);
            }
        }
    }

    /// [`gauge`](Self::gauge), for a guard that knows the time, and so can keep the handle.
    pub(crate) fn gauge_at(&self, now: Time, metric: &'static str, read: impl FnOnce() -> f64) {
        #[cfg(feature = "metrics")]
        if let Some(name) = self.read(|named| named.name) {
            self.gauges.set(metric, name, now, read);
        }
    }

    #[cfg(feature = "metrics")]
    fn look_up(&self, metric: &'static str) -> Option<metrics::Gauge> {
        static ORIGIN: metrics::Metadata<'_> =
            metrics::Metadata::new("retry_runtime", metrics::Level::INFO, Some(module_path!()));
        if self.copy_for.get().is_some() {
            return None;
        }
        let known = self.read(|named| named.keys.iter().find(|key| key.name() == metric).cloned());
        let key = known.or_else(|| {
            self.change(|named| {
                let key = metrics::Key::from_parts(metric, &[("name", named.name?)]).to_retained();
                named.keys.push(key.clone());
                Some(key)
            })
        })?;
        Some(metrics::with_recorder(|recorder| recorder.register_gauge(&key, &ORIGIN)))
    }

    /// Logs a breaker's transition. Only the start and the end of an outage are worth a look.
    pub(crate) fn changed_state(&self, from: impl Display, to: impl Display, outage: Option<Edge>) {
        #[cfg(feature = "tracing")]
        {
            let (name, key) = self.name_and_key();
            match outage {
                Some(Edge::Start) => {
                    tracing::warn!(target: "retry_runtime", name, key, %from, %to, "breaker changed state");
                }
                Some(Edge::End) => {
                    tracing::info!(target: "retry_runtime", name, key, %from, %to, "breaker changed state");
                }
                None => {
                    tracing::debug!(target: "retry_runtime", name, key, %from, %to, "breaker changed state");
                }
            }
        }
    }

    /// Warns that the guard is refusing calls, unless it has said so lately.
    #[inline]
    pub(crate) fn refusing(&self, reason: Reason, now: impl FnOnce() -> Time) {
        #[cfg(feature = "tracing")]
        {
            const WARN_EVERY: Time = 10_000_000_000;
            let now = now();
            let if_due = |last: Time| (now.abs_diff(last) >= WARN_EVERY).then_some(now);
            if self.warned_at.fetch_update(Relaxed, Relaxed, if_due).is_ok() {
                let (name, key) = self.name_and_key();
                tracing::warn!(target: "retry_runtime", name, key, reason = reason.as_str(), "refusing calls");
            }
        }
    }

    /// Logs the start of a dependency's trouble, or that it has become worse.
    pub(crate) fn in_trouble(&self, key: Option<&str>, trouble: Reason, cause: Option<Cause>) {
        #[cfg(feature = "tracing")]
        tracing::warn!(
            target: "retry_runtime",
            name = self.read(|named| named.name),
            key,
            trouble = trouble.as_str(),
            cause = cause.map(Cause::as_str),
            "dependency in trouble"
        );
    }

    /// Logs the end of a dependency's trouble. How long it `lasted` is known only if it recovered.
    pub(crate) fn trouble_ended(
        &self,
        key: Option<&str>,
        trouble: Reason,
        lasted: Option<Duration>,
        refused: u64,
    ) {
        #[cfg(feature = "tracing")]
        tracing::info!(
            target: "retry_runtime",
            name = self.read(|named| named.name),
            key,
            trouble = trouble.as_str(),
            lasted = lasted.map(tracing::field::debug),
            refused,
            "{}",
            if lasted.is_some() { "dependency recovered" } else { "dependency's trouble forgotten" }
        );
    }
}

/// One end of an outage.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Start,
    End,
}
