//! The options that only say how long a call may take.

use core::time::Duration;

use super::facts::{Role, Terms};
use super::kind;
use super::protocol::Guard;
use crate::nanos::{NEVER, Nanos, nanos};
use crate::time::deadline::Deadline;

/// The `timeout` option.
#[derive(Clone, Copy)]
pub struct Timeout(Nanos);

impl Timeout {
    #[inline]
    pub(crate) fn new(limit: Duration) -> Self {
        Self(nanos(limit).min(NEVER - 1))
    }
}

impl Guard for Timeout {
    type Kind = kind::Timeout;
    const ROLE: Option<Role> = Some(Role::Timeout);

    #[inline]
    fn describe(&self, terms: &mut Terms) {
        terms.timeout = Some(self.0);
    }
}

impl Guard for Deadline {
    type Kind = kind::Deadline;
    const ROLE: Option<Role> = Some(Role::Deadline);

    #[inline]
    fn describe(&self, terms: &mut Terms) {
        terms.deadline = Some(*self);
    }
}

/// A `deadline` that is written out in the attribute, which has checked that it is above zero.
pub struct LiteralDeadline(pub Duration);

impl Guard for LiteralDeadline {
    type Kind = kind::LiteralDeadline;

    #[inline]
    fn describe(&self, terms: &mut Terms) {
        terms.deadline = Some(Deadline::After(self.0));
    }
}

/// The `detached` option.
#[derive(Clone, Copy)]
pub struct Detached;

impl Guard for Detached {
    type Kind = kind::Quiet;

    #[inline]
    fn describe(&self, terms: &mut Terms) {
        terms.is_detached = true;
    }
}
