//! A server, its callers and the weather, on tokio's paused clock.
//!
//! Times are in deadlines, so that a world can be scaled. The library's own tests include this
//! module too, so it names no peer.

mod arrivals;
mod dependency;
mod run;
mod score;
mod server;
mod shape;
mod weather;

pub use dependency::via_dependency;
pub use run::{Client, Link, client, run};
pub use score::{Score, lost};
pub use server::Fault;
pub use shape::World;
pub use weather::{END, TROUBLE, Weather};
