//! The kinds of trouble, and when they happen.

use std::ops::Range;

/// The weather lasts this long. It is calm before and after.
pub const TROUBLE: Range<f64> = 10.0..30.0;
/// No call starts after this.
pub const END: f64 = 35.0;
/// Workers stop for the first half of [`Weather::Stall`].
pub const STALL: Range<f64> = 10.0..20.0;
/// The time from one burst or blip to the next.
pub const PERIOD: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weather {
    Calm,
    /// In each period, 0.4 deadlines' worth of capacity arrives at once.
    Bursts,
    /// One reply in ten takes 0.6 longer, from the start, and holds no worker.
    Mixed,
    /// Every reply takes longer, for good.
    Farther,
    /// A tenth of the requests fail at once.
    Flaky10,
    /// Four tenths do.
    Flaky40,
    /// Connections are refused for 0.3 of a deadline in each period.
    Blips,
    /// Connections are refused.
    Outage,
    /// Requests are never answered.
    BlackHole,
    /// Workers stop, and the queue fills.
    Stall,
    /// Calls arrive at three times capacity.
    Surge,
    /// Work slows until capacity is half of demand.
    Brownout,
    /// Requests above half of demand are throttled, without a hint.
    Quota,
    /// One request in twenty is throttled, at random.
    FalseAlarms,
}

impl Weather {
    pub const ALL: [Self; 14] = [
        Self::Calm,
        Self::Bursts,
        Self::Mixed,
        Self::Farther,
        Self::Flaky10,
        Self::Flaky40,
        Self::Blips,
        Self::Outage,
        Self::BlackHole,
        Self::Stall,
        Self::Surge,
        Self::Brownout,
        Self::Quota,
        Self::FalseAlarms,
    ];

    /// The share of the calls that start at `time` that could be served.
    pub fn possible(self, time: f64) -> f64 {
        match self {
            _ if !TROUBLE.contains(&time) => 1.0,
            Self::Outage | Self::BlackHole => 0.0,
            Self::Stall if STALL.contains(&time) => 0.0,
            Self::Surge => 1.0 / 3.0,
            Self::Brownout | Self::Quota => 0.5,
            _ => 1.0,
        }
    }
}
