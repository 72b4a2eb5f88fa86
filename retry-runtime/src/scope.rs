//! What an attempt shares with the calls that are nested in it: its time limit, and its claims
//! on its guards.
//!
//! The scope is a thread-local that is entered around a blocking attempt, and around each poll of
//! an async one. So a spawned task, or a neighbour in a `join!`, is never inside it.

use core::cell::Cell;

use crate::nanos::{NEVER, Time};

/// The scope shows this many of the nearest claims, so it never allocates, and a look at them
/// takes no longer however deep the nesting is.
const CLAIMS: usize = 32;

/// What a call has of one guard, and how much of that its nested calls are using. Each guard says
/// what it counts.
#[derive(Clone, Copy)]
pub struct Claim {
    guard: usize,
    pub(crate) has: u32,
    pub(crate) used: u32,
}

impl Claim {
    const NONE: Self = Self { guard: 0, has: 0, used: 0 };

    /// An empty claim on the guard that has this core.
    #[inline]
    pub(crate) fn on<C>(core: &C) -> Self {
        Self { guard: core::ptr::from_ref(core).addr(), ..Self::NONE }
    }
}

/// What nested calls tell the attempt around them, so that it blames its dependency fairly.
#[derive(Clone, Copy)]
pub struct Notes {
    /// When the latest wait in one of our own queues ended: zero if there was none, and [`NEVER`]
    /// while it lasts.
    pub(crate) queued_until: Time,
    /// Whether the latest nested call to fail was refused by a guard, or was throttled.
    pub(crate) is_excused: bool,
}

impl Notes {
    pub(crate) const NONE: Self = Self { queued_until: 0, is_excused: false };
}

/// The nearest attempt. Its claims, and those of the attempts around it, are `first..end`.
struct Frame {
    limit: Cell<Time>,
    first: Cell<usize>,
    end: Cell<usize>,
    is_blocking: Cell<bool>,
    queued_until: Cell<Time>,
    is_excused: Cell<bool>,
}

/// A frame, and the claims that it points into.
pub(crate) struct Scope {
    frame: Frame,
    claims: [Cell<Claim>; CLAIMS],
}

std::thread_local! {
    // It has no destructor, so it still works inside those of other thread-locals.
    static SCOPE: Scope = const { Scope::new() };
}

impl Frame {
    #[inline]
    const fn new(limit: Time, first: usize, end: usize, is_blocking: bool, notes: Notes) -> Self {
        Self {
            limit: Cell::new(limit),
            first: Cell::new(first),
            end: Cell::new(end),
            is_blocking: Cell::new(is_blocking),
            queued_until: Cell::new(notes.queued_until),
            is_excused: Cell::new(notes.is_excused),
        }
    }

    #[inline]
    fn swap(&self, other: &Self) {
        self.limit.set(other.limit.replace(self.limit.get()));
        self.first.set(other.first.replace(self.first.get()));
        self.end.set(other.end.replace(self.end.get()));
        self.is_blocking.set(other.is_blocking.replace(self.is_blocking.get()));
        self.queued_until.set(other.queued_until.replace(self.queued_until.get()));
        self.is_excused.set(other.is_excused.replace(self.is_excused.get()));
    }
}

impl Scope {
    const fn new() -> Self {
        let frame = Frame::new(NEVER, 0, 0, false, Notes::NONE);
        Self { frame, claims: [const { Cell::new(Claim::NONE) }; CLAIMS] }
    }

    /// A copy of this thread's scope, to take to another thread.
    pub(crate) fn copy() -> Self {
        SCOPE.with(|Self { frame, claims }| {
            let notes = Notes {
                queued_until: frame.queued_until.get(),
                is_excused: frame.is_excused.get(),
            };
            let (first, end) = (frame.first.get(), frame.end.get());
            let frame = Frame::new(frame.limit.get(), first, end, frame.is_blocking.get(), notes);
            Self { frame, claims: claims.clone() }
        })
    }

