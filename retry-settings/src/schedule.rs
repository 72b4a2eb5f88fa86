//! The values that a schedule's settings take, and the settings that contradict each other.

use std::time::Duration;

use crate::duration;

/// The words that `backoff` takes.
pub const BACKOFFS: [&str; 3] = ["exponential", "linear", "constant"];

/// The words that `jitter` takes.
pub const JITTERS: [&str; 5] = ["full", "half", "seventh", "none", "decorrelated"];

/// The word that `attempts` takes.
pub const UNLIMITED: &str = "unlimited";

/// Checks the value of `attempts`.
///
/// # Errors
///
/// If it is zero.
pub fn attempts(count: u32) -> Result<u32, String> {
    match count {
        0 => Err(format!("the first attempt counts, so write at least 1, or {UNLIMITED:?}")),
        count => Ok(count),
    }
}

/// Checks the value of `factor`.
///
/// # Errors
///
/// If it is below 1.
pub fn factor(factor: f64) -> Result<f64, String> {
    if factor >= 1.0 {
        Ok(factor)
    } else {
        Err("a factor below 1 would shrink the waits; write at least 1, as in 1.5".into())
    }
}

/// What is known of the settings that a user wrote.
pub struct Schedule<'a> {
    /// The names of the settings that are given. `policy` stands for a policy that they override.
    pub given: &'a [&'a str],
    /// `None` if it is left out, or is not known until run time.
    pub base: Option<Duration>,
    /// As for `base`.
    pub cap: Option<Duration>,
    /// One of [`BACKOFFS`].
    pub backoff: Option<&'a str>,
    /// Whether the jitter is known to be decorrelated.
    pub is_decorrelated: bool,
}

/// Settings that contradict each other.
pub struct Conflict<'a> {
    /// The setting to point at.
    pub setting: &'a str,
    /// What is wrong, and what to write.
    pub message: String,
}

impl<'a> Schedule<'a> {
    /// Finds the first contradiction, if there is one.
    #[must_use]
    pub fn conflict(&self) -> Option<Conflict<'a>> {
        let has = |setting| self.given.contains(&setting);
        let is_linear = self.backoff == Some("linear");
        let growth = self.given.iter().find(|name| matches!(**name, "backoff" | "factor" | "step"));
        let may_be_linear = is_linear || (has("policy") && !has("backoff"));
        let grows_from_base = self.is_decorrelated || (is_linear && !has("step") && !has("policy"));

        let (setting, message) = if let Some((base, cap)) =
            self.base.zip(self.cap).filter(|(base, cap)| base > cap)
        {
            let [base, cap] = [base, cap].map(duration::format);
            (
                "base",
                format!("`base` ({base}) is above `cap` ({cap}); lower `base`, or raise `cap`"),
            )
        } else if let Some(&growth) = growth.filter(|_| self.is_decorrelated) {
            let cause = "decorrelated `jitter` sets its own growth";
            (growth, format!("{cause}, so `{growth}` would do nothing; remove one of them"))
        } else if has("factor") && (is_linear || self.backoff == Some("constant")) {
            (
                "factor",
                "`factor` is for exponential backoff, and this is not; remove `factor`".into(),
            )
        } else if has("factor") && has("step") {
            ("step", "`factor` is for exponential backoff, and `step` is not; remove `step`".into())
        } else if has("step") && !may_be_linear {
            ("step", r#"`step` is for linear backoff; set `backoff` to "linear" with it"#.into())
        } else if grows_from_base && self.base == Some(Duration::ZERO) {
            let advice = r#"raise it, and set `first_wait` to "0s" for one immediate retry"#;
            (
                "base",
                format!("this schedule grows from `base`, so every wait would be zero; {advice}"),
            )
        } else {
            return None;
        };
        Some(Conflict { setting, message })
    }
}
