//! One call's attempts: each readies its own clone of the service, and sends one request.

use core::future::{pending, poll_fn};
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use core::task::Poll;

use tower_service::Service;

use super::copy::CopyRequest;
use crate::call::attempt::{Attempt, Watch};
use crate::nanos::{NEVER, Time};
use crate::scope;
use crate::time::clock;

/// What the attempts tell the judge. One task uses it; it is atomic only to be `Sync`.
#[derive(Default)]
pub(super) struct Progress {
    in_flight: Count,
    /// The hedged attempts that are being sent, or have been, and have no reply.
    unanswered: Count,
    /// Those that are holding back an answer which another may have caused.
    holding_back: Count,
    out_of_requests: AtomicBool,
    latest_was_unready: AtomicBool,
}

impl Progress {
    /// Whether the attempt that has just ended is the only one.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.in_flight.is_zero()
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

/// A number of attempts.
#[derive(Default)]
struct Count(AtomicUsize);

/// Counts an attempt until it is dropped, as it is when the attempt is cut off.
struct Counted<'call>(&'call AtomicUsize);

impl Count {
    #[inline]
    fn join(&self) -> Counted<'_> {
        self.0.store(self.0.load(Relaxed) + 1, Relaxed);
        Counted(&self.0)
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.0.load(Relaxed) == 0
    }

    /// It needs no waker, because a hedged call polls all of its attempts whenever one has ended.
    fn until_zero(&self) -> impl Future<Output = ()> {
        poll_fn(|_| if self.is_zero() { Poll::Ready(()) } else { Poll::Pending })
    }
}

impl Drop for Counted<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.store(self.0.load(Relaxed) - 1, Relaxed);
    }
}

/// When it is too late to send a hedged attempt that has had to wait for the service.
#[derive(Clone, Copy)]
pub(super) struct LatestSend(Time);

impl Watch for LatestSend {
    fn watch(_: impl FnOnce() -> Attempt) -> Self {
        Self(NEVER)
    }

    fn get(&self) -> Option<&Attempt> {
        None
    }

    fn send_by(&mut self, latest: impl FnOnce() -> Time) {
        self.0 = latest();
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
        // The instance itself may be queued for capacity, as it is under a `LoadShed`.
        send(service, request, latest, self.progress, |used| self.service = used.clone())
    }

    /// A hedged attempt. If another may have caused its answer, it holds that back until the others
    /// have theirs, so that a success wins. No more are sent meanwhile, since they would get the same.
    #[inline]
    pub(super) fn beside_others<F: FnOnce(&S::Response) -> bool>(
        &mut self,
        LatestSend(latest): LatestSend,
        may_be_echo: F,
    ) -> impl Future<Output = Result<S::Response, S::Error>> + use<'call, S, Request, C, F> {
        let (request, progress) = (self.next_request(), self.progress);
        let will_send = request.is_some();
        let attempt = send(self.service.clone(), request, latest, progress, drop);
        async move {
            progress.holding_back.until_zero().await;
            let unanswered = will_send.then(|| progress.unanswered.join());
            let response = attempt.await?;
            drop(unanswered);
            if may_be_echo(&response) {
                let _holding_back = progress.holding_back.join();
                progress.unanswered.until_zero().await;
            }
            Ok(response)
        }
    }

    #[inline]
    fn next_request(&mut self) -> Option<Request> {
        let request = self.first.take().or_else(|| {
            let mut request = self.spare.take()?;
            self.spare = self.copy.copy(&request);
            self.copy.complete(&mut request);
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
    let flight = request.is_some().then(|| progress.in_flight.join());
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
