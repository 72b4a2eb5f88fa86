//! The timer for any executor: one thread that wakes sleepers in order.
//!
//! The timer crates start their thread once per program, so a forked child, which inherits no
//! threads, would wait for ever. Here each child starts its own.

use core::pin::Pin;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::task::{Context, Poll, Waker};
use std::boxed::Box;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::vec::Vec;

use super::clock::Instant;
use super::own_sleep::NoThread;

/// When a sleeper is due, and a serial number that sets it apart from others due then.
type Key = (Instant, u64);

struct Timer {
    queue: Mutex<Queue>,
    due_sooner: Condvar,
    has_thread: AtomicBool,
    started_in: forkguard::Guard,
    /// A child leaves its parent's timer alone: the lock may have been held at the fork.
    in_child: OnceLock<&'static Timer>,
}

#[derive(Default)]
struct Queue {
    sleepers: BTreeMap<Key, Waker>,
    serial: u64,
    /// When the thread will next look at the queue without being told to.
    next_look: Option<Instant>,
}

impl Timer {
    fn current() -> &'static Self {
        static FIRST: OnceLock<&'static Timer> = OnceLock::new();
        let mut timer = *FIRST.get_or_init(Self::new);
        while timer.is_inherited() {
            timer = timer.in_child.get_or_init(Self::new);
        }
        timer
    }

    fn new() -> &'static Self {
        Box::leak(Box::new(Self {
            queue: Mutex::default(),
            due_sooner: Condvar::new(),
            has_thread: AtomicBool::new(false),
            started_in: forkguard::new(),
            in_child: OnceLock::new(),
        }))
    }

    /// Starts the thread if it is not running. After a failure, the next sleeper tries again.
    fn start(&'static self) -> Result<(), NoThread> {
        if !self.has_thread.load(Relaxed) {
            let _one_at_a_time = self.lock();
            if !self.has_thread.load(Relaxed) {
                let thread = std::thread::Builder::new().name("retry-timer".into());
                thread.spawn(|| self.run()).map_err(|_| NoThread)?;
                self.has_thread.store(true, Relaxed);
            }
        }
        Ok(())
    }

    fn is_inherited(&self) -> bool {
        self.started_in.clone().detected_fork()
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self) {
        let mut due = Vec::new();
        loop {
            self.wait_for_due(&mut due);
            for waker in due.drain(..) {
                // One broken executor must not stop everyone else's timer.
                let _ = catch_unwind(AssertUnwindSafe(|| waker.wake()));
            }
        }
    }

    fn wait_for_due(&self, due: &mut Vec<Waker>) {
        const BATCH: usize = 256; // Bounds the time for which the lock is held.
        let mut queue = self.lock();
        loop {
            let now = Instant::now();
            while due.len() < BATCH {
                match queue.sleepers.first_entry() {
                    Some(first) if first.key().0 <= now => due.push(first.remove()),
                    _ => break,
                }
            }
            if !due.is_empty() {
                return;
            }
            queue.next_look = queue.sleepers.first_key_value().map(|(key, _)| key.0);
            queue = match queue.next_look {
                Some(next) => {
                    self.due_sooner
                        .wait_timeout(queue, next - now)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0
                }
                None => self.due_sooner.wait(queue).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    fn add(&self, until: Instant, waker: Waker) -> u64 {
        let mut queue = self.lock();
        queue.serial += 1;
        let serial = queue.serial;
        queue.sleepers.insert((until, serial), waker);
        if queue.next_look.is_none_or(|next| until < next) {
            queue.next_look = Some(until);
            self.due_sooner.notify_one();
        }
        serial
    }
}

pub(super) fn sleep_until(until: Instant) -> Result<Sleep, NoThread> {
    Timer::current().start().map(|()| Sleep { until, queued: None })
}

pub(super) struct Sleep {
    until: Instant,
    queued: Option<(&'static Timer, u64)>,
}

impl Sleep {
    fn place(&self) -> Option<(&'static Timer, Key)> {
        let (timer, serial) = self.queued?;
        (!timer.is_inherited()).then_some((timer, (self.until, serial)))
    }
}

// Dropping a waker can drop a task and its other sleeps, so it never happens under the lock.
impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let Some((timer, key)) = self.place() else {
            let timer = Timer::current();
            // Only after a fork can there be no thread. The sleep then ends early, and not never.
            if timer.start().is_err() {
                return Poll::Ready(());
            }
            self.queued = Some((timer, timer.add(self.until, context.waker().clone())));
            return Poll::Pending;
        };
        let replaced = timer
            .lock()
            .sleepers
            .get_mut(&key)
            .map(|waker| core::mem::replace(waker, context.waker().clone()));
        if replaced.is_some() {
            return Poll::Pending;
        }
        self.queued = None;
        Poll::Ready(())
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        if let Some((timer, key)) = self.place() {
            let waker = timer.lock().sleepers.remove(&key);
            drop(waker);
        }
    }
}
