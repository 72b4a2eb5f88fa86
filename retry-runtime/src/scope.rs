//! What an attempt shares with the calls that are nested in it: its time limit, and its claims
//! on its guards.
//!
//! The scope is a thread-local that is entered around a blocking attempt, and around each poll of
//! an async one. So a spawned task, or a neighbour in a `join!`, is never inside it.

use core::cell::Cell;

use crate::nanos::{NEVER, Time};
use crate::time::clock;

/// The scope shows this many of the nearest claims, so it never allocates, and a look at them
/// takes no longer however deep the nesting is.
const CLAIMS: usize = 32;

/// The limit that tells nested calls that they are dropped through no fault of their dependency.
pub(crate) const DISMISSED: Time = 0;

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

/// What nested calls tell the attempt around them, so that it blames its dependency fairly. It is
/// one word, as is each part of a frame, because the scope is entered at every poll.
#[derive(Clone, Copy, PartialEq)]
pub struct Notes(u64);

impl Notes {
    pub(crate) const NONE: Self = Self(0);
    const EXCUSED: u64 = 1 << 63;

    /// When the latest wait in one of our own queues ended, or when a nested call was last excused.
    /// It is zero if there was neither, and far in the future while a wait lasts.
    pub(crate) const fn queued_until(self) -> Time {
        self.0 & !Self::EXCUSED
    }

    pub(crate) const fn is_queued(self) -> bool {
        self.queued_until() == !Self::EXCUSED
    }

    /// Whether the latest nested call to fail was refused by a guard, or was throttled.
    pub(crate) const fn is_excused(self) -> bool {
        self.0 & Self::EXCUSED != 0
    }

    pub(crate) fn new(queued_until: Time, is_excused: bool) -> Self {
        Self(queued_until.min(!Self::EXCUSED) | if is_excused { Self::EXCUSED } else { 0 })
    }
}

/// Whether the nearest attempt is a blocking one, and which claims are in view: its own, and those
/// of the attempts around it.
#[derive(Clone, Copy)]
struct Span(u64);

impl Span {
    const BLOCKING: u64 = 1 << 63;
    const OUTSIDE: u64 = 1 << 62;
    const HALF: u32 = 31;

    /// The span of a thread that is in no attempt, where nobody would read a note or clear it.
    const NONE: Self = Self(Self::BLOCKING | Self::OUTSIDE);

    #[inline]
    const fn first(self) -> u64 {
        (self.0 & !Self::NONE.0) >> Self::HALF
    }

    #[inline]
    const fn end(self) -> u64 {
        self.0 & ((1 << Self::HALF) - 1)
    }

    /// An async call sees nothing of a blocking attempt, whose `block_on` may poll unrelated tasks.
    #[inline]
    const fn is_hidden(self, is_async: bool) -> bool {
        self.0 & if is_async { Self::BLOCKING } else { Self::OUTSIDE } != 0
    }

    /// The span of an attempt inside this one, which brings so many claims.
    #[inline]
    const fn inner(self, is_async: bool, claims: u64) -> Self {
        Self(
            claims
                + match (is_async, self.is_hidden(is_async)) {
                    (true, true) => (self.end() << Self::HALF) | self.end(),
                    (true, false) => self.0,
                    (false, _) => (self.0 | Self::BLOCKING) & !Self::OUTSIDE,
                },
        )
    }
}

/// The nearest attempt, and the claims that its span points into.
#[derive(Clone)]
pub(crate) struct Scope {
    limit: Cell<Time>,
    span: Cell<Span>,
    notes: Cell<Notes>,
    guards: [Cell<usize>; CLAIMS],
    has: [Cell<u32>; CLAIMS],
    used: [Cell<u32>; CLAIMS],
    /// On a worker, the claims before this one are copies of another thread's.
    copied: Cell<u64>,
    /// A bit for each copy that a call on this thread is drawing on.
    drawn_on: Cell<u32>,
}

