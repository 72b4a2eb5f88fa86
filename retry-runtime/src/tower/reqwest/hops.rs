//! Counts the requests that reqwest sends for one attempt. Each redirect that it follows adds one.
//!
//! A redirect policy could see that, but ours would replace the user's, which a `ClientBuilder`
//! does not give back. Its retry policy has to be replaced anyway. reqwest asks that one about the
//! host of every request, redirected ones too, while the attempt is being polled.

use core::cell::Cell;
use core::future::poll_fn;
use core::pin::Pin;

std::thread_local! {
    /// The count of the attempt that is being polled.
    static HOPS: Cell<u32> = const { Cell::new(0) };
}

/// Matches no host, and counts how often it is asked.
struct NoHost;

impl PartialEq<&str> for NoHost {
    fn eq(&self, _: &&str) -> bool {
        HOPS.set(HOPS.get().saturating_add(1));
        false
    }
}

/// A retry policy for reqwest that counts requests, and retries none.
pub(super) fn counter() -> reqwest::retry::Builder {
    reqwest::retry::for_host(NoHost).no_budget()
}

/// Runs an attempt, and says how many requests it sent through a client that has the [`counter`].
pub(super) fn count<F: Future + Unpin>(mut attempt: F) -> impl Future<Output = (F::Output, u32)> {
    let mut hops = 0;
    poll_fn(move |context| {
        let outer = HOPS.replace(hops);
        let poll = Pin::new(&mut attempt).poll(context);
        hops = HOPS.replace(outer);
        poll.map(|output| (output, hops))
    })
}
