//! The ways to copy a request for a later attempt.

/// Makes the spare request that a later attempt sends.
pub trait CopyRequest<Request> {
    fn copy(&self, request: &Request) -> Option<Request>;

    /// Completes a copy that is about to be sent. A first try that succeeds never pays for this.
    #[inline]
    fn complete(&mut self, _: &mut Request) {}
}

/// Copies with `Clone`.
#[derive(Clone, Copy, Debug)]
pub struct Cloned;

impl<Request: CanClone> CopyRequest<Request> for Cloned {
    #[inline]
    fn copy(&self, request: &Request) -> Option<Request> {
        Some(request.clone())
    }
}

/// `Clone`, with an error that names the way out.
#[diagnostic::on_unimplemented(
    message = "the retry layer cannot clone `{Self}` to send it again",
    note = "say how with the layer's `copy_with` or `copy_body_with`, or use its `send_once`"
)]
pub trait CanClone: Clone {}

#[diagnostic::do_not_recommend]
impl<Request: Clone> CanClone for Request {}

/// Copies with the user's function.
#[derive(Clone, Copy)]
pub struct CopyWith<F>(pub(super) F);

impl<Request, F: Fn(&Request) -> Option<Request>> CopyRequest<Request> for CopyWith<F> {
    #[inline]
    fn copy(&self, request: &Request) -> Option<Request> {
        self.0(request)
    }
}

/// Never copies.
#[derive(Clone, Copy, Debug)]
pub struct Once;

impl<Request> CopyRequest<Request> for Once {
    #[inline]
    fn copy(&self, _: &Request) -> Option<Request> {
        None
    }
}
