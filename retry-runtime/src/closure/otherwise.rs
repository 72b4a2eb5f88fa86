//! How a builder judges errors when it has no `when`. It is a type, so that the error needs
//! `Classify` only if that is what judges it.

use crate::{Classify, Verdict, classify};

pub trait Rule {
    /// The rule once `via` is named.
    type UnderVia: Rule;
}

pub trait Otherwise<E> {
    fn plain(_: &E) -> Verdict {
        Verdict::Retry
    }

    fn idempotent(_: &E) -> Option<Verdict> {
        None
    }
}

/// Every error is retried.
pub struct RetryAll;

impl Rule for RetryAll {
    type UnderVia = ByClassify;
}

impl<E> Otherwise<E> for RetryAll {}

/// The builder has a `when`.
pub struct Unused;

impl Rule for Unused {
    type UnderVia = Self;
}

impl<E> Otherwise<E> for Unused {}

/// A dependency has no count of attempts, and must tell an answer from a failure.
pub struct ByClassify;

impl Rule for ByClassify {
    type UnderVia = Self;
}

impl<E: Classify> Otherwise<E> for ByClassify {
    fn plain(error: &E) -> Verdict {
        classify::error(error)
    }

    fn idempotent(error: &E) -> Option<Verdict> {
        Some(classify::idempotent::error(error))
    }
}
