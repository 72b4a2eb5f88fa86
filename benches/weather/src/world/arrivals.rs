//! When calls start. Callers take no notice of what became of earlier calls.

use fastrand::Rng;

use super::shape::World;
use super::weather::{END, PERIOD, TROUBLE, Weather};

/// The start of each call, in order.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a small count")]
pub fn arrivals(world: &World, weather: Weather, random: &mut Rng) -> Vec<f64> {
    let (mut starts, mut now, mut next_burst) = (Vec::new(), 0.0, TROUBLE.start);
    loop {
        let surges = weather == Weather::Surge && TROUBLE.contains(&now);
        let rate = if surges { 3.0 * world.capacity() } else { world.demand() };
        now -= (1.0 - random.f64()).ln() / rate;
        if weather == Weather::Bursts && now >= next_burst && TROUBLE.contains(&next_burst) {
            starts.resize(starts.len() + (0.4 * world.capacity()) as usize, next_burst);
            next_burst += PERIOD;
        }
        if now >= END {
            return starts;
        }
        starts.push(now);
    }
}
