//! Several attempts of one async call, in flight at once.

use core::future::poll_fn;
use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::{Pin, pin};
use core::task::{Context, Poll, ready};
use core::time::Duration;
use std::boxed::Box;
use std::vec::Vec;

use super::admission::Admits;
use super::attempt::Watch;
use super::engine::{fits, obeys};
use super::guarded::Guarded;
use super::running::{drop_part, poll_part};
use super::steps::Call;
use super::supervisor::{Part, Supervisor};
use crate::guard::facts::Flight;
use crate::guard::protocol::Guard;
use crate::nanos::{NEVER, Nanos, Time, after, nanos};
use crate::schedule::random::Random;
use crate::scope::{self, Notes};
use crate::time::own_sleep::{Countdown, Kept, Wait};
use crate::time::sleep::{Alarm, Timer, yielding};
use crate::{Aborted, Outcome, Reason, Verdict, telemetry};

/// Timers resolve no finer, and with no delay an unlimited call would start attempts for ever.
const LEAST_DELAY: Duration = Duration::from_millis(1);

type Output<F> = Result<<F as Future>::Output, Aborted>;

/// The attempts that are running, and those that are due.
///
/// `K` keeps the output of an attempt that ends during an async hook. It is `()` for a call that
/// has none, whose result then need not be `Send`.
pub struct Race<F, W, K = ()> {
    delay: Nanos,
    running: Vec<Runner<F, W, K>>,
    /// When each retry that is paid for is due.
    retries: Vec<Time>,
    /// The attempt that is waiting for the guards to let it start.
    starting: Option<Start>,
    next_hedge: Time,
    /// The end of the latest server hint.
    not_before: Time,
    /// Set once a retry has been refused.
    is_closed: bool,
    must_yield: bool,
    timer: Timer,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    InTurn,
    Hedge,
}

struct Runner<F, W, K> {
    work: Work<F>,
    attempt: W,
    flight: Flight,
    timer: Timer,
    output: K,
}

struct Work<F>(Pin<Box<Option<F>>>);

/// Another attempt speaks for the call, so the calls that are nested in this one count for nothing.
impl<F> Drop for Work<F> {
    fn drop(&mut self) {
        if self.0.is_some() {
            scope::enter(true, scope::DISMISSED, &mut { Notes::NONE }, &mut (), || {
                self.0.set(None);
            });
        }
    }
}

/// A race while its call waits for it.
struct Awaited<'a, 'p, F, W, K, G: Guard, R> {
    race: &'a mut Race<F, W, K>,
    call: &'a mut Call<Guarded<'p, G>, R>,
    is_pending: bool,
}

/// If the caller leaves, the oldest attempt speaks for the call, so it is dropped in the call's scope.
impl<F, W, K, G: Guard, R> Drop for Awaited<'_, '_, F, W, K, G, R> {
    fn drop(&mut self) {
        if let Some(oldest) = self.race.running.first_mut().filter(|_| self.is_pending) {
            drop_part(&mut self.call.supervisor, Part::Attempt, oldest.work.0.as_mut());
        }
    }
}

impl<F: Future, W, K> Runner<F, W, K> {
    /// Polls it as the call's current attempt.
    fn poll(
        &mut self,
        call: &mut Guarded<'_, impl Guard>,
        context: &mut Context<'_>,
    ) -> Poll<Output<F>> {
        core::mem::swap(&mut call.facts.attempt, &mut self.flight);
        let poll = poll_part(call, Part::Attempt, self.work.0.as_mut(), &mut self.timer, context);
        if let Poll::Ready(Err(_)) = poll {
            drop_part(call, Part::Attempt, self.work.0.as_mut());
        }
        core::mem::swap(&mut call.facts.attempt, &mut self.flight);
        poll
    }
}

impl<F: Future<Output: Outcome>, W: Watch, K: Kept<Output<F>>> Race<F, W, K> {
    #[must_use]
    pub fn new(delay: Duration) -> Self {
        Self {
            delay: nanos(delay.max(LEAST_DELAY)),
            running: Vec::new(),
            retries: Vec::new(),
            starting: Some(Start::InTurn),
            next_hedge: NEVER,
            not_before: 0,
            is_closed: false,
            must_yield: false,
            timer: Timer::at(NEVER),
        }
    }

    /// Starts attempts as they fall due, until one ends.
    pub async fn next<G: Guard, R: Random>(
        &mut self,
        call: &mut Call<Guarded<'_, G>, R>,
        mut launch: impl FnMut(&W) -> F,
    ) -> Output<F> {
        let mut awaited = Awaited { race: self, call, is_pending: true };
        let output =
            poll_fn(|context| awaited.race.poll_next(awaited.call, &mut launch, context)).await;
        awaited.is_pending = false;
        output
    }

