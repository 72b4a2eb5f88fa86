//! The forms in which a deadline can be given.

use core::time::Duration;

use super::clock::{self, Instant};
use crate::nanos::{Time, after, nanos};

/// When a call must be over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deadline {
    /// This long after the call starts.
    After(Duration),
    /// At a time handed down by the caller.
    At(Instant),
}

impl Deadline {
    #[inline]
    pub(crate) fn counted_from(self, now: Time) -> Time {
        match self {
            // That is what `Attempt::remaining` gives once its limit has passed.
            Self::After(limit) if limit <= Duration::from_nanos(1) => now,
            Self::After(limit) => after(now, nanos(limit)),
            Self::At(end) => clock::time_of(end),
        }
    }
}

/// What `deadline` accepts: a `Duration`, an `Instant` (tokio's too, with that feature), or an
/// `Option` of either, such as an outer [`Attempt::remaining`](crate::Attempt::remaining).
#[diagnostic::on_unimplemented(
    message = "a deadline is a `Duration` or an `Instant`, not `{Self}`",
    note = "for a `tokio::time::Instant`, turn on retry-runtime's `tokio` feature"
)]
pub trait IntoDeadline {
    /// The deadline, if there is one.
    fn into_deadline(self) -> Option<Deadline>;
}

macro_rules! into_deadline {
    ($($(#[$cfg:meta])* $from:ty => $convert:expr;)*) => {$(
        $(#[$cfg])*
        #[diagnostic::do_not_recommend]
        impl IntoDeadline for $from {
            #[inline]
            fn into_deadline(self) -> Option<Deadline> {
                Some(self).map($convert)
            }
        }
    )*};
}

into_deadline! {
    Deadline => core::convert::identity;
    Duration => Deadline::After;
    Instant => Deadline::At;
    #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
    tokio::time::Instant => |at| Deadline::At(at.into_std());
}

#[diagnostic::do_not_recommend]
impl<D: IntoDeadline> IntoDeadline for Option<D> {
    #[inline]
    fn into_deadline(self) -> Option<Deadline> {
        self?.into_deadline()
    }
}
