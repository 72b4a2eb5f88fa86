//! The signature of each option that takes a function. Passing a closure through one of these
//! lets it leave out its argument's type.

use core::time::Duration;

use crate::outcome::Shape;
use crate::{Aborted, GiveUpEvent, Outcome, RetryEvent, Slept};

macro_rules! signatures {
    ($Fn:ident) => {
        use super::{Aborted, Duration, GiveUpEvent, Outcome, RetryEvent, Shape};

        signatures! {
            when<V>: $Fn(&R::Error) -> V;
            when_ok<V>: $Fn(&R::Value) -> V;
            on_retry<>: $Fn(&RetryEvent<'_, R::Error>);
            on_retry_ok<>: $Fn(&RetryEvent<'_, R::Error>, &R::Value);
            map_abort<>: $Fn(Aborted) -> R::Error;
            sleep<W>: $Fn(Duration) -> W;
            on_give_up<>: FnOnce(&GiveUpEvent<'_, R::Error>);
            fallback<>: FnOnce(R::Error) -> R;
        }
    };
    ($($option:ident<$($output:ident)?>: $function:path;)*) => {$(
        #[doc = concat!("The signature of `", stringify!($option), "`.")]
        #[inline]
        pub fn $option<R: Outcome, $($output,)? F: $function>(_: Shape<R>, function: F) -> F {
            function
        }
    )*};
}

/// For a closure that is built afresh at each use, and so may return what it borrows.
pub mod fresh {
    signatures!(FnOnce);
}

/// For a function that is evaluated once and kept for the call.
pub mod kept {
    signatures!(FnMut);
}

/// Hands a value on once `Self` is known. See [`shape`](crate::outcome::shape) for why.
pub trait Gate {
    type Passed<T>;

    fn pass<T>(value: T) -> Self::Passed<T>;
}

impl<Known> Gate for Known {
    type Passed<T> = (T,);

    #[inline]
    fn pass<T>(value: T) -> (T,) {
        (value,)
    }
}

/// The one place where an async `sleep` is checked.
#[inline]
pub fn async_sleep<W: Future<Output: Slept>, F: FnOnce(Duration) -> W>(
    sleep: F,
) -> <W::Output as Gate>::Passed<F> {
    W::Output::pass(sleep)
}
