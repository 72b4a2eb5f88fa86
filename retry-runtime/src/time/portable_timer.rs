//! The timer for any executor: one thread that wakes sleepers in order.
//!
//! The timer crates start their thread once per program, so a forked child, which inherits no
//! threads, would wait for ever. Here each child starts its own.

use core::pin::Pin;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::task::{Context, Poll, Waker};
use core::time::Duration;
use std::boxed::Box;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

use once_cell::race::OnceBox;

use super::clock::Instant;
use super::fork::Process;
use super::own_sleep::NoThread;

/// When a sleeper is due, and a serial number that sets it apart from others due then.
type Key = (Instant, u64);

/// How long the first sleeper waits for the thread to start.
const PATIENCE: Duration = Duration::from_secs(2);

struct Timer {
    queue: Mutex<Queue>,
    due_sooner: Condvar,
    is_running: AtomicBool,
    has_started: Condvar,
    made_in: Process,
    /// A child leaves its parent's timer alone: the lock may have been held at the fork.
    in_child: OnceBox<Timer>,
}

#[derive(Default)]
struct Queue {
    sleepers: BTreeMap<Key, Waker>,
    serial: u64,
    /// When the thread will next look at the queue without being told to.
    next_look: Option<Instant>,
    spawned_at: Option<Instant>,
}

impl Timer {
    /// It takes no lock, since a child could find that held by a thread that it does not have.
    fn current() -> &'static Self {
        static FIRST: OnceBox<Timer> = OnceBox::new();
        let mut timer = FIRST.get_or_init(|| Box::new(Self::new()));
        while timer.is_inherited() {
            timer = timer.in_child.get_or_init(|| Box::new(Self::new()));
        }
        timer
    }

    fn new() -> Self {
        Self {
            queue: Mutex::default(),
            due_sooner: Condvar::new(),
            is_running: AtomicBool::new(false),
            has_started: Condvar::new(),
            made_in: Process::current(),
            in_child: OnceBox::new(),
        }
    }

    #[inline]
    fn ensure_running(&'static self) -> Result<(), NoThread> {
        if self.is_running.load(Relaxed) { Ok(()) } else { self.start() }
    }

    /// Starts the thread, and waits until it runs. After a failure, the next sleeper tries again.
    ///
    /// A thread holds a lock of std's while it starts, and no thread can start in a child that is
    /// forked just then. So the caller must not go on to fork, and such a child must not count on
    /// its timer.
    #[cold]
    fn start(&'static self) -> Result<(), NoThread> {
        let mut queue = self.lock();
        if queue.spawned_at.is_none() {
            let thread = std::thread::Builder::new().name("retry-timer".into());
            thread.spawn(|| self.run()).map_err(|_| NoThread)?;
        }
        let left =
            PATIENCE.saturating_sub(queue.spawned_at.get_or_insert_with(Instant::now).elapsed());
        drop(self.has_started.wait_timeout_while(queue, left, |_| !self.is_running.load(Relaxed)));
        self.is_running.load(Relaxed).then_some(()).ok_or(NoThread)
    }

    fn is_inherited(&self) -> bool {
        !self.made_in.is_current()
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self) {
        let queue = self.lock();
        self.is_running.store(true, Relaxed);
        self.has_started.notify_all();
        drop(queue);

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
    Timer::current().ensure_running().map(|()| Sleep { until, queued: None })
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
            if timer.ensure_running().is_err() {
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
