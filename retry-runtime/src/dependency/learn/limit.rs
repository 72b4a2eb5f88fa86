//! How many attempts may be in flight, while the dependency has a queue?
//!
//! By Little's law, latency behind a queue is in proportion to the crowd. So each reply says what
//! crowd would have met a target latency, and the limit moves towards that. Processes that share a
//! server see the same latency, and so scale their limits together without talking.

use super::reply::Reply;

/// The most that one reply can say the limit should grow by.
const GROWTH: f64 = 1.5;
/// The target is doubted when this many deadlines, and a cut to this share, have not met it.
const PATIENCE: f64 = 2.0;
const DEEP_CUT: f64 = 0.5;
/// The share of the spare time that may go on the dependency's queue. That keeps its workers busy,
/// and leaves the rest for slow requests.
pub(super) const QUEUEING: f64 = 1.0 / 3.0;
/// How far the target comes down when a whole limit's worth of attempts are missed.
const RETREAT: f64 = 0.2;

pub(super) struct Limit {
    /// At least 1, and not always whole.
    pub attempts: f64,
    target: f64,
    least_target: f64,
    /// The latency of late, without the luck of single replies.
    latency: f64,
    /// For how long that has been above the target, and what the limit was before.
    above_for: f64,
    before_cuts: f64,
    /// For how long no attempt has been turned away.
    roomy_for: f64,
}

impl Limit {
    /// `first` is the latency with which the trouble began. If that was a sudden step, the work
    /// itself has become slower, and no limit would take it back.
    pub fn new(reply: Reply, least_target: f64, first: f64) -> Self {
        let target = least_target.max(first.min(0.8));
        let attempts = (reply.crowd * target / reply.latency).max(1.0);
        let latency = reply.latency;
        Self {
            attempts,
            target,
            least_target,
            latency,
            above_for: 0.0,
            before_cuts: attempts,
            roomy_for: 0.0,
        }
    }

    pub fn hear(&mut self, reply: Reply) {
        // A change shows only after one latency, so the limit moves no faster than that.
        let fits = reply.crowd * (self.target / reply.latency).min(GROWTH);
        let moved =
            self.attempts + (reply.elapsed / reply.latency).min(0.5) * (fits - self.attempts);
        // Nothing is known of a crowd far beyond those that have been tried.
        self.attempts = moved.clamp(1.0, self.attempts.max(2.0 * reply.in_flight + 10.0));

        self.roomy_for += reply.elapsed;
        self.latency += (4.0 * reply.elapsed).min(0.3) * (reply.latency - self.latency);
        if reply.is_missed || self.latency <= self.target {
            (self.above_for, self.before_cuts) = (0.0, self.attempts);
            return;
        }
        self.above_for += reply.elapsed;
        // If cutting does not help and calls are still served, the delay is not our queue.
        if self.above_for > PATIENCE && self.attempts <= (self.before_cuts * DEEP_CUT).max(1.0) {
            self.target = self.latency + QUEUEING * (1.0 - self.latency);
            self.attempts = self.before_cuts;
        }
    }

    /// An attempt got no answer in time, so a raised target leaves too little margin.
    pub fn missed(&mut self) {
        self.target = (self.target - RETREAT / self.attempts).max(self.least_target);
    }

    pub fn turned_away(&mut self) {
        self.roomy_for = 0.0;
    }

    /// Whether it has held nobody back for a while. That takes longer if replies are still slow.
    pub fn is_needless(&self, quick: f64) -> bool {
        self.latency < self.target && self.roomy_for > if self.latency < quick { 1.0 } else { 4.0 }
    }
}
