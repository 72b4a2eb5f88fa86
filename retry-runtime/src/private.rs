//! All that generated code names. Not public API: the attribute is pinned to this exact version.

pub use core::any::type_name_of_val;
pub use core::clone::Clone;
pub use core::future::poll_fn;
pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};
pub use core::time::Duration;

pub use crate::call::attempt::Unwatched;
pub use crate::call::callback::{async_sleep, fresh, kept};
pub use crate::call::capture::{Owned, on_worker, pin_output, run_once, touch};
pub use crate::call::outcome::{abort_by, abort_by_from, needs_error, never_aborts, shape};
pub use crate::call::state::{Call, NoLimits, stopwatch};
pub use crate::schedule::random::Seeded;
pub use crate::time::own_sleep::{own_pause, own_sleep, sleep_with};

#[cfg(feature = "std")]
pub use {
    crate::call::admission::Admission,
    crate::call::hedge::{Race, Turn},
    crate::call::limits::Limits,
    crate::call::maybe::{Absent, Present},
    crate::call::timing::{Timing, timeout},
    crate::guard::{borrow_guard, share_guard},
    crate::schedule::random::ThreadRandom,
    crate::time::sleep::{pause, sleep},
    std::boxed::Box,
    std::sync::Arc,
};

/// Takes a policy from whatever derefs to one.
#[inline]
pub const fn as_policy(policy: &crate::Policy) -> &crate::Policy {
    policy
}

/// Borrows a guard from whatever derefs to it. As an argument, a temporary cannot last the call.
#[inline]
pub const fn guard<G>(guard: &G) -> &G {
    guard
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
    message = "this `{Self}` could be a new guard for each call, protecting nothing; name a `static`, a field or an argument, or call a function that returns a reference"
)]
pub trait Reference {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for &T {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference for &mut T {}

/// Refuses a guard that a function returns by value. The tuple keeps the type that the caller
/// expects from deciding `R`.
#[inline]
pub const fn returned_guard<R: Reference>(guard: R) -> (R,) {
    (guard,)
}

/// Expands to its second argument, or without `std` to a compile error that says the first.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_std {
    ($message:literal, $code:tt) => {
        $code
    };
}

/// Expands to its second argument, or without `std` to a compile error that says the first.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_std {
    ($message:literal, $code:tt) => {
        ::core::compile_error!($message)
    };
}

/// The built-in blocking sleep, or a compile error where no thread can sleep.
#[cfg(not(all(target_family = "wasm", target_os = "unknown", not(target_feature = "atomics"))))]
#[doc(hidden)]
#[macro_export]
macro_rules! __blocking_sleep {
    () => {
        $crate::__private::sleep
    };
}

/// The built-in blocking sleep, or a compile error where no thread can sleep.
#[cfg(all(target_family = "wasm", target_os = "unknown", not(target_feature = "atomics")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __blocking_sleep {
    () => {
        ::core::compile_error!(
            "a browser cannot block between attempts; make this an `async fn`, or add `sleep = ..`"
        )
    };
}
