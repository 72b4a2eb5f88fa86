//! The builder's classifiers and hooks, as layers: each answers for its own option and passes
//! the others inward, so that all of them take one type parameter.

use super::otherwise::{Otherwise, RetryAll, Rule, Unused};
use crate::{GiveUpEvent, IntoVerdict, Outcome, RetryEvent, Verdict};

/// The classifiers and hooks of a call that returns `R`. `O` judges errors if no layer does.
#[diagnostic::on_unimplemented(
    message = "this builder's classifiers and hooks do not fit a closure that returns `{R}`",
    note = "`when` and `fallback` take the error of a `Result`, and `when_ok` its value",
    note = "with `via` and no `when`, the error must implement `Classify`"
)]
pub trait Hooks<R: Outcome, O = RetryAll> {
    type InnerRule;
    type Inner: Hooks<R, Self::InnerRule>;

    const HAS_WHEN: bool = Self::Inner::HAS_WHEN;
    const HAS_WHEN_OK: bool = Self::Inner::HAS_WHEN_OK;
    const HAS_ON_RETRY: bool = Self::Inner::HAS_ON_RETRY;

    fn inner(&mut self) -> &mut Self::Inner;

    #[inline]
    fn when(&mut self, error: &R::Error) -> Verdict {
        self.inner().when(error)
    }

    /// The verdict for work that is known to be idempotent, if errors are judged by `Classify`.
    #[inline]
    fn when_idempotent(&mut self, error: &R::Error) -> Option<Verdict> {
        self.inner().when_idempotent(error)
    }

    #[inline]
    fn when_ok(&mut self, value: &R::Value) -> Verdict {
        self.inner().when_ok(value)
    }

    #[inline]
    fn on_retry(&mut self, event: &RetryEvent<'_, R::Error>, value: Option<&R::Value>) {
        self.inner().on_retry(event, value);
    }

    #[inline]
    fn on_give_up(&mut self, event: &GiveUpEvent<'_, R::Error>) {
        self.inner().on_give_up(event);
    }

    #[inline]
    fn fallback(&mut self, error: R::Error) -> R {
        self.inner().fallback(error)
    }

    #[inline]
    fn count(&mut self, attempts: u32) {
        self.inner().count(attempts);
    }
}

/// The innermost layer.
#[derive(Clone, Copy, Debug)]
pub struct Defaults;

impl<R: Outcome, O: Otherwise<R::Error>> Hooks<R, O> for Defaults {
    type InnerRule = O;
    type Inner = Self;

    const HAS_WHEN: bool = false;
    const HAS_WHEN_OK: bool = false;
    const HAS_ON_RETRY: bool = false;

    fn inner(&mut self) -> &mut Self {
        self
    }

    fn when(&mut self, error: &R::Error) -> Verdict {
        O::plain(error)
    }

    fn when_idempotent(&mut self, error: &R::Error) -> Option<Verdict> {
        O::idempotent(error)
    }

    fn when_ok(&mut self, _: &R::Value) -> Verdict {
        Verdict::Final
    }

    fn on_retry(&mut self, _: &RetryEvent<'_, R::Error>, _: Option<&R::Value>) {}

    fn on_give_up(&mut self, _: &GiveUpEvent<'_, R::Error>) {}

    fn fallback(&mut self, error: R::Error) -> R {
        R::from_error(error)
    }

    fn count(&mut self, _: u32) {}
}

macro_rules! layer {
    ($layer:ident($held:ty) for [$($generics:tt)*] $result:ty, over $rule:ty $(, sets $flag:ident)? { $($method:item)* }) => {
        #[derive(Clone, Copy)]
        pub struct $layer<F, H>(pub(super) F, pub(super) H);

        impl<$($generics)*, O: Rule, H: Hooks<$result, $rule>> Hooks<$result, O> for $layer<$held, H> {
            type InnerRule = $rule;
            type Inner = H;

            $(const $flag: bool = true;)?

            #[inline]
            fn inner(&mut self) -> &mut H {
                &mut self.1
            }

            $(#[inline] $method)*
        }
    };
}

layer!(When(F) for [T, E, V: IntoVerdict, F: FnMut(&E) -> V] Result<T, E>, over Unused, sets HAS_WHEN {
    fn when(&mut self, error: &E) -> Verdict {
        self.0(error).into_verdict()
    }
});

layer!(WhenOk(F) for [R: Outcome, V: IntoVerdict, F: FnMut(&R::Value) -> V] R, over O, sets HAS_WHEN_OK {
    fn when_ok(&mut self, value: &R::Value) -> Verdict {
        self.0(value).into_verdict()
    }
});

layer!(OnRetry(F) for [R: Outcome, F: FnMut(&RetryEvent<'_, R::Error>)] R, over O, sets HAS_ON_RETRY {
    fn on_retry(&mut self, event: &RetryEvent<'_, R::Error>, value: Option<&R::Value>) {
        self.1.on_retry(event, value);
        self.0(event);
    }
});

layer!(OnRetryOk(F) for [R: Outcome, F: FnMut(&RetryEvent<'_, R::Error>, &R::Value)] R, over O, sets HAS_ON_RETRY {
    fn on_retry(&mut self, event: &RetryEvent<'_, R::Error>, value: Option<&R::Value>) {
        self.1.on_retry(event, value);
        if let Some(value) = value {
            self.0(event, value);
        }
    }
});

layer!(OnGiveUp(F) for [R: Outcome, F: FnMut(&GiveUpEvent<'_, R::Error>)] R, over O {
    fn on_give_up(&mut self, event: &GiveUpEvent<'_, R::Error>) {
        self.1.on_give_up(event);
        self.0(event);
    }
});

layer!(Fallback(Option<F>) for [T, E, F: FnOnce(E) -> Result<T, E>] Result<T, E>, over O {
    fn fallback(&mut self, error: E) -> Result<T, E> {
        match self.0.take() {
            Some(fallback) => fallback(error),
            None => Err(error),
        }
    }
});

layer!(Count(&mut u32) for [R: Outcome] R, over O {
    fn count(&mut self, attempts: u32) {
        self.1.count(attempts);
        *self.0 = attempts;
    }
});

layer!(UnderVia(()) for [R: Outcome] R, over O::UnderVia {});
