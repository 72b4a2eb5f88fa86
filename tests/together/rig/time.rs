//! Virtual time: tokio's paused clock for async ways, and a `VirtualClock` for blocking ones.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use retry_runtime::test_util::VirtualClock;

thread_local! {
    static CLOCK: RefCell<Option<VirtualClock>> = const { RefCell::new(None) };
}

pub fn on_virtual_time<T>(is_blocking: bool, scenario: impl Future<Output = T>) -> T {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    tokio::task::LocalSet::new().block_on(&runtime.unwrap(), async {
        CLOCK.set(is_blocking.then(VirtualClock::start));
        let output = within(1000 * super::HOUR, scenario).await.expect("the scenario hung");
        CLOCK.take();
        output
    })
}

/// Lets time pass on a worker thread too. Its caller's clock does not move with it.
pub(super) fn on_worker<T>(work: impl FnOnce() -> T) -> T {
    CLOCK.set(Some(VirtualClock::start()));
    let output = work();
    CLOCK.take();
    output
}

pub fn now() -> Instant {
    let blocking = CLOCK.with_borrow(|clock| clock.as_ref().map(VirtualClock::now));
    blocking.unwrap_or_else(|| tokio::time::Instant::now().into_std())
}

pub async fn pass(time: Duration) {
    if CLOCK.with_borrow(|clock| clock.as_ref().map(|clock| clock.advance(time))).is_none() {
        tokio::time::sleep(time).await;
    }
}

/// A caller that drops the call when its patience ends.
pub async fn within<T>(patience: Duration, call: impl Future<Output = T>) -> Option<T> {
    tokio::time::timeout(patience, call).await.ok()
}
