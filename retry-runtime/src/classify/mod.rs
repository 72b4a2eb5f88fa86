//! Ready classifiers for `when` and `when_ok`, so that you need not work out what is transient.
//!
//! An error that implements [`Classify`] says what it shows, as a [`Class`]. It cannot say whether
//! its operation is safe to run twice, so each classifier has two forms. The plain one, here,
//! repeats only what provably had no effect. The one of the same name in [`idempotent`] repeats
//! all that is transient.
//!
//! ```
//! use retry_runtime::{Policy, classify};
//! use std::io::{self, ErrorKind};
//!
//! let reset = || io::Result::<()>::Err(ErrorKind::ConnectionReset.into());
//! let (mut plain, mut idempotent) = (0, 0);
//! let retry = Policy::DEFAULT.builder().sleep(|_| ());
//!
//! let _ = retry.when(classify::error).count_attempts(&mut plain).run(reset);
//! let _ = retry.when(classify::idempotent::error).count_attempts(&mut idempotent).run(reset);
//! assert_eq!((plain, idempotent), (1, 3));
//! ```
//!
//! A classifier judges one error and not the whole body: "had no effect" is about the step that
//! failed. Under the plain form, keep to one request or one transaction for each body.
//!
//! A boxed error or anyhow's is searched for an [`Aborted`](crate::Aborted), an `io::Error` or a
//! supported library's error. A box hides a derived `Classify`, so return your own type itself.

#[cfg(feature = "http")]
pub mod by_method;
#[cfg(feature = "std")]
mod chain;
mod class;
mod contract;
#[cfg(feature = "sqlx")]
mod database;
#[cfg(feature = "http")]
mod hint;
#[cfg(feature = "http")]
pub(crate) mod http;
#[cfg(all(feature = "hyper", not(all(target_family = "wasm", target_os = "unknown"))))]
mod hyper;
pub mod idempotent;
#[cfg(feature = "std")]
mod io;
#[cfg(feature = "reqwest-middleware")]
pub(crate) mod middleware;
mod moved;
mod plain;
#[cfg(feature = "reqwest")]
pub(crate) mod reqwest;
#[cfg(feature = "std")]
pub(crate) mod search;
#[cfg(feature = "sqlx")]
mod sqlx;
#[cfg(feature = "reqwest")]
mod status_error;
#[cfg(feature = "tonic")]
pub(crate) mod tonic;

pub use self::class::Class;
pub use self::contract::{Classify, Hint};
#[cfg(feature = "http")]
pub use self::hint::retry_after;
#[doc(hidden)]
pub use self::moved::{reqwest_error, reqwest_error as reqwest_response};
pub use self::plain::error;
#[cfg(feature = "std")]
pub use self::plain::error as io_error;
#[cfg(feature = "sqlx")]
pub use self::plain::error as sqlx_error;
#[cfg(feature = "tonic")]
pub use self::plain::{error as tonic_error, tonic_response};
#[cfg(feature = "http")]
pub use self::plain::{http_error, http_response, http_status};
#[cfg(feature = "reqwest")]
pub use self::reqwest::ReqwestResponse;
#[cfg(feature = "reqwest")]
pub use self::status_error::{StatusError, error_for_status};
