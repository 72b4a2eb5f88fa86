//! One virtual clock for everything.
//!
//! Most peers read `std::time::Instant`, which tokio cannot pause. So this program defines the C
//! function behind it, and makes it follow tokio's paused clock. That works on Linux.

use std::cell::Cell;
use std::time::Duration;

use tokio::runtime::Builder;
use tokio::time::Instant;

thread_local! {
    /// What the monotonic clock reads on this thread, while it runs a simulation.
    static VIRTUAL: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// # Safety
///
/// `time` must be valid for writes, as for the function that this replaces.
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: libc::clockid_t, time: *mut libc::timespec) -> i32 {
    if let Some(now) = VIRTUAL.get().filter(|_| clock == libc::CLOCK_MONOTONIC) {
        let (seconds, nanos) = (now.as_secs().cast_signed(), now.subsec_nanos().into());
        // SAFETY: The caller vouches for `time`.
        unsafe { time.write(libc::timespec { tv_sec: seconds, tv_nsec: nanos }) };
        return 0;
    }
    // SAFETY: The same, and the kernel checks `clock`.
    if unsafe { libc::syscall(libc::SYS_clock_gettime, clock, time) } == 0 { 0 } else { -1 }
}

/// Runs `simulation` with both clocks moving only when every task waits.
pub fn on_virtual_time<T>(simulation: impl Future<Output = T>) -> T {
    // The clocks stay apart by this much, so that code which compares them sees a paused tokio.
    const LEAD: Duration = Duration::from_hours(24);

    VIRTUAL.set(Some(Duration::ZERO));
    let origin = Instant::now();
    let runtime = Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .on_thread_unpark(move || VIRTUAL.set(Some(LEAD + origin.elapsed())))
        .build()
        .expect("a runtime without I/O needs nothing from the system");
    VIRTUAL.set(Some(LEAD));
    let output = runtime.block_on(async {
        let start = std::time::Instant::now();
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert_eq!(start.elapsed().as_secs(), 1, "std's clock does not follow tokio's here");
        simulation.await
    });
    VIRTUAL.set(None);
    output
}
