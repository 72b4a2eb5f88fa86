//! The signature of each option that takes a function. Passing a closure through one of these
//! lets it leave out its argument's type.

use core::time::Duration;

use crate::outcome::Shape;
use crate::{Aborted, GiveUpEvent, Outcome, RetryEvent};

macro_rules! signatures {
    ($Fn:ident) => {
        use super::{Aborted, Duration, GiveUpEvent, Outcome, RetryEvent, Shape};

        signatures! {
            when<V>: $Fn(&R::Error) -> V;
            when_ok<V>: $Fn(&R::Value) -> V;
            on_retry<O>: $Fn(&RetryEvent<'_, R::Error>) -> O;
            on_retry_ok<O>: $Fn(&RetryEvent<'_, R::Error>, &R::Value) -> O;
            map_abort<>: $Fn(Aborted) -> R::Error;
            sleep<W>: $Fn(Duration) -> W;
            on_give_up<O>: FnOnce(&GiveUpEvent<'_, R::Error>) -> O;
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

/// What a hook may return. The output is a parameter, so that the one impl can still infer it.
#[diagnostic::on_unimplemented(
    message = "a hook must return nothing, not `{Output}`; to await a future, write `async` before the closure, as in `async |_| refresh().await`",
    label = "nothing would await or use what this returns"
)]
pub trait HookOutput<Output> {}

#[diagnostic::do_not_recommend]
impl HookOutput<()> for () {}

/// What a hook returned.
pub struct Returned<Output>(pub Output);

impl<Output> Returned<Output> {
    /// The compiler's own advice would be a `;`, which leaves a future unrun. As a method's, this
    /// bound is checked only once the output is known.
    #[inline]
    pub fn must_be_nothing(self)
    where
        (): HookOutput<Output>,
    {
    }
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

/// The one place that checks that an async `sleep` gives a future.
#[inline]
pub fn async_sleep<W: Future, F: FnOnce(Duration) -> W>(
    sleep: F,
) -> <W::Output as Gate>::Passed<F> {
    W::Output::pass(sleep)
}
