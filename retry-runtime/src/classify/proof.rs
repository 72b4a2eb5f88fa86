//! How our reqwest client tells a classifier that a failed call had no effect.
//!
//! reqwest's error has no room for that, and wrapping it would break its `is_connect`. So the
//! client wraps its connector's errors, which end up among the causes of reqwest's.

use core::error::Error;
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::boxed::Box;

use super::chain::{DynError, links};

type BoxError = Box<dyn Error + Send + Sync>;

/// A failure to connect, and whether the call that it ended sent nothing that may have run.
#[derive(Debug)]
pub(crate) struct ConnectError {
    cause: BoxError,
    is_proof: AtomicBool,
}

impl ConnectError {
    pub(crate) fn wrap(cause: BoxError) -> BoxError {
        Box::new(Self { cause, is_proof: AtomicBool::new(false) })
    }

    /// Notes in `error`, if it is a failure to connect, that its whole call had no effect.
    pub(crate) fn prove(error: &reqwest::Error) {
        if let Some(found) = Self::find(error) {
            found.is_proof.store(true, Relaxed);
        }
    }

    pub(super) fn is_proven(error: &reqwest::Error) -> bool {
        Self::find(error).is_some_and(|found| found.is_proof.load(Relaxed))
    }

    fn find(error: &DynError) -> Option<&Self> {
        links(error).find_map(DynError::downcast_ref)
    }
}

impl fmt::Display for ConnectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("could not connect")
    }
}

impl Error for ConnectError {
    fn source(&self) -> Option<&DynError> {
        Some(&*self.cause)
    }
}
