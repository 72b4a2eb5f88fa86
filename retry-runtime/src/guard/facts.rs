//! What a guard knows about the call that is asking.

use crate::nanos::{NEVER, Nanos, Time, after};
use crate::plan::Plan;
use crate::scope::{self, Notes, View};
use crate::time::clock;
use crate::time::deadline::Deadline;
use crate::{Cause, Policy};

/// An option that a guard stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Timeout,
    Deadline,
    Breaker,
    Budget,
    Bulkhead,
    RateLimit,
    Via,
}

/// A set of roles.
#[derive(Clone, Copy, Default)]
pub struct Roles(u8);

impl Roles {
    #[inline]
    pub(crate) fn extend(&mut self, role: Option<Role>) {
        self.0 |= role.map_or(0, |role| 1 << role as u8);
    }

    #[inline]
    pub(crate) fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u8) != 0
    }
}

/// What a dependency settles for a call, before the call starts.
pub struct Setup {
    /// The options that the call names.
    pub(crate) named: Roles,
    /// Whether the call hedges, and leaves the delay to the dependency.
    pub(crate) wants_hedge: bool,
    pub policy: Policy,
    pub hedge: core::time::Duration,
}

/// The limits that a call starts with.
#[derive(Default)]
pub struct Terms {
    pub(crate) timeout: Option<Nanos>,
    pub(crate) deadline: Option<Deadline>,
    /// Whether the call inherits no time limit.
    pub(crate) is_detached: bool,
    /// The options that the call names.
    pub(crate) named: Roles,
}

/// Stands for a time that has not been read. The clock is far past it from the start.
pub(crate) const UNREAD: Time = 0;

/// One attempt's times.
#[derive(Clone, Copy)]
pub struct Flight {
    pub(crate) number: u32,
    pub(crate) is_running: bool,
    /// Whether it moved the work forward before it failed.
    pub(crate) has_progressed: bool,
    /// When it started, or [`UNREAD`] if nothing has needed to know.
    pub(crate) start: Time,
    /// When it ended, or [`UNREAD`] if that is now or yet to come.
    pub(crate) end: Time,
    /// How long it waited for the guards before it started.
    pub(crate) queued_for: Nanos,
    pub(crate) notes: Notes,
}

impl Flight {
    pub(crate) const NONE: Self = Self {
        number: 0,
        is_running: false,
        has_progressed: false,
        start: UNREAD,
        end: UNREAD,
        queued_for: 0,
        notes: Notes::NONE,
    };
}

/// One call, as its guards see it.
pub struct Facts<'p> {
    pub(crate) plan: &'p Plan<'p>,
    /// The latest reading of the clock, which serves until the call next runs or waits.
    now: Time,
    pub(crate) timeout: Nanos,
    /// The call's own deadline, whatever it inherits.
    pub(crate) deadline: Time,
    /// The attempt that is running or has just ended. Its number is 0 before the first.
    pub(crate) attempt: Flight,
    /// When the next attempt began to wait for the guards, or [`UNREAD`] if it has not.
    pub(crate) queued_since: Time,
    /// How long healthy attempts take, as far as was known when that wait was last checked.
    pub(crate) healthy_time: Nanos,
    /// The attempts that are running or granted. Only a hedged call has more than one.
    pub(crate) in_flight: u32,
    /// Whether the call is finding out if the dependency is back, so that its retries are free.
    pub(crate) is_probe: bool,
    /// Whether any attempt has started.
    pub(crate) has_started: bool,
    pub(crate) is_detached: bool,
    /// What failed last.
    pub(crate) failure: Option<Cause>,
}

impl<'p> Facts<'p> {
    /// Reads the clock only if a limit needs it.
    #[inline(always)]
    pub(crate) fn new(plan: &'p Plan<'p>, terms: &Terms) -> Self {
        let now = if terms.deadline.is_some() { clock::now() } else { UNREAD };
        Self {
            plan,
            now,
            timeout: terms.timeout.unwrap_or(NEVER),
            deadline: terms.deadline.map_or(NEVER, |deadline| deadline.counted_from(now)),
            attempt: Flight::NONE,
            queued_since: UNREAD,
            healthy_time: 0,
            in_flight: 1,
            is_probe: false,
            has_started: false,
            is_detached: terms.is_detached,
            failure: None,
        }
    }

    #[inline]
    pub(crate) fn policy(&self) -> &'p Policy {
        self.plan.policy
    }

    /// The calls that this one is nested in.
    #[inline]
    pub(crate) fn enclosing(&self) -> View {
        scope::view(self.plan.is_async)
    }

    #[inline]
    pub(crate) fn now(&mut self) -> Time {
        if self.now == UNREAD {
            self.now = clock::now();
        }
        self.now
    }

    /// The time, if it has been read since the call last ran or waited, or else [`UNREAD`].
    #[inline]
    pub(crate) fn reading(&self) -> Time {
        self.now
    }

    #[inline]
    pub(crate) fn time_has_passed(&mut self) {
        self.now = UNREAD;
    }

    /// A timer has fired. It is believed, since a paused clock would not have moved.
    pub(crate) fn reached(&mut self, time: Time) {
        self.now = clock::now().max(time);
    }

    #[inline]
    pub(crate) fn is_past_deadline(&mut self) -> bool {
        self.deadline != NEVER && self.now() >= self.deadline
    }

    /// Notes when a timed attempt ended, before something else takes time.
    #[inline]
    pub(crate) fn attempt_is_over(&mut self) {
        if self.attempt.start != UNREAD {
            self.attempt.end = self.attempt_end();
        }
    }

    #[inline]
    pub(crate) fn attempt_end(&mut self) -> Time {
        if self.attempt.end == UNREAD { self.now() } else { self.attempt.end }
    }

    /// How long the attempt ran, or zero if it was not timed.
    #[inline]
    pub(crate) fn ran_for(&mut self) -> Nanos {
        match self.attempt.start {
            UNREAD => 0,
            start => self.attempt_end().saturating_sub(start),
        }
    }

    /// How long the dependency had of that, after any wait in our own queues.
    pub(crate) fn time_had(&mut self) -> Nanos {
        self.attempt_end().saturating_sub(self.attempt.start.max(self.attempt.notes.queued_until()))
    }

    /// The limit of the attempt that this call is nested in.
    #[inline]
    pub(crate) fn inherited_limit(&self) -> Time {
        if self.is_detached { NEVER } else { self.enclosing().limit() }
    }

    /// The nearer of the call's own deadline and the limit that it inherits.
    #[inline]
    pub(crate) fn limit(&self) -> Time {
        self.deadline.min(self.inherited_limit())
    }

    /// When the attempt is cut off by this call's own `timeout` or `deadline`.
    #[inline]
    pub(crate) fn cut_off_time(&self) -> Time {
        let by_timeout =
            if self.timeout == NEVER { NEVER } else { after(self.attempt.start, self.timeout) };
        by_timeout.min(self.deadline)
    }

    /// An attempt that has queued must start before this time, or it has no fair chance.
    pub(crate) fn latest_start(&self) -> Time {
        match self.limit() {
            NEVER => NEVER,
            limit => limit.saturating_sub(self.healthy_time),
        }
    }

    /// Whether the call might never end.
    #[inline]
    pub(crate) fn is_endless(&self) -> bool {
        self.policy().attempts.is_none() && self.deadline == NEVER
    }
}
