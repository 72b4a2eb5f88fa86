//! A policy that may leave its count and the size of its waits to another.

use super::policy::Policy;

/// A config file gives one, so that a key for one thing does not quietly reset the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PartPolicy {
    pub policy: Policy,
    pub has_attempts: bool,
    pub has_base: bool,
    pub has_cap: bool,
}

impl PartPolicy {
    pub const NONE: Self =
        Self { policy: Policy::DEFAULT, has_attempts: false, has_base: false, has_cap: false };

    pub const fn whole(policy: Policy) -> Self {
        Self { policy, has_attempts: true, has_base: true, has_cap: true }
    }

    /// Takes what is missing from `other`. A `base` or a `cap` that was given always stands.
    pub fn or(self, other: Policy) -> Policy {
        let mut policy = self.policy;
        if !self.has_attempts {
            policy.attempts = other.attempts;
        }
        if !self.has_base {
            policy.base = other.base;
        }
        if !self.has_cap {
            policy.cap = other.cap.max(policy.base);
        }
        policy
    }
}
