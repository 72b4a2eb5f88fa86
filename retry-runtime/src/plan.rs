//! What is fixed about a call before it starts. For a plain function it is a constant.

use crate::Policy;

/// A call's policy and name, and whether it is async.
pub struct Plan<'p> {
    /// The count of attempts, and the waits.
    pub policy: &'p Policy,
    /// What the call is reported as.
    pub name: Name,
    /// An async call inherits nothing from a blocking one.
    pub is_async: bool,
}

/// A call's name in events, logs and metrics.
#[derive(Clone, Copy)]
pub enum Name {
    /// The `name` option.
    Given(&'static str),
    /// The type name of a closure inside the function, which is the only way to learn a method's
    /// path. It is read only when it is needed, since `type_name` is not `const`.
    Path(fn() -> &'static str),
}

impl Name {
    /// The name of a call that was given none, and is not a function.
    pub(crate) const NONE: Self = Self::Given("unnamed");

    /// The path of the function that `closure` is written in.
    #[must_use]
    pub const fn around<C>(_closure: &C) -> Self {
        Self::Path(core::any::type_name::<C>)
    }

    /// Tells it from other names without reading it.
    #[cfg(feature = "metrics")]
    pub(crate) fn identity(self) -> [usize; 2] {
        match self {
            Self::Given(name) => [name.as_ptr().addr(), name.len()],
            Self::Path(type_name) => [type_name as usize, usize::MAX],
        }
    }

    pub(crate) fn get(self) -> &'static str {
        let mut path = match self {
            Self::Given(name) => return name,
            Self::Path(type_name) => type_name(),
        };
        while let Some(outer) =
            path.strip_suffix("::{{closure}}").or(path.strip_suffix("::{{constant}}"))
        {
            path = outer;
        }
        // Only some compilers print a function's lifetimes, and `async_trait` gives each method two.
        let lifetimes = ['\'', '_', ',', ' '];
        let open = path.strip_suffix('>').map(|open| open.trim_end_matches(lifetimes));
        open.and_then(|open| open.strip_suffix('<')).unwrap_or(path)
    }
}

impl core::fmt::Debug for Name {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.get().fmt(f)
    }
}