    fn poll_next<R: Random>(
        &mut self,
        call: &mut Call<Guarded<'_, impl Guard>, R>,
        launch: &mut impl FnMut(&W) -> F,
        context: &mut Context<'_>,
    ) -> Poll<Output<F>> {
        if core::mem::take(&mut self.must_yield) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        loop {
            if let Poll::Ready(output) = self.poll_running(call, context) {
                return Poll::Ready(output);
            }
            match ready!(self.poll_start(call, context)) {
                Ok(start) => self.launch(call, start, &mut *launch),
                Err(aborted) if self.running.is_empty() => {
                    self.retries.clear();
                    call.stop::<()>(Reason::of(aborted).unwrap_or(Reason::Deadline));
                    return Poll::Ready(Err(aborted));
                }
                Err(_) => self.free_spare_room(&mut call.supervisor),
            }
        }
    }

    /// Runs an async classifier or hook, and keeps the other attempts going meanwhile.
    pub async fn hook_async<H: Future, R: Random>(
        &mut self,
        call: &mut Call<Guarded<'_, impl Guard>, R>,
        hook: H,
    ) -> Option<H::Output> {
        let (mut hook, mut timer) = (pin!(Some(hook)), call.supervisor.timer(Some(Part::Hook)));
        let output = poll_fn(|context| {
            for runner in self.running.iter_mut().filter(|runner| runner.work.0.is_some()) {
                if let Poll::Ready(output) = runner.poll(&mut call.supervisor, context) {
                    (runner.output, runner.flight.end) =
                        (K::keep(output), call.supervisor.facts.now());
                }
            }
            poll_part(&mut call.supervisor, Part::Hook, hook.as_mut(), &mut timer, context)
        });
        let output = output.await;
        call.unless_cut_off(output)
    }

    /// One attempt will not be retried. Says whether the call waits for the others.
    pub fn goes_on<R: Random>(
        &mut self,
        call: &mut Call<Guarded<'_, impl Guard>, R>,
        verdict: Verdict,
    ) -> bool {
        // A nested call that was refused says nothing of the attempts that were let in.
        let (is_excused, time_left) = (call.supervisor.is_excused(), call.supervisor.time_left());
        let Some(hint) = verdict.hint().ok().or(is_excused.then_some(0)) else { return false };
        let is_alone = self.running.is_empty() && self.granted() == 0;
        if is_alone
            || (call.reason() == Reason::Final && !is_excused)
            || call.supervisor.facts.is_past_deadline()
        {
            return false;
        }
        // Whatever the reason for the refusal, such a hint must not hold up a retry that is on its way.
        if let Err(reason) = obeys(call.supervisor.plan().policy, hint, time_left) {
            return call.stop::<()>(reason).is_some();
        }
        self.is_closed = true;
        self.obey(call, verdict);
        self.free_spare_room(&mut call.supervisor);
        true
    }

    /// Holds back every attempt that is not yet sent, for as long as the server has asked.
    pub fn obey<R>(&mut self, call: &mut Call<Guarded<'_, impl Guard>, R>, verdict: Verdict) {
        let (call, hint) = (&mut call.supervisor, verdict.hint().unwrap_or(0));
        self.not_before = self.not_before.max(after(call.facts.now(), hint));
        // One that is waiting for the guards steps out of their queues until then.
        if hint != 0 && self.starting.take().is_some() {
            self.retries.push(self.not_before);
            call.leave_queue();
            call.guards.release(&mut call.facts);
        }
    }

    fn granted(&self) -> u32 {
        count(self.retries.len()).saturating_add(self.starting.is_some().into())
    }

    /// Tells the guards how many attempts need room, with `more` beside those that are in the race.
    fn count_in(&self, call: &mut Guarded<'_, impl Guard>, more: u32) {
        call.granted = self.granted();
        call.facts.in_flight =
            count(self.running.len()).saturating_add(call.granted).saturating_add(more);
    }

    fn free_spare_room(&self, call: &mut Guarded<'_, impl Guard>) {
        self.count_in(call, 0);
        call.leave_queue();
        call.guards.release(&mut call.facts);
    }

