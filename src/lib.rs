//! Compiles and runs the snippets of the README and of `docs/`.

#[cfg(all(doctest, feature = "web"))]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(all(doctest, feature = "attributes"))]
#[doc = include_str!("../docs/attributes.md")]
mod attributes {}

#[cfg(all(
    doctest,
    feature = "config",
    feature = "executors",
    feature = "grpc",
    feature = "shapes",
    feature = "sql",
    feature = "telemetry"
))]
mod docs {
    #[doc = include_str!("../docs/guide.md")]
    mod guide {}
    #[doc = include_str!("../docs/dependency.md")]
    mod dependency {}
    #[doc = include_str!("../docs/guards.md")]
    mod guards {}
    #[doc = include_str!("../docs/rate-limit.md")]
    mod rate_limit {}
    #[doc = include_str!("../docs/nested.md")]
    mod nested {}
    #[doc = include_str!("../docs/schedules.md")]
    mod schedules {}
    #[doc = include_str!("../docs/deciding.md")]
    mod deciding {}
    #[doc = include_str!("../docs/testing.md")]
    mod testing {}
    #[doc = include_str!("../docs/config.md")]
    mod config {}
    #[doc = include_str!("../docs/time-limits.md")]
    mod time_limits {}
    #[doc = include_str!("../docs/unavailable.md")]
    mod unavailable {}
    #[doc = include_str!("../docs/herd.md")]
    mod herd {}
    #[doc = include_str!("../docs/recipes.md")]
    mod recipes {}
    #[doc = include_str!("../docs/tower.md")]
    mod tower {}
    #[doc = include_str!("../docs/telemetry.md")]
    mod telemetry {}
    #[doc = include_str!("../docs/targets.md")]
    mod targets {}
    #[doc = include_str!("../docs/migrating.md")]
    mod migrating {}
    #[doc = include_str!("../docs/limits.md")]
    mod limits {}
}
