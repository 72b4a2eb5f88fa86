//! No lost slot, no extra slot, and no lost wake-up. Loom reports a waiter that is never woken as a
//! deadlock.

use std::future::{pending, ready};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use loom::cell::Cell;
use loom::future::block_on;
use retry_runtime::{Aborted, Bulkhead};

use crate::{Call, Fault, ONE_ATTEMPT, Reply, bounded_model, model, poll, race};

const FULL: Reply = Err(Fault::Refused(Aborted::Full { started: false }));

/// A bulkhead of one slot, around a cell. Loom fails if two callers could use the cell at once.
struct Room {
    door: Arc<Bulkhead>,
    visits: Cell<u32>,
}

impl Room {
    fn new(queue: usize) -> Rc<Self> {
        let door = match queue {
            0 => Bulkhead::new(1),
            _ => Bulkhead::new(1).with_queue(queue, Duration::MAX),
        };
        assert_eq!(door.available(), 1);
        Rc::new(Self { door: Arc::new(door), visits: Cell::new(0) })
    }

    fn sign_in(&self) {
        self.visits.set(self.visits.get() + 1);
    }

    fn visit(self: &Rc<Self>) -> Reply {
        ONE_ATTEMPT.builder().bulkhead(&self.door).run(|| {
            self.sign_in();
            Ok(())
        })
    }

    fn visit_async(self: &Rc<Self>) -> Reply {
        block_on(ONE_ATTEMPT.builder().bulkhead(&self.door).run_async(|| {
            self.sign_in();
            ready(Ok(()))
        }))
    }

    /// A call that takes the slot, or a place in the queue, and stays until it is dropped. That is
    /// also how a waiter leaves when its time is up.
    fn linger(&self) -> Call {
        let retry = ONE_ATTEMPT.builder().bulkhead(Arc::clone(&self.door));
        let mut call: Call = Box::pin(retry.run_async(pending));
        assert!(poll(&mut call).is_pending());
        call
    }

    #[track_caller]
    fn assert_empty_after(&self, visits: usize) {
        let found = (self.visits.get() as usize, self.door.available(), self.door.queued());
        assert_eq!(found, (visits, 1, 0));
        let slots = [self.door.try_acquire(), self.door.try_acquire()];
        assert!(matches!(slots, [Some(_), None]));
    }
}

#[test]
fn without_a_queue_callers_are_served_alone_or_rejected() {
    model(|_| {
        let room = Room::new(0);
        let (first, (second, third)) =
            race(&room, Room::visit, |it| race(it, Room::visit, Room::visit));
        let served = [first, second, third].into_iter().filter(|&reply| reply != FULL).count();
        assert!(served > 0);
        room.assert_empty_after(served);
    });
}

#[test]
fn a_blocking_and_an_async_caller_are_both_served() {
    model(|_| {
        let room = Room::new(1);
        assert_eq!(race(&room, Room::visit, Room::visit_async), (Ok(()), Ok(())));
        room.assert_empty_after(2);
    });
}

#[test]
fn a_waiter_that_leaves_as_its_turn_comes_loses_no_slot() {
    model(|_| {
        let room = Room::new(1);
        let (holder, waiter) = (room.linger(), room.linger());
        race(&room, |_| drop(holder), |_| drop(waiter));
        room.assert_empty_after(0);
    });
}

#[test]
fn a_waiter_that_leaves_as_its_turn_comes_wakes_the_next() {
    bounded_model(|| {
        let room = Room::new(2);
        let (holder, waiter) = (room.linger(), room.linger());
        let (_, next) = race(&room, |it| race(it, |_| drop(holder), |_| drop(waiter)), Room::visit);
        assert_eq!(next, Ok(()));
        room.assert_empty_after(1);
    });
}

#[test]
fn a_newcomer_never_overtakes_a_waiter() {
    model(|_| {
        let room = Room::new(1);
        let (holder, waiter) = (room.linger(), room.linger());
        let ((), overtook) = race(&room, |_| drop(holder), |it| it.door.try_acquire().is_some());
        assert!(!overtook);
        drop(waiter);
        room.assert_empty_after(0);
    });
}

#[test]
fn two_slots_freed_at_once_serve_one_waiter_and_free_the_other() {
    bounded_model(|| {
        let door = Arc::new(Bulkhead::new(2).with_queue(1, Duration::MAX));
        let room = Rc::new(Room { door, visits: Cell::new(0) });
        let (first, second) = (room.linger(), room.linger());
        let (_, waiter) =
            race(&room, |it| race(it, |_| drop(first), |_| drop(second)), Room::visit);
        assert_eq!((waiter, room.door.available(), room.door.queued()), (Ok(()), 2, 0));
    });
}

#[test]
fn a_slot_that_is_lent_to_a_nested_call_lets_nobody_else_in() {
    model(|_| {
        let room = Room::new(1);
        let nests = |room: &Rc<Room>| {
            ONE_ATTEMPT.builder().bulkhead(&room.door).run(|| {
                let reply = room.visit();
                room.sign_in();
                reply
            })
        };
        assert_eq!(race(&room, nests, Room::visit), (Ok(()), Ok(())));
        room.assert_empty_after(3);
    });
}

#[test]
fn a_lent_slot_comes_back_once_when_the_two_calls_end_on_different_threads() {
    model(|_| {
        let (room, escaped) = (Room::new(1), Rc::new(std::cell::Cell::new(None)));
        let (inside, outside) = (Rc::clone(&room), Rc::clone(&escaped));
        let retry = ONE_ATTEMPT.builder().bulkhead(Arc::clone(&room.door));
        let mut outer: Call = Box::pin(retry.run_async(move || {
            outside.set(Some(inside.linger()));
            pending()
        }));
        assert!(poll(&mut outer).is_pending());
        let inner = escaped.take().unwrap();
        let ((), waiter) = race(&room, |_| drop(inner), |it| (drop(outer), it.visit()).1);
        assert_eq!(waiter, Ok(()));
        room.assert_empty_after(1);
    });
}
