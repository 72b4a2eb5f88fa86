//! A call, and the steps that every call takes.
//!
//! A step is forced inline only in an optimised build. In a debug build that would copy it into
//! every retried function, which makes the build slow.

use core::time::Duration;

use super::attempt::{Attempt, Watch};
use super::engine::{Ending, Engine, fits, obeys};
use super::supervisor::{Part, Supervisor};
use crate::event::{Event, GiveUpEvent, RetryEvent};
use crate::nanos::Nanos;
use crate::outcome::Shape;
use crate::schedule::random::Random;
use crate::time::own_sleep::Kept;
use crate::{Aborted, Cause, Outcome, Reason, Verdict, telemetry};

/// One call. With no guard and the thread's generator, it is only the engine and a plan.
pub struct Call<S, G> {
    pub(super) engine: Engine,
    pub(super) supervisor: S,
    random: G,
}

impl<S: Supervisor, G: Random> Call<S, G> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(supervisor: S, random: G) -> Self {
        Self { engine: Engine::START, supervisor, random }
    }

    /// The attempts made so far.
    #[inline]
    pub fn attempts(&self) -> u32 {
        self.engine.made
    }

    /// Counts an attempt that is about to run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin(&mut self) {
        self.engine.made = self.engine.made.saturating_add(1);
        self.engine.clear_ending();
        self.supervisor.begin(self.engine.made);
    }

    /// Describes the attempt that has begun, for a body that asks.
    #[inline]
    pub fn attempt<W: Watch>(&self) -> W {
        W::watch(|| {
            let is_last = !self.engine.has_attempts(self.supervisor.plan().policy, 0);
            Attempt::new(self.engine.made, is_last, self.supervisor.limit(Part::Attempt))
        })
    }

    /// Runs a blocking body. As an `FnOnce` it may return what it borrows. Where that is a mutable
    /// borrow, the compiler's error quotes the line with the bound, comment and all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run<R, F>(&mut self, _: Shape<R>, body: F) -> R
    where
        F: FnOnce() -> R, // The next attempt needs this `&mut`. Return an owned value or an index.
    {
        self.supervisor.enter(Part::Attempt, body)
    }

    /// Runs a classifier or a hook.
    #[inline]
    pub fn hook<T>(&mut self, hook: impl FnOnce() -> T) -> T {
        self.supervisor.enter(Part::Hook, hook)
    }

    /// Takes note of what the body did with its attempt.
    #[inline]
    pub fn heed<R: Outcome>(&mut self, attempt: &impl Watch, result: Option<&R>) {
        if let Some(attempt) = attempt.get() {
            self.engine.has_progressed = attempt.has_progressed();
            let has_returned = self.engine.ending == Ending::Returned;
            let has_failed = has_returned && result.is_some_and(|result| result.value().is_none());
            if has_failed && attempt.is_permanent() {
                self.engine.ending = Ending::Permanent;
            }
        }
    }

    /// The verdict where no classifier gives one. `None` is a success.
    #[inline]
    pub fn judge<R: Outcome>(&self, result: &R) -> Option<Verdict> {
        result.value().is_none().then_some(Verdict::Retry)
    }

    /// The error, if it is for `when` to judge.
    #[inline]
    pub fn error_to_judge<'r, R: Outcome>(&self, result: &'r R) -> Option<&'r R::Error> {
        let is_for_when = matches!(self.engine.ending, Ending::Returned | Ending::TimedOut);
        // A ready classifier that ran outside any call may have left its note.
        result.error().filter(|_| is_for_when).inspect(|_| _ = noted_cause())
    }

    /// The value, for `when_ok` to judge.
    #[inline]
    pub fn value_to_judge<'r, R: Outcome>(&self, result: &'r R) -> Option<&'r R::Value> {
        result.value().inspect(|_| _ = noted_cause())
    }

    /// Takes the verdict of `when`.
    #[inline]
    pub fn of_error(&mut self, verdict: Verdict) -> Option<Verdict> {
        // A timeout is known for what it is, whatever error it has become.
        if let (Some(cause), Ending::Returned) = (noted_cause(), self.engine.ending) {
            self.engine.cause = cause;
        }
        Some(verdict)
    }

    /// Takes the verdict of `when_ok`.
    #[inline]
    pub fn of_value(&mut self, verdict: Verdict) -> Option<Verdict> {
        if verdict == Verdict::Final { None } else { self.of_error(verdict) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn succeed(&mut self) {
        self.supervisor.finish(None);
    }

    /// The wait before the next attempt, if there is to be one.
    ///
    /// All that follows a failure is in here, once for each set of guards and not once for each
    /// function.
    #[cold]
    #[inline(never)]
    pub fn decide(&mut self, verdict: Verdict) -> Option<Nanos> {
        match self.next_wait(verdict) {
            Ok(wait) => {
                if telemetry::IS_ON {
                    telemetry::retrying(&self.retry_event(&Ok::<(), ()>(()), wait));
                }
                Some(wait)
            }
            Err(reason) => self.stop(reason),
        }
    }

    #[inline(always)]
    fn next_wait(&mut self, verdict: Verdict) -> Result<Nanos, Reason> {
        let Self { engine, supervisor, random } = self;
        if let Ending::Over(reason) = engine.ending {
            return Err(reason);
        }
        let verdict = engine.hear(verdict);
        supervisor.record(verdict, engine.ending, engine.cause, engine.has_progressed);
        if engine.ending == Ending::PastDeadline {
            return Err(Reason::Deadline);
        }
        let hint = verdict.hint()?;
        if !engine.has_attempts(supervisor.plan().policy, supervisor.granted()) {
            return Err(Reason::Exhausted);
        }
        supervisor.may_go_on()?;

        let (time_left, ran_for) = (supervisor.time_left(), supervisor.ran_for());
        let (policy, is_mended) = (supervisor.plan().policy, verdict == Verdict::Again);
        obeys(policy, hint, time_left)?;
        let backoff = if is_mended { 0 } else { engine.backoff(policy, ran_for, random) };
        let wait = hint.saturating_add(backoff);
        fits(wait, time_left)?;
        supervisor.grant(Some(verdict), wait, is_mended || engine.has_progressed)?;
        #[cfg(feature = "std")]
        if engine.was_throttled() || supervisor.is_excused() {
            // To the attempt around this call, such a wait is one more of our own queues.
            let end = crate::nanos::after(crate::time::clock::now(), wait);
            crate::scope::view(supervisor.plan().is_async).queued_until(end);
        }
        Ok(wait)
    }

    /// Checks a wait again after a hook, which may have been slow.
    #[inline]
    pub fn if_it_still_fits(&mut self, wait: Option<Nanos>) -> Option<Nanos> {
        let wait = wait.filter(|_| !matches!(self.engine.ending, Ending::Over(_)))?;
        fits(wait, self.supervisor.time_left())
            .map_or_else(|reason| self.stop(reason), |()| Some(wait))
    }

    /// Notes why the call will give up.
    #[inline]
    pub(super) fn stop<T>(&mut self, reason: Reason) -> Option<T> {
        self.engine.ending = Ending::Over(reason);
        None
    }

    /// Ends a call that was refused an attempt, on its last result if it has kept that.
    #[inline]
    pub fn last_or<R>(
        &mut self,
        mut kept: impl Kept<R>,
        aborted: Aborted,
        abort: impl FnOnce(Aborted) -> R,
    ) -> R {
        self.stop::<()>(Reason::of(aborted).unwrap_or(Reason::Deadline));
        kept.take().unwrap_or_else(|| {
            self.engine.cause = aborted.into();
            telemetry::aborting(self.supervisor.plan(), aborted);
            abort(aborted)
        })
    }

    /// Why the call has given up. Only an interrupted sleep leaves no reason behind.
    pub(super) fn reason(&self) -> Reason {
        if let Ending::Over(reason) = self.engine.ending { reason } else { Reason::Interrupted }
    }

    #[cold]
    #[inline(never)]
    pub fn give_up(&mut self) {
        self.supervisor.finish(Some(self.reason()));
        #[cfg(feature = "std")]
        if self.engine.was_throttled() {
            crate::scope::view(self.supervisor.plan().is_async).excuse(true);
        }
        if telemetry::IS_ON {
            telemetry::giving_up(&self.give_up_event(&Ok::<(), ()>(())));
        }
    }

    #[inline]
    pub fn retry_event<'r, R: Outcome>(
        &mut self,
        result: &'r R,
        wait: Nanos,
    ) -> RetryEvent<'r, R::Error> {
        self.event(result, self.supervisor.number(self.engine.made), Duration::from_nanos(wait))
    }

    #[inline]
    pub fn give_up_event<'r, R: Outcome>(&mut self, result: &'r R) -> GiveUpEvent<'r, R::Error> {
        self.event(result, self.engine.made, self.reason())
    }

    #[inline]
    fn event<'r, R: Outcome, Next>(
        &mut self,
        result: &'r R,
        attempt: u32,
        next: Next,
    ) -> Event<'r, R::Error, Next> {
        let (name, cause) = (self.supervisor.plan().name, self.engine.cause);
        Event { name, attempt, cause, about: self.supervisor.about(), error: result.error(), next }
    }
}

#[inline]
fn noted_cause() -> Option<Cause> {
    #[cfg(feature = "std")]
    return crate::cause::take();
    #[cfg(not(feature = "std"))]
    None
}
