//! The portable timer in a browser: `setTimeout`.

use core::time::Duration;

use super::clock::Instant;
use super::own_sleep::NoThread;

#[expect(clippy::unnecessary_wraps, reason = "the timer of other targets can fail to start")]
pub(super) fn sleep_until(until: Instant) -> Result<impl Future<Output = ()>, NoThread> {
    Ok(wait_until(until))
}

async fn wait_until(until: Instant) {
    // `setTimeout` counts whole milliseconds, and fires at once if they overflow an `i32`.
    const ROUND_UP: Duration = Duration::from_micros(999);
    const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);
    loop {
        let left = until.saturating_duration_since(Instant::now());
        futures_timer::Delay::new(left.min(LONGEST) + ROUND_UP).await;
        if Instant::now() >= until {
            return;
        }
    }
}
