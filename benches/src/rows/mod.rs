//! The jobs that are timed.

mod dependency;
mod failures;
mod guards;
mod options;
mod stack;
mod success;
mod tower;
mod waits;

use crate::contender::Row;

/// Every row, in the order of the table.
#[must_use]
pub fn all() -> Vec<Row> {
    [
        waits::rows,
        success::rows,
        failures::rows,
        guards::rows,
        stack::rows,
        options::rows,
        dependency::rows,
        tower::rows,
    ]
    .into_iter()
    .flat_map(|rows| rows())
    .collect()
}
