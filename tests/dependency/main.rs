//! Calls through a `Dependency`, on virtual time.

mod by_hand;
mod config;
mod hedge;
mod keys;
mod layer;
mod nested;
mod options;
mod outage;
mod overload;
mod rig;
mod shutdown;
mod throttling;
mod weather;
#[allow(dead_code, unused_imports, reason = "the benchmark uses the rest")]
#[path = "../../benches/weather/src/world/mod.rs"]
mod world;
