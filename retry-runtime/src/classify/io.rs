//! `std::io` errors, which are also what most clients' errors come down to.

use std::io::{self, ErrorKind};

use super::chain::{DynError, downcast};
use super::class::Class;
use super::contract::Classify;
use crate::{Aborted, Cause};

/// The system's numbers for running out of descriptors and for a device's fault. Their kinds
/// depend on the version of Rust, so they are looked up and not named. The last is no error's
/// number. It gives the kind of a failed name lookup, which stable Rust cannot name either.
const PASSING_FAULTS: &[i32] = if cfg!(unix) {
    // EIO, ENFILE and EMFILE.
    &[5, 23, 24, i32::MAX]
} else if cfg!(windows) {
    // ERROR_TOO_MANY_OPEN_FILES, ERROR_IO_DEVICE and WSAEMFILE.
    &[4, 1117, 10024, i32::MAX]
} else {
    &[i32::MAX]
};

/// What this one link shows, if it is an `Aborted` or an `io::Error` that is more than a wrapper.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    let Some(error) = downcast::<io::Error>(link) else {
        return downcast(link).map(Aborted::classify);
    };
    match error.get_ref().and_then(|inner| inner.downcast_ref::<Aborted>()) {
        Some(aborted) => Some(aborted.classify()),
        None if error.kind() == ErrorKind::Other => None,
        None => Some(of_kind(error.kind())),
    }
}

fn of_kind(kind: ErrorKind) -> Class {
    let has_this_kind = |&number| io::Error::from_raw_os_error(number).kind() == kind;
    match kind {
        ErrorKind::ConnectionRefused => Class::NO_EFFECT.with_cause(Cause::Connect),
        // On Unix, a socket's read or write timeout arrives as `WouldBlock`.
        ErrorKind::TimedOut | ErrorKind::WouldBlock => {
            Class::MAY_HAVE_RUN.with_cause(Cause::Timeout)
        }
        ErrorKind::ConnectionReset
        | ErrorKind::ConnectionAborted
        | ErrorKind::NotConnected
        | ErrorKind::BrokenPipe
        | ErrorKind::UnexpectedEof
        | ErrorKind::StaleNetworkFileHandle => CONNECTION_LOST,
        // A route can vanish under an open connection, so these prove nothing.
        ErrorKind::HostUnreachable
        | ErrorKind::NetworkUnreachable
        | ErrorKind::NetworkDown
        | ErrorKind::AddrNotAvailable => Class::MAY_HAVE_RUN.with_cause(Cause::Connect),
        ErrorKind::ResourceBusy => Class::MAY_HAVE_RUN.with_cause(Cause::Conflict),
        ErrorKind::Interrupted => Class::MAY_HAVE_RUN,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::OutOfMemory => {
            Class::LASTING.with_cause(Cause::Resources)
        }
        _ if PASSING_FAULTS.iter().any(has_this_kind) => Class::MAY_HAVE_RUN,
        _ => Class::ANSWER,
    }
}

pub(super) const CONNECTION_LOST: Class = Class::MAY_HAVE_RUN.with_cause(Cause::ConnectionLost);

/// [`recognise`], for a link known to come from a connection, which is never the dependency's
/// answer. A certificate that does not verify is one such error.
#[cfg(any(feature = "http", feature = "sqlx"))]
pub(super) fn recognise_on_connection(link: &DynError) -> Option<Class> {
    let lasting = Class::LASTING.with_cause(Cause::Connect);
    recognise(link).map(|class| if class == Class::ANSWER { lasting } else { class })
}

/// For an error known to come from a connection.
#[cfg(any(feature = "hyper", feature = "sqlx"))]
pub(super) fn of_connection(error: &DynError) -> Class {
    super::chain::outermost(error, recognise_on_connection).unwrap_or(CONNECTION_LOST)
}