#[cfg(not(loom))]
std::thread_local! {
    // It has no destructor, so it still works inside those of other thread-locals.
    static SCOPE: Scope = const { Scope::new() };
}

// The threads of a model all share one real thread.
#[cfg(loom)]
loom::thread_local!(static SCOPE: Scope = Scope::new());

impl Scope {
    const fn new() -> Self {
        Self {
            limit: Cell::new(NEVER),
            span: Cell::new(Span::NONE),
            notes: Cell::new(Notes::NONE),
            guards: [const { Cell::new(0) }; CLAIMS],
            has: [const { Cell::new(0) }; CLAIMS],
            used: [const { Cell::new(0) }; CLAIMS],
            copied: Cell::new(0),
            drawn_on: Cell::new(0),
        }
    }

    /// A copy of this thread's scope, to take to another thread.
    pub(crate) fn copy() -> Self {
        SCOPE.with(Self::clone)
    }

    /// Makes this the scope of a new worker.
    pub(crate) fn install_on_worker(self) {
        SCOPE.with(|scope| {
            scope.copied.set(self.span.get().end());
            scope.drawn_on.set(self.drawn_on.get());
        });
        self.install();
    }

    /// Takes over its attempt and its claims.
    pub(crate) fn install(self) {
        SCOPE.with(|scope| {
            scope.limit.set(self.limit.get());
            scope.span.set(self.span.get());
            scope.notes.set(self.notes.get());
            for index in 0..CLAIMS as u64 {
                let mut claim = Claim::NONE;
                self.swap(index, &mut claim);
                scope.swap(index, &mut claim);
            }
        });
    }

    #[inline]
    fn swap(&self, index: u64, claim: &mut Claim) {
        let index = usize::from(index.to_le_bytes()[0]) % CLAIMS;
        claim.guard = self.guards[index].replace(claim.guard);
        claim.has = self.has[index].replace(claim.has);
        claim.used = self.used[index].replace(claim.used);
    }
}

/// Whatever has claims to bring into the scope.
pub(crate) trait Claims {
    /// Shows each claim, always in the same order.
    fn each(&mut self, visit: &mut impl FnMut(&mut Claim));
}

/// Runs `work` inside an attempt that must end by `limit`.
#[inline(always)]
pub(crate) fn enter<T>(
    is_async: bool,
    limit: Time,
    notes: &mut Notes,
    holder: &mut impl Claims,
    work: impl FnOnce() -> T,
) -> T {
    let span = SCOPE.with(|scope| scope.span.get());
    let claims = swap_claims(holder, span.end());
    let limit = SCOPE.with(|scope| {
        scope.span.set(span.inner(is_async, claims));
        *notes = scope.notes.replace(*notes);
        scope.limit.replace(limit)
    });
    let _leave = Leave { limit, span, notes, holder };
    work()
}

/// Swaps the holder's claims with those from `start` on, and counts them. Whatever they displace
/// waits in the holder until they are swapped back.
#[inline(always)]
fn swap_claims(holder: &mut impl Claims, start: u64) -> u64 {
    let mut count = 0;
    holder.each(&mut |claim| {
        SCOPE.with(|scope| scope.swap(start + count, claim));
        count += 1;
    });
    count
}

/// Restores the outer attempt, on a panic too.
struct Leave<'a, H: Claims> {
    limit: Time,
    span: Span,
    notes: &'a mut Notes,
    holder: &'a mut H,
}

impl<H: Claims> Drop for Leave<'_, H> {
    #[inline(always)]
    fn drop(&mut self) {
        swap_claims(self.holder, self.span.end());
        SCOPE.with(|scope| {
            scope.limit.set(self.limit);
            scope.span.set(self.span);
            *self.notes = scope.notes.replace(*self.notes);
        });
    }
}

/// The attempts around a call, as that call sees them.
#[derive(Clone, Copy)]
pub(crate) struct View(Option<Span>);

