//! What a guard reports under its own name.

use core::fmt::Display;
#[cfg(any(feature = "metrics", feature = "tracing"))]
use {
    core::sync::atomic::{AtomicBool, Ordering::Relaxed},
    std::sync::{PoisonError, RwLock},
};

use crate::plan::Plan;

/// A guard's name: its own, or that of the first call to use it.
#[derive(Default)]
pub struct Label {
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    is_used: AtomicBool,
    #[cfg(any(feature = "metrics", feature = "tracing"))]
    named: RwLock<Named>,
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
                metrics::Metadata::new(super::TARGET, metrics::Level::INFO, Some(module_path!()));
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

    pub(crate) fn changed_state(&self, from: impl Display, to: impl Display, is_bad: bool) {
        #[cfg(feature = "tracing")]
        {
            let name = self.read(|named| named.name);
            if is_bad {
                tracing::warn!(target: super::TARGET, name, %from, %to, "breaker changed state");
            } else {
                tracing::info!(target: super::TARGET, name, %from, %to, "breaker changed state");
            }
        }
    }
}
