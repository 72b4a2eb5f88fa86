//! The stage that times `delay` beside the same draw written by hand.

use std::cell::Cell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::{POLICY, Report};

pub fn compare() -> Report {
    let (mut ours, mut by_hand) = (f64::MAX, f64::MAX);
    // A second is long enough for some rounds to miss whatever else the machine is doing.
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(1) {
        ours = ours.min(time(|failure| POLICY.delay(failure)));
        by_hand = by_hand.min(time(delay_by_hand));
    }
    let allocations = allocation_counter::measure(|| {
        time(|failure| POLICY.delay(failure));
    })
    .count_total;
    let ratio = ours / by_hand;
    let mut figures = vec![format!(
        "delay {ours:.2} ns, by hand {by_hand:.2} ns: {ratio:.2} times as long (at most 1.5); {allocations} allocations"
    )];
    if cfg!(debug_assertions) {
        figures.push("This is a debug build; time it with --release.".to_owned());
    }
    Report { figures, passed: ratio <= 1.5 && allocations == 0 }
}

/// Nanoseconds per draw, over one short round.
#[inline(never)]
fn time(delay: impl Fn(u32) -> Duration) -> f64 {
    const DRAWS: u32 = 4096;
    let start = Instant::now();
    for draw in 0..DRAWS {
        black_box(delay(black_box(draw % 8)));
    }
    start.elapsed().as_secs_f64() * 1e9 / f64::from(DRAWS)
}

/// The same policy with only std: a multiply-and-fold generator, a shift, a cap and a widening
/// multiply, and never the same wait twice running.
#[inline]
#[expect(clippy::cast_possible_truncation, reason = "the casts take the halves of a product")]
fn delay_by_hand(failure: u32) -> Duration {
    thread_local! {
        static STATE: Cell<u64> = const { Cell::new(0) };
        static LAST: Cell<u64> = const { Cell::new(u64::MAX) };
    }
    let ceiling = (8_000_000_u64 << failure.min(3)).min(40_000_000);
    let state = STATE.get().wrapping_add(0x9E37_79B9_7F4A_7C15);
    STATE.set(state);
    let mixed = u128::from(state) * u128::from(state ^ 0xD6E8_FEB8_6659_FD93);
    let bits = (mixed >> 64) as u64 ^ mixed as u64;
    let mut wait = ((u128::from(bits) * u128::from(ceiling)) >> 64) as u64;
    if wait == LAST.get() {
        wait ^= 1;
    }
    LAST.set(wait);
    Duration::from_nanos(wait)
}
