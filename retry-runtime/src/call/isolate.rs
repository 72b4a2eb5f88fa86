//! A blocking attempt on a worker thread, which its caller can abandon.

use core::time::Duration;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::vec::Vec;

use super::guarded::Guarded;
use super::steps::Call;
use super::supervisor::{Part, Supervisor};
use crate::Aborted;
use crate::guard::protocol::Guard;
use crate::nanos::Time;
use crate::outcome::Shape;
use crate::scope::Scope;
use crate::time::own_sleep::NoThread;
use crate::time::{clock, sleep};

impl<G: Guard, Random> Call<Guarded<'_, G>, Random> {
    /// Runs a body on a new thread, and waits for it until the call's own limit or the one that
    /// it inherits.
    pub fn isolate<R, F>(&mut self, _: Shape<R>, body: F) -> Result<R, Aborted>
    where
        R: Send + 'static,
        F: FnOnce() -> R + Send + 'static,
    {
        let call = &mut self.supervisor;
        let (limit, left_with_worker) =
            (call.limit(Part::Attempt), Arc::new(Mutex::new(Vec::new())));
        match call.enter(Part::Attempt, || on_worker(body, Arc::clone(&left_with_worker), limit)) {
            Ok(Some(result)) => Ok(result),
            Ok(None) => {
                if let Ok(mut kept) = left_with_worker.lock() {
                    call.guards.leave_with_worker(&mut kept);
                }
                Err(call.out_of_time(limit))
            }
            Err(NoThread) => {
                self.engine.made -= 1;
                call.facts.has_started = self.engine.made > 0;
                Err(Aborted::NoThread { started: call.facts.has_started })
            }
        }
    }
}

/// Gives `None` if the worker is abandoned. It holds on to `kept` until it really ends.
fn on_worker<R: Send + 'static>(
    body: impl FnOnce() -> R + Send + 'static,
    kept: impl Send + 'static,
    limit: Time,
) -> Result<Option<R>, NoThread> {
    #[cfg(feature = "test-util")]
    let body = crate::time::virtual_clock::carried_into(body);
    let (scope, (sender, receiver)) = (Scope::copy(), mpsc::sync_channel(1));
    let worker = move || {
        scope.install_on_worker();
        let result = catch_unwind(AssertUnwindSafe(body));
        drop(sender.send((result, Scope::copy())));
        drop(kept);
    };
    std::thread::Builder::new().name("retry-attempt".into()).spawn(worker).map_err(|_| NoThread)?;

    let Ok((result, scope)) = receiver.recv_timeout(Duration::from_nanos(clock::until(limit)))
    else {
        sleep::skip_to(limit);
        return Ok(None);
    };
    scope.install();
    Ok(Some(result.unwrap_or_else(|panic| resume_unwind(panic))))
}
