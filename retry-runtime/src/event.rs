//! What the hooks are told.

use core::fmt;
use core::time::Duration;

use crate::plan::Name;
use crate::{Cause, Reason};

/// What a hook is told: a [`RetryEvent`] or a [`GiveUpEvent`].
///
/// It displays as one line, without the error's text, which can hold secrets.
///
/// ```
/// use retry_runtime::retry;
/// use std::io;
///
/// #[retry(idempotent, name = "load", first_wait = "1ms", attempts = 2,
///         on_retry = |event| log.push(event.to_string()),
///         on_give_up = |event| log.push(event.with_error().to_string()))]
/// fn load(log: &mut Vec<String>) -> io::Result<()> {
///     Err(io::Error::new(io::ErrorKind::TimedOut, "no\nreply"))
/// }
///
/// let mut log = Vec::new();
/// assert!(load(&mut log).is_err());
/// assert_eq!(log[0], "load: attempt 1 failed (timeout); retrying in 1.0ms");
/// assert_eq!(log[1], r#"load: gave up (exhausted) after 2 attempts (timeout): "no\nreply""#);
/// ```
#[derive(Debug)]
pub struct Event<'a, E, Next> {
    pub(crate) name: Name,
    pub(crate) attempt: u32,
    pub(crate) cause: Cause,
    pub(crate) about: About,
    pub(crate) error: Option<&'a E>,
    pub(crate) next: Next,
}

/// What only a call with limits or guards knows of itself.
#[derive(Debug, Default)]
pub struct About {
    pub(crate) elapsed: Option<Duration>,
    #[cfg(feature = "std")]
    pub(crate) key: Option<std::sync::Arc<str>>,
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

    /// What failed, as far as a [ready classifier](crate::classify), the verdict or an
    /// [`Aborted`](crate::Aborted) shows.
    #[must_use]
    pub const fn cause(&self) -> Cause {
        self.cause
    }

    /// The time since the call began. It is known only if a limit or a guard read the clock then.
    #[must_use]
    pub const fn elapsed(&self) -> Option<Duration> {
        self.about.elapsed
    }

    /// The first 128 bytes of the call's `key`, if it has one.
    #[must_use]
    pub fn key(&self) -> Option<&str> {
        #[cfg(feature = "std")]
        return self.about.key.as_deref();
        #[cfg(not(feature = "std"))]
        None
    }

    /// Displays the event with its error's text, in quotes and escaped, so that it stays one line.
    #[must_use]
    pub fn with_error(&self) -> impl fmt::Display
    where
        Self: fmt::Display,
        E: fmt::Display,
    {
        WithError(self, self.error)
    }

    fn write_subject(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.key().map_or(Ok(()), |key| write!(f, " for {key:?}"))?;
        self.elapsed().map_or(Ok(()), |elapsed| write!(f, " at {elapsed:.1?}"))
    }

    /// The error; `None` if the failure was a `None`, or an `Ok`, which `on_retry_ok` is given.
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

impl<E> fmt::Display for RetryEvent<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_subject(f)?;
        write!(
            f,
            ": attempt {} failed ({}); retrying in {:.1?}",
            self.attempt, self.cause, self.next
        )
    }
}

impl<E> fmt::Display for GiveUpEvent<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_subject(f)?;
        let plural = if self.attempt == 1 { "" } else { "s" };
        write!(
            f,
            ": gave up ({}) after {} attempt{plural} ({})",
            self.next, self.attempt, self.cause
        )
    }
}

struct WithError<'a, T, E>(&'a T, Option<&'a E>);

impl<T: fmt::Display, E: fmt::Display> fmt::Display for WithError<'_, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Escaped<'a, 'f>(&'a mut fmt::Formatter<'f>);

        impl fmt::Write for Escaped<'_, '_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                // Only a double quote could end the text early.
                text.chars().try_for_each(|character| match character {
                    '\'' => self.0.write_char(character),
                    _ => write!(self.0, "{}", character.escape_debug()),
                })
            }
        }

        self.0.fmt(f)?;
        let Some(error) = self.1 else { return Ok(()) };
        f.write_str(": \"")?;
        fmt::write(&mut Escaped(f), format_args!("{error}"))?;
        f.write_str("\"")
    }
}