    fn launch<R: Random>(
        &mut self,
        call: &mut Call<Guarded<'_, impl Guard>, R>,
        start: Start,
        launch: impl FnOnce(&W) -> F,
    ) {
        self.next_hedge = after(call.supervisor.facts.now(), self.delay);
        call.begin();
        if start == Start::Hedge {
            telemetry::hedging(call.supervisor.plan(), call.attempts());
        }
        let mut attempt: W = call.attempt();
        let call = &mut call.supervisor;
        attempt.send_by(|| call.latest_send());
        let work = Work(Box::pin(Some(call.enter(Part::Attempt, || launch(&attempt)))));
        let (flight, timer) = (call.facts.attempt, call.timer(Some(Part::Attempt)));
        self.running.push(Runner { work, attempt, flight, timer, output: K::default() });
    }

    fn poll_running<R: Random>(
        &mut self,
        call: &mut Call<Guarded<'_, impl Guard>, R>,
        context: &mut Context<'_>,
    ) -> Poll<Output<F>> {
        for (index, runner) in self.running.iter_mut().enumerate() {
            let kept = runner.output.take();
            if let Poll::Ready(output) =
                kept.map_or_else(|| runner.poll(&mut call.supervisor, context), Poll::Ready)
            {
                let Runner { attempt, flight, .. } = self.running.remove(index);
                call.supervisor.facts.attempt = flight;
                // Its room is kept for its retry.
                self.count_in(&mut call.supervisor, 1);
                call.engine.clear_ending();
                call.heed(&attempt, output.as_ref().ok());
                return Poll::Ready(output);
            }
        }
        // If the caller leaves now, the oldest attempt is the one to judge the dependency by.
        if let Some(oldest) = self.running.first() {
            call.supervisor.facts.attempt = oldest.flight;
        }
        Poll::Pending
    }

    /// Waits until the next attempt is due, and then until the guards let it start.
    fn poll_start<R: Random>(
        &mut self,
        call: &mut Call<Guarded<'_, impl Guard>, R>,
        context: &mut Context<'_>,
    ) -> Poll<Result<Start, Aborted>> {
        let start = loop {
            if let Some(start) = self.starting {
                break start;
            }
            ready!(self.poll_due(&mut call.supervisor, context));
            self.starting = match (0..self.retries.len()).min_by_key(|&index| self.retries[index]) {
                Some(first) => {
                    self.retries.swap_remove(first);
                    Some(Start::InTurn)
                }
                None => self.pay_for_hedge(call).then_some(Start::Hedge),
            };
        };
        self.count_in(&mut call.supervisor, 0);
        let refusal = ready!(call.supervisor.poll_admission(&mut self.timer, context));
        self.starting = None;
        Poll::Ready(refusal.map_or(Ok(start), Err))
    }

    fn poll_due(
        &mut self,
        call: &mut Guarded<'_, impl Guard>,
        context: &mut Context<'_>,
    ) -> Poll<()> {
        // A retry that is on its way takes the place of a hedge.
        let hedge = if self.is_closed { NEVER } else { self.next_hedge };
        let next = self.retries.iter().copied().min().unwrap_or(hedge).max(self.not_before);
        // With nothing running, only this timer can notice the deadline.
        let due = if self.running.is_empty() { next.min(call.facts.deadline) } else { next };
        call.facts.time_has_passed();
        if call.facts.now() < due {
            // With no timer there is no hedge. A retry has made sure of one.
            if ready!(self.timer.move_to(due).poll_end(context)).is_err() {
                return Poll::Pending;
            }
            call.facts.reached(due);
        }
        Poll::Ready(())
    }

    /// A hedge that is refused is skipped, and not tried again.
    fn pay_for_hedge<R>(
        &mut self,
        Call { engine, supervisor, .. }: &mut Call<Guarded<'_, impl Guard>, R>,
    ) -> bool {
        self.next_hedge = NEVER;
        self.count_in(supervisor, 1);
        let is_paid = engine.has_attempts(supervisor.plan().policy, 0)
            && fits(0, supervisor.time_left()).is_ok()
            && supervisor.may_go_on().is_ok()
            && supervisor.grant(None, 0, false).is_ok();
        if !is_paid {
            self.free_spare_room(supervisor);
        }
        is_paid
    }
}

fn count(attempts: usize) -> u32 {
    u32::try_from(attempts).unwrap_or(u32::MAX)
}

impl<G: Guard, R: Random> Call<Guarded<'_, G>, R> {
    /// The wait of a hedged call, which the race sits out beside the running attempts.
    pub fn schedule<F: Future, W, K>(
        &mut self,
        result: F::Output,
        wait: Nanos,
        race: &mut Race<F, W, K>,
    ) -> ControlFlow<F::Output> {
        if !Alarm::can_start(wait) {
            self.stop::<()>(Reason::NoThread);
            return Break(result);
        }
        race.retries.push(after(self.supervisor.facts.now(), yielding(wait)));
        race.must_yield = true;
        Continue(())
    }
}
