//! Checks on the options that name a time limit or a guard, which put each error on its option.

use core::time::Duration;
use std::rc::Rc;
use std::sync::Arc;

use crate::guard::shared::Shared;
use crate::guard::time_limits::Timeout;

/// What `timeout` accepts: a `Duration`, or an `Option` of one.
#[diagnostic::on_unimplemented(
    message = "a timeout is a `Duration` or an `Option` of one, not `{Self}`"
)]
pub trait IntoTimeout: Into<Option<Duration>> {}

#[diagnostic::do_not_recommend]
impl IntoTimeout for Duration {}
#[diagnostic::do_not_recommend]
impl IntoTimeout for Option<Duration> {}

#[inline]
pub fn timeout(limit: impl IntoTimeout) -> Option<Timeout> {
    limit.into().map(Timeout::new)
}

/// Checks the kind of a guard, and finds its core.
#[inline]
#[must_use]
pub fn guard<G: Shared>(guard: Option<&G>) -> Option<&Arc<G::Core>> {
    guard.map(G::core)
}

/// Refuses a `const`. The compiler's error quotes the line with the bound, comment and all.
#[inline]
pub const fn static_guard<Borrow>(guard: Borrow) -> Borrow
where
    Borrow: 'static, // A `const` is a new guard for each call, protecting nothing. Write `static`.
{
    guard
}

/// What a function that gives a guard may return.
#[diagnostic::on_unimplemented(
    message = "this `{Self}` could be a new guard for each call, protecting nothing; name a `static`, a field or an argument, or call a function that returns a reference or an `Arc`"
)]
pub trait Reference {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for &T {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for &mut T {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for Arc<T> {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for Rc<T> {}
#[diagnostic::do_not_recommend]
impl<T: Reference> Reference for Option<T> {}

/// Refuses a guard that a function returns by value.
#[inline]
pub const fn returned_guard<R: Reference>(guard: R) -> R {
    guard
}
