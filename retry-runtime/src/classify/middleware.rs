//! reqwest-middleware's error.

use reqwest_middleware::Error;

use super::chain::{DynError, downcast};
use super::class::Class;
use super::contract::Classify;
use crate::Aborted;

/// The `Aborted` goes inside `Error::Middleware`, where `downcast_ref` finds it.
impl From<Aborted> for Error {
    fn from(aborted: Aborted) -> Self {
        Self::middleware(aborted)
    }
}

/// What this one link shows, if it is reqwest-middleware's error.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    downcast(link).map(Error::classify)
}

#[diagnostic::do_not_recommend]
impl Classify for Error {
    fn classify(&self) -> Class {
        match self {
            Self::Reqwest(error) => error.classify(),
            Self::Middleware(error) if error.is::<Aborted>() => error.classify(),
            // Any other middleware may have failed after the request was answered.
            Self::Middleware(error) => error.classify().unproven(),
        }
    }
}

crate::__classify_box!(Error);
