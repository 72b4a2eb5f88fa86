//! Blocking, isolated, async and hedged callers share three guards or a dependency, under random
//! errors, timeouts, drops, panics and reloads. It fails unless every slot ends up free, no thread
//! is left and memory is flat.
//!
//! `cargo run --features virtual-time --example soak [SECONDS]` runs for three minutes by default,
//! in real time. It reads its threads and memory from Linux's `/proc`.

use std::collections::BTreeMap;
use std::error::Error;
use std::panic::{catch_unwind, resume_unwind};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use retry_runtime::{
    Aborted, Breaker, BreakerState, Budget, Bulkhead, Dependency, DependencySettings, Policy, retry,
};

const SLOTS: usize = 10;
const CALLERS_OF_EACH_KIND: usize = 6;
/// The allocator's own drift. Over three minutes, a leak of a few bytes a call is more.
const ALLOWED_GROWTH_KIB: u64 = 512;
const POLICY: Policy = Policy::new(ms(1), ms(4), 3);

static BREAKER: Breaker = Breaker::failure_rate(0.6, 40, ms(40))
    .with_slow_call(ms(45))
    .on_transition(|change| count("breaker", change.to));
static BUDGET: Budget = Budget::new(0.4, 30);
static BULKHEAD: Bulkhead = Bulkhead::new(SLOTS).with_queue(4, ms(6));
static DEPENDENCY: Dependency = Dependency::new("soak", ms(30));

static STOP: AtomicBool = AtomicBool::new(false);
static OUTAGE: AtomicBool = AtomicBool::new(false);
static GUARDED: InFlight = InFlight::new();
static THROUGH_DEPENDENCY: InFlight = InFlight::new();
static COUNTS: Mutex<BTreeMap<&str, BTreeMap<String, u64>>> = Mutex::new(BTreeMap::new());

/// Each must happen, or the run has not tried what it claims to.
const ENDINGS: [&str; 8] = ["ok", "error", "timeout", "open", "full", "down", "dropped", "panic"];

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn count(row: &'static str, what: impl std::fmt::Display) {
    *COUNTS.lock().unwrap().entry(row).or_default().entry(what.to_string()).or_default() += 1;
}

/// An error is the name under which it is counted.
struct Fault(&'static str);

type Reply = Result<(), Fault>;

impl From<Aborted> for Fault {
    fn from(aborted: Aborted) -> Self {
        Self(match aborted {
            Aborted::Open { .. } => "open",
            Aborted::Full { .. } => "full",
            Aborted::Down { .. } => "down",
            Aborted::Overloaded { .. } => "overloaded",
            _ => "timeout",
        })
    }
}

/// The payload of a panic that was meant, as against one in the library.
struct Crash;

struct InFlight {
    now: AtomicUsize,
    peak: AtomicUsize,
}

impl InFlight {
    const fn new() -> Self {
        Self { now: AtomicUsize::new(0), peak: AtomicUsize::new(0) }
    }
}

/// One attempt at the dependency, for as long as it is in flight.
struct Request {
    latency: Duration,
    in_flight: &'static InFlight,
}

impl Request {
    fn send(in_flight: &'static InFlight) -> Self {
        in_flight.peak.fetch_max(in_flight.now.fetch_add(1, SeqCst) + 1, SeqCst);
        // The slow ones end on both sides of the timeout, so that results race with it.
        let micros = if fastrand::u8(..8) == 0 { 5_000..25_000 } else { 0..3_000 };
        Self { latency: Duration::from_micros(fastrand::u64(micros)), in_flight }
    }

    fn block(self, patience: Option<Duration>) -> Reply {
        let patience = patience.unwrap_or(Duration::MAX);
        thread::sleep(self.latency.min(patience));
        if self.latency > patience { Err(Fault("timeout")) } else { self.answer() }
    }

    fn answer(self) -> Reply {
        drop(self);
        match fastrand::u8(..100) {
            0..2 => resume_unwind(Box::new(Crash)),
            roll if roll < 20 || OUTAGE.load(SeqCst) => Err(Fault("error")),
            _ => Ok(()),
        }
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.in_flight.now.fetch_sub(1, SeqCst);
    }
}

#[retry(policy = POLICY, timeout = "10ms", deadline = "30ms", attempt = a,
        breaker = BREAKER, budget = BUDGET, bulkhead = BULKHEAD)]
