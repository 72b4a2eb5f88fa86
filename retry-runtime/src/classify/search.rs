//! Errors that only contain others: boxes, anyhow's and `io::Error`.

use core::error::Error;
use core::fmt;
use core::ops::Deref;
use std::boxed::Box;
use std::sync::Arc;

use super::chain::{DynError, downcast, links, outermost};
use super::class::Class;
use super::contract::Classify;
use super::io;

/// Each supported library's way to recognise one link.
const LIBRARIES: &[fn(&DynError) -> Option<Class>] = &[
    #[cfg(feature = "http")]
    super::http::recognise,
    #[cfg(all(feature = "hyper", not(all(target_family = "wasm", target_os = "unknown"))))]
    super::hyper::recognise,
    #[cfg(feature = "reqwest")]
    super::reqwest::recognise,
    #[cfg(feature = "reqwest")]
    super::status_error::recognise,
    #[cfg(feature = "reqwest-middleware")]
    super::middleware::recognise,
    #[cfg(feature = "sqlx")]
    super::sqlx::recognise,
    #[cfg(feature = "tonic")]
    super::tonic::recognise,
];

fn search(error: &DynError, recognise_io: fn(&DynError) -> Option<Class>) -> Option<Class> {
    outermost(error, |link| {
        LIBRARIES.iter().chain([&recognise_io]).find_map(|library| library(link))
    })
}

fn of_container(error: &DynError) -> Class {
    search(error, io::recognise).unwrap_or_else(|| {
        // An `io::Error::other` is how a program reports bad input.
        let is_io = links(error).any(|link| downcast::<std::io::Error>(link).is_some());
        if is_io { Class::ANSWER } else { Class::UNKNOWN }
    })
}

/// For the error of an HTTP client, which fails only when it has no response. A container with
/// nothing recognised inside therefore counts as a lost connection.
#[cfg(feature = "http")]
pub(crate) fn of_transport(error: &(impl Classify + ?Sized)) -> Class {
    match error.as_container() {
        Some(error) => search(error, io::recognise_on_connection).unwrap_or(io::CONNECTION_LOST),
        None => error.classify(),
    }
}

macro_rules! containers {
    ($($(@[$($generics:tt)*])? $container:ty => |$this:ident| $error:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> Classify for $container {
            fn classify(&self) -> Class {
                let $this = self;
                of_container($error)
            }

            fn as_container(&self) -> Option<&DynError> {
                let $this = self;
                Some($error)
            }
        }
    )*};
}

containers! {
    std::io::Error => |error| error;
    Box<std::io::Error> => |error| &**error;
    dyn Error => |error| error;
    dyn Error + Send => |error| error;
    dyn Error + Send + Sync => |error| error;
    Box<dyn Error + Send> => |error| &**error;
    Arc<dyn Error + Send + Sync> => |error| &**error;
    // This covers the two usual boxes, and anyhow and eyre without depending on them.
    @[R: From<AnyError> + Deref<Target: Erased>] R => |report| (**report).erased();
}

/// What a box or a report points to.
pub trait Erased {
    fn erased(&self) -> &DynError;
}

impl Erased for dyn Error {
    fn erased(&self) -> &DynError {
        self
    }
}

impl Erased for dyn Error + Send + Sync {
    fn erased(&self) -> &DynError {
        self
    }
}

/// Only a type that converts from every error converts from this one. Because it is ours, the
/// compiler can also tell that no library's error ever will, so the implementations cannot overlap.
#[derive(Debug)]
pub enum AnyError {}

impl fmt::Display for AnyError {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl Error for AnyError {}
