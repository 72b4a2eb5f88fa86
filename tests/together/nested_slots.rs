//! Nested calls on one bulkhead.

use std::cell::RefCell;
use std::sync::Barrier;

use retry_runtime::Bulkhead;

use crate::rig::{
    Boxed, DOWN, FULL, HOUR, Options, Try, Way, each, each_pair, free_slots, leak, ms, now, pass,
    within,
};

#[test]
fn inner_calls_run_one_after_another_on_the_outer_slot() {
    each_pair(Way::ALL, async |outer, inner| {
        let slots = leak(Bulkhead::new(1));
        let options = Options::THRICE.bulkhead(slots);
        let body = move |a: Try| async move {
            assert_eq!(inner.replies(options, DOWN).await, DOWN);
            inner.call(options, move |_| outer.replies(options, Ok(()))).await?;
            assert_eq!(free_slots(slots), 0);
            if a.number == 3 { Ok(()) } else { DOWN }
        };
        assert_eq!((outer.call(options, body).await, free_slots(slots)), (Ok(()), 1));
    });
}

#[test]
fn inner_calls_that_run_side_by_side_are_bounded() {
    each_pair(Way::ASYNC, async |outer, inner| {
        for (slots, third, took) in [
            (Bulkhead::new(2), FULL, ms(20)),
            (Bulkhead::new(2).with_queue(1, HOUR), Ok(()), ms(40)),
        ] {
            let (slots, start) = (leak(slots), now());
            let options = Options::ONCE.bulkhead(slots);
            let body = move |_| async move {
                let call = || inner.call(options, |a| a.takes(ms(20)));
                assert_eq!(tokio::join!(biased; call(), call(), call()), (Ok(()), Ok(()), third));
                Ok(())
            };
            assert_eq!(outer.call(options, body).await, Ok(()));
            assert_eq!((now() - start, free_slots(slots)), (took, 2));
        }
    });
}

#[test]
fn an_inner_call_that_outlives_the_outer_one_keeps_the_slot() {
    thread_local!(static ESCAPED: RefCell<Option<Boxed>> = const { RefCell::new(None) });
    each_pair(Way::ASYNC, async |outer, inner| {
        let slots = leak(Bulkhead::new(1));
        let options = Options::ONCE.bulkhead(slots);
        let body = move |_| async move {
            let mut call = inner.call(options, |a| a.takes(ms(20)));
            assert_eq!(within(ms(5), &mut call).await, None);
            ESCAPED.set(Some(call));
            Ok(())
        };
        assert_eq!((outer.call(options, body).await, free_slots(slots)), (Ok(()), 0));
        assert_eq!((ESCAPED.take().unwrap().await, free_slots(slots)), (Ok(()), 1));
    });
}

#[test]
fn the_slot_comes_back_once_when_both_calls_are_cut_off() {
    each_pair(Way::ASYNC, async |outer, inner| {
        let slots = leak(Bulkhead::new(2));
        let options = Options::THRICE.hedge(ms(5)).bulkhead(slots);
        let call = |above| outer.call(above, move |_| inner.call(options, Try::hangs));
        assert_eq!((within(ms(50), call(options)).await, free_slots(slots)), (None, 2));
        for above in [options.timeout(ms(20)), options.deadline(ms(20))] {
            assert_eq!((call(above).await.is_err(), free_slots(slots)), (true, 2));
        }
    });
}

#[test]
fn a_hook_may_call_on_the_same_bulkhead() {
    each(Way::BLOCKING, async |inner| {
        let (slots, mut replies) = (leak(Bulkhead::new(1)), Vec::new());
        let refresh =
            || futures_executor::block_on(inner.replies(Options::ONCE.bulkhead(slots), Ok(())));
        let retry = Options::THRICE.policy.builder().bulkhead(slots);
        assert_eq!(retry.on_retry(|_| replies.push(refresh())).run(|| DOWN), DOWN);
        assert_eq!((replies, free_slots(slots)), (vec![Ok(()); 2], 1));
    });
}

/// A body that meets the test at `gate` when it starts, and again before it ends.
fn held_at(gate: &'static Barrier) -> impl Fn(Try) -> Boxed + Copy {
    move |_| {
        gate.wait();
        gate.wait();
        Box::pin(async { Ok(()) })
    }
}

/// Checks that an abandoned call holds the one slot while it runs, and gives back just that one.
fn assert_held_until_it_ends(gate: &Barrier, slots: &Bulkhead) {
    gate.wait();
    // The workers around it end meanwhile, on any but a very busy machine.
    std::thread::sleep(ms(100));
    assert_eq!(free_slots(slots), 0);
    gate.wait();
    assert!((0..30_000).any(|_| {
        std::thread::sleep(ms(1));
        slots.available() == 1
    }));
    std::thread::sleep(ms(100));
    assert_eq!(free_slots(slots), 1);
}

#[test]
fn the_slot_comes_back_once_when_nested_workers_are_abandoned() {
    each_pair(Way::ISOLATED, async |outer, inner| {
        let (slots, gate) = (leak(Bulkhead::new(1)), leak(Barrier::new(2)));
        let options = Options::ONCE.bulkhead(slots);
        let body = move |_| async move {
            let reply = inner.call(options, held_at(gate)).await;
            // The outer call must have abandoned this worker too.
            std::thread::sleep(ms(50));
            reply
        };
        outer.call(options.timeout(ms(20)), body).await.unwrap_err();
        assert_held_until_it_ends(gate, slots);
    });
}

#[test]
fn a_call_on_an_abandoned_worker_still_has_a_slot_when_its_lender_has_ended() {
    each(Way::ISOLATED, async |between| {
        let (slots, gate) = (leak(Bulkhead::new(1)), leak(Barrier::new(2)));
        let options = Options::ONCE.bulkhead(slots);
        let inner = move |_| Way::Blocking.call(options, held_at(gate));
        let body = move |_| between.call(Options::ONCE.timeout(ms(20)), inner);
        Way::Blocking.call(options, body).await.unwrap_err();
        assert_held_until_it_ends(gate, slots);
    });
}

#[test]
fn a_neighbour_waits_until_the_outer_call_is_over() {
    each_pair(Way::ASYNC, async |outer, inner| {
        let options = Options::ONCE.bulkhead(leak(Bulkhead::new(1).with_queue(1, HOUR)));
        let body = move |a: Try| async move {
            pass(ms(10)).await;
            inner.call(options, |b| b.takes(ms(10))).await.and(a.takes(ms(10)).await)
        };
        let start = now();
        let neighbour = async { (inner.replies(options, Ok(())).await, now() - start) };
        let replies = tokio::join!(biased; outer.call(options, body), neighbour);
        assert_eq!(replies, (Ok(()), (Ok(()), ms(30))));
    });
}
