//! The builder's options for a dependency.

use core::time::Duration;

use super::builder::Retry;
use super::hooks::{Defaults, UnderVia};
use crate::dependency::via::{Via, set_key, set_up, via};
use crate::guard::kind::{Flag, Kind, Yes};
use crate::guard::protocol::Guard;
use crate::{Dependency, GuardRef, Policy};

pub(crate) type HasVia<G> = <<G as Guard>::Kind as Kind>::HasVia;

#[diagnostic::on_unimplemented(
    message = "`key` keeps separate state in a dependency, and this builder has none",
    note = "add `.via(&DEPENDENCY)` first"
)]
pub trait NamesVia {}

#[diagnostic::do_not_recommend]
impl NamesVia for Yes {}

impl Dependency {
    /// Starts a [`Retry`] that goes through this dependency, and has its name.
    ///
    /// ```
    /// use retry_runtime::Dependency;
    /// use std::{io, time::Duration};
    ///
    /// static HOSTS: Dependency = Dependency::new("hosts", Duration::from_secs(5));
    ///
    /// let page = HOSTS.builder().key("example.com").idempotent().run(|| io::Result::Ok("<p>"))?;
    /// assert_eq!((page, HOSTS.status().keys), ("<p>", 1));
    /// # Ok::<(), io::Error>(())
    /// ```
    #[inline]
    pub fn builder(&self) -> Retry<((), Option<Via<'_>>), UnderVia<(), Defaults>> {
        Policy::DEFAULT.builder().name(self.name()).via(self)
    }
}

impl<G: Guard, H, S, A> Retry<G, H, S, A> {
    /// Runs the call under a [`Dependency`]. Any other option that is named replaces the
    /// dependency's own setting, and so does a policy other than [`Policy::DEFAULT`].
    ///
    /// Without [`when`](Self::when) or [`idempotent`](Self::idempotent), errors are judged by
    /// [`classify::error`](crate::classify::error), which repeats only what had no effect.
    #[inline]
    pub fn via<'d>(
        self,
        dependency: impl Into<GuardRef<'d, Dependency>>,
    ) -> Retry<(G, Option<Via<'d>>), UnderVia<(), H>, S, A> {
        let Retry { policy, name, guards, hooks, sleep, abort } =
            self.and(via(dependency.into().0));
        Retry { policy, name, guards, hooks: UnderVia((), hooks), sleep, abort }
    }

    /// Uses the dependency's separate state for this key, such as a host or a tenant. The
    /// dependency keeps that state for at least as long as this builder lives.
    #[inline]
    pub fn key(mut self, key: impl AsRef<str>) -> Self
    where
        HasVia<G>: NamesVia,
    {
        set_key(&mut self.guards, &key);
        self
    }

    /// Takes what the dependency decides for a call that is starting, and returns its delay for a
    /// hedge. Only the first use has any effect.
    #[inline]
    pub(crate) fn set_up(&mut self, wants_hedge: bool) -> Duration {
        if !HasVia::<G>::IS_SET {
            return Duration::MAX;
        }
        let setup = set_up(&mut self.guards, wants_hedge);
        if self.policy == Policy::DEFAULT {
            self.policy = setup.policy;
        }
        setup.hedge
    }
}
