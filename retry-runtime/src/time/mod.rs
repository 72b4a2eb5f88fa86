//! The only code that reads a clock or knows a runtime.

// Where no thread can start, every async call would give up at its first wait.
#[cfg(all(feature = "std", target_family = "wasm", not(target_os = "unknown")))]
compile_error!(
    "retry-runtime has no timer on WASI or Emscripten; set `default-features = false, \
     features = [\"macros\"]`, and give each function a `sleep` and a `seed`"
);

#[cfg(feature = "std")]
pub(crate) mod clock;
#[cfg(feature = "std")]
pub(crate) mod deadline;
#[cfg(feature = "std")]
pub(crate) mod fork;
pub(crate) mod own_sleep;
#[cfg(feature = "std")]
#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "browser_timer.rs")]
mod portable_timer;
#[cfg(feature = "std")]
pub(crate) mod sleep;
#[cfg(feature = "test-util")]
mod timeline;
#[cfg(feature = "test-util")]
pub mod virtual_clock;
