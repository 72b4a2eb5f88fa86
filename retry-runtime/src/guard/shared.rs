//! What all guards have in common: `const` settings, and a core that is made at their first use.

use core::fmt;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Release};
use std::borrow::Cow;
use std::boxed::Box;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use crate::scope::Claim;
use crate::telemetry::Label;

/// The state of a guard that all of its calls share.
pub trait Core: Sized {
    type Settings;
    /// What one call keeps besides its [`Claim`].
    type Standing: Default;

    fn new(settings: &Self::Settings) -> Self;

    /// Takes on other settings, and forgets nothing.
    fn reconfigure(&self, settings: &Self::Settings);

    fn label(&self) -> &Label;
}

/// The inside of a public guard.
pub(crate) struct Lazy<C: Core> {
    settings: C::Settings,
    name: Option<&'static str>,
    core: OnceLock<Arc<C>>,
    /// A `const fn` cannot reach the core, so a change is passed on at the guard's next use.
    is_passed_on: AtomicBool,
}

impl<C: Core> Lazy<C> {
    pub(crate) const fn new(settings: C::Settings) -> Self {
        Self { settings, name: None, core: OnceLock::new(), is_passed_on: AtomicBool::new(false) }
    }

    pub(crate) const fn settings(&self) -> &C::Settings {
        &self.settings
    }

    pub(crate) const fn change(&mut self) -> &mut C::Settings {
        self.is_passed_on = AtomicBool::new(false);
        &mut self.settings
    }

    pub(crate) const fn rename(&mut self, name: &'static str) {
        self.change();
        self.name = Some(name);
    }

    #[inline]
    pub(crate) fn core(&self) -> &Arc<C> {
        match self.core.get() {
            Some(core) if self.is_passed_on.load(Acquire) => core,
            _ => self.pass_on(),
        }
    }

    #[cold]
    fn pass_on(&self) -> &Arc<C> {
        let core = self.core.get_or_init(|| Arc::new(C::new(&self.settings)));
        core.reconfigure(&self.settings);
        core.label().rename(self.name);
        self.is_passed_on.store(true, Release);
        core
    }
}

/// A guard that calls share, such as a [`Breaker`](crate::Breaker).
pub trait Shared {
    type Core: Core;

    fn core(&self) -> &Arc<Self::Core>;
}

/// A place that may hold a guard: the guard itself, an `Option` of one, or a pointer to one.
pub trait Place {
    /// The kind of guard.
    type Guard: Shared;

    /// The guard, if there is one. Its name must not clash with a method of a user's wrapper.
    fn as_retry_guard(&self) -> Option<&Self::Guard>;
}

impl<P: Place> Place for Option<P> {
    type Guard = P::Guard;

    #[inline]
    fn as_retry_guard(&self) -> Option<&P::Guard> {
        self.as_ref()?.as_retry_guard()
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<P: Place> Place for $pointer {
            type Guard = P::Guard;

            #[inline]
            fn as_retry_guard(&self) -> Option<&P::Guard> {
                (**self).as_retry_guard()
            }
        }
    )*};
}

pointers!(&P, Box<P>, Rc<P>, Arc<P>);

/// Gives a public guard, which wraps a [`Lazy`], its name and its way into a call.
macro_rules! shared_guard {
    ($guard:ident, $core:ty) => {
        impl $guard {
            /// Sets its name in logs and metrics. The default is the name of the first call that
            /// uses it.
            pub const fn named(mut self, name: &'static str) -> Self {
                self.0.rename(name);
                self
            }
        }

        impl $crate::guard::shared::Shared for $guard {
            type Core = $core;

            #[inline]
            fn core(&self) -> &std::sync::Arc<$core> {
                self.0.core()
            }
        }

        impl $crate::guard::shared::Place for $guard {
            type Guard = Self;

            #[inline]
            fn as_retry_guard(&self) -> Option<&Self> {
                Some(self)
            }
        }
    };
}
pub(crate) use shared_guard;

/// What one call holds of a shared guard. It borrows the core where it can, and otherwise counts
/// a reference to it, as it must beside `&mut self`.
pub struct Hold<'g, C: Core> {
    pub(crate) core: Cow<'g, Arc<C>>,
    pub(crate) claim: Claim,
    pub(crate) standing: C::Standing,
}

impl<'g, C: Core> Hold<'g, C> {
    #[inline]
    pub(crate) fn new(core: Cow<'g, Arc<C>>) -> Self {
        Self { claim: Claim::on(&**core), core, standing: C::Standing::default() }
    }
}

/// The clone is for another call, so it has taken nothing yet.
impl<C: Core> Clone for Hold<'_, C> {
    #[inline]
    fn clone(&self) -> Self {
        Self::new(self.core.clone())
    }
}

/// A guard as the closure API takes it. It is made from a reference to a guard, from an `Arc` of
/// one, or from an `Option` of either. With `None`, the call has no such guard.
///
/// ```
/// use retry_runtime::{Aborted, Bulkhead, Policy};
///
/// let configured: Option<Bulkhead> = None;
/// assert_eq!(Policy::DEFAULT.builder().bulkhead(&configured).run(|| Ok::<_, Aborted>(7)), Ok(7));
/// ```
pub struct GuardRef<'g, G: Shared>(pub(crate) Option<Hold<'g, G::Core>>);

impl<'g, P: Place> From<&'g P> for GuardRef<'g, P::Guard> {
    #[inline]
    fn from(place: &'g P) -> Self {
        Self(borrow_guard(place.as_retry_guard().map(Shared::core)))
    }
}

impl<G: Shared> From<Arc<G>> for GuardRef<'_, G> {
    #[inline]
    fn from(guard: Arc<G>) -> Self {
        Self(share_guard(Some(guard.core())))
    }
}

impl<G: Shared, T: Into<Self>> From<Option<T>> for GuardRef<'_, G> {
    #[inline]
    fn from(guard: Option<T>) -> Self {
        guard.map_or(Self(None), Into::into)
    }
}

impl<G: Shared> Clone for GuardRef<'_, G> {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<G: Shared> fmt::Debug for GuardRef<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GuardRef").finish_non_exhaustive()
    }
}

/// Holds a guard for one call, at no cost.
#[inline]
#[must_use]
pub fn borrow_guard<C: Core>(core: Option<&Arc<C>>) -> Option<Hold<'_, C>> {
    core.map(|core| Hold::new(Cow::Borrowed(core)))
}

/// Holds a guard for one call without borrowing it.
#[inline]
#[must_use]
pub fn share_guard<'g, C: Core>(core: Option<&Arc<C>>) -> Option<Hold<'g, C>> {
    core.map(|core| Hold::new(Cow::Owned(Arc::clone(core))))
}
