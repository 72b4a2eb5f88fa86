//! Turning an [`Aborted`] into a call's own result, as far as its guards can cause one.

use super::guarded::Guarded;
use super::steps::Call;
use crate::guard::kind::{Flag, Kind, No, Yes};
use crate::guard::protocol::Guard;
use crate::outcome::{HasError, Shape};
use crate::{Aborted, Outcome};

/// Whether these guards can abort a blocking call.
pub type Refuses<G> = <<G as Guard>::Kind as Kind>::Refuses;
/// Whether they can abort an async or an isolated one.
pub type Aborts<G> = <<G as Guard>::Kind as Kind>::Aborts;
pub type NeedsError<G> = <<G as Guard>::Kind as Kind>::NeedsError;

/// Error types that can say that a call was aborted.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot say that the call was aborted",
    label = "a time limit or a guard can end this call without a result of its own",
    note = "implement `From<retry_runtime::Aborted>` for `{Self}`, return an error type that has it, or convert it with `map_abort`"
)]
pub trait FromAborted {
    fn from_aborted(aborted: Aborted) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: From<Aborted>> FromAborted for E {
    #[inline]
    fn from_aborted(aborted: Aborted) -> Self {
        aborted.into()
    }
}

/// Return types that can say that a call was aborted.
pub trait Abortable {
    fn aborted(aborted: Aborted) -> Self;
}

impl<T, E: FromAborted> Abortable for Result<T, E> {
    #[inline]
    fn aborted(aborted: Aborted) -> Self {
        Err(E::from_aborted(aborted))
    }
}

impl<T> Abortable for Option<T> {
    #[inline]
    fn aborted(_: Aborted) -> Self {
        None
    }
}

/// Whether a call can abort. If it can, its return type `R` must be able to say so.
pub trait AbortsInto<R> {
    fn aborted(aborted: Aborted) -> R;
}

impl<R> AbortsInto<R> for No {
    fn aborted(aborted: Aborted) -> R {
        unreachable!("{aborted}, in a call with no option that can cause it")
    }
}

impl<R: Abortable> AbortsInto<R> for Yes {
    #[inline]
    fn aborted(aborted: Aborted) -> R {
        R::aborted(aborted)
    }
}

/// Whether a call needs an error. If it does, its return type `R` must have one.
pub trait FailsWith<R> {}

impl<R> FailsWith<R> for No {}
impl<R: HasError> FailsWith<R> for Yes {}

/// The builder's `map_abort`, or the lack of one.
pub trait MapAbort<R, Possible, Needed> {
    fn abort(&mut self, aborted: Aborted) -> R;
}

/// Converts with `From`.
#[derive(Clone, Copy, Debug)]
pub struct ByFrom;

impl<R, Possible: AbortsInto<R>, Needed: FailsWith<R>> MapAbort<R, Possible, Needed> for ByFrom {
    #[inline]
    fn abort(&mut self, aborted: Aborted) -> R {
        Possible::aborted(aborted)
    }
}

/// Converts with the user's function.
#[derive(Clone, Copy)]
pub struct ByFunction<F>(pub(crate) F);

impl<T, E, Possible, Needed, F: FnMut(Aborted) -> E> MapAbort<Result<T, E>, Possible, Needed>
    for ByFunction<F>
{
    #[inline]
    fn abort(&mut self, aborted: Aborted) -> Result<T, E> {
        Err(self.0(aborted))
    }
}

impl<G: Guard, Random> Call<Guarded<'_, G>, Random> {
    /// The attribute's default for `map_abort`, where `CutsOff` says whether attempts can be cut
    /// off. An `impl Fn` would repeat a missing `From` at each of its uses.
    #[inline]
    #[must_use]
    pub fn abort_by_from<CutsOff: Flag, R>(&self, _: Shape<R>) -> fn(Aborted) -> R
    where
        CutsOff::Pick<Aborts<G>, Refuses<G>>: AbortsInto<R>,
    {
        <CutsOff::Pick<Aborts<G>, Refuses<G>>>::aborted
    }
}

/// Turns the attribute's `map_abort` into one that gives the whole result.
#[inline]
pub fn abort_by<R: Outcome>(
    _: Shape<R>,
    map: impl FnOnce(Aborted) -> R::Error,
) -> impl FnOnce(Aborted) -> R {
    |aborted| R::from_error(map(aborted))
}
