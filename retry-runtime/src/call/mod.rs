//! One call, from its admission to its result. Start at `the_loop`.

pub(crate) mod attempt;
pub(crate) mod engine;
pub(crate) mod running;
pub(crate) mod steps;
pub(crate) mod supervisor;
mod the_loop;
mod waiting;

#[cfg(feature = "std")]
pub(crate) mod abort;
#[cfg(feature = "std")]
pub(crate) mod admission;
#[cfg(feature = "std")]
mod blame;
#[cfg(feature = "std")]
pub(crate) mod guarded;
#[cfg(feature = "std")]
pub(crate) mod hedge;
#[cfg(feature = "std")]
mod interruption;
#[cfg(feature = "std")]
mod isolate;
