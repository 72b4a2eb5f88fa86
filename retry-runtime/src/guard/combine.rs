//! The three ways to combine guards: none, one that may be missing, and two.

use core::task::Waker;
use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

use super::facts::{Facts, Role, Setup, Terms};
use super::healthy_time::HealthyTime;
use super::kind;
use super::protocol::{Guard, Health, Repeat, Turn};
use crate::scope::Claim;
use crate::{Aborted, Reason};

impl Guard for () {
    type Kind = kind::Quiet;
}

/// The answers of several guards, as one.
trait Answer: Sized {
    const YES: Self;

    fn and(self, next: impl FnOnce() -> Self) -> Self;
}

impl Answer for () {
    const YES: Self = ();

    #[inline]
    fn and(self, next: impl FnOnce()) {
        next();
    }
}

impl<E> Answer for Result<(), E> {
    const YES: Self = Ok(());

    #[inline]
    fn and(self, next: impl FnOnce() -> Self) -> Self {
        self.and_then(|()| next())
    }
}

impl Answer for Turn {
    const YES: Self = Self::Go;

    #[inline]
    fn and(self, next: impl FnOnce() -> Self) -> Self {
        self.then(next)
    }
}

/// Passes each question on, for an `Option` and for a pair.
macro_rules! pass_on {
    ($(fn $question:ident(&mut self $(, $argument:ident: $type:ty)*) -> $answer:ty;)*) => {
        impl<G: Guard> Guard for Option<G> {
            type Kind = G::Kind;
            const ROLE: Option<Role> = G::ROLE;

            #[inline]
            fn give_way(&mut self, role: Role) {
                if G::ROLE == Some(role) {
                    *self = None;
                }
            }

            #[inline]
            fn describe(&self, terms: &mut Terms) {
                if let Some(guard) = self {
                    terms.named.extend(G::ROLE);
                    guard.describe(terms);
                }
            }

            #[inline]
            fn key(&self) -> Option<Arc<str>> {
                self.as_ref()?.key()
            }

            #[inline]
            fn healthy_times(&self, visit: &mut impl FnMut(&HealthyTime)) {
                if let Some(guard) = self {
                    guard.healthy_times(visit);
                }
            }

            $(#[inline]
            fn $question(&mut self $(, $argument: $type)*) -> $answer {
                match self {
                    Some(guard) => guard.$question($($argument),*),
                    None => Answer::YES,
                }
            })*
        }

        impl<A: Guard, B: Guard> Guard for (A, B) {
            type Kind = (A::Kind, B::Kind);

            #[inline]
            fn give_way(&mut self, role: Role) {
                self.0.give_way(role);
                self.1.give_way(role);
            }

            #[inline]
            fn describe(&self, terms: &mut Terms) {
                self.0.describe(terms);
                self.1.describe(terms);
            }

            #[inline]
            fn key(&self) -> Option<Arc<str>> {
                self.0.key().or_else(|| self.1.key())
            }

            #[inline]
            fn healthy_times(&self, visit: &mut impl FnMut(&HealthyTime)) {
                self.0.healthy_times(visit);
                self.1.healthy_times(visit);
            }

            $(#[inline]
            fn $question(&mut self $(, $argument: $type)*) -> $answer {
                Answer::and(self.0.$question($($argument),*), || self.1.$question($($argument),*))
            })*
        }
    };
}

pass_on! {
    fn set_key(&mut self, key: &str) -> ();
    fn set_up(&mut self, setup: &mut Setup) -> ();
    fn admit(&mut self, call: &mut Facts<'_>) -> Result<(), Aborted>;
    fn enter(&mut self, call: &mut Facts<'_>, waker: Option<&Waker>) -> Turn;
    fn pace(&mut self, call: &mut Facts<'_>, waker: Option<&Waker>) -> Turn;
    fn record(&mut self, call: &mut Facts<'_>, health: Health) -> ();
    fn may_retry(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason>;
    fn pay(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason>;
    fn finish(&mut self, call: &mut Facts<'_>, succeeded: bool) -> ();
    fn release(&mut self, call: &mut Facts<'_>) -> ();
    fn leave_with_worker(&mut self, kept: &mut Vec<Box<dyn Send>>) -> ();
    fn claims(&mut self, visit: &mut impl FnMut(&mut Claim)) -> ();
}
