//! The rules of one call, as a simulation that jumps from each event to the next. It shares no code
//! with the library. A call without a hedge is one that never has two attempts in flight.

use std::time::Duration;

use retry_runtime::{Aborted, Reason};

use crate::blame::Span;
use crate::generate::Plan;
use crate::guards::GuardModel;
use crate::rig::{Call, Ended, Event, Fault, Mode, Reply, Report, SlowHooks, Step};
use crate::tries::Tries;

mod admission;
mod ending;

const NEVER: Duration = Duration::MAX;

/// `Err` ends the call.
type Flow<T = ()> = Result<T, Ended>;
type Answer = Result<u32, Fault>;

pub fn predict(
    plan: &Plan,
    mode: Mode,
    guards: Option<&mut GuardModel>,
    start: Duration,
) -> Report {
    let mut model = Model {
        call: &plan.call,
        hooks: plan.call.slow_hooks.unwrap_or_default(),
        tries: Tries::new(plan.schedule),
        mode,
        guards,
        start,
        deadline: plan.call.deadline.unwrap_or(NEVER),
        now: Duration::ZERO,
        state: State::default(),
    };
    let Err(ended) = model.run();
    if ended == Ended::Dropped {
        model.judge_dropped_attempt();
    }
    model.tell_breaker();
    let State { events, mut cut_off, running, .. } = model.state;
    let unfinished = running.iter().filter(|attempt| !attempt.has_ended);
    cut_off.extend(unfinished.map(|attempt| (attempt.number, model.now)));
    cut_off.sort_unstable();
    Report { ended, took: model.now, events, cut_off }
}

struct Model<'a> {
    call: &'a Call,
    hooks: SlowHooks,
    tries: Tries,
    mode: Mode,
    guards: Option<&'a mut GuardModel>,
    /// When the call starts, on the guards' clock. All other times count from it.
    start: Duration,
    deadline: Duration,
    now: Duration,
    state: State,
}

#[derive(Default)]
struct State {
    running: Vec<Running>,
    /// When each retry that has been granted is due.
    retries: Vec<Duration>,
    starting: Option<Starting>,
    hedge_at: Option<Duration>,
    /// Whether the crowd is gone, at the very time at which it leaves.
    saw_crowd_leave: bool,
    /// A call sends no more hedges once it has been refused a retry.
    was_refused: bool,
    hinted_until: Duration,
    /// The latest failure, if the call keeps it through its wait.
    kept: Option<Answer>,
    is_in_hook: bool,
    /// The attempt that was judged last, if it made progress.
    progressed: Option<u32>,
    events: Vec<(Duration, Event)>,
    cut_off: Vec<(u32, Duration)>,
}

/// An attempt that is due, and has yet to be let through by the guards.
#[derive(Clone, Copy)]
struct Starting {
    since: Duration,
    asks_at: Duration,
    /// The latest turn that it will wait for, once it has joined the rate limit's queue.
    latest_turn: Option<Duration>,
}

impl Starting {
    fn at(now: Duration) -> Self {
        Self { since: now, asks_at: now, latest_turn: None }
    }
}

#[derive(Clone, Copy)]
struct Running {
    number: u32,
    span: Span,
    limit: Duration,
    is_stopped_by_limit: bool,
    /// One that ends during a hook is judged after it.
    has_ended: bool,
}

