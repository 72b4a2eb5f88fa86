//! A breaker's answers to a call.
//!
//! The call's claim keeps nested calls from counting one failure twice. It has the number of
//! failures that they have counted for this call, and uses one for each that they meet in the
//! current attempt. So an attempt that repeats the failures of an earlier one adds none.

use core::time::Duration;

use super::circuit::{Pass, Score};
use super::core::{BreakerCore, Standing};
use crate::guard::facts::{Facts, Role, UNREAD};
use crate::guard::healthy_time::HealthyTime;
use crate::guard::kind;
use crate::guard::protocol::{Guard, Health, Repeat};
use crate::guard::shared::{Core, Hold};
use crate::nanos::{NEVER, Nanos};
use crate::scope::Claim;
use crate::{Aborted, Policy, Reason};

/// What the claim of a probe has. Its nested calls are let in, and only its own result counts.
const PROBING: u32 = u32::MAX;

impl Guard for Hold<'_, BreakerCore> {
    type Kind = kind::Refusing;
    const ROLE: Option<Role> = Some(Role::Breaker);

    #[inline]
    fn admit(&mut self, call: &mut Facts<'_>) -> Result<(), Aborted> {
        if self.core.label().is_first_use(call.plan) {
            self.core.report();
        }
        let summary = self.core.summary();
        if summary.is_untimed() && self.standing.score.is_none() {
            self.standing.pass = Pass { generation: summary.generation(), is_probe: false };
            self.standing.score = Some(Score::Neither);
            return Ok(());
        }
        self.admit_slowly(call).map_err(|left| Aborted::Open {
            retry_after: Duration::from_nanos(left),
            started: call.has_started,
        })
    }

    #[inline]
    fn record(&mut self, call: &mut Facts<'_>, health: Health) {
        let Some(score) = &mut self.standing.score else { return };
        *score = match health {
            _ if is_too_slow(&self.core, call) => Score::Failed,
            // Work that moves forward shows that the dependency is up.
            Health::Failed if call.attempt.has_progressed => Score::Healthy,
            Health::Healthy => Score::Healthy,
            Health::Failed => Score::Failed,
            Health::Throttled(_) | Health::Unknown => Score::Neither,
            // The last attempt that finished still speaks for the call.
            Health::CutShort => *score,
        };
        // A hedged attempt may repeat these failures, though no retry follows this one.
        if health != Health::Healthy {
            self.claim.used = 0;
        }
        // An endless call is counted attempt by attempt, once it has had a probe's usual retries.
        if health != Health::Healthy && call.is_endless() {
            let has_retries = Policy::DEFAULT.allows_more_than(call.attempt.number);
            if !(call.is_probe && has_retries) {
                self.count(call);
                (self.claim.has, call.is_probe) = (0, false);
            }
        }
    }

    fn may_retry(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason> {
        if repeat.verdict.is_some() {
            self.claim.used = 0;
        } else if call.is_probe {
            // A dependency that may still be down gets no hedge.
            return Err(Reason::BreakerOpen);
        }
        Ok(())
    }

    #[inline]
    fn finish(&mut self, call: &mut Facts<'_>, _: bool) {
        if self.standing.score == Some(Score::Failed) || !self.core.summary().is_at_rest() {
            self.count(call);
        }
    }

    #[inline]
    fn claims(&mut self, visit: &mut impl FnMut(&mut Claim)) {
        visit(&mut self.claim);
    }

    #[inline]
    fn healthy_times(&self, visit: &mut impl FnMut(&HealthyTime)) {
        visit(&self.core.healthy_time);
    }
}

#[inline]
fn is_too_slow(core: &BreakerCore, call: &mut Facts<'_>) -> bool {
    call.attempt.start != UNREAD && core.slow_call() != NEVER && call.time_had() >= core.slow_call()
}

impl Hold<'_, BreakerCore> {
    /// Admits the call or lets it go on, or says how long until a call might be admitted.
    #[cold]
    fn admit_slowly(&mut self, call: &mut Facts<'_>) -> Result<(), Nanos> {
        if self.core.slow_call() != NEVER {
            // This reading becomes the start of the attempt.
            call.now();
        }
        let (summary, is_counted) = (self.core.summary(), self.standing.score.is_none());
        let mut pass = Pass { generation: summary.generation(), is_probe: false };
        if summary.is_closed() {
            if is_counted {
                self.standing = Standing { pass, score: Some(Score::Neither) };
            }
            return Ok(());
        }
        if call.has_started || !is_counted {
            // A call that is under way cannot become a probe.
            let is_probing =
                self.claim.has == PROBING && self.standing.pass.generation == pass.generation;
            return if is_probing { Ok(()) } else { Err(self.core.retry_after()) };
        }
        if summary.is_half_open()
            && call.enclosing().find(&self.claim, |outer| outer.has == PROBING)
        {
            self.standing = Standing { pass, score: Some(Score::Neither) };
            self.claim.has = PROBING;
        } else {
            self.core.admit(call.now(), |given| {
                pass = given;
                self.standing = Standing { pass, score: Some(Score::Neither) };
            })?;
            self.claim.has = if pass.is_probe { PROBING } else { 0 };
        }
        call.is_probe |= self.claim.has == PROBING;
        Ok(())
    }

    /// Counts the call, unless it has been counted.
    #[cold]
    fn count(&mut self, call: &mut Facts<'_>) {
        let Some(score) = self.standing.score.take() else { return };
        let pass = self.standing.pass;
        if self.claim.has != 0 && self.claim.has != PROBING {
            // The scope shows only the nearest claims, so the word is passed up level by level.
            call.enclosing().find(&self.claim, |outer| {
                (outer.has, outer.used) = (outer.has.max(1), outer.used.max(1));
                true
            });
        }
        // The call that has abandoned this worker counts that itself.
        let enclosing = call.enclosing();
        let is_abandoned = enclosing.has_copy(&self.claim) && call.now() >= enclosing.limit();
        if pass.is_probe || (!is_abandoned && self.is_news(call, score)) {
            self.core.record(pass, score);
        }
    }

    /// Whether the score adds to what the calls around and inside this one have counted.
    fn is_news(&self, call: &Facts<'_>, score: Score) -> bool {
        let Claim { has, used, .. } = self.claim;
        let enclosing = call.enclosing();
        match score {
            Score::Failed if has == 0 => !enclosing.find(&self.claim, |outer| {
                outer.used = outer.used.saturating_add(1).min(PROBING - 1);
                let is_counted = outer.used <= outer.has;
                outer.has = outer.has.max(outer.used);
                is_counted
            }),
            // A nested success must not hide a failure of the call around it. It only speaks
            // against the failures of its neighbours.
            Score::Healthy if used == 0 && has != PROBING => {
                !enclosing.find(&self.claim, |outer| outer.used == 0)
            }
            _ => false,
        }
    }
}
