//! What the attribute makes of `a.permanent(value)` when a `?` or a method follows it.
//!
//! An inherent method is chosen before a trait's, so a `Result` or an `Option` marks the attempt
//! only if it is a failure, and any other value is taken for an error.

use crate::Attempt;

pub struct Marking<'a, T>(&'a Attempt, T);

impl Attempt {
    #[doc(hidden)]
    #[inline]
    pub const fn __permanent<T>(&self, value: T) -> Marking<'_, T> {
        Marking(self, value)
    }
}

impl<T, E> Marking<'_, Result<T, E>> {
    #[inline]
    pub fn __mark(self) -> Result<T, E> {
        self.1.map_err(|error| self.0.permanent(error))
    }
}

impl<T> Marking<'_, Option<T>> {
    #[inline]
    pub fn __mark(self) -> Option<T> {
        self.1.or_else(|| self.0.permanent(None))
    }
}

pub trait MarkError<E> {
    fn __mark(self) -> E;
}

impl<E> MarkError<E> for Marking<'_, E> {
    #[inline]
    fn __mark(self) -> E {
        self.0.permanent(self.1)
    }
}
