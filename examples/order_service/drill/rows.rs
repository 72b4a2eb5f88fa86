//! What must hold in each scenario.

use std::time::Duration;

use reqwest::StatusCode;
use retry_runtime::BreakerState;

use super::load::percentile;
use super::report::Report;
use crate::inventory::Mode;

pub struct Row {
    pub name: &'static str,
    pub mode: Mode,
    pub claims: &'static [Claim],
}

pub struct Claim {
    pub text: &'static str,
    pub holds: fn(&Report) -> bool,
}

const fn claim(text: &'static str, holds: fn(&Report) -> bool) -> Claim {
    Claim { text, holds }
}

const ALL_UNAVAILABLE: Claim =
    claim("every order gets 503", |report| report.all_orders_got(StatusCode::SERVICE_UNAVAILABLE));

const HEALTH_STAYS_FAST: Claim = claim("/health stays fast (100 ms)", |report| {
    report.health.iter().all(|reply| reply.status == Some(StatusCode::OK))
        && percentile(&report.health, 99) <= millis(100)
});

pub const HEALTHY: Row = Row {
    name: "Healthy, 40 ms",
    mode: Mode::Healthy,
    claims: &[
        claim("every order is placed", |report| report.all_orders_got(StatusCode::CREATED)),
        claim("with one request each", |report| report.reached.total == report.orders.len()),
    ],
};

pub const SLOW: Row = Row {
    name: "Slow, 3 s",
    mode: Mode::Slow,
    claims: &[
        ALL_UNAVAILABLE,
        claim("within 450 ms", |report| percentile(&report.orders, 100) <= millis(450)),
        claim("nine in ten at once (50 ms)", |report| percentile(&report.orders, 90) <= millis(50)),
        claim("at most 20 calls in flight", |report| report.attempts.peak <= 20),
        claim("at most 50 requests reach Inventory", |report| report.reached.total <= 50),
        HEALTH_STAYS_FAST,
    ],
};

pub const REFUSING: Row = Row {
    name: "Refusing connections",
    mode: Mode::Refusing,
    claims: &[
        ALL_UNAVAILABLE,
        claim("the breaker opens", |report| report.breaker_entered(BreakerState::Open)),
        claim("at most 20 connection attempts", |report| report.attempts.total <= 20),
    ],
};

/// It follows [`REFUSING`], with the same services and guards.
pub const HEALTHY_AGAIN: Row = Row {
    name: "Healthy again",
    mode: Mode::Healthy,
    claims: &[
        claim("the breaker closes", |report| report.breaker_entered(BreakerState::Closed)),
        claim("every order from 1.5 s on is placed", |report| report.all_placed_from(millis(1500))),
    ],
};

/// Nothing is claimed, since the numbers that were set by hand were not chosen for it.
pub const OVERLOADED: Row =
    Row { name: "Overloaded, with room for half", mode: Mode::Overloaded, claims: &[] };

/// The same scenarios, through a `Dependency`.
pub mod via {
    use super::{ALL_UNAVAILABLE, HEALTH_STAYS_FAST, Row, claim, millis, percentile};

    pub const SLOW: Row = Row {
        claims: &[
            ALL_UNAVAILABLE,
            claim("within 450 ms", |report| percentile(&report.orders, 100) <= millis(450)),
            claim("three in four at once (50 ms)", |report| {
                percentile(&report.orders, 75) <= millis(50)
            }),
            claim("at most 160 requests reach Inventory", |report| report.reached.total <= 160),
            HEALTH_STAYS_FAST,
        ],
        ..super::SLOW
    };

    pub const REFUSING: Row = Row {
        claims: &[
            ALL_UNAVAILABLE,
            claim("at most 160 connection attempts", |report| report.attempts.total <= 160),
        ],
        ..super::REFUSING
    };

    pub const HEALTHY_AGAIN: Row = Row {
        claims: &[claim("every order from 0.2 s on is placed", |report| {
            report.all_placed_from(millis(200))
        })],
        ..super::HEALTHY_AGAIN
    };

    pub const OVERLOADED: Row = Row {
        claims: &[
            claim("at least 340 of the 400 orders that it has room for are placed", |report| {
                report.placed() >= 340
            }),
            claim("at most 460 requests reach Inventory", |report| report.reached.total <= 460),
        ],
        ..super::OVERLOADED
    };
}

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}
