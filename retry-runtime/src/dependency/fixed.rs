//! One key's copy of what is set by hand.

use core::time::Duration;
use std::borrow::Cow;
use std::sync::Arc;

use super::settings::DependencySettings;
use crate::guard::breaker::core::BreakerCore;
use crate::guard::budget::core::BudgetCore;
use crate::guard::bulkhead::core::BulkheadCore;
use crate::guard::rate_limit::core::RateLimitCore;
use crate::guard::shared::{Core, Hold};
use crate::nanos::{Nanos, Time};
use crate::schedule::part::PartPolicy;
use crate::telemetry::Label;
use crate::{BreakerState, Policy};

#[derive(Clone)]
pub(super) struct Fixed {
    pub deadline: Nanos,
    pub timeout: Option<Nanos>,
    pub hedge: Option<Nanos>,
    pub policy: Policy,
    breaker: Option<Arc<BreakerCore>>,
    budget: Option<Arc<BudgetCore>>,
    bulkhead: Option<Arc<BulkheadCore>>,
    rate_limit: Option<Arc<RateLimitCore>>,
}

type Held<C> = Option<Hold<'static, C>>;
pub(super) type Guards =
    ((Held<BreakerCore>, Held<BudgetCore>), (Held<BulkheadCore>, Held<RateLimitCore>));

/// The waits of a dependency with no policy. They start short enough to hide a stray failure, and
/// stay short enough for several attempts to fit in the deadline.
fn waits_within(deadline: Nanos) -> Policy {
    let deadline = Duration::from_nanos(deadline);
    Policy::from_base(deadline / 50).with_cap(deadline / 4).with_unlimited_attempts()
}

impl Fixed {
    /// The guards of `old` are kept, with their state, if the settings still have them.
    pub fn new(
        name: &'static str,
        deadline: Nanos,
        settings: &DependencySettings,
        old: Option<Self>,
    ) -> Self {
        let deadline = settings.deadline.unwrap_or(deadline);
        let (breaker, budget, bulkhead, rate_limit) = old
            .map(|old| (old.breaker, old.budget, old.bulkhead, old.rate_limit))
            .unwrap_or_default();
        Self {
            deadline,
            timeout: settings.timeout,
            hedge: settings.hedge,
            policy: settings.policy.unwrap_or(PartPolicy::NONE).or(waits_within(deadline)),
            breaker: renew(name, breaker, settings.breaker.as_ref()),
            budget: renew(name, budget, settings.budget.as_ref()),
            bulkhead: renew(name, bulkhead, settings.bulkhead.as_ref()),
            rate_limit: renew(name, rate_limit, settings.rate_limit.as_ref()),
        }
    }

    #[inline]
    pub fn has_guards(&self) -> bool {
        let Self { breaker, budget, bulkhead, rate_limit, .. } = self;
        breaker.is_some() || budget.is_some() || bulkhead.is_some() || rate_limit.is_some()
    }

    pub fn guards(&self) -> Guards {
        let Self { breaker, budget, bulkhead, rate_limit, .. } = self;
        (
            (hold(breaker.as_ref()), hold(budget.as_ref())),
            (hold(bulkhead.as_ref()), hold(rate_limit.as_ref())),
        )
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        let labels = [
            self.breaker.as_deref().map(Core::label),
            self.budget.as_deref().map(Core::label),
            self.bulkhead.as_deref().map(Core::label),
            self.rate_limit.as_deref().map(Core::label),
        ];
        labels.into_iter().flatten()
    }

    pub fn is_breaker_closed(&self) -> bool {
        self.breaker.as_ref().is_none_or(|breaker| breaker.state() == BreakerState::Closed)
    }

    /// Whether new guards would behave as these do.
    pub fn is_as_new(&self, now: Time) -> bool {
        self.is_breaker_closed()
            && self.budget.as_ref().is_none_or(|budget| budget.is_full())
            && self.bulkhead.as_ref().is_none_or(|bulkhead| Arc::strong_count(bulkhead) == 1)
            && self.rate_limit.as_ref().is_none_or(|limit| limit.has_turn(now, now, now))
    }
}

fn renew<C: Core>(
    name: &'static str,
    old: Option<Arc<C>>,
    settings: Option<&C::Settings>,
) -> Option<Arc<C>> {
    let settings = settings?;
    let core = old.unwrap_or_else(|| Arc::new(C::new(settings)));
    core.reconfigure(settings);
    core.label().rename(Some(name));
    Some(core)
}

#[inline]
fn hold<C: Core>(core: Option<&Arc<C>>) -> Held<C> {
    core.map(|core| Hold::new(Cow::Owned(Arc::clone(core))))
}
