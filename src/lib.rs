//! Compiles and runs the snippets of the README and of `docs/`.

#[cfg(doctest)]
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
    #[doc = include_str!("../docs/breaker.md")]
    mod breaker {}
    #[doc = include_str!("../docs/budget.md")]
    mod budget {}
    #[doc = include_str!("../docs/bulkhead.md")]
    mod bulkhead {}
    #[doc = include_str!("../docs/hedge.md")]
    mod hedge {}
    #[doc = include_str!("../docs/fallback.md")]
    mod fallback {}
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
