//! How the server can misbehave, and what it remembers of each request.

use std::time::Instant;

/// What the server does with one request. Once its script has run out, it behaves.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests use more of these than the tour"))]
pub enum Step {
    #[default]
    Behave,
    /// Answers with this status.
    Fail(u16),
    /// Answers with this status, and asks for a second's wait.
    RetryAfter(u16),
    /// Names the page that was asked for as the next one.
    RepeatPage,
    /// Handles only this many items of a batch.
    StoreOnly(usize),
    /// Drops the connection after one piece of the file.
    Cut,
    /// Like `Cut`, under a weak `ETag`.
    CutWithWeakEtag,
    /// Like `Cut`, from the start of the file whatever range was asked for.
    CutFromStart,
    /// Sends a range of only one piece, and says so.
    ShortRange,
    /// Sends a range that starts a byte early, and says so.
    EarlyRange,
    /// Replaces the file first.
    NewVersion,
    /// Replaces the file first, and sends the range in spite of `If-Range`.
    RangeOfNewVersion,
}

/// A request that the server has received.
#[derive(Clone, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "the tests read more of these than the tour"))]
pub struct Seen {
    pub at: Instant,
    /// The path and the query.
    pub target: String,
    /// Where its range starts, if it asks for one.
    pub range: Option<usize>,
    pub has_token: bool,
}
