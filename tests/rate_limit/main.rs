//! The rate limit, through each interface.

mod config;
mod spans;
mod turns;
mod ways;
