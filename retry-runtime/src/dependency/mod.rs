//! All that a program knows about one thing that it calls.
//!
//! `learn` holds the rules, and `learnt` applies them together. A `target` is their state for one
//! key, `hold` answers a call from it, and `via` adds whatever is set by hand.

#[cfg(feature = "serde")]
mod config;
mod core;
mod fixed;
mod hold;
mod keys;
mod learn;
mod learnt;
mod report;
mod settings;
mod status;
mod target;
pub(crate) mod via;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use self::core::{DependencyCore, Identity};
pub use self::settings::DependencySettings;
pub use self::status::{Counts, DependencyStatus, KeyStatus};
use crate::guard::shared::{Lazy, Place, Shared};
use crate::invalid::{InvalidSetting, or_panic};

/// One thing that a program calls, such as a service or a database.
///
/// It is told how long a caller can wait. From the calls that go through it, it learns how many
/// may be in flight, how fast to send, whether retries help, whether the other side is down, and
/// when to look again. It has no fixed count of attempts, and starts no thread or task.
///
/// ```
/// use retry_runtime::{Dependency, retry};
/// use std::{io, time::Duration};
///
/// static INVENTORY: Dependency = Dependency::new("inventory", Duration::from_secs(1));
///
/// #[retry(via = INVENTORY, idempotent)]
/// fn stock(refusals: &mut u32) -> io::Result<u32> {
///     if *refusals > 0 {
///         *refusals -= 1;
///         return Err(io::ErrorKind::ConnectionRefused.into());
///     }
///     Ok(12)
/// }
///
/// assert_eq!(stock(&mut 3)?, 12);
/// assert_eq!(INVENTORY.status().counts.retries, 3);
/// # Ok::<(), io::Error>(())
/// ```
///
/// Keep it in a `static`, a field or an `Arc`: a `const` would be a new one for each call.
#[must_use = "a dependency does nothing until calls go through it"]
pub struct Dependency(Lazy<DependencyCore>);

impl Dependency {
    /// `name` is for logs, metrics and [`status`](Self::status). `deadline` is how long a caller
    /// can wait for a whole call, with its retries.
    ///
    /// # Panics
    ///
    /// If `deadline` is zero. In a `static` that is a compile error.
    #[track_caller]
    pub const fn new(name: &'static str, deadline: Duration) -> Self {
        Self(Lazy::new(or_panic(Identity::new(name, deadline))))
    }

    /// [`new`](Self::new), for a deadline that is known only at run time.
    ///
    /// # Errors
    ///
    /// If `deadline` is zero.
    pub fn try_new(name: &'static str, deadline: Duration) -> Result<Self, InvalidSetting> {
        Identity::new(name, deadline).map(Lazy::new).map(Self)
    }

    /// The name that it was given.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.0.settings().name
    }

    /// Starts with these settings. A `static` takes them through [`reconfigure`](Self::reconfigure).
    pub fn with_settings(self, settings: DependencySettings) -> Self {
        self.reconfigure(settings);
        self
    }

    /// Replaces the settings, for every key and for the calls that start from now on.
    ///
    /// Nothing is forgotten: an open breaker stays open, and slots in use stay counted. What the
    /// new settings leave out is learnt again.
    ///
    /// ```
    /// use retry_runtime::{Bulkhead, Dependency, DependencySettings};
    /// use std::time::Duration;
    ///
    /// static SEARCH: Dependency = Dependency::new("search", Duration::from_secs(1));
    ///
    /// let settings = DependencySettings::new().with_bulkhead(&Bulkhead::new(8));
    /// SEARCH.reconfigure(settings.clone());
    /// assert_eq!(SEARCH.settings(), settings);
    /// ```
    pub fn reconfigure(&self, settings: DependencySettings) {
        self.0.core().apply(settings);
    }

    /// The settings that are in force.
    pub fn settings(&self) -> DependencySettings {
        self.0.core().settings()
    }

    /// What it has learnt and counted, and the keys that are in trouble.
    #[must_use]
    pub fn status(&self) -> DependencyStatus {
        self.0.core().status()
    }
}

impl Shared for Dependency {
    type Core = DependencyCore;

    #[inline]
    fn core(&self) -> &Arc<DependencyCore> {
        self.0.core()
    }
}

impl Place for Dependency {
    type Guard = Self;

    #[inline]
    fn as_retry_guard(&self) -> Option<&Self> {
        Some(self)
    }
}

impl fmt::Debug for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dependency").field("name", &self.name()).finish_non_exhaustive()
    }
}
