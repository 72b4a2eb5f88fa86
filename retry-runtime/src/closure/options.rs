//! What the builder's type says about its guards and its sleep.

use core::time::Duration;

use crate::call::admission::Admits;
use crate::call::guarded::Guarded;
use crate::call::supervisor::{Started, Unguarded};
use crate::guard::kind::{Kind, No, Yes};
use crate::guard::protocol::Guard;
use crate::nanos::Nanos;
use crate::plan::Plan;
use crate::time::own_sleep::{Wait, Yielding, own_pause};
use crate::time::sleep::{Alarm, block};
use crate::{Slept, Woke};

/// A builder's time limits and guards: `()`, or the earlier ones paired with the latest.
pub trait Guards: Guard {
    type Supervisor<'p>: Admits;

    fn supervise<'p>(self, plan: &'p Plan<'p>) -> Self::Supervisor<'p>;
}

impl Guards for () {
    type Supervisor<'p> = Unguarded<'p, Started>;

    #[inline]
    fn supervise<'p>(self, plan: &'p Plan<'p>) -> Unguarded<'p, Started> {
        Unguarded(plan, Started::default())
    }
}

impl<A: Guard, B: Guard> Guards for (A, B) {
    type Supervisor<'p> = Guarded<'p, Self>;

    #[inline]
    fn supervise<'p>(self, plan: &'p Plan<'p>) -> Guarded<'p, Self> {
        Guarded::new(self, plan)
    }
}

pub type HasTimeout<G> = <<G as Guard>::Kind as Kind>::HasTimeout;
pub type BoundsWorkers<G> = <<G as Guard>::Kind as Kind>::BoundsWorkers;

/// A missing `timeout`, which is all that a blocking closure without its attempt can honour.
#[diagnostic::on_unimplemented(
    message = "a blocking closure cannot be interrupted, so `timeout` would do nothing here",
    label = "this closure is not told its time limit",
    note = "use `run_with` and give `attempt.remaining()` to the socket, or use `run_isolated`"
)]
pub trait NoTimeout {}

#[diagnostic::do_not_recommend]
impl NoTimeout for No {}

/// A `bulkhead`, which bounds the worker threads of isolated attempts.
#[diagnostic::on_unimplemented(
    message = "`run_isolated` needs a bulkhead, so that abandoned worker threads are bounded",
    label = "nothing bounds these workers",
    note = "add `.bulkhead(&SLOTS)`"
)]
pub trait HasBulkhead {}

#[diagnostic::do_not_recommend]
impl HasBulkhead for Yes {}

/// The built-in sleep.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn;

/// A missing `sleep`, as a hedged call needs.
#[diagnostic::on_unimplemented(
    message = "a hedged call waits beside running attempts, on the built-in timer",
    label = "this cannot use the builder's `sleep`",
    note = "remove `.sleep(..)`"
)]
pub trait NoSleep {}

#[diagnostic::do_not_recommend]
impl NoSleep for BuiltIn {}

/// The user's sleep.
#[derive(Clone, Copy)]
pub struct Own<F>(pub(super) F);

/// The sleep of a blocking call.
pub trait Sleep {
    type Woke: Woke;

    fn sleep(&mut self, wait: Duration) -> Self::Woke;
}

impl Sleep for BuiltIn {
    type Woke = ();

    #[inline]
    fn sleep(&mut self, wait: Duration) {
        block(wait);
    }
}

impl<W: Woke, F: FnMut(Duration) -> W> Sleep for Own<F> {
    type Woke = W;

    #[inline]
    fn sleep(&mut self, wait: Duration) -> W {
        self.0(wait)
    }
}

/// The sleep of an async call.
pub trait Pause {
    type Wait: Wait;

    fn pause(&mut self, wait: Nanos) -> Self::Wait;
}

impl Pause for BuiltIn {
    type Wait = Alarm;

    #[inline]
    fn pause(&mut self, wait: Nanos) -> Alarm {
        Alarm::after(wait)
    }
}

impl<W: Future<Output: Slept>, F: FnMut(Duration) -> W> Pause for Own<F> {
    type Wait = Yielding<W>;

    #[inline]
    fn pause(&mut self, wait: Nanos) -> Yielding<W> {
        own_pause(&mut self.0)(wait)
    }
}
