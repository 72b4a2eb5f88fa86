//! However a guard is reached, every call shares the one guard.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use retry_runtime::{Breaker, BreakerState, Budget, Bulkhead, retry};

use crate::support::{Counted, Failed, Flaky, both, spawn, third_time};

const fn hair_trigger() -> Breaker {
    Breaker::consecutive(1, Duration::from_hours(1))
}

both! {
    fn guards_in_fields_work_beside_a_body_that_changes_self() {
        struct Client { breaker: Breaker, budget: Arc<Budget>, slots: Bulkhead, made: u32 }
        impl Client {
            either! {
                #[retry(attempts = 9, breaker = self.breaker, budget = self.budget, bulkhead = &self.slots)]
                fn run(&mut self) -> Counted { self.fail() }
            }

            fn fail(&mut self) -> Counted {
                assert_eq!(self.slots.available(), 0);
                self.made += 1;
                Err(Failed(self.made))
            }
        }
        let (budget, slots) = (Arc::new(Budget::new(0.1, 3)), Bulkhead::new(1));
        let mut client = Client { breaker: hair_trigger(), budget, slots, made: 0 };
        assert_eq!(done!(client.run()), Err(Failed(4)));
        assert_eq!(done!(client.run()), Err(Failed(0)));
        assert_eq!((client.budget.available(), client.slots.available()), (0, 1));
    }

    fn a_guard_can_be_an_argument_a_lazy_static_an_element_or_a_getters_result() {
        static LAZY: LazyLock<Budget> = LazyLock::new(|| Budget::new(0.1, 1));
        struct Shards([Breaker; 2], Bulkhead);
        impl Shards {
            fn slots(&self) -> &Bulkhead { &self.1 }

            either! {
                #[retry(breaker = self.0[shard], bulkhead = self.slots(), budget = budget)]
                fn run(self: Arc<Self>, work: &Flaky, shard: usize, budget: Arc<Budget>) -> Counted {
                    assert_eq!(self.1.available(), 0);
                    work.call()
                }
            }
        }
        either! { #[retry(budget = LAZY)] fn lazy(work: &Flaky) -> Counted { work.call() } }

        let shards = Arc::new(Shards([hair_trigger(), hair_trigger()], Bulkhead::new(1)));
        let budget = Arc::new(Budget::new(0.1, 1));
        assert_eq!(done!(Arc::clone(&shards).run(&third_time(), 1, budget)), Err(Failed(2)));
        assert_eq!(shards.0.each_ref().map(Breaker::state), [BreakerState::Closed, BreakerState::Open]);
        assert_eq!(done!(lazy(&third_time())), Err(Failed(2)));
        assert_eq!(done!(lazy(&third_time())), Err(Failed(1)));
    }

    fn a_guard_can_be_an_option_and_none_is_no_guard() {
        struct Client { breaker: Option<Breaker>, budget: Option<Arc<Budget>>, made: u32 }
        impl Client {
            either! {
                #[retry(breaker = self.breaker, budget = self.budget, bulkhead = slots)]
                fn run(&mut self, slots: Option<&Bulkhead>) -> Counted {
                    assert!(slots.is_none_or(|slots| slots.available() == 0));
                    self.made += 1;
                    Err(Failed(self.made))
                }
            }
        }
        let mut client = Client { breaker: None, budget: None, made: 0 };
        assert_eq!([done!(client.run(None)), done!(client.run(None))], [Err(Failed(3)), Err(Failed(6))]);
        client = Client { breaker: Some(hair_trigger()), budget: Some(Arc::new(Budget::new(0.1, 1))), made: 0 };
        let slots = Bulkhead::new(1);
        assert_eq!(done!(client.run(Some(&slots))), Err(Failed(2)));
        assert_eq!((done!(client.run(Some(&slots))), slots.available()), (Err(Failed(0)), 1));
    }

    fn a_function_that_returns_an_arc_of_a_guard_is_called_once_for_each_call() {
        struct Hosts { breakers: [Arc<Breaker>; 2], look_ups: Flaky }
        impl Hosts {
            fn breaker(&self, host: usize) -> Arc<Breaker> {
                self.look_ups.call().unwrap();
                Arc::clone(&self.breakers[host])
            }

            fn slots(&self, host: usize) -> Option<Arc<Bulkhead>> {
                (host >= self.breakers.len()).then(|| Arc::new(Bulkhead::new(1)))
            }

            either! {
                #[retry(breaker = self.breaker(host), bulkhead = self.slots(host))]
                fn run(&mut self, host: usize, work: &Flaky) -> Counted { work.call() }
            }
        }
        let breakers = [(); 2].map(|()| Arc::new(hair_trigger()));
        let mut hosts = Hosts { breakers, look_ups: Flaky::failing(0) };
        assert_eq!(done!(hosts.run(1, &Flaky::failing(9))), Err(Failed(3)));
        assert_eq!(done!(hosts.run(1, &third_time())), Err(Failed(0)));
        assert_eq!(done!(hosts.run(0, &third_time())), Ok(3));
        assert_eq!((hosts.look_ups.attempts(), Arc::strong_count(&hosts.breakers[1])), (3, 1));
    }

    fn a_guard_can_be_chosen_by_an_argument_that_a_hook_consumes() {
        either! {
            #[retry(breaker = shards[key.len()], fallback = |_| Ok(key))]
            fn run(work: &Flaky, shards: &[Breaker], key: String) -> Result<String, Failed> {
                work.call().map(|_| key.to_uppercase())
            }
        }
        let (work, shards) = (Flaky::failing(9), [hair_trigger()]);
        assert_eq!(done!(run(&work, &shards, String::new())).unwrap(), "");
        assert_eq!((work.attempts(), shards[0].state()), (3, BreakerState::Open));
    }

    fn a_fallback_can_consume_the_owner_of_the_guard() {
        struct Client { breaker: Arc<Breaker> }
        impl Client {
            either! {
                #[retry(breaker = self.breaker, fallback = |error| Ok(self.close(error)))]
                fn run(self, work: &Flaky) -> Counted { work.call() }
            }

            fn close(self, error: Failed) -> u32 {
                drop(self);
                error.0
            }
        }
        let breaker = Arc::new(hair_trigger());
        assert_eq!(done!(Client { breaker: Arc::clone(&breaker) }.run(&Flaky::failing(9))), Ok(3));
        assert_eq!(breaker.state(), BreakerState::Open);
    }
}

struct Client {
    work: Arc<Flaky>,
    breaker: Breaker,
    slots: Bulkhead,
}

impl Client {
    fn failing() -> Self {
        Self { work: Arc::new(Flaky::failing(9)), breaker: hair_trigger(), slots: Bulkhead::new(2) }
    }

    #[retry(breaker = self.breaker)]
    fn detached(&self) -> impl Future<Output = Counted> + use<> {
        let work = Arc::clone(&self.work);
        async move { work.call() }
    }

    #[retry(isolate, timeout = "1m", base = "0s", bulkhead = self.slots, clone(self))]
    fn isolated(self: Arc<Self>) -> Counted {
        assert_eq!(self.slots.available(), 1);
        self.work.call()
    }
}

#[test]
fn a_future_that_outlives_self_still_reports_to_its_guard() {
    let client = Client::failing();
    assert_eq!(spawn(client.detached()), Err(Failed(3)));
    assert_eq!(spawn(client.detached()), Err(Failed(0)));
}

#[test]
fn an_isolated_method_takes_its_bulkhead_from_a_counted_self() {
    assert_eq!(Arc::new(Client::failing()).isolated(), Err(Failed(3)));
}
