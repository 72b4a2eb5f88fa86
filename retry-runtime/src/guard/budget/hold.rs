//! A budget's answers to a call. Its claim has a free retry, once a nested call has taken the
//! one that an empty budget grants, and uses one when a nested call has made the deposit.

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
        if repeat.is_free || call.is_probe || core::mem::take(&mut self.claim.has) != 0 {
            return Ok(());
        }
        let was_empty = self.core.available() == 0;
        self.core.try_withdraw(call.now()).then_some(()).ok_or(Reason::Budget)?;
        if was_empty {
            // The innermost call always asks first, and the retry that mends things may be another's.
            call.enclosing().find(&self.claim, |outer| {
                outer.has = 1;
                false
            });
        }
        Ok(())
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
