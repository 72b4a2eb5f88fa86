//! sqlx's errors.

use core::error::Error as _;
use std::boxed::Box;
use std::string::ToString;

use sqlx::error::DatabaseError;

use super::chain::{DynError, downcast, links};
use super::class::Class;
use super::contract::Classify;
use super::{database, io};
use crate::{Aborted, Cause};

/// An `Aborted` becomes `Error::Io`, by way of its conversion into an `io::Error`.
impl From<Aborted> for sqlx::Error {
    fn from(aborted: Aborted) -> Self {
        Self::Io(aborted.into())
    }
}

/// What this one link shows, if it is one of sqlx's errors.
pub(super) fn recognise(link: &DynError) -> Option<Class> {
    (downcast(link).map(sqlx::Error::classify))
        .or_else(|| downcast::<Box<dyn DatabaseError>>(link).map(|error| of_database(&**error)))
}

#[diagnostic::do_not_recommend]
impl Classify for sqlx::Error {
    fn classify(&self) -> Class {
        match self {
            Self::Database(error) => of_database(&**error),
            Self::Io(error) => io::of_connection(error),
            Self::PoolTimedOut => Class::NO_EFFECT.with_cause(Cause::Resources),
            Self::WorkerCrashed => io::CONNECTION_LOST,
            Self::Tls(_) => Class::LASTING.with_cause(Cause::Connect),
            Self::Protocol(_) => Class::LASTING.with_cause(Cause::ServerError),
            // A failed migration wraps the error of its statement.
            _ => (self.source())
                .and_then(|cause| links(cause).find_map(recognise))
                .unwrap_or(Class::ANSWER),
        }
    }
}

crate::__classify_box!(sqlx::Error);

/// The drivers' own error types need their features, so the shape of an error tells them apart.
/// A SQLSTATE has five characters, and `SQLite`'s extended codes have at most four digits.
fn of_database(error: &dyn DatabaseError) -> Class {
    if let Some(number) = mysql_number(error) {
        return database::of_mysql(number);
    }
    match error.code() {
        Some(state) if state.len() == 5 => database::of_postgres(&state, error.message()),
        Some(code) => code.parse().map_or(Class::ANSWER, database::of_sqlite),
        None => Class::ANSWER,
    }
}

/// Only `MySQL`'s driver prints a number before the message, as in "1205 (HY000): Lock wait ..".
fn mysql_number(error: &dyn DatabaseError) -> Option<u16> {
    let text = error.to_string();
    text.strip_suffix(error.message())?.split([' ', ':']).next()?.parse().ok()
}
