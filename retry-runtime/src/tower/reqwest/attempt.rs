//! One attempt through the rest of the middleware chain, and what a call's attempts prove.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use http::Extensions;
use reqwest::{Request, Response};
use reqwest_middleware::{Error, Next};

use super::hops;
use crate::classify::Class;
use crate::classify::http::of_status;
use crate::classify::middleware::mark;
use crate::classify::reqwest::of_unredirected;
use crate::tower::http::{if_still_running, may_be_echo};
use crate::tower::protocol::Judges;
use crate::{Classify, Verdict};

/// What the attempts of one call share. One task uses it; the lock and the atomic make it `Sync`.
pub(super) struct Shared {
    extensions: Mutex<Extensions>,
    /// The attempts that have started, less those that provably took no effect.
    may_have_run: AtomicU32,
}

impl Shared {
    pub(super) fn new(extensions: Extensions) -> Self {
        Self { extensions: Mutex::new(extensions), may_have_run: AtomicU32::new(0) }
    }

    pub(super) fn extensions(&self) -> MutexGuard<'_, Extensions> {
        self.extensions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn had_no_effect(&self) -> bool {
        self.may_have_run.load(Relaxed) == 0
    }

    /// Sends a request through the rest of the chain.
    #[expect(clippy::manual_async_fn, reason = "an `async fn` would store its arguments twice")]
    pub(super) fn attempt(
        &self,
        next: Next<'_>,
        request: Request,
    ) -> impl Future<Output = Result<Response, Error>> {
        async move {
            // Hedged attempts run side by side, so each works on its own copy.
            let mut extensions = self.extensions().clone();
            self.may_have_run.fetch_add(1, Relaxed);
            let (mut result, hops) = hops::count(next.run(request, &mut extensions)).await;
            if hops == 1 && class(result.as_ref()).had_no_effect() {
                self.may_have_run.fetch_sub(1, Relaxed);
            }
            if let Err(Error::Reqwest(error)) = &mut result {
                mark(error, self.had_no_effect());
            }
            *self.extensions() = extensions;
            result
        }
    }
}

/// What a result shows about the last request that was sent for it.
fn class(result: Result<&Response, &Error>) -> Class {
    match result {
        Ok(response) => of_status(response.status(), response.headers()),
        Err(Error::Reqwest(error)) => of_unredirected(error),
        // A middleware may fail after the request has been answered.
        Err(error) => error.classify().unproven(),
    }
}

impl Judges<Response, Error> for &Shared {
    fn classify(self, result: Result<&Response, &Error>) -> Verdict {
        class(result).idempotent()
    }

    fn took_no_effect(self, _: Result<&Response, &Error>) -> bool {
        self.had_no_effect()
    }

    fn may_be_echo(self, response: &Response) -> bool {
        may_be_echo(response.status(), response.headers())
    }

    fn if_still_running(self, response: &Response) -> Option<Verdict> {
        if_still_running(response.status(), response.headers())
    }
}
