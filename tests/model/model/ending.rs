//! What follows the end of an attempt.

use std::time::Duration;

use retry_runtime::{Aborted, Reason, Verdict};

use super::{Answer, Flow, Model, Running, Starting};
use crate::blame::{Score, Span};
use crate::rig::{Ended, Event, Fault, Mode, Reply};

/// An endless probe is counted from this attempt on.
const PROBE_ATTEMPTS: u32 = 3;

impl Model<'_> {
    pub(super) fn judge(&mut self, attempt: &Running) -> Flow {
        let (number, step) = (attempt.number, self.step(attempt.number));
        let was_cut_off = attempt.is_stopped_by_limit && self.mode == Mode::Async;
        self.state.progressed = step.progresses.then_some(number);
        let (answer, verdict) = match step.reply {
            _ if was_cut_off && attempt.limit == self.deadline => {
                self.blame_if_fair(number, attempt.span);
                return self.abort(Aborted::Deadline { started: true }, Reason::Deadline);
            }
            _ if was_cut_off => {
                (Err(Aborted::Timeout { started: true }.into()), self.call.on_timeout)
            }
            _ if attempt.is_stopped_by_limit => (Err(Fault::Silence), self.call.on_timeout),
            Reply::Value(verdict) => (Ok(number), verdict),
            Reply::Error(verdict) => (Err(Fault::Own(number, verdict)), verdict),
            Reply::Permanent => {
                self.score(number, attempt.span, Some(Score::Healthy));
                return self.give_up(Err(Fault::Own(number, Verdict::Retry)), Reason::Final);
            }
            Reply::Panic => unreachable!("the call has ended"),
        };
        self.hook(self.hooks.judging, answer)?;
        if answer.is_ok() && verdict == Verdict::Final {
            self.score(number, attempt.span, Some(Score::Healthy));
            self.guards.iter_mut().for_each(|guards| guards.earn());
            return Err(Ended::Ok(number));
        }
        if step.progresses {
            self.tries.progress();
        }
        let verdict = self.tries.hear(verdict);
        let is_throttled = matches!(verdict, Verdict::Throttled(_) | Verdict::GiveUpThrottled(_));
        if let Verdict::Throttled(Some(hint)) | Verdict::GiveUpThrottled(Some(hint)) = verdict {
            self.hold_callers(hint.min(self.tries.schedule.max_retry_after));
        }
        // A failure that comes at the limit or later is taken for the body's own timeout.
        if attempt.span.end >= attempt.limit && !is_throttled {
            self.blame_if_fair(number, attempt.span);
        } else {
            self.score(number, attempt.span, Some(Score::of(verdict)));
        }
        match verdict {
            Verdict::Retry | Verdict::Again | Verdict::RetryUnknown | Verdict::Throttled(None) => {
                self.attempt_fails(attempt, answer, verdict, Duration::ZERO)
            }
            Verdict::RetryAfter(hint) | Verdict::Throttled(Some(hint)) => {
                self.attempt_fails(attempt, answer, verdict, hint)
            }
            Verdict::Final => self.give_up(answer, Reason::Final),
            _ => self.give_up(answer, Reason::GiveUp),
        }
    }

    fn hold_callers(&mut self, hint: Duration) {
        let until = self.start + self.now + hint;
        if let Some(turns) = self.turns().filter(|_| !hint.is_zero()) {
            turns.hold_until(until);
        }
    }

    fn attempt_fails(
        &mut self,
        attempt: &Running,
        answer: Answer,
        verdict: Verdict,
        hint: Duration,
    ) -> Flow {
        let mut granted = self.grant_retry(attempt, verdict, hint);
        if let Ok(wait) = granted {
            self.hook(self.hooks.on_retry, answer)?;
            self.record(Event::Retrying { attempt: attempt.number, error: answer.err(), wait });
            self.open_breaker_if(self.step(attempt.number).opens_breaker_in_wait);
            granted = self.fits(wait).and(granted);
        }
        // A hint holds back every attempt that is not yet sent.
        self.state.hinted_until = self.state.hinted_until.max(self.now.saturating_add(hint));
        if self.state.starting.take_if(|_| !hint.is_zero()).is_some() {
            self.state.retries.push(self.state.hinted_until);
        }
        match (granted, self.obeys(hint)) {
            (Ok(wait), _) => {
                self.state.retries.push(self.now + wait);
                let keeps = self.call.shutdown_after.is_some()
                    || (self.mode == Mode::Blocking && answer.is_err());
                self.state.kept = keeps.then_some(answer);
                Ok(())
            }
            (Err(reason), _) if self.in_flight() == 0 || self.now >= self.deadline => {
                self.give_up(answer, reason)
            }
            // The other attempts go on, unless the hint is one that ends a call at once.
            (Err(_), Err(reason)) => self.give_up(answer, reason),
            (Err(_), Ok(())) => {
                self.state.was_refused = true;
                self.state.starting = self.state.starting.map(|_| Starting::at(self.now));
                Ok(())
            }
        }
    }

    fn grant_retry(
        &mut self,
        attempt: &Running,
        verdict: Verdict,
        hint: Duration,
    ) -> Result<Duration, Reason> {
        require(self.tries.has_more(self.granted()), Reason::Exhausted)?;
        require(self.ask_breaker().is_ok(), Reason::BreakerOpen)?;
        self.obeys(hint)?;
        let is_mended = verdict == Verdict::Again;
        let ran_for = attempt.span.end.saturating_sub(attempt.span.start);
        let wait = if is_mended { Duration::ZERO } else { hint + self.tries.backoff(ran_for) };
        self.fits(wait)?;
        require(self.can_hope_for_turn(wait), Reason::RateLimit)?;
        let is_free = is_mended || self.step(attempt.number).progresses || self.is_probing();
        require(is_free || self.spend(), Reason::Budget)?;
        Ok(wait)
    }

    fn obeys(&self, hint: Duration) -> Result<(), Reason> {
        require(hint <= self.tries.schedule.max_retry_after, Reason::HintTooLong)?;
        self.fits(hint)
    }

    fn fits(&self, wait: Duration) -> Result<(), Reason> {
        require(self.now + wait < self.deadline, Reason::Deadline)
    }

    /// The dependency is judged by the oldest attempt that the caller left running.
    pub(super) fn judge_dropped_attempt(&mut self) {
        if let Some(&oldest) = self.state.running.first().filter(|_| !self.state.is_in_hook) {
            self.blame_if_fair(oldest.number, Span { end: self.now, ..oldest.span });
        }
    }

    fn blame_if_fair(&mut self, number: u32, span: Span) {
        let Some(guards) = &mut self.guards else { return };
        let was_fair = guards.healthy_time.was_fair(span, self.call);
        self.score(number, span, was_fair.then_some(Score::Failed));
    }

    /// `None` is an attempt that was cut short, and leaves the call's score as it was.
    fn score(&mut self, number: u32, span: Span, score: Option<Score>) {
        let counts_now = self.is_endless() && !(self.is_probing() && number < PROBE_ATTEMPTS);
        let has_progressed = self.state.progressed == Some(number);
        let Some(guards) = &mut self.guards else { return };
        if guards.settings.slow_call.is_some_and(|slow| span.end >= span.start + slow) {
            guards.hear(Score::Failed);
        } else if let Some(score) = score {
            guards.hear(if has_progressed && score == Score::Failed {
                Score::Healthy
            } else {
                score
            });
        }
        if score == Some(Score::Healthy) {
            guards.healthy_time.learn(span, self.start);
        } else if counts_now {
            self.tell_breaker();
        }
    }

    pub(super) fn tell_breaker(&mut self) {
        self.guards.iter_mut().for_each(|guards| guards.count(self.start + self.now));
    }
}

fn require(holds: bool, otherwise: Reason) -> Result<(), Reason> {
    holds.then_some(()).ok_or(otherwise)
}
