//! The body, classifiers and hooks of a scripted call.

use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use retry_runtime::{Aborted, Attempt, GiveUpEvent, RetryEvent, Verdict};

use super::{Call, Ended, Event, Fault, Guards, Reply, Report, SlowHooks, Step, advance, now};

pub type Answer = Result<(u32, Verdict), Fault>;

/// The payload of [`Reply::Panic`].
pub struct ScriptedPanic;

pub struct Run {
    pub call: Call,
    start: Instant,
    started: AtomicU32,
    events: Mutex<Vec<(Duration, Event)>>,
    cut_off: Mutex<Vec<(u32, Duration)>>,
}

/// Records an attempt as cut off, unless it is forgotten first.
struct Unfinished<'r>(&'r Run, u32);

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        self.0.cut_off.lock().unwrap().push((self.1, self.0.elapsed()));
    }
}

impl Run {
    pub fn new(call: &Call) -> Arc<Self> {
        Arc::new(Self {
            call: call.clone(),
            start: now(),
            started: AtomicU32::new(0),
            events: Mutex::default(),
            cut_off: Mutex::default(),
        })
    }

    pub fn report(&self, ended: Ended) -> Report {
        let mut cut_off = self.cut_off.lock().unwrap().clone();
        cut_off.sort_unstable();
        Report { ended, took: self.elapsed(), events: self.events.lock().unwrap().clone(), cut_off }
    }

    pub fn blocking_attempt(&self, attempt: &Attempt) -> Answer {
        let (number, step) = self.begin(Some(attempt));
        if let Some(limit) =
            attempt.remaining().filter(|&left| step.heeds_limit && left < step.takes)
        {
            advance(limit);
            return Err(Fault::Silence);
        }
        advance(step.takes);
        answer(number, step.reply, Some(attempt))
    }

    pub async fn async_attempt(&self, attempt: Option<&Attempt>) -> Answer {
        let (number, step) = self.begin(attempt);
        let unfinished = Unfinished(self, number);
        awaiting(step.takes, ()).await;
        std::mem::forget(unfinished);
        answer(number, step.reply, attempt)
    }

    pub fn hooks(&self) -> SlowHooks {
        self.call.slow_hooks.unwrap_or_default()
    }

    /// How much of a wait passes before the shutdown, and what the sleep then gives.
    pub fn until_shutdown(&self, wait: Duration) -> (Duration, ControlFlow<()>) {
        let left = self.call.shutdown_after.unwrap().saturating_sub(self.elapsed());
        if wait < left { (wait, Continue(())) } else { (left, Break(())) }
    }

    pub fn when(&self, fault: Fault) -> Verdict {
        match fault {
            Fault::Own(_, verdict) => verdict,
            Fault::Silence | Fault::Aborted(Aborted::Timeout { .. }) => self.call.on_timeout,
            Fault::Aborted(other) => panic!("`when` was asked about {other:?}, which ends a call"),
        }
    }

    pub fn on_retry(&self, event: &RetryEvent<'_, Fault>) {
        let (attempt, error, wait) = (event.attempt(), event.error().copied(), event.wait());
        self.record(Event::Retrying { attempt, error, wait });
        if self.step(attempt).opens_breaker_in_wait {
            self.guards().breaker.force_open();
        }
    }

    pub fn on_give_up(&self, event: &GiveUpEvent<'_, Fault>) {
        let (attempts, error, reason) = (event.attempt(), event.error().copied(), event.reason());
        self.record(Event::GaveUp { attempts, error, reason });
    }

    pub fn fallback(&self, error: Fault) -> Answer {
        self.record(Event::FellBack { error, free_slots: self.free_slots() });
        self.call.substitute.map(|value| (value, Verdict::Final)).ok_or(error)
    }

    pub fn guards(&self) -> &Guards {
        self.call.guards.as_ref().expect("the call has guards")
    }

    fn begin(&self, told: Option<&Attempt>) -> (u32, Step) {
        let attempt = self.started.fetch_add(1, Relaxed) + 1;
        assert!(attempt < 20_000, "the call never ends");
        self.record(Event::Started { attempt, free_slots: self.free_slots() });
        if let Some(a) = told {
            self.record(Event::Told {
                attempt: a.number(),
                is_last: a.is_last(),
                remaining: a.remaining(),
            });
        }
        let step = self.step(attempt);
        if step.progresses {
            told.expect("a tower service has no attempt to mark").progressed();
        }
        if step.opens_breaker {
            self.guards().breaker.force_open();
        }
        (attempt, step)
    }

    fn step(&self, attempt: u32) -> Step {
        self.call.steps[(attempt as usize).min(self.call.steps.len()) - 1]
    }

    fn free_slots(&self) -> Option<usize> {
        self.call.guards.as_ref().map(|guards| guards.bulkhead.available())
    }

    fn record(&self, event: Event) {
        self.events.lock().unwrap().push((self.elapsed(), event));
    }

    fn elapsed(&self) -> Duration {
        now() - self.start
    }
}

/// Gives `value` after blocking for a time.
pub fn blocking_for<T>(time: Duration, value: T) -> T {
    if !time.is_zero() {
        advance(time);
    }
    value
}

/// Gives `value` after a time, and without yielding if that is zero.
pub async fn awaiting<T>(time: Duration, value: T) -> T {
    if !time.is_zero() {
        tokio::time::sleep(time).await;
    }
    value
}

fn answer(number: u32, reply: Reply, attempt: Option<&Attempt>) -> Answer {
    match (reply, attempt) {
        (Reply::Value(verdict), _) => Ok((number, verdict)),
        (Reply::Error(verdict), _) => Err(Fault::Own(number, verdict)),
        (Reply::Permanent, Some(a)) => Err(a.permanent(Fault::Own(number, Verdict::Retry))),
        (Reply::Permanent, None) => panic!("a tower service has no attempt to mark"),
        // Unlike `panic!`, this prints nothing.
        (Reply::Panic, _) => resume_unwind(Box::new(ScriptedPanic)),
    }
}
