//! One call's attempts: each readies its own clone of the service, and sends one request.

use core::future::{pending, poll_fn};
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use tower_service::Service;

use super::request::CopyRequest;
use crate::nanos::{NEVER, Time};
use crate::scope;
use crate::time::clock;

/// What the attempts tell the judge. One task uses it; it is atomic only to be `Sync`.
#[derive(Default)]
pub(super) struct Progress {
    in_flight: AtomicUsize,
    out_of_requests: AtomicBool,
    latest_was_unready: AtomicBool,
}

impl Progress {
    /// Whether the attempt that has just ended is the only one.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.in_flight.load(Relaxed) == 0
    }

    #[inline]
    pub(super) fn is_out_of_requests(&self) -> bool {
        self.out_of_requests.load(Relaxed)
    }

    /// Whether the error that has just arrived came from `poll_ready`. It says so once.
    #[inline]
    pub(super) fn take_unready(&self) -> bool {
        self.latest_was_unready.load(Relaxed) && self.latest_was_unready.swap(false, Relaxed)
    }
}

/// Counts an attempt as in flight until it ends or is cut off.
struct Flight<'call>(&'call Progress);

impl<'call> Flight<'call> {
    #[inline]
    fn start(progress: &'call Progress) -> Self {
        progress.in_flight.store(progress.in_flight.load(Relaxed) + 1, Relaxed);
        Self(progress)
    }
}

impl Drop for Flight<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.in_flight.store(self.0.in_flight.load(Relaxed) - 1, Relaxed);
    }
}

pub(super) struct Attempts<'call, S, Request, C> {
    /// Never readied, so it holds no capacity through a wait.
    service: S,
    /// The caller's own request, until it is sent.
    first: Option<Request>,
    spare: Option<Request>,
    copy: C,
    progress: &'call Progress,
}

impl<'call, S: Service<Request> + Clone, Request, C: CopyRequest<Request>>
    Attempts<'call, S, Request, C>
{
    #[inline]
    pub(super) fn new(service: S, request: Request, copy: C, progress: &'call Progress) -> Self {
        Self { service, spare: copy.copy(&request), first: Some(request), copy, progress }
    }

    #[inline]
    pub(super) fn can_repeat(&self) -> bool {
        self.spare.is_some()
    }

    /// The next attempt, whose instance of the service is the one that later attempts clone.
    #[inline]
    pub(super) fn next_in_turn(
        &mut self,
        latest: Time,
    ) -> impl Future<Output = Result<S::Response, S::Error>> {
        let (service, request) = (self.service.clone(), self.next_request());
        send(service, request, latest, self.progress, |used| self.service = used)
    }

    #[inline]
    pub(super) fn beside_others(
        &mut self,
    ) -> impl Future<Output = Result<S::Response, S::Error>> + use<'call, S, Request, C> {
        send(self.service.clone(), self.next_request(), NEVER, self.progress, drop)
    }

    #[inline]
    fn next_request(&mut self) -> Option<Request> {
        let request = self.first.take().or_else(|| {
            let request = self.spare.take()?;
            self.spare = self.copy.copy(&request);
            Some(request)
        });
        self.progress.out_of_requests.store(self.spare.is_none(), Relaxed);
        request
    }
}

/// Readies the service and sends the request, unless that takes until `latest`.
#[inline]
fn send<S: Service<Request>, Request>(
    mut service: S,
    request: Option<Request>,
    latest: Time,
    progress: &Progress,
    keep: impl FnOnce(S),
) -> impl Future<Output = Result<S::Response, S::Error>> {
    let flight = request.is_some().then(|| Flight::start(progress));
    async move {
        // A hedge may find no request left. The attempt that took the last one ends the call.
        let (Some(request), _flight) = (request, flight) else { return pending().await };
        let mut has_queued = false;
        let readied = poll_fn(|context| {
            let poll = service.poll_ready(context);
            if poll.is_pending() {
                has_queued = true;
                scope::view(true).queued_until(NEVER);
            }
            poll
        });
        readied.await.inspect_err(|_| progress.latest_was_unready.store(true, Relaxed))?;
        if has_queued {
            let now = clock::now();
            if now >= latest {
                // It has no fair chance, so the capacity goes to a caller that has.
                drop(service);
                return pending().await;
            }
            scope::view(true).queued_until(now);
        }
        let response = service.call(request);
        keep(service);
        response.await
    }
}
