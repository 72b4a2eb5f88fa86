//! Where draws come from: a generator per thread or, without `std`, one per call.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::nanos::Nanos;

/// The waits `low..low + span`; only `low` when the span is zero.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub(crate) low: Nanos,
    pub(crate) span: Nanos,
}

/// A source of waits.
pub trait Random {
    /// A wait in `range` that differs from the previous one, if the range allows it.
    fn draw(&mut self, range: Range) -> Nanos;
}

/// A generator, and its last wait.
#[derive(Clone, Copy, Debug)]
pub struct Seeded {
    state: u64,
    last: Nanos,
}

impl Seeded {
    pub(crate) const fn exactly(seed: u64) -> Self {
        Self { state: seed, last: Nanos::MAX }
    }

    /// A generator for one call. Calls differ even if `seed` is a constant of the device.
    #[must_use]
    pub fn for_call(seed: u64) -> Self {
        // Small chips have no atomic add. A lost update only gives two calls the same waits.
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let call = CALLS.load(Relaxed);
        CALLS.store(call.wrapping_add(1), Relaxed);
        Self::exactly(fastrand::Rng::with_seed(seed).u64(..) ^ u64::from(call))
    }
}

impl Random for Seeded {
    #[inline(always)]
    fn draw(&mut self, Range { low, span }: Range) -> Nanos {
        let mut generator = fastrand::Rng::with_seed(self.state);
        let bits = generator.u64(..);
        self.state = generator.get_seed();
        let mut wait = low + ((u128::from(bits) * u128::from(span)) >> 64) as u64;
        if wait == self.last && span > 1 {
            wait = low + any_other(wait - low, span, bits);
        }
        self.last = wait;
        wait
    }
}

/// A value below `span` other than `taken`. The low bits are still unused by the draw.
#[cold]
fn any_other(taken: Nanos, span: Nanos, bits: u64) -> Nanos {
    let other = bits % (span - 1);
    other + u64::from(other >= taken)
}

#[cfg(feature = "std")]
pub use per_thread::ThreadRandom;

#[cfg(feature = "std")]
mod per_thread {
    use core::cell::Cell;

    use super::{Nanos, Random, Range, Seeded};
    use crate::time::fork::Process;

    struct Local {
        generator: Cell<Seeded>,
        /// `None` until the first draw.
        seeded_in: Cell<Option<Process>>,
    }

    std::thread_local! {
        // It has no destructor, so it still works inside those of other thread-locals.
        static LOCAL: Local = const {
            Local { generator: Cell::new(Seeded::exactly(0)), seeded_in: Cell::new(None) }
        };
    }

    /// The current thread's generator.
    #[derive(Clone, Copy, Debug)]
    pub struct ThreadRandom;

    impl ThreadRandom {
        /// Puts `generator` in the place of this thread's, and returns the old one.
        #[cfg(feature = "test-util")]
        pub(crate) fn replace(generator: Seeded) -> Seeded {
            LOCAL.with(|local| local.seeded().replace(generator))
        }
    }

    impl Random for ThreadRandom {
        #[inline(always)]
        fn draw(&mut self, range: Range) -> Nanos {
            // Each visit to the thread-local is tiny, so that the compiler inlines it.
            if range.span == 0 {
                LOCAL.with(|local| {
                    local.generator.set(Seeded { last: range.low, ..local.generator.get() });
                });
                return range.low;
            }
            let mut generator = LOCAL.with(|local| local.seeded().get());
            let wait = generator.draw(range);
            LOCAL.with(|local| local.generator.set(generator));
            wait
        }
    }

    impl Local {
        #[inline]
        fn seeded(&self) -> &Cell<Seeded> {
            let process = self.seeded_in.take();
            self.seeded_in.set(process.clone());
            if !process.is_some_and(|process| process.is_current()) {
                self.reseed();
            }
            &self.generator
        }

        #[cold]
        fn reseed(&self) {
            self.seeded_in.set(Some(Process::current()));
            self.generator.set(Seeded { state: entropy(), ..self.generator.get() });
        }
    }

    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    fn entropy() -> u64 {
        use core::hash::BuildHasher;
        // A child inherits the hasher's keys, so it needs something of its own. WASI has no id.
        let process = if cfg!(unix) { std::process::id() } else { 0 };
        std::hash::RandomState::new().hash_one((process, std::time::Instant::now()))
    }

    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    fn entropy() -> u64 {
        js_sys::Math::random().to_bits()
    }
}
