//! A breaker's keys in a config file. No value suits every dependency, so they have no defaults.

use core::time::Duration;

use super::Breaker;
use super::tally::Rule;
use crate::config::table::{Refusal, needed, table};
use crate::config::value::Share;

table! {
    struct Keys for Breaker {
        failures: u32,
        failure_rate: Share,
        window: u32,
        min_calls: u32,
        open_for: Duration,
        slow_call: Duration,
    }
}

impl Keys {
    fn of(breaker: &Breaker) -> Self {
        let settings = breaker.0.settings().settings;
        let times = Self {
            open_for: Some(Duration::from_nanos(settings.open_for)),
            slow_call: settings.slow_call.map(Duration::from_nanos),
            ..Self::default()
        };
        match settings.rule {
            Rule::Consecutive { failures } => Self { failures: Some(failures), ..times },
            Rule::FailureRate { rate, window, min_calls } => Self {
                failure_rate: Some(Share(rate)),
                window: Some(window),
                min_calls: (min_calls != window).then_some(min_calls),
                ..times
            },
        }
    }

    fn build(self) -> Result<Breaker, Refusal> {
        let open_for = needed(self.open_for, "open_for", "how long to reject calls before a probe");
        let mut breaker = match (self.failures, self.failure_rate) {
            (Some(_), Some(_)) => Err("`failures` and `failure_rate` are two rules; keep one")?,
            (None, None) => Err("a breaker needs `failures`, or `failure_rate` and `window`")?,
            (Some(_), None) if self.window.is_some() => {
                Err("`window` needs a `failure_rate` rule")?
            }
            (Some(failures), None) => Breaker::try_consecutive(failures, open_for?)?,
            (None, Some(Share(rate))) => {
                let window =
                    needed(self.window, "window", "how many calls the rate is taken over")?;
                Breaker::try_failure_rate(rate, window, open_for?)?
            }
        };
        if let Some(calls) = self.min_calls {
            breaker = breaker.try_with_min_calls(calls)?;
        }
        if let Some(threshold) = self.slow_call {
            breaker = breaker.try_with_slow_call(threshold)?;
        }
        Ok(breaker)
    }
}
