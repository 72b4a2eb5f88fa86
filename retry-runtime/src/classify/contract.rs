//! The `Classify` trait, and its implementations that need no other library.

use core::convert::Infallible;
use core::error::Error;
use core::time::Duration;

use super::class::Class;
use crate::{Aborted, Cause};

/// An error that can say what it shows. The [ready classifiers](crate::classify) take any such
/// error.
///
/// It is implemented for [`Aborted`], for `io::Error`, for the errors of each library whose
/// feature is on, and for boxed errors and anyhow's, which are searched for those. For your own
/// type, use the derive of the same name. Write it by hand when the class depends on a value:
///
/// ```
/// use retry_runtime::classify::{self, Class};
/// use retry_runtime::{Cause, Classify, Verdict};
///
/// struct SmtpReply(u16);
///
/// impl Classify for SmtpReply {
///     fn classify(&self) -> Class {
///         match self.0 {
///             400..500 => Class::NO_EFFECT.with_cause(Cause::Unavailable),
///             _ => Class::ANSWER,
///         }
///     }
/// }
/// assert_eq!(classify::error(&SmtpReply(421)), Verdict::Retry);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say what failed, because it does not implement `Classify`",
    label = "a ready classifier cannot see into this",
    note = "for a type of your own, add `#[derive(retry_runtime::Classify)]`",
    note = "for a field, say what its variant means, as in `#[classify(answer)]`",
    note = "for a library's error, turn on retry-runtime's feature for it, and use the version that is supported: `reqwest` 0.13, `sqlx` 0.9, `tonic` 0.14, `hyper` 1 or `http` 1"
)]
pub trait Classify {
    /// What this error shows.
    fn classify(&self) -> Class;

    /// The error, if it is a mere container, whose meaning depends on where it came from.
    #[doc(hidden)]
    fn as_container(&self) -> Option<&(dyn Error + 'static)> {
        None
    }
}

/// A guard that names a time to come back is lasting: an outer call that slept until then would
/// undo the guard's quick refusal.
#[diagnostic::do_not_recommend]
impl Classify for Aborted {
    fn classify(&self) -> Class {
        let cause = Cause::from(*self);
        let class = match cause {
            Cause::Timeout | Cause::Deadline | Cause::BulkheadFull | Cause::Resources => {
                if self.may_have_run() { Class::MAY_HAVE_RUN } else { Class::NO_EFFECT }
            }
            _ => Class::LASTING,
        };
        class.with_cause(cause)
    }
}

#[diagnostic::do_not_recommend]
impl Classify for Infallible {
    fn classify(&self) -> Class {
        match *self {}
    }
}

#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl<T: Classify> Classify for std::sync::Arc<T> {
    fn classify(&self) -> Class {
        T::classify(self)
    }

    fn as_container(&self) -> Option<&(dyn Error + 'static)> {
        T::as_container(self)
    }
}

/// Implements `Classify` for the `Box` of a type that has it. One implementation for every `Box`
/// would overlap with the one that covers anyhow's error, as far as the compiler can tell.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __classify_box {
    ($error:ty $(, [$($parameters:tt)*] $($bounds:tt)*)?) => {
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl $($($parameters)*)? $crate::Classify for $crate::__private::Box<$error>
        $($($bounds)*)?
        {
            fn classify(&self) -> $crate::classify::Class {
                <$error as $crate::Classify>::classify(self)
            }
        }
    };
}

/// Without `std` there is no `Box`.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __classify_box {
    ($($anything:tt)*) => {};
}

__classify_box!(Aborted);

/// What the derive takes as a hint. Not public API.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a hint must be a `Duration` or an `Option<Duration>`, not `{Self}`",
    label = "change this type, or implement `Classify` by hand with `Class::with_hint`"
)]
pub trait Hint {
    fn get(&self) -> Option<Duration>;
}

#[diagnostic::do_not_recommend]
impl<T: Copy + Into<Option<Duration>>> Hint for T {
    fn get(&self) -> Option<Duration> {
        (*self).into()
    }
}
