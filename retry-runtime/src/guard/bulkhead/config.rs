//! A bulkhead's keys in a config file. No value suits every dependency, so they have no defaults.

use core::time::Duration;

use super::Bulkhead;
use crate::config::table::{Refusal, needed, table};

table! {
    struct Keys for Bulkhead {
        slots: usize,
        queue: usize,
        max_wait: Duration,
    }
}

impl Keys {
    fn of(bulkhead: &Bulkhead) -> Self {
        let settings = bulkhead.0.settings();
        let queues = settings.queue > 0;
        Self {
            slots: Some(settings.slots),
            queue: queues.then_some(settings.queue),
            max_wait: queues.then_some(Duration::from_nanos(settings.max_wait)),
        }
    }

    fn build(self) -> Result<Bulkhead, Refusal> {
        let slots = needed(self.slots, "slots", "how many calls may run at once")?;
        let bulkhead = Bulkhead::try_new(slots)?;
        if self.queue.is_none() && self.max_wait.is_none() {
            return Ok(bulkhead);
        }
        let queue = needed(self.queue, "queue", "how many calls may wait up to `max_wait`")?;
        let max_wait =
            needed(self.max_wait, "max_wait", "how long a call may stay in the `queue`")?;
        Ok(bulkhead.try_with_queue(queue, max_wait)?)
    }
}
