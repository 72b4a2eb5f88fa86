//! Collects one thread's log lines and metrics, on a virtual clock.

use std::cell::RefCell;
use std::io;
use std::sync::Once;
use std::time::Duration;

use metrics_exporter_prometheus::PrometheusBuilder;
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Jitter, Policy};
use tracing::Level;

/// Three attempts, with waits of 8 and 16 ms.
pub const POLICY: Policy = Policy::new(ms(8), ms(40), 3).with_jitter(Jitter::NONE);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

thread_local! {
    static LOG: RefCell<Vec<u8>> = RefCell::default();
}

struct ThreadLog;

impl io::Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Report {
    pub log: Vec<String>,
    /// The exporter's lines, sorted, without blanks and comments.
    pub samples: Vec<String>,
}

impl Report {
    /// The samples of the metrics whose names start with `prefix`.
    pub fn samples_of(&self, prefix: &str) -> Vec<&str> {
        self.samples.iter().map(String::as_str).filter(|line| line.starts_with(prefix)).collect()
    }

    /// The value of the one sample that starts with `prefix`.
    pub fn value(&self, prefix: &str) -> f64 {
        let [sample] = self.samples_of(prefix)[..] else { panic!("{prefix}: {:#?}", self.samples) };
        sample.rsplit(' ').next().unwrap().parse().unwrap()
    }

    /// The lines of the log that hold `text`, without the target.
    pub fn lines_with(&self, text: &str) -> Vec<String> {
        let lines = self.log.iter().filter(|line| line.contains(text));
        lines.map(|line| line.replace(" retry_runtime:", "")).collect()
    }
}

pub fn capture<T>(work: impl FnOnce(&VirtualClock) -> T) -> Report {
    record(|| work(&VirtualClock::seeded(1)))
}

/// Runs `work` on this thread, in tokio's paused time.
pub fn capture_async(work: impl Future) -> Report {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    // The runtime outlives the recording, so that its tasks are not reported as dropped.
    let runtime = runtime.unwrap();
    record(|| runtime.block_on(work))
}

/// Runs `work` on whatever clock the thread has.
pub fn record<T>(work: impl FnOnce() -> T) -> Report {
    // One subscriber serves every test, since tracing caches which events are wanted per process.
    static SUBSCRIBER: Once = Once::new();
    SUBSCRIBER.call_once(|| {
        let format = tracing_subscriber::fmt().without_time().with_max_level(Level::TRACE);
        format.with_writer(|| ThreadLog).init();
    });
    let recorder = PrometheusBuilder::new().set_buckets(&[0.01, 1.0]).unwrap().build_recorder();
    // Recorders are told apart by their addresses.
    let recorder = &*Box::leak(Box::new(recorder));

    LOG.take();
    metrics::with_local_recorder(recorder, work);

    let lines = |text: &str| -> Vec<String> {
        let said = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        said.map(|line| line.trim_start().to_owned()).collect()
    };
    let scrape = recorder.handle().render();
    scrape.lines().for_each(check_conventions);
    let mut samples = lines(&scrape);
    samples.sort();
    Report { log: lines(&String::from_utf8(LOG.take()).unwrap()), samples }
}

/// Holds every metric that any test meets to Prometheus's rules for names, and to known labels.
fn check_conventions(line: &str) {
    if let Some((name, kind)) = line.strip_prefix("# TYPE ").and_then(|rest| rest.split_once(' ')) {
        let is_snake_case = name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
        assert!(is_snake_case && name.starts_with("retry_"), "{line}");
        assert_eq!(name.ends_with("_total"), kind == "counter", "{line}");
        assert!(!["_count", "_sum", "_bucket"].iter().any(|end| name.ends_with(end)), "{line}");
        let is_a_time = name.contains("wait") || name.contains("delay");
        assert_eq!(name.ends_with("_seconds"), is_a_time, "{line}");
    } else if let Some((_, labels)) = line.split_once("{name=") {
        for label in labels.split("\",").skip(1) {
            let known = ["cause=", "reason=", "outcome=", "kind=", "le="];
            assert!(known.iter().any(|name| label.starts_with(name)), "{line}");
        }
    }
}
