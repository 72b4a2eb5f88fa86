//! All that generated code names. Not public API: the attribute is pinned to this exact version.

pub(crate) mod callback;
mod capture;
#[cfg(feature = "std")]
mod limits;
mod marking;

pub use core::clone::Clone;
pub use core::ops::ControlFlow::{Break, Continue};
pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};
pub use core::time::Duration;

pub use self::callback::{Returned, async_sleep, fresh, kept};
pub use self::capture::{Owned, pin_output, touch};
pub use self::marking::MarkError;
pub use crate::call::steps::Call;
pub use crate::call::supervisor::{Started, Unguarded};
pub use crate::outcome::{Shape, needs_error, shape};
pub use crate::plan::{Name, Plan};
pub use crate::schedule::random::Seeded;
pub use crate::time::own_sleep::{own_pause, sleep_for};

#[cfg(feature = "std")]
pub use {
    self::limits::{guard, returned_guard, static_guard, timeout},
    crate::call::abort::abort_by,
    crate::call::guarded::Guarded,
    crate::call::hedge::Race,
    crate::dependency::via::{set_key, set_up, via},
    crate::guard::kind::{No, Yes},
    crate::guard::shared::{Place, borrow_guard, share_guard},
    crate::guard::time_limits::{Detached, LiteralDeadline},
    crate::schedule::random::ThreadRandom,
    crate::time::sleep::{Alarm, block},
    std::boxed::Box,
    std::sync::Arc,
};

/// Takes a policy from whatever derefs to one.
#[inline]
pub const fn as_policy(policy: &crate::Policy) -> &crate::Policy {
    policy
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
        $crate::__private::block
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
