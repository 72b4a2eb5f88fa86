//! Blocking attempts on worker threads. The virtual clock counts each timeout, which takes real time.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Aborted, Attempt, BreakerState, Bulkhead, GiveUpEvent, Policy, Reason, retry};

use crate::rig::Guards;
use crate::support::{DEADLINE, HOUR, P, PATIENCE, TIMEOUT, eventually, guards, ms};

type Reply = Result<u32, Option<Aborted>>;
type Work = Arc<dyn Fn(&Attempt) -> Reply + Send + Sync>;

#[derive(Clone)]
struct Isolated {
    policy: Policy,
    timeout: Duration,
    deadline: Option<Duration>,
    guards: Guards,
    interface: fn(&Self, Work, &mut Option<Reason>) -> Reply,
}

impl Isolated {
    #[retry(
        policy = self.policy,
        timeout = self.timeout,
        deadline = self.deadline,
        breaker = self.guards.breaker,
        budget = self.guards.budget,
        bulkhead = self.guards.bulkhead,
        isolate,
        clone(work),
        attempt = a,
        on_give_up = |event| *reason = Some(event.reason()),
    )]
    fn attribute(&self, work: Work, reason: &mut Option<Reason>) -> Reply {
        work(a)
    }

    fn closure(&self, work: Work, reason: &mut Option<Reason>) -> Reply {
        let Guards { breaker, budget, bulkhead, .. } = &self.guards;
        let retry = self.policy.builder().timeout(self.timeout).deadline(self.deadline);
        retry
            .breaker(breaker)
            .budget(budget)
            .bulkhead(bulkhead)
            .on_give_up(|event: &GiveUpEvent<'_, _>| *reason = Some(event.reason()))
            .run_isolated(move |a| work(a))
    }

    fn run(
        &self,
        work: impl Fn(&Attempt) -> Reply + Send + Sync + 'static,
    ) -> (Reply, Option<Reason>) {
        let mut reason = None;
        ((self.interface)(self, Arc::new(work), &mut reason), reason)
    }

    fn free_slots(&self) -> usize {
        self.guards.bulkhead.available()
    }
}

fn both_interfaces(timeout: Duration, test: impl Fn(Isolated, &VirtualClock)) {
    for interface in [Isolated::attribute, Isolated::closure] {
        test(
            Isolated { policy: P, timeout, deadline: None, guards: guards(), interface },
            &VirtualClock::start(),
        );
    }
}

/// Holds workers until the test lets them go.
#[derive(Clone, Default)]
struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    fn hang(&self) -> impl Fn(&Attempt) -> Reply + use<> {
        let gate = Arc::clone(&self.0);
        move |a| {
            drop(gate.1.wait_timeout_while(gate.0.lock().unwrap(), PATIENCE, |open| !*open));
            Ok(a.number())
        }
    }

    fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }
}

#[test]
fn attempts_that_end_in_time_run_on_workers_and_share_one_slot() {
    both_interfaces(PATIENCE, |call, clock| {
        let (caller, slots) = (thread::current().id(), Arc::clone(&call.guards.bulkhead));
        let ended = call.run(move |a| {
            assert_ne!(thread::current().id(), caller);
            assert_eq!(slots.available(), 3);
            if a.number() < 3 { Err(None) } else { Ok(a.number()) }
        });
        assert_eq!((ended, clock.elapsed(), call.free_slots()), ((Ok(3), None), ms(24), 4));
    });
}

#[test]
fn the_call_keeps_its_slot_through_its_waits() {
    let (slots, mut free) = (Bulkhead::new(2), Vec::new());
    let retry =
        P.builder().timeout(PATIENCE).bulkhead(&slots).sleep(|_| free.push(slots.available()));
    assert_eq!(retry.run_isolated(|_| Reply::Err(None)), Err(None));
    assert_eq!(free, [1; 4]);
}

#[test]
fn each_abandoned_worker_keeps_a_slot_until_it_ends() {
    both_interfaces(ms(10), |call, clock| {
        let (call, gate) = (Isolated { policy: P.with_attempts(3), ..call }, Gate::default());
        assert_eq!(call.run(gate.hang()), (Err(Some(TIMEOUT)), Some(Reason::Exhausted)));
        assert_eq!((clock.elapsed(), call.free_slots()), (ms(10 + 8 + 10 + 16 + 10), 1));
        assert_eq!(call.guards.breaker.state(), BreakerState::Open);
        gate.open();
        eventually(|| call.free_slots() == 4);
    });
}

