//! A dependency as one guard of a call: its time limits, the guards that are set by hand, and what
//! is learnt in place of the others.

use core::task::Waker;
use core::time::Duration;
use std::borrow::Cow;
use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

use super::core::DependencyCore;
use super::fixed::{self, Fixed};
use super::hold::{Hedging, Learner};
use super::target::{State, Target};
use crate::guard::facts::{Facts, Role, Setup, Terms};
use crate::guard::healthy_time::HealthyTime;
use crate::guard::kind;
use crate::guard::protocol::{Guard, Health, Repeat, Turn};
use crate::guard::shared::Hold;
use crate::nanos::Nanos;
use crate::scope::Claim;
use crate::time::deadline::Deadline;
use crate::{Aborted, Policy, Reason};

/// The `via` option. A builder may keep it for long, so it reads the settings only in `set_up`.
pub struct Via<'d> {
    core: Cow<'d, Arc<DependencyCore>>,
    keyed: Option<Arc<Target>>,
    deadline: Nanos,
    timeout: Option<Nanos>,
    /// Both are `None` until the call is set up.
    guards: (Option<fixed::Guards>, Option<Learner<'d>>),
}

/// Goes through the dependency that is held, if one is.
#[inline]
#[must_use]
pub fn via(held: Option<Hold<'_, DependencyCore>>) -> Option<Via<'_>> {
    held.map(|held| Via {
        core: held.core,
        keyed: None,
        deadline: 0,
        timeout: None,
        guards: (None, None),
    })
}

/// What the `key` option takes.
#[diagnostic::on_unimplemented(
    message = "a `key` must be text, and `{Self}` is not",
    label = "this must be `AsRef<str>`",
    note = "write `x.to_string()`, or `x.unwrap_or_default()` for an `Option`"
)]
pub trait Text {
    fn text(&self) -> &str;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str> + ?Sized> Text for T {
    #[inline]
    fn text(&self) -> &str {
        self.as_ref()
    }
}

/// The `key` option.
#[inline]
pub fn set_key(guards: &mut impl Guard, key: &(impl Text + ?Sized)) {
    guards.set_key(key.text());
}

/// Asks the dependency among `guards` for its policy, and for the delay of a hedge if that is
/// wanted. If there is none, the policy is the default and the delay never ends.
#[inline]
pub fn set_up(guards: &mut impl Guard, wants_hedge: bool) -> Setup {
    let mut terms = Terms::default();
    guards.describe(&mut terms);
    let mut setup =
        Setup { named: terms.named, wants_hedge, policy: Policy::DEFAULT, hedge: Duration::MAX };
    guards.set_up(&mut setup);
    setup
}

/// The clone is for another call, so it has not been set up.
impl Clone for Via<'_> {
    fn clone(&self) -> Self {
        Self { core: self.core.clone(), keyed: self.keyed.clone(), guards: (None, None), ..*self }
    }
}

macro_rules! pass_on {
    ($(fn $question:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        #[inline]
        fn $question(&mut self, $($argument: $type),*) -> $answer {
            self.guards.$question($($argument),*)
        }
    )*};
}

impl Guard for Via<'_> {
    type Kind = kind::Via;
    const ROLE: Option<Role> = Some(Role::Via);

    #[inline]
    fn set_key(&mut self, key: &str) {
        self.keyed = Some(self.core.target(key));
    }

    #[inline]
    fn set_up(&mut self, setup: &mut Setup) {
        if self.guards.1.is_some() {
            return;
        }
        let target = match (self.keyed.take(), &self.core) {
            (Some(keyed), _) => Cow::Owned(keyed),
            (None, Cow::Borrowed(core)) => Cow::Borrowed(&core.unkeyed),
            (None, Cow::Owned(core)) => Cow::Owned(Arc::clone(&core.unkeyed)),
        };
        let state = target.lock();
        let State { learnt, fixed: fixed @ Fixed { deadline, .. } } = &*state;
        (self.deadline, self.timeout) = (*deadline, fixed.timeout);
        setup.policy = fixed.policy;
        if setup.wants_hedge {
            setup.hedge =
                Duration::from_nanos(fixed.hedge.unwrap_or(learnt.hedge.delay(*deadline)));
        }
        let mut terms = Terms { named: setup.named, ..Terms::default() };
        if fixed.has_guards() {
            let by_hand = self.guards.0.insert(fixed.guards());
            for role in [Role::Breaker, Role::Budget, Role::Bulkhead, Role::RateLimit] {
                if setup.named.has(role) {
                    by_hand.give_way(role);
                }
            }
            by_hand.describe(&mut terms);
        }
        drop(state);
        let hedging = if setup.wants_hedge { Hedging::Waiting } else { Hedging::NotOurs };
        self.guards.1 = Some(Learner::new(target, self.deadline, terms.named, hedging));
    }

    /// A limit that the call names wins, whether it was described earlier or will be later.
    #[inline]
    fn describe(&self, terms: &mut Terms) {
        terms.timeout = terms.timeout.or(self.timeout);
        terms.deadline.get_or_insert(Deadline::After(Duration::from_nanos(self.deadline)));
    }

    #[inline]
    fn healthy_times(&self, visit: &mut impl FnMut(&HealthyTime)) {
        self.guards.healthy_times(visit);
    }

    #[inline]
    fn key(&self) -> Option<Arc<str>> {
        self.guards.1.as_ref()?.target.report.key.clone()
    }

    pass_on! {
        fn admit(call: &mut Facts<'_>) -> Result<(), Aborted>;
        fn enter(call: &mut Facts<'_>, waker: Option<&Waker>) -> Turn;
        fn pace(call: &mut Facts<'_>, waker: Option<&Waker>) -> Turn;
        fn record(call: &mut Facts<'_>, health: Health) -> ();
        fn may_retry(call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason>;
        fn pay(call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason>;
        fn finish(call: &mut Facts<'_>, succeeded: bool) -> ();
        fn release(call: &mut Facts<'_>) -> ();
        fn leave_with_worker(kept: &mut Vec<Box<dyn Send>>) -> ();
        fn claims(visit: &mut impl FnMut(&mut Claim)) -> ();
    }
}
