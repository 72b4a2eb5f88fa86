//! What the hooks are told.

use core::time::Duration;

use crate::Reason;
use crate::plan::Name;

/// What a hook is told: a [`RetryEvent`] or a [`GiveUpEvent`].
#[derive(Debug)]
pub struct Event<'a, E, Next> {
    pub(super) name: Name,
    pub(super) attempt: u32,
    pub(super) error: Option<&'a E>,
    pub(super) next: Next,
}

/// What `on_retry` is told, before each wait.
///
/// ```
/// use retry_runtime::{RetryEvent, retry};
///
/// fn log(event: &RetryEvent<'_, String>) {
///     eprintln!("attempt {} failed: {:?}; waiting {:?}", event.attempt(), event.error(), event.wait());
/// }
///
/// #[retry(base = "1ms", on_retry = log)]
/// fn connect() -> Result<(), String> {
///     Err("refused".into())
/// }
/// assert!(connect().is_err());
/// ```
pub type RetryEvent<'a, E> = Event<'a, E, Duration>;

/// What `on_give_up` is told, once, when a call ends without success.
///
/// ```
/// use retry_runtime::{Reason, retry};
///
/// #[retry(base = "1ms", on_give_up = |event| *why = Some(event.reason()))]
/// fn connect(why: &mut Option<Reason>) -> Result<(), String> {
///     Err("refused".into())
/// }
///
/// let mut why = None;
/// assert!(connect(&mut why).is_err());
/// assert_eq!(why, Some(Reason::Exhausted));
/// ```
pub type GiveUpEvent<'a, E> = Event<'a, E, Reason>;

impl<'a, E, Next> Event<'a, E, Next> {
    /// The call's `name`.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    /// The number of the attempt that failed, from 1. On giving up, the attempts made: 0 if the
    /// call was never admitted.
    #[must_use]
    pub const fn attempt(&self) -> u32 {
        self.attempt
    }

    /// The error; `None` if the failure was a `None`, or an `Ok` that `when_ok` refused.
    #[must_use]
    pub const fn error(&self) -> Option<&'a E> {
        self.error
    }
}

impl<E> RetryEvent<'_, E> {
    /// The wait that is about to start, any server hint included.
    #[must_use]
    pub const fn wait(&self) -> Duration {
        self.next
    }
}

impl<E> GiveUpEvent<'_, E> {
    /// Why the call ended.
    #[must_use]
    pub const fn reason(&self) -> Reason {
        self.next
    }
}
