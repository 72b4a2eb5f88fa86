//! A dependency's keys in a config file, and its status in a report.

use core::time::Duration;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Counts, DependencySettings, DependencyStatus, KeyStatus};
use crate::config::table::{Refusal, table};
use crate::config::value::{Positive, Value};
use crate::guard::rate_limit;
use crate::guard::shared::Lazy;
use crate::nanos::{Nanos, nanos};
use crate::schedule::part::PartPolicy;
use crate::{Breaker, Budget, Bulkhead};

table! {
    struct Given for DependencySettings {
        deadline: Positive,
        timeout: Positive,
        hedge: Positive,
        max_keys: usize,
        policy: PartPolicy,
        breaker: Breaker,
        budget: Budget,
        bulkhead: Bulkhead,
        rate_limit: rate_limit::schedule::Settings,
    }
}

impl Given {
    fn of(settings: &DependencySettings) -> Self {
        // A hedge with no delay acts as one with the least.
        let time =
            |time: Option<Nanos>| time.map(|time| Positive(Duration::from_nanos(time.max(1))));
        Self {
            deadline: time(settings.deadline),
            timeout: time(settings.timeout),
            hedge: time(settings.hedge),
            max_keys: settings.max_keys,
            policy: settings.policy,
            breaker: settings.breaker.clone().map(Lazy::new).map(Breaker),
            budget: settings.budget.map(Lazy::new).map(Budget),
            bulkhead: settings.bulkhead.map(Lazy::new).map(Bulkhead),
            rate_limit: settings.rate_limit,
        }
    }

    #[expect(clippy::unnecessary_wraps, reason = "the keys of other tables can contradict")]
    fn build(self) -> Result<DependencySettings, Refusal> {
        let time = |time: Option<Positive>| time.map(|Positive(time)| nanos(time));
        let settings = DependencySettings {
            deadline: time(self.deadline),
            timeout: time(self.timeout),
            hedge: time(self.hedge),
            max_keys: None,
            policy: self.policy,
            breaker: self.breaker.map(|like| like.0.settings().clone()),
            budget: self.budget.map(|like| *like.0.settings()),
            bulkhead: self.bulkhead.map(|like| *like.0.settings()),
            rate_limit: self.rate_limit,
        };
        Ok(self.max_keys.into_iter().fold(settings, DependencySettings::with_max_keys))
    }
}

/// Writes a struct's fields, each as it is or through the function after it.
macro_rules! report {
    ($type:ident: $($field:ident $(=> $write:expr)?),*) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let Self { $($field),* } = self;
                let mut fields = to.serialize_struct(stringify!($type), [$(stringify!($field)),*].len())?;
                $(
                    $(let $field = $write($field);)?
                    fields.serialize_field(stringify!($field), &$field)?;
                )*
                fields.end()
            }
        }
    };
}

const TIME: fn(&Option<Duration>) -> Option<crate::config::value::Written> =
    |time| time.as_ref().map(Value::write);

report!(DependencyStatus: name, deadline => Value::write, counts, unkeyed, keys, keys_in_trouble, troubled);
report!(KeyStatus: key, is_in_trouble, down_for => TIME, banned_for => TIME, in_flight, in_flight_limit,
    attempts_per_second, are_retries_paying, hedge_delay => TIME, counts);
report!(Counts: attempts, answered, failed, throttled, retries, hedges, refused);
