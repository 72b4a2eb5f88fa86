//! A policy's keys: the attribute's options, with its defaults and its refusals.

use core::time::Duration;
use std::format;
use std::string::String;
use std::vec::Vec;

use retry_settings::schedule::{self, BACKOFFS, Schedule, UNLIMITED};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::table::{Refusal, table};
use super::value::{Positive, Value, Written};
use crate::schedule::backoff::Backoff;
use crate::schedule::part::PartPolicy;
use crate::{Jitter, Policy};

table! {
    struct Keys for PartPolicy {
        attempts: Attempts,
        base: Duration,
        cap: Duration,
        backoff: Growth,
        factor: Factor,
        step: Positive,
        jitter: Jitter,
        first_wait: Duration,
        reset_after: Positive,
        max_retry_after: Duration,
    }
}

/// See [`config`](crate::config) for the keys.
impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        PartPolicy { policy: *self, ..PartPolicy::NONE }.serialize(to)
    }
}

/// See [`config`](crate::config) for the keys.
impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        PartPolicy::deserialize(from).map(|part| part.policy)
    }
}

impl Keys {
    /// Defaults are left out, so that they cannot contradict a key that is layered on top.
    fn of(part: &PartPolicy) -> Self {
        const DEFAULT: Policy = Policy::DEFAULT;
        let policy = part.policy.in_effect();
        let positive = |nanos| Positive(Duration::from_nanos(nanos));
        let (backoff, factor, step) = match policy.backoff {
            Backoff::Doubling => (None, None, None),
            Backoff::Exponential(factor) => (None, Some(Factor(factor)), None),
            Backoff::Linear(step) => (Some(LINEAR), None, Some(positive(step))),
            Backoff::Multiples => (Some(LINEAR), None, None),
            Backoff::Constant => (Some(CONSTANT), None, None),
        };
        let (base, cap) = (policy.base(), policy.cap());
        Self {
            attempts: unless(policy.attempts(), &DEFAULT.attempts())
                .or(part.has_attempts.then_some(policy.attempts()))
                .map(|count| count.map_or(Attempts::Unlimited, Attempts::AtMost)),
            base: unless(base, &DEFAULT.with_cap(cap).base()).or(part.has_base.then_some(base)),
            cap: unless(cap, &Policy::from_base(base).cap()).or(part.has_cap.then_some(cap)),
            backoff,
            factor,
            step,
            jitter: unless(policy.jitter, &DEFAULT.jitter),
            first_wait: policy.first_wait.map(Duration::from_nanos),
            reset_after: policy.reset_after.map(|after| positive(after.get())),
            max_retry_after: unless(policy.max_retry_after, &DEFAULT.max_retry_after)
                .map(Duration::from_nanos),
        }
    }

    fn build(self) -> Result<PartPolicy, Refusal> {
        self.check()?;
        let mut policy = self.base.map_or(Policy::DEFAULT, Policy::from_base);
        policy = match self.attempts {
            Some(Attempts::AtMost(count)) => policy.with_attempts(count),
            Some(Attempts::Unlimited) => policy.with_unlimited_attempts(),
            None => policy,
        };
        policy = match self.backoff {
            Some(LINEAR) => policy.with_linear_backoff(),
            Some(CONSTANT) => policy.with_constant_backoff(),
            _ => policy,
        };
        policy = self.cap.map_or(policy, |cap| policy.with_cap(cap));
        policy = self.factor.map_or(policy, |Factor(factor)| policy.with_factor(factor));
        policy = self.step.map_or(policy, |Positive(step)| policy.with_step(step));
        policy = self.jitter.map_or(policy, |jitter| policy.with_jitter(jitter));
        policy = self.first_wait.map_or(policy, |wait| policy.with_first_wait(wait));
        policy = self.reset_after.map_or(policy, |Positive(after)| policy.with_reset_after(after));
        policy = self.max_retry_after.map_or(policy, |most| policy.with_max_retry_after(most));
        Ok(PartPolicy {
            policy,
            has_attempts: self.attempts.is_some(),
            has_base: self.base.is_some(),
            has_cap: self.cap.is_some(),
        })
    }

    fn check(&self) -> Result<(), String> {
        let growth = [
            self.backoff.map(|_| "backoff"),
            self.factor.map(|_| "factor"),
            self.step.map(|_| "step"),
        ];
        let schedule = Schedule {
            given: &growth.into_iter().flatten().collect::<Vec<_>>(),
            base: self.base,
            cap: self.cap,
            backoff: self.backoff.map(|Growth(word)| word),
            is_decorrelated: self.jitter == Some(Jitter::DECORRELATED),
        };
        schedule.conflict().map_or(Ok(()), |conflict| Err(conflict.message))
    }
}

fn unless<T: PartialEq>(value: T, default: &T) -> Option<T> {
    (value != *default).then_some(value)
}

#[derive(Clone, Copy)]
enum Attempts {
    AtMost(u32),
    Unlimited,
}

impl Value for Attempts {
    fn read(text: &str) -> Result<Self, String> {
        match u32::read(text) {
            _ if text.eq_ignore_ascii_case(UNLIMITED) => Ok(Self::Unlimited),
            Ok(count) => schedule::attempts(count).map(Self::AtMost),
            Err(fault) => Err(format!("{fault}, or {UNLIMITED:?}")),
        }
    }

    fn write(&self) -> Written {
        match self {
            Self::AtMost(count) => count.write(),
            Self::Unlimited => Written::Text(UNLIMITED.into()),
        }
    }
}

#[derive(Clone, Copy)]
struct Factor(f64);

impl Value for Factor {
    fn read(text: &str) -> Result<Self, String> {
        schedule::factor(f64::read(text)?).map(Self)
    }

    fn write(&self) -> Written {
        self.0.write()
    }
}

/// One of [`BACKOFFS`].
#[derive(Clone, Copy, PartialEq)]
struct Growth(&'static str);

const LINEAR: Growth = Growth("linear");
const CONSTANT: Growth = Growth("constant");

impl Value for Growth {
    fn read(text: &str) -> Result<Self, String> {
        let word = BACKOFFS.into_iter().find(|word| word.eq_ignore_ascii_case(text));
        word.map(Self).ok_or_else(|| {
            format!(r#"{text:?} is not a backoff; write one of "{}""#, BACKOFFS.join(r#"", ""#))
        })
    }

    fn write(&self) -> Written {
        Written::Text(self.0.into())
    }
}
