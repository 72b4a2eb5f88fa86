//! What a guard reports under its own name.

use core::fmt::Display;
#[cfg(any(feature = "metrics", feature = "tracing"))]
use {
    core::sync::atomic::{AtomicBool, Ordering::Relaxed},
    std::sync::{PoisonError, RwLock},
};

use crate::Reason;
use crate::nanos::Time;
use crate::plan::Plan;

/// A guard's name: its own, or that of the first call to use it.
#[derive(Default)]
pub struct Label {
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    is_used: AtomicBool,
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    named: RwLock<Named>,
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
            self.change(|named| *named = Named { name, ..Named::default() });
        }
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
        if let Some(key) = self.key(metric) {
            static ORIGIN: metrics::Metadata<'_> =
                metrics::Metadata::new("retry_runtime", metrics::Level::INFO, Some(module_path!()));
            let gauge = metrics::with_recorder(|recorder| recorder.register_gauge(&key, &ORIGIN));
            // Read again after writing, or a slower thread could leave a stale value for good.
            let mut written = None;
            while let Some(value) = Some(read()).filter(|&value| written != Some(value)) {
                gauge.set(u32::try_from(value).unwrap_or(u32::MAX));
                written = Some(value);
            }
        }
    }

    #[cfg(feature = "metrics")]
    fn key(&self, metric: &'static str) -> Option<metrics::Key> {
        let known = self.read(|named| named.keys.iter().find(|key| key.name() == metric).cloned());
        known.or_else(|| {
            self.change(|named| {
                let key = metrics::Key::from_parts(metric, &[("name", named.name?)]).to_retained();
                named.keys.push(key.clone());
                Some(key)
            })
        })
    }

    /// Logs a breaker's transition. Only the start and the end of an outage are worth a look.
    pub(crate) fn changed_state(&self, from: impl Display, to: impl Display, outage: Option<Edge>) {
        #[cfg(feature = "tracing")]
        {
            let name = self.read(|named| named.name);
            match outage {
                Some(Edge::Start) => {
                    tracing::warn!(target: "retry_runtime", name, %from, %to, "breaker changed state");
                }
                Some(Edge::End) => {
                    tracing::info!(target: "retry_runtime", name, %from, %to, "breaker changed state");
                }
                None => {
                    tracing::debug!(target: "retry_runtime", name, %from, %to, "breaker changed state");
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
                let name = self.read(|named| named.name);
                tracing::warn!(target: "retry_runtime", name, reason = reason.as_str(), "refusing calls");
            }
        }
    }
}

/// One end of an outage.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Start,
    End,
}
