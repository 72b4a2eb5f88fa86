//! Tells a forked child from its parent.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Release};

/// The process that some state was made in.
#[derive(Clone)]
pub(crate) enum Process {
    /// A handler counts the forks, so that a check is one load.
    Counted(forkguard::Guard),
    /// Where there can be no handler, a check asks the system.
    Id(u32),
}

/// The id of the process that is installing the handler, or one of the two values below.
static INSTALLER: AtomicU32 = AtomicU32::new(NOBODY);
const NOBODY: u32 = 0;
const DONE: u32 = u32::MAX;

impl Process {
    #[cold]
    pub(crate) fn current() -> Self {
        // No other system forks, and WASI has no id.
        let id = if cfg!(unix) { std::process::id() } else { NOBODY };
        // forkguard installs its handler under a lock, which a child would never see released.
        let installer = INSTALLER.compare_exchange(NOBODY, id, AcqRel, Acquire);
        if installer.is_err_and(|installer| installer != id && installer != DONE) {
            return Self::Id(id);
        }
        let counted = forkguard::Guard::try_new();
        INSTALLER.store(DONE, Release);
        counted.map_or(Self::Id(id), Self::Counted)
    }

    #[inline]
    pub(crate) fn is_current(&self) -> bool {
        match self {
            Self::Counted(forks) => !forks.clone().detected_fork(),
            Self::Id(id) => *id == std::process::id(),
        }
    }
}
