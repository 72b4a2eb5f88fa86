//! Logs an outage through `tracing`: `cargo run --example tracing --features telemetry`.

use std::io::{self, ErrorKind};
use std::time::Duration;

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Dependency, retry};

static INVENTORY: Dependency = Dependency::new("inventory", Duration::from_secs(1));

// Retries, give-ups and the outage are logged with no code.
#[retry(via = INVENTORY, key = region, name = "reserve")]
fn reserve(region: &str, is_up: bool) -> io::Result<()> {
    if is_up { Ok(()) } else { Err(ErrorKind::ConnectionRefused.into()) }
}

// An error's text can hold secrets, so only a hook logs it.
#[retry(idempotent, name = "audit", on_give_up = |event| tracing::error!("{}", event.with_error()))]
fn audit() -> io::Result<()> {
    Err(io::Error::new(ErrorKind::TimedOut, "no reply\nfrom the ledger"))
}

fn main() {
    tracing_subscriber::fmt().without_time().init();
    // A hundred orders a second for 20 s, which pass at once. The first 5 s are an outage.
    let clock = VirtualClock::seeded(1);
    for id in 1..=2000 {
        let _order = tracing::info_span!("order", id).entered();
        let _ = reserve("eu", clock.elapsed() > Duration::from_secs(5));
        clock.advance(Duration::from_millis(10));
    }
    assert!(INVENTORY.status().is_healthy());
    assert!(audit().is_err());
}
