//! What the `tracing` and `metrics` features report, as a real subscriber and exporter print it.

mod calls;
mod capture;
mod causes;
mod cost;
mod dependency;
mod guards;
mod names;
mod tiers;
