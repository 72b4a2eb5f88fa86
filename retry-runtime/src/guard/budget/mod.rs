//! A limit on retries as a share of the calls that succeed.

#[cfg(feature = "serde")]
mod config;
pub(crate) mod core;
mod hold;

use std::fmt;

use self::core::{BudgetCore, Settings};
use super::shared::{Lazy, shared_guard};
use crate::invalid::{InvalidSetting, or_panic};
use crate::time::clock;

/// Stops retries from multiplying the load on a dependency that is failing.
///
/// Each retry or hedge costs one, and each successful call earns back `ratio`. First attempts are
/// never gated. An empty budget still grants one retry when it has granted none for 10 s, unless
/// its `ratio` is 0.
///
/// ```
/// use retry_runtime::{Budget, retry};
///
/// static BUDGET: Budget = Budget::new(0.2, 2);
///
/// #[retry(attempts = 10, base = "1ms", budget = BUDGET)]
/// fn ping(attempts: &mut u32) -> Result<(), &'static str> {
///     *attempts += 1;
///     Err("down")
/// }
///
/// let mut attempts = 0;
/// assert!(ping(&mut attempts).is_err());
/// assert_eq!((attempts, BUDGET.available()), (3, 0));
/// ```
#[must_use = "a budget does nothing until calls share it"]
pub struct Budget(pub(crate) Lazy<BudgetCore>);

shared_guard!(Budget, BudgetCore);

impl Budget {
    /// Starts with, and holds at most, `reserve` retries. Each successful call adds `ratio` of a
    /// retry, rounded to thousandths.
    ///
    /// # Panics
    ///
    /// If `reserve` is 0, or `ratio` is neither 0 nor from 0.001 to 1000. In a `static`, that is a
    /// compile error.
    #[track_caller]
    pub const fn new(ratio: f64, reserve: u32) -> Self {
        Self(Lazy::new(or_panic(Settings::new(ratio, reserve))))
    }

    /// [`new`](Self::new), for values that are known only at run time.
    ///
    /// # Errors
    ///
    /// Where `new` would panic.
    pub fn try_new(ratio: f64, reserve: u32) -> Result<Self, InvalidSetting> {
        Settings::new(ratio, reserve).map(Lazy::new).map(Self)
    }

    /// The whole retries that it holds now.
    #[must_use]
    pub fn available(&self) -> u32 {
        self.0.core().available()
    }

    /// Credits a successful call, for a loop that you own.
    #[inline]
    pub fn deposit(&self) {
        self.0.core().deposit();
    }

    /// Pays for a retry if it can, for a loop that you own.
    #[inline]
    #[must_use = "retry only if this is true"]
    pub fn try_withdraw(&self) -> bool {
        self.0.core().try_withdraw(clock::now())
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget").field("available", &self.available()).finish_non_exhaustive()
    }
}
