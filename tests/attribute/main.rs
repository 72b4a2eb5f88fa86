//! The shapes of function that `#[retry]` accepts, and what each attempt then sees.
#![expect(
    clippy::boxed_local,
    clippy::needless_pass_by_value,
    reason = "these shapes are under test, and the plain functions are linted too"
)]

mod arguments;
mod async_hooks;
mod async_traits;
mod consuming;
mod control_flow;
mod drop_order;
mod future_size;
mod guards;
mod hand_built;
mod hooks;
mod hygiene;
mod instrumented;
mod options;
mod ownership;
mod permanent;
mod prepare;
mod receivers;
mod return_types;
mod send;
mod support;
