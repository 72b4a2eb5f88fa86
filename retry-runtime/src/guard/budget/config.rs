//! A budget's keys in a config file. No value suits every dependency, so they have no defaults.

use super::Budget;
use crate::config::table::{Refusal, needed, table};
use crate::config::value::Share;

table! {
    struct Keys for Budget {
        ratio: Share,
        reserve: u32,
    }
}

impl Keys {
    fn of(budget: &Budget) -> Self {
        let settings = budget.0.settings();
        // Both are kept in thousandths, and their constructor keeps them in range.
        let ratio = u32::try_from(settings.ratio).ok();
        Self {
            ratio: ratio.map(|thousandths| Share(f64::from(thousandths) / 1000.0)),
            reserve: u32::try_from(settings.reserve / 1000).ok(),
        }
    }

    fn build(self) -> Result<Budget, Refusal> {
        let Share(ratio) = needed(self.ratio, "ratio", "the retries that each success earns")?;
        let reserve = needed(self.reserve, "reserve", "the most retries that the budget holds")?;
        Ok(Budget::try_new(ratio, reserve)?)
    }
}
