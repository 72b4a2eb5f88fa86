//! The names that one would expect for reqwest's plain classifiers. Each is a compile error.

use crate::Verdict;

/// Nothing implements this.
#[diagnostic::on_unimplemented(
    message = "a bare reqwest error or response cannot prove that a request had no effect",
    label = "reqwest may have followed a redirect after the request was carried out",
    note = "retry in the client, which sees redirects: `Policy::DEFAULT.builder().reqwest_client(reqwest::Client::builder())`, with the `reqwest-middleware` feature",
    note = "if the request is safe to send twice, use the classifier of this name in `classify::idempotent`"
)]
pub trait ShowsRedirects {
    fn verdict(&self) -> Verdict;
}

#[doc(hidden)]
pub fn reqwest_error(result: &(impl ShowsRedirects + ?Sized)) -> Verdict {
    result.verdict()
}
