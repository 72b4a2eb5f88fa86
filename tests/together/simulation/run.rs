//! The dependency, its callers, and what must hold for every scenario.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use fastrand::Rng;
use retry_runtime::BreakerState;
use tokio::task::{JoinHandle, spawn_local};

use super::scenario::{GAP, Guards, Level, Outage, PATIENCE, SOCKET_TIMEOUT, Scenario};
use crate::rig::{Boxed, DOWN, Fault, Options, Reply, Try, Way, free_slots, ms, now, pass, within};

const HINT: Duration = ms(1000);
const BUDGET_GRACE: Duration = ms(10_000);

struct World {
    scenario: Scenario,
    state: Mutex<State>,
}

struct State {
    random: Rng,
    weather: Outage,
    is_connected: bool,
    in_flight: usize,
    last_request: Option<Instant>,
    /// Whether the dependency has ever taken the other side to be down.
    was_down: bool,
}

pub async fn check(scenario: Scenario, random: Rng) {
    let (guards, outage) = (scenario.guards, scenario.outage);
    let state = State {
        random,
        weather: Outage::None,
        is_connected: true,
        in_flight: 0,
        last_request: None,
        was_down: false,
    };
    let world = Arc::new(World { scenario, state: Mutex::new(state) });

    assert_eq!(world.patient_call().await, Some(Ok(())), "a healthy call failed");
    let mut calls = world.traffic(ms(5000)).await;
    assert!(!world.has_blamed(), "a healthy dependency was blamed");
    if !world.scenario.names(|options| options.bulkhead.is_some() || options.rate_limit.is_some()) {
        assert_eq!(guards.dependency.status().counts.refused, 0, "a healthy call was refused");
    }

    world.state().weather = outage;
    calls.extend(world.traffic(15 * PATIENCE).await);
    if matches!(outage, Outage::None | Outage::Throttles) {
        assert!(!world.has_blamed(), "a dependency that is up was blamed");
    } else if world.scenario.names(|options| options.breaker.is_some() || options.via.is_some()) {
        assert!(world.has_blamed(), "the outage was never noticed");
    }

    world.state().weather = Outage::None;
    let recovered_by = now() + world.recovery_bound();
    while now() < recovered_by {
        world.patient_call().await;
        pass(GAP).await;
    }
    for _ in 0..5 {
        assert_eq!(world.patient_call().await, Some(Ok(())), "it has not recovered");
        pass(GAP).await;
    }
    assert_eq!(guards.breaker.state(), BreakerState::Closed);

    for call in calls {
        call.await.expect("a call broke a rule");
    }
    assert_eq!(guards.dependency.status().unkeyed.in_flight, 0, "attempts are still counted");
    assert_eq!(free_slots(guards.bulkhead), guards.slots, "slots were lost or made up");
    assert_eq!((guards.bulkhead.queued(), guards.rate_limit.queued()), (0, 0));
    let (start, turn) = (now(), Options::ONCE.rate_limit(guards.rate_limit));
    assert_eq!((Way::Async.replies(turn, Ok(())).await, now()), (Ok(()), start), "no turn is free");
}

impl World {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn has_blamed(&self) -> bool {
        self.scenario.guards.openings.get() > 0 || self.state().was_down
    }

    /// Calls that the outage caught must end. Then the breaker must admit a probe and, if a retry
    /// is needed, the budget must grant one, which takes another probe.
    fn recovery_bound(&self) -> Duration {
        let Scenario { guards, reconnects_at, .. } = self.scenario;
        let learns = self.scenario.names(|options| options.via.is_some());
        let probe = guards.open_for + 2 * GAP + if learns { 10 * guards.deadline } else { ms(0) };
        PATIENCE + HINT + probe + reconnects_at.map_or(ms(0), |_| BUDGET_GRACE + probe)
    }

    /// Makes calls for so long, and enough of them to open any breaker. Blocking callers come one at a time.
    async fn traffic(self: &Arc<Self>, length: Duration) -> Vec<JoinHandle<()>> {
        let (end, mut calls) = (now() + length, Vec::new());
        for round in 0.. {
            if round >= 15 && now() >= end {
                break;
            }

            let is_burst = self.state().random.u8(..30) == 0;
            for _ in 0..if is_burst { self.scenario.burst } else { 1 } {
                let call = Arc::clone(self).any_call();
                if self.scenario.is_blocking() {
                    call.await;
                } else {
                    calls.push(spawn_local(call));
                }
            }
            let gap = GAP.mul_f64(self.state().random.f64());
            pass(ms(gap.as_millis().try_into().unwrap())).await;
        }
        calls
    }

