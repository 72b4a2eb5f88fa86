//! The ready classifiers, against real sockets, servers and databases.

mod aborted;
mod derived;
mod grpc;
mod hints;
mod http2;
mod hyper_client;
mod mariadb;
mod pgbouncer;
mod postgres;
mod reqwest_async;
mod reqwest_blocking;
mod reqwest_client;
mod servers;
mod sockets;
mod sqlite;
mod statuses;
mod wrapped;

use std::time::Duration;

use retry_runtime::{Policy, Verdict};

/// Three attempts, with short waits on the real clock.
const QUICK: Policy = Policy::new(Duration::from_millis(1), Duration::from_millis(4), 3);

/// The verdicts of the plain and the idempotent form of a classifier.
macro_rules! both {
    ($classifier:ident($($argument:expr),*)) => {
        [
            retry_runtime::classify::$classifier($($argument),*),
            retry_runtime::classify::idempotent::$classifier($($argument),*),
        ]
    };
}
use both;

const NO_EFFECT: [Verdict; 2] = [Verdict::Retry, Verdict::Retry];
const MAY_HAVE_RUN: [Verdict; 2] = [Verdict::GiveUp, Verdict::Retry];
const LASTING: [Verdict; 2] = [Verdict::GiveUp, Verdict::GiveUp];
const ANSWER: [Verdict; 2] = [Verdict::Final, Verdict::Final];
const UNKNOWN: [Verdict; 2] = [Verdict::GiveUpUnknown, Verdict::RetryUnknown];

const fn may_have_run_after(hint: Duration) -> [Verdict; 2] {
    [Verdict::GiveUp, Verdict::RetryAfter(hint)]
}

const fn throttled(hint: Option<Duration>) -> [Verdict; 2] {
    [Verdict::Throttled(hint); 2]
}

const fn throttled_may_have_run(hint: Option<Duration>) -> [Verdict; 2] {
    [Verdict::GiveUpThrottled(hint), Verdict::Throttled(hint)]
}

/// The address of a database that `.ci/databases` has started.
fn database_url(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; run .ci/databases"))
}