fn blocking() -> Reply {
    Request::send(&GUARDED).block(a.remaining())
}

#[retry(policy = POLICY, timeout = "10ms", deadline = "30ms", isolate,
        breaker = BREAKER, budget = BUDGET, bulkhead = BULKHEAD)]
fn isolated() -> Reply {
    let request = Request::send(&GUARDED);
    thread::sleep(request.latency);
    request.answer()
}

#[retry(policy = POLICY, timeout = "10ms", deadline = "30ms",
        breaker = BREAKER, budget = BUDGET, bulkhead = BULKHEAD)]
async fn not_blocking() -> Reply {
    let request = Request::send(&GUARDED);
    tokio::time::sleep(request.latency).await;
    request.answer()
}

#[retry(policy = POLICY, timeout = "10ms", deadline = "30ms", hedge = "3ms",
        breaker = BREAKER, budget = BUDGET, bulkhead = BULKHEAD)]
async fn hedged() -> Reply {
    let request = Request::send(&GUARDED);
    tokio::time::sleep(request.latency).await;
    request.answer()
}

#[retry(via = DEPENDENCY, when = |_| true, attempt = a)]
fn blocking_via() -> Reply {
    Request::send(&THROUGH_DEPENDENCY).block(a.remaining())
}

/// Half of its keys are never seen again, so the table of keys is always full.
#[retry(via = DEPENDENCY, when = |_| true, hedge,
        key = if fastrand::bool() { fastrand::u64(..) } else { 0 }.to_string())]
async fn keyed_via() -> Reply {
    let request = Request::send(&THROUGH_DEPENDENCY);
    tokio::time::sleep(request.latency).await;
    request.answer()
}

fn record(kind: &'static str, outcome: thread::Result<Reply>) {
    let ending = match outcome {
        Ok(Ok(())) => "ok",
        Ok(Err(Fault(name))) => name,
        Err(panic) if panic.is::<Crash>() => "panic",
        Err(_) => "BUG",
    };
    count(kind, ending);
}

fn think_time() -> Duration {
    ms(fastrand::u64(1..8))
}

fn blocking_caller(kind: &'static str, call: fn() -> Reply) {
    while !STOP.load(SeqCst) {
        record(kind, catch_unwind(call));
        thread::sleep(think_time());
    }
}

async fn async_caller<F>(kind: &'static str, call: fn() -> F)
where
    F: Future<Output = Reply> + Send + 'static,
{
    while !STOP.load(SeqCst) {
        let task = tokio::spawn(call());
        if fastrand::u8(..5) == 0 {
            tokio::time::sleep(think_time()).await;
            task.abort();
        }
        match task.await.map_err(tokio::task::JoinError::try_into_panic) {
            Ok(reply) => record(kind, Ok(reply)),
            Err(Ok(panic)) => record(kind, Err(panic)),
            Err(Err(_cancelled)) => count(kind, "dropped"),
        }
        tokio::time::sleep(think_time()).await;
    }
}

/// The resident memory that is not mapped from a file.
fn memory_kib() -> Result<u64, Box<dyn Error>> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"));
    Ok(line.ok_or("/proc/self/status has no RssAnon")?.trim_end_matches("kB").trim().parse()?)
}

fn threads() -> io::Result<usize> {
    Ok(fs::read_dir("/proc/self/task")?.count())
}

/// Gives the dependency an outage every two seconds, and samples the memory after each.
fn run_outages(length: Duration) -> Result<Vec<u64>, Box<dyn Error>> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while start.elapsed() < length {
        for (down, period) in [(true, ms(300)), (false, ms(1700))] {
            let settings = DependencySettings::new().with_max_keys(fastrand::usize(2..20));
            DEPENDENCY.reconfigure(if fastrand::bool() {
                settings.with_bulkhead(&BULKHEAD)
            } else {
                settings
            });
            OUTAGE.store(down, SeqCst);
            thread::sleep(period);
        }
        samples.push(memory_kib()?);
    }
    Ok(samples)
}