    async fn any_call(self: Arc<Self>) {
        let mut random = self.state().random.fork();
        let too_short = ms(random.u64(1..6));
        if random.f64() >= self.scenario.impatience {
            self.patient_call().await;
        } else if random.bool() {
            within(too_short, self.call(0, None, None)).await;
        } else {
            within(PATIENCE, self.call(0, Some(too_short), None)).await;
        }
    }

    async fn patient_call(self: &Arc<Self>) -> Option<Reply> {
        within(PATIENCE, self.call(0, None, None)).await
    }

    /// The call of one level, which must keep to its own limits and to the one that it inherits.
    fn call(
        self: &Arc<Self>,
        depth: usize,
        handed_down: Option<Duration>,
        inherited: Option<Instant>,
    ) -> Boxed {
        let Level { way, mut options, .. } = self.scenario.levels[depth];
        options.deadline = handed_down.or(options.deadline);
        let Guards { dependency, deadline, .. } = self.scenario.guards;
        if options.via.is_some() {
            self.state().was_down |= dependency.status().unkeyed.down_for.is_some();
        }
        let limit = nearer(inherited, options.deadline.or(options.via.map(|_| deadline)));
        let world = Arc::clone(self);
        let call = way.call(options, move |attempt| {
            let is_in_time = attempt.number == 1 || limit.is_none_or(|limit| now() < limit);
            assert!(is_in_time, "a retry started too late");
            Arc::clone(&world).attempt(depth, attempt, nearer(limit, options.timeout))
        });
        Box::pin(async move {
            let reply = call.await;
            assert!(limit.is_none_or(|limit| now() <= limit), "a call overran its limit");
            reply
        })
    }

    async fn attempt(self: Arc<Self>, depth: usize, attempt: Try, limit: Option<Instant>) -> Reply {
        let Scenario { levels, reconnects_at, .. } = &self.scenario;
        if *reconnects_at == Some(depth) && attempt.number > 1 {
            self.state().is_connected = true;
        }
        let inner = || self.call(depth + 1, None, limit);
        if depth + 1 == levels.len() {
            self.request(attempt).await
        } else if levels[depth].forks {
            let (first, second) = tokio::join!(biased; inner(), inner());
            // An error of the dependency's says more than a refusal.
            if second == DOWN { second } else { first.and(second) }
        } else {
            inner().await
        }
    }

    async fn request(&self, attempt: Try) -> Reply {
        let _in_flight = InFlight::start(self);
        let latency = self.scenario.latency;
        let (weather, is_connected, latency) = {
            let state = &mut *self.state();
            if matches!(state.weather, Outage::Refuses | Outage::Hangs) {
                state.is_connected = self.scenario.reconnects_at.is_none();
            }
            let extra = state.random.u64(..=u64::try_from(latency.as_millis()).unwrap()) / 2;
            (
                state.weather,
                state.is_connected,
                latency + ms(if self.scenario.burst > 5 { 0 } else { extra }),
            )
        };
        match weather {
            Outage::None if is_connected => attempt.takes(latency).await,
            Outage::None | Outage::Refuses => DOWN,
            Outage::Hangs if self.scenario.is_blocking() => {
                attempt.takes(SOCKET_TIMEOUT).await.and(DOWN)
            }
            Outage::Hangs => attempt.hangs().await,
            Outage::Throttles => Err(Fault::Throttled(HINT)),
        }
    }
}

fn nearer(limit: Option<Instant>, time: Option<Duration>) -> Option<Instant> {
    limit.into_iter().chain(time.map(|time| now() + time)).min()
}

/// A request at the dependency, which the innermost level's guards must bound.
struct InFlight<'w>(&'w World);

impl<'w> InFlight<'w> {
    fn start(world: &'w World) -> Self {
        let (Scenario { levels, guards, .. }, mut state) = (&world.scenario, world.state());
        let options = levels[levels.len() - 1].options;
        state.in_flight += 1;
        assert!(options.bulkhead.is_none() || state.in_flight <= guards.slots, "too many at once");
        let is_spaced =
            state.last_request.replace(now()).is_none_or(|last| now() - last >= guards.interval);
        assert!(options.rate_limit.is_none() || is_spaced, "two requests came too close");
        Self(world)
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.state().in_flight -= 1;
    }
}
