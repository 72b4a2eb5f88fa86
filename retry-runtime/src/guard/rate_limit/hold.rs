//! A rate limit's answers to a call.

use core::task::Waker;
use core::time::Duration;

use super::core::{Answer, RateLimitCore};
use crate::guard::facts::{Facts, Role};
use crate::guard::healthy_time::HealthyTime;
use crate::guard::kind;
use crate::guard::protocol::{Guard, Health, Repeat, Turn};
use crate::guard::shared::{Core, Hold};
use crate::nanos::after;
use crate::{Aborted, Reason};

impl Guard for Hold<'_, RateLimitCore> {
    type Kind = kind::Refusing;
    const ROLE: Option<Role> = Some(Role::RateLimit);

    #[inline]
    fn pace(&mut self, call: &mut Facts<'_>, waker: Option<&Waker>) -> Turn {
        if self.core.label().is_first_use(call.plan) {
            self.core.report();
        }
        let now = call.now();
        if self.standing.is_none() && self.core.try_take(now) {
            return Turn::Go;
        }
        let Some(waker) = waker else { return Turn::At(now) };
        match self.core.ask(&mut self.standing, now, call.latest_start() - 1, waker) {
            Answer::Go => Turn::Go,
            Answer::AskAt(time) => Turn::At(time),
            Answer::TooLate(turn) => {
                self.core.label().refusing(Reason::RateLimit, || now);
                let retry_after = Duration::from_nanos(turn - now);
                Turn::Refused(Aborted::RateLimited { retry_after, started: call.has_started })
            }
        }
    }

    #[inline]
    fn record(&mut self, call: &mut Facts<'_>, health: Health) {
        if let Health::Throttled(hint @ 1..) = health {
            self.core.hold_until(after(call.now(), hint));
        }
    }

    /// A retry that has no hope of a turn is refused now, while the caller can have its own error.
    fn may_retry(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason> {
        let (now, latest) = (
            call.now(),
            call.limit().saturating_sub(self.core.healthy_time.get()).saturating_sub(1),
        );
        self.core
            .has_turn(now, after(now, repeat.wait), latest)
            .then_some(())
            .ok_or(Reason::RateLimit)
    }

    #[inline]
    fn release(&mut self, _: &mut Facts<'_>) {
        if let Some(waiter) = self.standing.take() {
            self.core.leave(waiter);
        }
    }

    #[inline]
    fn healthy_times(&self, visit: &mut impl FnMut(&HealthyTime)) {
        visit(&self.core.healthy_time);
    }
}