impl Model<'_> {
    fn run(&mut self) -> Flow<std::convert::Infallible> {
        self.admit()?;
        self.state.starting = Some(Starting::at(Duration::ZERO));
        loop {
            let state = &mut self.state;
            state.retries.sort_unstable();
            let hedge = state.hedge_at.filter(|_| !state.was_refused);
            let next = state.retries.first().copied().or(hedge).unwrap_or(NEVER);
            let next = state.starting.map_or(next.max(state.hinted_until), |start| start.asks_at);
            let next = next.max(self.now);
            // An end comes before a start at the same time, and an older attempt before a newer.
            let ends = state.running.iter().map(|attempt| attempt.span.end.max(self.now));
            if let Some((end, index)) = ends.zip(0..).min().filter(|&(end, _)| end <= next) {
                self.pass_until(end)?;
                self.end(index)?;
                let attempt = self.state.running.remove(index);
                self.judge(&attempt)?;
                self.state.starting.iter_mut().for_each(|start| start.asks_at = self.now);
            } else if let Some(starting) = state.starting {
                self.pass_until(next)?;
                self.ask_guards(starting)?;
            } else {
                self.sleep_until(next)?;
                if !self.state.retries.is_empty() {
                    self.state.retries.remove(0);
                } else if !self.pay_for_hedge() {
                    continue;
                }
                self.state.starting = Some(Starting::at(self.now));
            }
        }
    }

    fn pass_until(&mut self, time: Duration) -> Flow {
        self.now = time.min(self.call.dropped_after.unwrap_or(NEVER));
        if self.now < time { Err(Ended::Dropped) } else { Ok(()) }
    }

    fn sleep_until(&mut self, time: Duration) -> Flow {
        let Some(shutdown) = self.call.shutdown_after.filter(|&shutdown| shutdown <= time) else {
            return self.pass_until(time);
        };
        self.pass_until(shutdown.max(self.now))?;
        self.give_up(self.state.kept.unwrap(), Reason::Interrupted)
    }

    /// Runs a hook that takes a time. The deadline drops an async one, and the call then ends on
    /// the answer that it has.
    fn hook(&mut self, takes: Duration, answer: Answer) -> Flow {
        if self.mode == Mode::Blocking || self.call.slow_hooks.is_none() {
            return self.pass_until(self.now + takes);
        }
        let (done, until) = (self.now + takes, self.deadline.min(self.now + takes));
        self.state.is_in_hook = true;
        let ends = self.state.running.iter().map(|attempt| attempt.span.end.max(self.now));
        let mut ends: Vec<_> = ends.zip(0..).filter(|&(end, _)| end <= until).collect();
        ends.sort_unstable();
        for (end, index) in ends {
            self.pass_until(end)?;
            self.end(index)?;
        }
        self.pass_until(until)?;
        self.state.is_in_hook = false;
        if until < done { self.give_up(answer, Reason::Deadline) } else { Ok(()) }
    }

    fn launch(&mut self, queued_for: Duration) {
        let (number, now) = (self.tries.begin(), self.now);
        let step = self.step(number);
        let limit = self.call.timeout.map_or(NEVER, |timeout| now + timeout).min(self.deadline);
        let is_stopped_by_limit =
            now + step.takes > limit && (self.mode == Mode::Async || step.heeds_limit);
        let end = if is_stopped_by_limit { limit } else { now + step.takes };
        let span = Span { queued_for, start: now, end };
        let attempt = Running { number, span, limit, is_stopped_by_limit, has_ended: false };
        self.state.running.push(attempt);
        self.state.hedge_at = self.call.hedge.map(|delay| now + delay);

        let remaining = limit.checked_sub(now).filter(|_| limit != NEVER);
        self.record(Event::Started { attempt: number, free_slots: self.free_slots() });
        self.record(Event::Told { attempt: number, is_last: !self.tries.has_more(0), remaining });
        self.open_breaker_if(step.opens_breaker);
    }

    /// An attempt returns, panics or is cut off.
    fn end(&mut self, index: usize) -> Flow {
        let Running { number, is_stopped_by_limit, has_ended, .. } = self.state.running[index];
        self.state.running[index].has_ended = true;
        if is_stopped_by_limit && !has_ended && self.mode == Mode::Async {
            self.state.cut_off.push((number, self.now));
        }
        let panics = !is_stopped_by_limit && self.step(number).reply == Reply::Panic;
        if panics { Err(Ended::Panicked) } else { Ok(()) }
    }

    fn abort(&mut self, aborted: Aborted, reason: Reason) -> Flow {
        self.give_up(Err(aborted.into()), reason)
    }

    fn give_up(&mut self, answer: Answer, reason: Reason) -> Flow {
        self.tell_breaker();
        self.record(Event::GaveUp { attempts: self.tries.made, error: answer.err(), reason });
        Err(answer.map_or_else(
            |error| {
                // The fallback is outside the bulkhead.
                let free_slots = self.free_slots().map(|free| free + self.in_flight());
                self.record(Event::FellBack { error, free_slots });
                self.call.substitute.map_or(Ended::Err(error), Ended::Ok)
            },
            Ended::Ok,
        ))
    }

    /// Each attempt that is running or waited for holds a slot.
    fn in_flight(&self) -> usize {
        self.state.running.len() + self.granted()
    }

    fn granted(&self) -> usize {
        self.state.retries.len() + usize::from(self.state.starting.is_some())
    }

    fn is_endless(&self) -> bool {
        self.tries.schedule.attempts.is_none() && self.deadline == NEVER
    }

    fn step(&self, attempt: u32) -> Step {
        let steps = &self.call.steps;
        *steps.get(attempt as usize - 1).or(steps.last()).unwrap()
    }

    fn record(&mut self, event: Event) {
        self.state.events.push((self.now, event));
    }
}
