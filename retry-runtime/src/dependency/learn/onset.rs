//! Is a queue building up at the dependency?
//!
//! Slow replies alone do not say so, since a server may simply be far away, and nor does a crowd
//! of calls, since it may have room. A queue shows as replies that are slow and getting slower,
//! while more calls are in flight than chance explains.

use super::reply::Reply;

/// A reply is slow once it has used this share of the time that a usual reply leaves.
const SLOW: f64 = 0.25;
/// A reply is slower than another if it took this much more of its time.
const SLOWER: f64 = 0.1;
/// What is usual is the mean over this many deadlines.
const MEMORY: f64 = 10.0;

#[derive(Default)]
pub(super) struct Onset {
    usual_latency: f64,
    usual_crowd: f64,
    /// How much time the two means cover so far.
    covered: f64,
    spell: Option<Spell>,
}

/// An unbroken run of slow replies.
#[derive(Clone, Copy)]
struct Spell {
    first: f64,
    /// How many of the latest were slower than the first.
    slower: u8,
    /// How many of the latest were missed.
    missed: u8,
}

impl Onset {
    /// The latency that uses `share` of the time that a usual reply leaves.
    pub fn beyond_usual(&self, share: f64) -> f64 {
        self.usual_latency + share * (1.0 - self.usual_latency)
    }

    /// If this reply shows a queue, returns the latency with which the slow spell began.
    #[inline]
    pub fn hear(&mut self, reply: Reply) -> Option<f64> {
        if reply.latency < self.beyond_usual(SLOW) {
            self.spell = None;
        } else if self.worsens(reply) {
            return self.spell.take().map(|spell| spell.first);
        }
        if !reply.is_missed {
            self.covered = (self.covered + reply.elapsed).min(MEMORY);
            let weight = if self.covered > 0.0 { reply.elapsed / self.covered } else { 1.0 };
            self.usual_latency += weight * (reply.latency - self.usual_latency);
            self.usual_crowd += weight * (reply.in_flight + 1.0 - self.usual_crowd);
        }
        None
    }

    fn worsens(&mut self, reply: Reply) -> bool {
        // Sudden silence is an outage, which no limit mends.
        if self.spell.is_none() && reply.is_missed {
            return false;
        }
        let spell = self.spell.get_or_insert(Spell { first: reply.latency, slower: 0, missed: 0 });
        let count = |run: u8, goes_on: bool| if goes_on { run.saturating_add(1) } else { 0 };
        spell.slower = count(spell.slower, reply.latency > spell.first + SLOWER);
        spell.missed = count(spell.missed, reply.is_missed);
        // Calls that arrive at random make a crowd whose standard deviation is its square root.
        let is_crowded = reply.in_flight > self.usual_crowd + 3.0 * self.usual_crowd.sqrt();
        // One reply can be bad luck. A queue that grows too slowly to stand out ends in misses.
        (spell.slower >= 2 && is_crowded) || spell.missed >= 3
    }
}
