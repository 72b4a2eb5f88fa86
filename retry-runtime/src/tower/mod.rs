//! The retry loop as a tower layer.
//!
//! A layer is made from the [builder](crate::Retry), so it has the attribute's options and guards.
//! The method that makes it says which requests are safe to send twice:
//!
//! | Method | Requests | Repeats |
//! |---|---|---|
//! | `http_layer`, with the `http` feature | `http::Request` | what is transient, if the request's method or `Idempotency-Key` allows |
//! | `reqwest_layer`, with `reqwest-middleware` | reqwest's | the same |
//! | `grpc_layer`, with `tonic` | those of a tonic client | what took no effect, or what is transient if you vouch for the call |
//! | [`idempotent_layer`](crate::Retry::idempotent_layer) | any | every error |
//!
//! ```
//! use retry_runtime::{Breaker, Policy};
//! use std::{future, io, task::{Context, Poll}, time::Duration};
//! use {tower_layer::Layer, tower_service::Service};
//!
//! #[derive(Clone)]
//! struct Down;
//!
//! impl Service<&str> for Down {
//!     type Response = String;
//!     type Error = io::Error;
//!     type Future = future::Ready<io::Result<String>>;
//!
//!     fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
//!         Poll::Ready(Ok(()))
//!     }
//!
//!     fn call(&mut self, _: &str) -> Self::Future {
//!         future::ready(Err(io::ErrorKind::ConnectionRefused.into()))
//!     }
//! }
//!
//! static BREAKER: Breaker = Breaker::consecutive(5, Duration::from_secs(10));
//!
//! let mut prices = Policy::from_base(Duration::from_millis(1))
//!     .builder()
//!     .breaker(&BREAKER)
//!     .fallback(|_: io::Error| Ok("unknown".to_owned()))
//!     .idempotent_layer()
//!     .layer(Down);
//!
//! futures_executor::block_on(async {
//!     future::poll_fn(|context| prices.poll_ready(context)).await?;
//!     assert_eq!(prices.call("tea").await?, "unknown");
//!     io::Result::Ok(())
//! })?;
//! # io::Result::Ok(())
//! ```

mod attempts;
mod copy;
#[cfg(feature = "tonic")]
mod grpc;
#[cfg(feature = "http")]
mod http;
mod judge;
mod keyed;
mod layer;
mod protocol;
#[cfg(all(feature = "reqwest-middleware", not(target_family = "wasm")))]
mod reqwest;
mod service;

pub use self::layer::RetryLayer;
pub use self::service::RetryService;
