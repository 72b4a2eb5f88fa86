//! The types that a retried function can return.

use core::convert::Infallible;
use core::marker::PhantomData;

/// What can be retried: a `Result` or an `Option`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "a retried function must return `Result` or `Option`, not `{Self}`",
    label = "nothing in this type says that an attempt failed",
    note = "return a `Result`; to repeat until a value is right, add `when_ok`",
    note = "to retry a future, write an `async fn` or call `run_async`"
)]
pub trait Outcome: Sized + sealed::Sealed {
    /// What a success holds.
    type Value;
    /// What a failure holds: `Infallible` for an `Option`.
    type Error;

    #[doc(hidden)]
    type Checked;
    #[doc(hidden)]
    const CHECKED: Self::Checked;
    #[doc(hidden)]
    fn value(&self) -> Option<&Self::Value>;
    #[doc(hidden)]
    fn error(&self) -> Option<&Self::Error>;
    #[doc(hidden)]
    fn from_error(error: Self::Error) -> Self;
    #[doc(hidden)]
    fn into_error(self) -> Result<Self::Error, Self>;
}

mod sealed {
    pub trait Sealed {}
    impl<T, E> Sealed for Result<T, E> {}
    impl<T> Sealed for Option<T> {}
}

#[diagnostic::do_not_recommend]
impl<T, E> Outcome for Result<T, E> {
    type Value = T;
    type Error = E;
    type Checked = (Shape<Self>,);
    const CHECKED: Self::Checked = (Shape::NEW,);

    #[inline]
    fn value(&self) -> Option<&T> {
        self.as_ref().ok()
    }

    #[inline]
    fn error(&self) -> Option<&E> {
        self.as_ref().err()
    }

    #[inline]
    fn from_error(error: E) -> Self {
        Err(error)
    }

    #[inline]
    fn into_error(self) -> Result<E, Self> {
        self.map_or_else(Ok, |value| Err(Ok(value)))
    }
}

#[diagnostic::do_not_recommend]
impl<T> Outcome for Option<T> {
    type Value = T;
    type Error = Infallible;
    type Checked = (Shape<Self>,);
    const CHECKED: Self::Checked = (Shape::NEW,);

    #[inline]
    fn value(&self) -> Option<&T> {
        self.as_ref()
    }

    #[inline]
    fn error(&self) -> Option<&Infallible> {
        None
    }

    fn from_error(error: Infallible) -> Self {
        match error {}
    }

    #[inline]
    fn into_error(self) -> Result<Infallible, Self> {
        Err(self)
    }
}

/// Carries a function's return type to wherever the expansion needs it inferred.
pub struct Shape<R>(PhantomData<fn(R) -> R>);

impl<R> Shape<R> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);

    /// Gives the value back. After a wrong return type it has no type either: see [`shape`].
    #[inline]
    pub fn pass<T>(self, value: T) -> T {
        value
    }
}

impl<R> Clone for Shape<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Shape<R> {}

/// The one place where a return type is checked. Generated code takes `.0` of this: for a wrong
/// type that has no type at all, which silences the errors that would follow. Returning
/// `R::Checked` by that name would report a wrong type a second time, on the call.
#[inline]
#[must_use]
pub const fn shape<R: Outcome<Checked = C>, C>() -> C {
    R::CHECKED
}

/// Return types that hold an error.
#[diagnostic::on_unimplemented(
    message = "this option needs a function that returns `Result`, not `{Self}`",
    label = "an `Option` has no error to work on; return a `Result`, or remove this option"
)]
pub trait HasError {}

#[diagnostic::do_not_recommend]
impl<T, E> HasError for Result<T, E> {}

/// Refuses an option that makes no sense on an `Option`.
#[inline]
pub fn needs_error<R: HasError>(_: Shape<R>) {}
