//! A budget's answers to a call. Its claim notes whether a nested call has made the deposit.

use super::core::BudgetCore;
use crate::guard::facts::{Facts, Role};
use crate::guard::kind;
use crate::guard::protocol::{Guard, Repeat};
use crate::guard::shared::{Core, Hold};
use crate::scope::Claim;
use crate::{Aborted, Reason};

impl Guard for Hold<'_, BudgetCore> {
    type Kind = kind::Quiet;
    const ROLE: Option<Role> = Some(Role::Budget);

    #[inline]
    fn admit(&mut self, call: &mut Facts<'_>) -> Result<(), Aborted> {
        if self.core.label().is_first_use(call.plan) {
            self.core.report();
        }
        Ok(())
    }

    fn pay(&mut self, call: &mut Facts<'_>, repeat: &Repeat) -> Result<(), Reason> {
        let is_paid = repeat.is_free || call.is_probe || self.core.try_withdraw(call.now());
        is_paid.then_some(()).ok_or(Reason::Budget)
    }

    #[inline]
    fn finish(&mut self, call: &mut Facts<'_>, succeeded: bool) {
        // One success earns once, however many levels it passes through.
        if succeeded && !self.core.is_full() && self.claim.used == 0 {
            self.core.deposit();
            call.enclosing().find(&self.claim, |outer| {
                outer.used = 1;
                false
            });
        }
    }

    #[inline]
    fn claims(&mut self, visit: &mut impl FnMut(&mut Claim)) {
        visit(&mut self.claim);
    }
}
