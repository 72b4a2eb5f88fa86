//! One attempt, as evidence of a queue.

/// Times are shares of the time that the attempt was allowed.
#[derive(Clone, Copy)]
pub(super) struct Reply {
    /// How long it took, which is 1 if it was missed.
    pub latency: f64,
    /// Whether it got no answer in time.
    pub is_missed: bool,
    /// The time since the previous such reply, and at most 1.
    pub elapsed: f64,
    /// The limit when it started, or the attempts then in flight if there was none.
    pub crowd: f64,
    /// The attempts in flight now.
    pub in_flight: f64,
}
