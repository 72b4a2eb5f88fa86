//! What an attempt that did not succeed says about the dependency, which is blamed only for what
//! it did.

use super::engine::Ending;
use crate::guard::facts::{Facts, UNREAD};
use crate::guard::protocol::{Guard, Health};
use crate::nanos::{NEVER, Nanos, nanos};
use crate::scope::Notes;
use crate::{Cause, Verdict};

/// An attempt that goes on for longer than this after a nested call was refused has got over that.
const PASSED_ON_WITHIN: Nanos = 10_000_000;

/// Judges an attempt that has a result.
pub(super) fn failure(
    guards: &impl Guard,
    call: &mut Facts<'_>,
    verdict: Verdict,
    ending: Ending,
    cause: Cause,
) -> Health {
    let limit = call.cut_off_time().min(call.inherited_limit());
    let was_cut_off = match ending {
        Ending::TimedOut | Ending::PastDeadline => true,
        // Work that was told its limit meets it as an error of its own.
        Ending::Returned => limit != NEVER && call.attempt_end() >= limit,
        Ending::Permanent | Ending::Over(_) => false,
    };
    let is_excused = call.attempt.notes.is_excused() && passes_on_a_refusal(call, cause);
    call.attempt.notes = Notes::new(call.attempt.notes.queued_until(), is_excused);
    match verdict {
        Verdict::Throttled(hint) | Verdict::GiveUpThrottled(hint) if !is_excused => {
            Health::Throttled(hint.map_or(0, nanos).min(call.policy().max_retry_after))
        }
        _ if was_cut_off => cut_off(guards, call),
        Verdict::Final | Verdict::Again if !is_excused => Health::Healthy,
        Verdict::Retry | Verdict::RetryAfter(_) | Verdict::GiveUp if !is_excused => Health::Failed,
        _ if is_excused => Health::CutShort,
        _ => Health::Unknown,
    }
}

/// Whether the attempt failed because a nested call was refused or throttled. It may instead have
/// done without that call, as it would without a cache, and then failed by itself.
fn passes_on_a_refusal(call: &mut Facts<'_>, cause: Cause) -> bool {
    let refused_at = call.attempt.notes.queued_until();
    match cause {
        Cause::Connect | Cause::ConnectionLost | Cause::ServerError | Cause::Timeout => false,
        Cause::BreakerOpen | Cause::BulkheadFull | Cause::RateLimited => true,
        _ => call.attempt_end().saturating_sub(refused_at) <= PASSED_ON_WITHIN,
    }
}

/// Judges an attempt that ran into a time limit, or that its caller dropped.
pub(super) fn cut_off(guards: &impl Guard, call: &mut Facts<'_>) -> Health {
    let was_fair = had_a_fair_chance(call, healthy_time(guards));
    guards.healthy_times(&mut |time| time.cut_off(was_fair));
    if was_fair { Health::Failed } else { Health::CutShort }
}

/// How long healthy attempts take, or zero if no guard knows.
pub(super) fn healthy_time(guards: &impl Guard) -> Nanos {
    let mut slowest = 0;
    guards.healthy_times(&mut |time| slowest = time.get().max(slowest));
    slowest
}

fn had_a_fair_chance(call: &mut Facts<'_>, healthy_time: Nanos) -> bool {
    let (attempt, end) = (call.attempt, call.attempt_end());
    if attempt.start == UNREAD {
        return false;
    }
    let (ran_for, had) = (call.ran_for(), call.time_had());
    let has_timed_out = ran_for >= call.timeout;
    if has_timed_out && had == ran_for {
        // The `timeout` is the user's own word on what is too slow.
        true
    } else if !has_timed_out && end < call.limit() {
        // Callers leave for reasons of their own, so only a wait far beyond the usual counts.
        healthy_time != 0 && had > healthy_time.saturating_mul(2)
    } else if healthy_time != 0 {
        had > healthy_time
    } else {
        // With nothing to go by, a deadline is fair unless there is a longer `timeout`, or unless
        // most of the time went in our own queues.
        let queued_for =
            (ran_for - had).saturating_add(if has_timed_out { 0 } else { attempt.queued_for });
        (has_timed_out || call.timeout == NEVER) && had > queued_for
    }
}