    /// Makes this the current thread's scope.
    pub(crate) fn install(self) {
        SCOPE.with(|scope| {
            scope.frame.swap(&self.frame);
            scope.claims.iter().zip(&self.claims).for_each(|(old, new)| old.swap(new));
        });
    }
}

/// Whatever has claims to bring into the scope.
pub(crate) trait Claims {
    /// Shows each claim, always in the same order.
    fn each(&mut self, visit: &mut impl FnMut(&mut Claim));
}

/// Runs `work` inside an attempt that must end by `limit`.
#[inline]
pub(crate) fn enter<T>(
    is_async: bool,
    limit: Time,
    notes: &mut Notes,
    holder: &mut impl Claims,
    work: impl FnOnce() -> T,
) -> T {
    let is_hidden = view(is_async).is_hidden;
    let (first, start) = SCOPE.with(|scope| (scope.frame.first.get(), scope.frame.end.get()));
    let end = swap_claims(holder, start);
    let frame = Frame::new(limit, if is_hidden { start } else { first }, end, !is_async, *notes);
    SCOPE.with(|scope| scope.frame.swap(&frame));
    let _leave = Leave { outer: frame, notes, holder };
    work()
}

/// Swaps the holder's claims with those from `start` on, and returns where they end. Whatever
/// they displace waits in the holder until they are swapped back.
#[inline]
fn swap_claims(holder: &mut impl Claims, start: usize) -> usize {
    let mut end = start;
    holder.each(&mut |claim| {
        *claim = SCOPE.with(|scope| scope.claims[end % CLAIMS].replace(*claim));
        end += 1;
    });
    end
}

/// Leaves the scope, on a panic too.
struct Leave<'a, H: Claims> {
    outer: Frame,
    notes: &'a mut Notes,
    holder: &'a mut H,
}

impl<H: Claims> Drop for Leave<'_, H> {
    #[inline]
    fn drop(&mut self) {
        swap_claims(self.holder, self.outer.end.get());
        SCOPE.with(|scope| scope.frame.swap(&self.outer));
        self.notes.queued_until = self.outer.queued_until.get();
        self.notes.is_excused = self.outer.is_excused.get();
    }
}

/// The attempts around a call, as that call sees them.
#[derive(Clone, Copy)]
pub(crate) struct View {
    is_hidden: bool,
}

/// An async call sees nothing of a blocking attempt, whose `block_on` may poll unrelated tasks.
#[inline]
pub(crate) fn view(is_async: bool) -> View {
    View { is_hidden: is_async && SCOPE.with(|scope| scope.frame.is_blocking.get()) }
}

impl View {
    /// When the nearest attempt must be over.
    #[inline]
    pub(crate) fn limit(self) -> Time {
        if self.is_hidden { NEVER } else { SCOPE.with(|scope| scope.frame.limit.get()) }
    }

    /// Offers each claim on the same guard as `own` to `visit`, nearest first, until it says that
    /// it has found what it was looking for.
    #[inline]
    pub(crate) fn find(self, own: &Claim, mut visit: impl FnMut(&mut Claim) -> bool) -> bool {
        let claims = SCOPE.with(|scope| scope.frame.first.get()..scope.frame.end.get());
        !self.is_hidden
            && claims.rev().take(CLAIMS).any(|index| {
                SCOPE.with(|scope| {
                    let place = &scope.claims[index % CLAIMS];
                    let mut claim = place.get();
                    let is_found = claim.guard == own.guard && visit(&mut claim);
                    place.set(claim);
                    is_found
                })
            })
    }

    /// Sets [`Notes::queued_until`].
    pub(crate) fn queued_until(self, time: Time) {
        if !self.is_hidden {
            SCOPE.with(|scope| scope.frame.queued_until.set(time));
        }
    }

    /// Sets [`Notes::is_excused`].
    pub(crate) fn excuse(self, is_excused: bool) {
        if !self.is_hidden {
            SCOPE.with(|scope| scope.frame.is_excused.set(is_excused));
        }
    }
}
