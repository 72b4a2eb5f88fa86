//! What each database's error codes mean, for a body that is one whole transaction.

use super::class::Class;
use super::io::CONNECTION_LOST;
use crate::Cause;

const CONFLICT: Class = Class::NO_EFFECT.with_cause(Cause::Conflict);
const REFUSED: Class = Class::NO_EFFECT.with_cause(Cause::Unavailable);
/// The server ended the session for taking too long, perhaps during its commit.
const SESSION_TIMED_OUT: Class = Class::MAY_HAVE_RUN.with_cause(Cause::Timeout);
/// A statement was cancelled or ran past its limit, as it would again.
const CANCELLED: Class = Class::LASTING.with_cause(Cause::Timeout);
const EXHAUSTED: Class = Class::LASTING.with_cause(Cause::Resources);
const BROKEN: Class = Class::LASTING.with_cause(Cause::ServerError);

pub(super) fn of_postgres(state: &str, message: &str) -> Class {
    match state {
        // A serialization failure, a deadlock, or a lock that was not available.
        "40001" | "40P01" | "55P03" => CONFLICT,
        // It is unable to connect, has too many clients, or is starting up.
        "08001" | "53300" | "57P03" => REFUSED,
        // The connection failed, the outcome is unknown, or the server shut down.
        "08000" | "08003" | "08006" | "08007" | "40003" | "57P01" | "57P02" => CONNECTION_LOST,
        // The limits on an idle session, an idle transaction and a whole transaction.
        "57P05" | "25P03" | "25P04" => SESSION_TIMED_OUT,
        "57014" => CANCELLED,
        "08P01" => of_protocol_violation(message),
        _ => match state.get(..2) {
            Some("53") => EXHAUSTED,
            // The classes for connections, operator intervention, the system and internal errors.
            Some("08" | "57" | "58" | "XX") => BROKEN,
            _ => Class::ANSWER,
        },
    }
}

/// `PgBouncer` gives all of its own errors this state, and never translates their messages.
/// `PostgreSQL` gives it for the wrong number of parameters, which is an answer.
fn of_protocol_violation(message: &str) -> Class {
    const PGBOUNCER: &[(&str, Class)] = &[
        ("no more connections allowed", REFUSED),
        ("query_wait_timeout", REFUSED),
        ("client_login_timeout", REFUSED),
        ("server login has been failing", REFUSED),
        ("pgbouncer cannot connect to server", REFUSED),
        ("server conn crashed?", CONNECTION_LOST),
        ("server shutting down", CONNECTION_LOST),
        ("database configuration changed", CONNECTION_LOST),
        ("query timeout", SESSION_TIMED_OUT),
        ("query_timeout", SESSION_TIMED_OUT),
        ("client_idle_timeout", SESSION_TIMED_OUT),
        ("idle transaction timeout", SESSION_TIMED_OUT),
        ("transaction timeout", SESSION_TIMED_OUT),
    ];
    let known = PGBOUNCER.iter().find(|(opening, _)| message.starts_with(opening));
    known.map_or(Class::ANSWER, |&(_, class)| class)
}

/// The number decides for `MySQL` and `MariaDB`, because most of their errors share the state HY000.
pub(super) fn of_mysql(number: u16) -> Class {
    match number {
        // A row changed since it was read, a lock wait timed out, a deadlock, a conflict in a
        // replication group, or a lock under NOWAIT.
        1020 | 1205 | 1213 | 3101 | 3572 => CONFLICT,
        // There are too many connections, threads or transactions, or a Galera node is not ready.
        1040 | 1047 | 1135 | 1203 | 1226 | 1637 => REFUSED,
        // A shutdown, a fault of the network, a killed connection, or a proxy that lost the server.
        1053 | 1152 | 1158..=1161 | 1927 | 2006 | 2013 => CONNECTION_LOST,
        1317 | 1969 | 3024 => CANCELLED,
        // The disk, the memory or a table is full.
        1021 | 1037 | 1038 | 1041 | 1114 => EXHAUSTED,
        // The storage engine failed, this host is blocked, or a commit failed.
        1030 | 1129 | 1180 => BROKEN,
        _ => Class::ANSWER,
    }
}

pub(super) fn of_sqlite(extended_code: u16) -> Class {
    match extended_code & 0xff {
        // BUSY and LOCKED.
        5 | 6 => CONFLICT,
        // NOMEM and FULL.
        7 | 13 => EXHAUSTED,
        // IOERR, CORRUPT, CANTOPEN, PROTOCOL and NOTADB.
        10 | 11 | 14 | 15 | 26 => BROKEN,
        _ => Class::ANSWER,
    }
}
