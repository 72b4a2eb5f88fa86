//! Where a guard can live: in a static, a field or an `Arc`.

use std::future::ready;
use std::sync::{Arc, LazyLock};

use retry_runtime::BreakerState::{self, Open};
use retry_runtime::test_util::VirtualClock;
use retry_runtime::{Breaker, Budget, Bulkhead, GuardRef, retry};

use crate::in_flight::Task;
use crate::rig::{FAILURE, FIVE_ATTEMPTS, Fault, OPEN_FOR, Reply, assert_crashes, crash, open};

struct Client {
    breaker: Breaker,
    budget: Budget,
    bulkhead: Bulkhead,
    /// The free slots that each attempt saw.
    free: Vec<usize>,
}

/// What two failed calls leave of a new client's guards, if both calls really shared them.
const AFTER_TWO_FAILURES: (BreakerState, u32, usize) = (Open, 10 - 4, 3);

impl Client {
    const fn new() -> Self {
        Self {
            breaker: Breaker::consecutive(2, OPEN_FOR),
            budget: Budget::new(0.1, 10),
            bulkhead: Bulkhead::new(3),
            free: Vec::new(),
        }
    }

    fn guards(&self) -> (BreakerState, u32, usize) {
        (self.breaker.state(), self.budget.available(), self.bulkhead.available())
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.bulkhead)]
    fn blocking(&mut self, reply: fn() -> Reply) -> Reply {
        self.note_attempt();
        reply()
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.bulkhead)]
    async fn not_blocking(&mut self) -> Reply {
        self.note_attempt();
        ready(FAILURE).await
    }

    #[retry(breaker = self.breaker, budget = self.budget, bulkhead = self.bulkhead)]
    async fn shared(self: Arc<Self>) -> Reply {
        ready(FAILURE).await
    }

    fn note_attempt(&mut self) {
        self.free.push(self.bulkhead.available());
    }
}

#[test]
fn blocking_and_async_functions_share_statics() {
    static BREAKER: Breaker = Breaker::consecutive(2, OPEN_FOR);
    static BUDGET: Budget = Budget::new(0.1, 10);
    static SLOTS: LazyLock<Bulkhead> = LazyLock::new(|| Bulkhead::new(3));

    #[retry(breaker = BREAKER, budget = BUDGET, bulkhead = SLOTS)]
    fn blocking() -> Reply {
        assert_eq!(SLOTS.available(), 2);
        FAILURE
    }

    #[retry(breaker = BREAKER, budget = BUDGET, bulkhead = SLOTS)]
    async fn not_blocking() -> Reply {
        ready(FAILURE).await
    }

    let _clock = VirtualClock::start();
    assert_eq!((blocking(), Task::new(not_blocking()).run()), (FAILURE, Some(FAILURE)));
    assert_eq!((BREAKER.state(), BUDGET.available(), SLOTS.available()), AFTER_TWO_FAILURES);
}

#[test]
fn fields_guard_a_body_that_needs_mut_self() {
    let _clock = VirtualClock::start();
    let mut client = Client::new();
    assert_eq!(client.blocking(|| FAILURE), FAILURE);
    assert_eq!(Task::new(client.not_blocking()).run(), Some(FAILURE));
    assert_eq!(client.guards(), AFTER_TWO_FAILURES);
    assert_eq!(client.blocking(|| Ok(())), open(OPEN_FOR));
    assert_eq!(client.free, [2; 6]);
}

#[test]
fn a_slot_held_beside_mut_self_comes_back_on_a_panic_or_a_drop() {
    let _clock = VirtualClock::start();
    let mut client = Client::new();
    assert_crashes(|| client.blocking(crash));
    assert_eq!(Task::new(client.not_blocking()).step(), None);
    assert_eq!((client.bulkhead.available(), client.free), (3, vec![2, 2]));
}

#[tokio::test(start_paused = true)]
async fn spawned_calls_share_the_fields_of_an_arc() {
    let client = Arc::new(Client::new());
    for _ in 0..2 {
        assert_eq!(tokio::spawn(Arc::clone(&client).shared()).await.unwrap(), FAILURE);
    }
    assert_eq!(client.guards(), AFTER_TWO_FAILURES);
}

#[tokio::test(start_paused = true)]
async fn a_guard_in_an_arc_is_shared_whether_it_is_borrowed_or_owned() {
    #[retry(breaker = breaker, budget = budget, bulkhead = slots)]
    async fn fail(breaker: Arc<Breaker>, budget: &Arc<Budget>, slots: &Arc<Bulkhead>) -> Reply {
        ready(FAILURE).await
    }

    let Client { breaker, budget, bulkhead, .. } = Client::new();
    let (breaker, budget, slots) = (Arc::new(breaker), Arc::new(budget), Arc::new(bulkhead));
    assert_eq!(fail(Arc::clone(&breaker), &budget, &slots).await, FAILURE);
    let retry = FIVE_ATTEMPTS.with_attempts(3).builder().breaker(Arc::clone(&breaker));
    let owning = retry.budget(Arc::clone(&budget)).bulkhead(Arc::clone(&slots));
    assert_eq!(tokio::spawn(owning.run_async(|| ready(FAILURE))).await.unwrap(), FAILURE);
    assert_eq!((breaker.state(), budget.available(), slots.available()), AFTER_TWO_FAILURES);
    assert_eq!(FIVE_ATTEMPTS.builder().breaker(&breaker).run(|| Ok(())), open(OPEN_FOR));
}

#[test]
fn clones_of_a_builder_share_its_guards_and_each_takes_its_own_slot() {
    let bulkhead = Bulkhead::new(3);
    let retry = FIVE_ATTEMPTS.builder().bulkhead(&bulkhead);
    // On the same thread the second call would be nested, and would borrow the first one's slot.
    let other = retry.clone();
    let second = || other.clone().run(|| Ok::<_, Fault>(bulkhead.available()));
    let free = retry.run(|| std::thread::scope(|scope| scope.spawn(second).join().unwrap()));
    assert_eq!((free, bulkhead.available()), (Ok(1), 3));
}

#[test]
fn a_guard_keeps_its_state_when_it_moves() {
    let _clock = VirtualClock::start();
    let mut client = Client::new();
    assert_eq!(client.blocking(|| FAILURE), FAILURE);
    let mut moved = Box::new(client);
    assert_eq!(moved.blocking(|| FAILURE), FAILURE);
    assert_eq!(moved.guards(), AFTER_TWO_FAILURES);
}

#[test]
fn a_builder_takes_a_guard_as_an_option_or_an_arc_and_none_replaces_an_earlier_one() {
    let _clock = VirtualClock::start();
    let budget = Arc::new(Budget::new(0.0, 4));
    let attempts = |guard: GuardRef<'_, Budget>| {
        let (mut made, retry) = (0, FIVE_ATTEMPTS.with_attempts(2).builder().budget(&budget));
        assert_eq!(retry.budget(guard).count_attempts(&mut made).run(|| FAILURE), FAILURE);
        (made, budget.available())
    };
    let (configured, missing) = (Some(Arc::clone(&budget)), None::<Budget>);
    assert_eq!(attempts(Arc::clone(&budget).into()), (2, 3));
    assert_eq!(attempts(Some(&*budget).into()), (2, 2));
    assert_eq!(attempts((&configured).into()), (2, 1));
    assert_eq!(attempts((&missing).into()), (2, 1));
    assert_eq!(attempts(configured.clone().into()), (2, 0));
    assert_eq!(attempts(configured.into()), (1, 0));
    assert_eq!(attempts(None::<Arc<Budget>>.into()), (2, 0));
}