#[test]
fn a_retry_that_finds_no_slot_does_not_queue_or_pay_and_the_timeout_is_returned() {
    both_interfaces(ms(10), |mut call, clock| {
        call.guards.bulkhead = Arc::new(Bulkhead::new(2).with_queue(1, PATIENCE));
        let gate = Gate::default();
        assert_eq!(call.run(gate.hang()), (Err(Some(TIMEOUT)), Some(Reason::BulkheadFull)));
        assert_eq!(
            (clock.elapsed(), call.free_slots(), call.guards.budget.available()),
            (ms(28), 0, 9)
        );
        gate.open();
        eventually(|| call.free_slots() == 2);
    });
}

#[test]
fn abandoned_workers_make_later_calls_fail_at_once() {
    both_interfaces(ms(10), |call, _| {
        let gate = Gate::default();
        call.run(gate.hang()).0.unwrap_err();
        call.guards.breaker.reset();
        let full = Err(Some(Aborted::Full { started: false }));
        assert_eq!(call.run(|_| Ok(1)), (full, Some(Reason::BulkheadFull)));
        gate.open();
    });
}

#[test]
fn a_retry_can_succeed_beside_an_abandoned_worker() {
    both_interfaces(ms(100), |call, _| {
        let gate = Gate::default();
        let hang = gate.hang();
        let patient = Isolated { policy: P.with_attempts(50), ..call };
        let (reply, _) = patient.run(move |a| if a.number() == 1 { hang(a) } else { Ok(0) });
        assert_eq!(reply, Ok(0));
        eventually(|| patient.free_slots() == 3);
        gate.open();
        eventually(|| patient.free_slots() == 4);
    });
}

#[test]
fn the_deadline_abandons_a_worker_too() {
    both_interfaces(HOUR, |call, clock| {
        let (call, gate) = (Isolated { deadline: Some(ms(10)), ..call }, Gate::default());
        assert_eq!(call.run(gate.hang()), (Err(Some(DEADLINE)), Some(Reason::Deadline)));
        assert_eq!((clock.elapsed(), call.free_slots()), (ms(10), 3));
        gate.open();
    });
}

#[test]
fn a_workers_panic_resumes_on_the_caller() {
    both_interfaces(PATIENCE, |call, clock| {
        let panics = || call.run(|a| resume_unwind(Box::new(a.number())));
        let panic = catch_unwind(AssertUnwindSafe(panics)).unwrap_err();
        assert_eq!((panic.downcast_ref(), clock.elapsed()), (Some(&1_u32), ms(0)));
        assert_eq!((call.free_slots(), call.guards.breaker.state()), (4, BreakerState::Closed));
    });
}

#[test]
fn an_abandoned_workers_panic_only_frees_its_slot() {
    both_interfaces(ms(10), |call, _| {
        let (call, gate) = (Isolated { policy: P.with_attempts(1), ..call }, Gate::default());
        let hang = gate.hang();
        assert_eq!(call.run(move |a| resume_unwind(Box::new(hang(a)))).0, Err(Some(TIMEOUT)));
        gate.open();
        eventually(|| call.free_slots() == 4);
    });
}

#[test]
fn a_worker_can_mark_its_error_permanent() {
    both_interfaces(PATIENCE, |call, _| {
        assert_eq!(call.run(|a| Err(a.permanent(None))), (Err(None), Some(Reason::Final)));
    });
}

#[test]
fn a_worker_is_told_no_more_than_its_timeout_after_virtual_waits() {
    both_interfaces(PATIENCE, |call, _| {
        let call = Isolated { policy: P.with_base(HOUR).with_cap(HOUR), ..call };
        let ended = call.run(|a| {
            assert!(a.remaining().unwrap() <= PATIENCE, "{:?}", a.remaining());
            if a.is_last() { Ok(0) } else { Err(None) }
        });
        assert_eq!(ended, (Ok(0), None));
    });
}
