//! The one table of options: how each is written, and what it means for the rest of the call.

use retry_settings::schedule::{BACKOFFS, JITTERS};

/// How an option's value is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Count,
    Duration,
    /// A duration that means nothing at zero.
    PositiveDuration,
    Factor,
    /// One of these words.
    Word(&'static [&'static str]),
    WordOrExpression(&'static [&'static str]),
    /// An expression, which may be a string.
    Text,
    /// An expression, which may be a whole number.
    Integer,
    /// An expression that is not a literal.
    Expression,
    Function,
    /// A place that holds a guard of this type.
    Guard(&'static str),
    /// The name of a new variable.
    Name,
    /// Arguments of the function, in parentheses.
    Variables,
    /// Arguments of the function, each with a new value, in parentheses.
    Bindings,
    Path,
    /// The option is a flag.
    Nothing,
}

/// What an option needs, or what it does to the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    /// It looks at an error or reports with one, so the function cannot return an `Option`.
    NeedsError,
    NeedsStd,
    /// It puts a clock or a guard around the engine.
    Limits,
    /// An error type that cannot hold an `Aborted` is reported on it.
    MayAbort,
    /// It sets a time by which an attempt must end.
    LimitsTime,
    /// An attempt may still run when the next one starts.
    Overlaps,
    /// `Policy` has a `with_` method of its name.
    SetsPolicy,
    /// The loop calls it.
    Hook,
    /// It is told of an event, and returns nothing.
    Watches,
    /// It runs at most once, after the last attempt, so it may consume an argument.
    CalledLast,
}

pub struct Row {
    pub key: Key,
    pub name: &'static str,
    pub takes: Takes,
    /// What follows the name in an example, for error messages.
    pub example: &'static str,
    facts: &'static [Fact],
}

macro_rules! options {
    ($($key:ident $name:literal $example:literal, $takes:expr, [$($fact:ident),*];)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Key {
            $($key,)*
        }

        pub static TABLE: &[Row] = {
            use Takes::*;
            &[$(Row {
                key: Key::$key,
                name: $name,
                takes: $takes,
                example: $example,
                facts: &[$(Fact::$fact),*],
            },)*]
        };
    };
}

// The expansion applies the options of one kind in this order.
options! {
    Attempts "attempts" " = 5", Count, [SetsPolicy];
    Base "base" r#" = "8ms""#, Duration, [SetsPolicy];
    Cap "cap" r#" = "40ms""#, Duration, [SetsPolicy];
    Backoff "backoff" r#" = "linear""#, Word(&BACKOFFS), [SetsPolicy];
    Factor "factor" " = 1.5", Factor, [SetsPolicy];
    Step "step" r#" = "1s""#, PositiveDuration, [SetsPolicy];
    Jitter "jitter" r#" = "half""#, WordOrExpression(&JITTERS), [SetsPolicy];
    FirstWait "first_wait" r#" = "0s""#, Duration, [SetsPolicy];
    ResetAfter "reset_after" r#" = "1m""#, PositiveDuration, [SetsPolicy, NeedsStd];
    Policy "policy" " = Policy::AWS_STANDARD", Expression, [];
    When "when" " = Error::is_transient", Function, [Hook, NeedsError];
    Idempotent "idempotent" "", Nothing, [NeedsError];
    WhenOk "when_ok" " = |job| job.is_running()", Function, [Hook];
    MaxRetryAfter "max_retry_after" r#" = "2m""#, Duration, [SetsPolicy];
    Timeout "timeout" r#" = "200ms""#, PositiveDuration, [Limits, LimitsTime, MayAbort, NeedsStd, NeedsError];
    Deadline "deadline" r#" = "2s""#, PositiveDuration, [Limits, LimitsTime, MayAbort, NeedsStd];
    Detached "detached" "", Nothing, [Limits, NeedsStd];
    Attempt "attempt" " = a", Name, [];
    Prepare "prepare" "(id = id.into())", Bindings, [];
    Clone "clone" "(request)", Variables, [];
    Keep "keep" "(cursor)", Variables, [];
    Breaker "breaker" " = BREAKER", Guard("Breaker"), [Limits, MayAbort, NeedsStd, NeedsError];
    Budget "budget" " = BUDGET", Guard("Budget"), [Limits, NeedsStd];
    Bulkhead "bulkhead" " = SLOTS", Guard("Bulkhead"), [Limits, MayAbort, NeedsStd, NeedsError];
    RateLimit "rate_limit" " = QUOTA", Guard("RateLimit"), [Limits, MayAbort, NeedsStd, NeedsError];
    Via "via" " = INVENTORY", Guard("Dependency"), [Limits, LimitsTime, MayAbort, NeedsStd, NeedsError];
    Keyed "key" " = host", Text, [];
    Isolate "isolate" "", Nothing, [Overlaps, NeedsError];
    Hedge "hedge" r#" = "50ms""#, PositiveDuration, [Limits, Overlaps, NeedsStd];
    OnRetry "on_retry" " = |event| log(event.wait())", Function, [Hook, Watches];
    OnRetryOk "on_retry_ok" " = |event, value| log(value)", Function, [Hook, Watches];
    OnGiveUp "on_give_up" " = |event| log(event.reason())", Function, [Hook, Watches, CalledLast];
    Fallback "fallback" " = |_| Ok(cached)", Function, [Hook, CalledLast, NeedsError];
    MapAbort "map_abort" " = Error::Aborted", Function, [Limits, NeedsStd, NeedsError];
    Name "name" r#" = "inventory""#, Text, [];
    Sleep "sleep" " = std::thread::sleep", Function, [];
    Seed "seed" " = serial_number()", Integer, [];
    Crate "crate" " = ::my_retry", Path, [];
}

impl Key {
    pub fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn is(self, fact: Fact) -> bool {
        self.row().facts.contains(&fact)
    }

    /// The name of the guard's type, if this option names a guard.
    pub fn guard(self) -> Option<&'static str> {
        if let Takes::Guard(guard) = self.row().takes { Some(guard) } else { None }
    }

    /// The advice for an option that is written in the wrong shape.
    pub fn how_to_write(self) -> String {
        format!("write this option as in `{self}{}`", self.row().example)
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
