//! Walks from an error through its causes, to the one that says what failed.

use core::error::Error;
use core::iter::successors;
use std::boxed::Box;
use std::io;
use std::string::ToString;
use std::sync::Arc;

use super::class::Class;

pub(super) type DynError = dyn Error + 'static;

/// The messages of reqwest and hyper for a request that may have been sent. Their errors go
/// unrecognised when the version differs, the feature is off or a transparent wrapper hides them.
/// A refused connection below one may then be a redirect's, or that of an upload's own source.
const MAY_HAVE_BEEN_SENT: &[&str] = &[
    "error sending request",
    "request or response body error",
    "error from user's Body stream",
    "error reading a body from connection",
];

/// The class of the outermost link that is recognised, which knows best what its own causes mean.
pub(super) fn outermost(
    error: &DynError,
    recognise: impl Fn(&DynError) -> Option<Class>,
) -> Option<Class> {
    let (depth, class) =
        links(error).enumerate().find_map(|(depth, link)| Some((depth, recognise(link)?)))?;
    let is_in_doubt = class.had_no_effect()
        && links(error).take(depth).any(|wrapper| says(wrapper, MAY_HAVE_BEEN_SENT));
    Some(if is_in_doubt { class.unproven() } else { class })
}

/// `error` and its causes, outermost first.
pub(super) fn links(error: &DynError) -> impl Iterator<Item = &DynError> {
    successors(Some(error), |&error| cause(error))
}

/// `source`, except for the wrappers whose `source` skips the error that they hold.
fn cause(error: &DynError) -> Option<&DynError> {
    if let Some(wrapper) = downcast::<io::Error>(error) {
        Some(wrapper.get_ref()?)
    } else if let Some(shared) = error.downcast_ref::<Arc<dyn Error + Send + Sync>>() {
        Some(&**shared)
    } else {
        error.source()
    }
}

/// This one link as a `T`, whether it is held directly, in a `Box` or in an `Arc`.
pub(super) fn downcast<T: Error + 'static>(link: &DynError) -> Option<&T> {
    link.downcast_ref()
        .or_else(|| link.downcast_ref::<Box<T>>().map(Box::as_ref))
        .or_else(|| link.downcast_ref::<Arc<T>>().map(Arc::as_ref))
}

/// Whether this link's message starts with one of `openings`. It is the last resort, for a fact
/// that a library keeps private.
pub(super) fn says(link: &DynError, openings: &[&str]) -> bool {
    let message = link.to_string();
    openings.iter().any(|opening| message.starts_with(opening))
}
