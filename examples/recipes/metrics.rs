//! Prints what Prometheus would scrape: `cargo run --example metrics --features telemetry`.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::time::Duration;

use metrics_exporter_prometheus::{Matcher, PrometheusBuilder};
use retry_runtime::{Dependency, retry};

static INVENTORY: Dependency = Dependency::new("inventory", Duration::from_millis(200));

#[retry(via = INVENTORY, name = "reserve")]
fn reserve(is_up: bool) -> io::Result<()> {
    if is_up { Ok(()) } else { Err(ErrorKind::ConnectionRefused.into()) }
}

fn main() -> Result<(), Box<dyn Error>> {
    // Without buckets, this exporter shows a histogram as a summary.
    let waits = Matcher::Full("retry_wait_seconds".into());
    let prometheus = PrometheusBuilder::new()
        .set_buckets_for_metric(waits, &[0.01, 0.1, 1.0, 10.0])?
        .install_recorder()?;

    // Twenty calls succeed, and then the dependency goes down.
    for number in 0..25 {
        assert_eq!(reserve(number < 20).is_ok(), number < 20);
    }
    print!("{}", prometheus.render());
    Ok(())
}