#[inline]
pub(crate) fn view(is_async: bool) -> View {
    View(Some(SCOPE.with(|scope| scope.span.get())).filter(|span| !span.is_hidden(is_async)))
}

impl View {
    /// When the nearest attempt must be over.
    #[inline]
    pub(crate) fn limit(self) -> Time {
        self.0.map_or(NEVER, |_| SCOPE.with(|scope| scope.limit.get()))
    }

    /// Offers each claim on the same guard as `own` to `visit`, nearest first, until it says that
    /// it has found what it was looking for.
    #[inline]
    pub(crate) fn find(self, own: &Claim, mut visit: impl FnMut(&mut Claim) -> bool) -> bool {
        self.search(own, |_, claim| visit(claim))
    }

    /// [`find`](Self::find), without the copies that a worker has of its caller's claims. What is
    /// written in those is lost if the worker is abandoned.
    #[inline]
    pub(crate) fn find_here(self, own: &Claim, mut visit: impl FnMut(&mut Claim) -> bool) -> bool {
        self.search(own, |index, claim| !is_copy(index) && visit(claim))
    }

    /// Whether this is a worker, and a call that waits for it has a claim on the same guard.
    pub(crate) fn has_copy(self, own: &Claim) -> bool {
        self.search(own, |index, _| is_copy(index))
    }

    /// Starts to draw on a copy that has something to spare, and says whether there is one.
    #[inline]
    pub(crate) fn draw_on_copy(self, own: &Claim) -> bool {
        self.search(own, |index, claim| {
            is_copy(index) && claim.used < claim.has && !set_drawn_on(index, true)
        })
    }

    pub(crate) fn stop_drawing(self, own: &Claim) {
        self.search(own, |index, _| is_copy(index) && set_drawn_on(index, false));
    }

    #[inline]
    fn search(self, own: &Claim, visit: impl FnMut(u64, &mut Claim) -> bool) -> bool {
        self.0.is_some_and(|span| span.end() != 0 && search(span, own.guard, visit))
    }

    /// Sets [`Notes::queued_until`].
    pub(crate) fn queued_until(self, time: Time) {
        self.note(|notes| {
            // Another nested call may be in a wait that ends later.
            let other = if notes.is_queued() { 0 } else { notes.queued_until() };
            Notes::new(time.max(other), notes.is_excused())
        });
    }

    #[inline]
    pub(crate) fn is_excused(self) -> bool {
        self.0.is_some() && SCOPE.with(|scope| scope.notes.get().is_excused())
    }

    /// Sets [`Notes::is_excused`].
    pub(crate) fn excuse(self, is_excused: bool) {
        self.note(|notes| {
            let now = if is_excused { clock::now() } else { 0 };
            Notes::new(notes.queued_until().max(now), is_excused)
        });
    }

    fn note(self, change: impl FnOnce(Notes) -> Notes) {
        if self.0.is_some() {
            SCOPE.with(|scope| scope.notes.set(change(scope.notes.get())));
        }
    }
}

/// Out of line, since most calls are not nested.
#[inline(never)]
fn search(span: Span, guard: usize, mut visit: impl FnMut(u64, &mut Claim) -> bool) -> bool {
    (span.first()..span.end()).rev().take(CLAIMS).any(|index| {
        let mut claim = Claim::NONE;
        SCOPE.with(|scope| scope.swap(index, &mut claim));
        let is_found = claim.guard == guard && visit(index, &mut claim);
        SCOPE.with(|scope| scope.swap(index, &mut claim));
        is_found
    })
}

fn is_copy(index: u64) -> bool {
    index < SCOPE.with(|scope| scope.copied.get())
}

/// Gives the old value.
fn set_drawn_on(index: u64, is_drawn_on: bool) -> bool {
    let (bit, old) = (1 << (index % CLAIMS as u64), SCOPE.with(|scope| scope.drawn_on.get()));
    SCOPE.with(|scope| scope.drawn_on.set(if is_drawn_on { old | bit } else { old & !bit }));
    old & bit != 0
}
