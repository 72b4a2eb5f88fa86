//! reqwest-middleware's error.

use reqwest_middleware::Error;

use super::chain::{DynError, downcast};
use super::class::Class;
use super::contract::Classify;
use super::reqwest::of_unredirected;
use crate::Aborted;

/// Our client puts this fragment on the URL of an error if the whole call had no effect. reqwest's
/// error has no other room for that, and wrapping it would break `is_connect` and the like.
const NO_EFFECT: &str = "had-no-effect";

/// Says in `error` whether its call had no effect, whatever the request's own URL said.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn mark(error: &mut reqwest::Error, had_no_effect: bool) {
    if had_no_effect != is_marked(error) {
        if let Some(url) = error.url_mut() {
            url.set_fragment(had_no_effect.then_some(NO_EFFECT));
        }
    }
}

fn is_marked(error: &reqwest::Error) -> bool {
    error.url().is_some_and(|url| url.fragment() == Some(NO_EFFECT))
}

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
            Self::Reqwest(error) if is_marked(error) => of_unredirected(error),
            Self::Reqwest(error) => error.classify(),
            Self::Middleware(error) if error.is::<Aborted>() => error.classify(),
            // Any other middleware may have failed after the request was answered.
            Self::Middleware(error) => error.classify().unproven(),
        }
    }
}

crate::__classify_box!(Error);