/// Whether `holds` comes true within five seconds, which is ample for any call to end.
fn settles(holds: impl Fn() -> bool) -> bool {
    (0..500).any(|_| {
        thread::sleep(ms(10));
        holds()
    })
}

fn check(holds: bool, finding: &str) -> bool {
    println!("{}  {finding}", if holds { "ok    " } else { "FAILED" });
    holds
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let seconds = env::args().nth(1).map_or(Some(180), |text| text.parse().ok());
    let seconds = seconds.filter(|&seconds| seconds >= 10).ok_or("usage: soak [SECONDS >= 10]")?;
    // The timer's one thread starts at the first async wait, and stays.
    futures_executor::block_on(POLICY.run_async(|| async { None::<()> }));
    let threads_before = threads()?;
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_time().build()?;
    let (mut callers, mut tasks) = (Vec::new(), Vec::new());
    for _ in 0..CALLERS_OF_EACH_KIND {
        callers.push(thread::spawn(|| blocking_caller("blocking", blocking)));
        callers.push(thread::spawn(|| blocking_caller("isolated", isolated)));
        callers.push(thread::spawn(|| blocking_caller("via", blocking_via)));
        tasks.push(runtime.spawn(async_caller("keyed", keyed_via)));
        tasks.push(runtime.spawn(async_caller("async", not_blocking)));
        tasks.push(runtime.spawn(async_caller("hedged", hedged)));
    }

    println!("Soaking for {seconds} s");
    let memory = run_outages(Duration::from_secs(seconds))?;
    STOP.store(true, SeqCst);
    let returned = settles(|| {
        callers.iter().all(thread::JoinHandle::is_finished)
            && tasks.iter().all(tokio::task::JoinHandle::is_finished)
    });
    runtime.shutdown_background();
    let no_thread_left = settles(|| threads().is_ok_and(|now| now == threads_before));
    let recovers = settles(|| {
        let healthy = POLICY.builder().breaker(&BREAKER).run(|| Reply::Ok(()));
        healthy.is_ok() && BREAKER.state() == BreakerState::Closed
    });

    let counts = COUNTS.lock()?.clone();
    for (row, endings) in &counts {
        println!("{row:9}{endings:?}");
    }
    let happened = |ending| counts.values().any(|row| row.contains_key(ending));
    let (free, queued) = (BULKHEAD.available(), BULKHEAD.queued());
    let peak = GUARDED.peak.load(SeqCst);
    // A key with a call in flight cannot go.
    DEPENDENCY.reconfigure(DependencySettings::new().with_max_keys(0));
    let serves =
        settles(|| DEPENDENCY.builder().when(|_: &Fault| true).run(|| Reply::Ok(())).is_ok());
    let status = DEPENDENCY.status();
    let (held, in_flight) = (status.keys, status.unkeyed.in_flight);
    let (warm, last) = (memory[memory.len() / 3], memory[memory.len() - 1]);
    let checks = [
        check(ENDINGS.into_iter().all(happened), "calls ended in every way"),
        check(!happened("BUG"), "every panic was the dependency's"),
        check(returned, "every caller returned"),
        check(peak <= SLOTS, &format!("at most {peak} attempts in flight, for {SLOTS} slots")),
        check((free, queued) == (SLOTS, 0), &format!("{free} slots free, {queued} calls queued")),
        check(no_thread_left, &format!("threads: {threads_before} before, {} after", threads()?)),
        check(
            serves && (held, in_flight) == (0, 0),
            &format!(
                "the dependency serves again, with {held} keys held and {in_flight} calls in flight"
            ),
        ),
        check(recovers, "the breaker closes again"),
        check(
            last <= warm + ALLOWED_GROWTH_KIB,
            &format!("memory: {warm} KiB a third of the way in, {last} KiB at the end"),
        ),
    ];
    Ok(if checks.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
