//! Builds source as a user's crate, with features that the other tests must not get.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

/// What the compiler says of a library.
pub fn check(name: &str, source: &str) -> String {
    String::from_utf8_lossy(&cargo("check", name, source).stderr).into()
}

/// Runs a library's tests. Its `serde_json` has `arbitrary_precision`.
pub fn test(name: &str, source: &str) -> Output {
    cargo("test", name, source)
}

fn cargo(command: &str, name: &str, source: &str) -> Output {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = Path::new(env!("CARGO_TARGET_TMPDIR")).join("config");
    let project = crates.join(name);
    let runtime = workspace.join("retry-runtime").display().to_string();
    let manifest = toml::toml! {
        package = { name = name, edition = "2024" }
        lib = { path = "lib.rs" }
        workspace = {}

        [dependencies]
        retry-runtime = { path = runtime, features = ["serde"] }
        serde_json = { version = "1", features = ["arbitrary_precision"] }
    };
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join("Cargo.toml"), manifest.to_string()).unwrap();
    fs::write(project.join("lib.rs"), source).unwrap();
    fs::copy(workspace.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    Command::new(env!("CARGO"))
        .args([command, "--lib", "--offline", "--color=never", "--message-format=short"])
        .arg("--target-dir=../target")
        .current_dir(project)
        .output()
        .unwrap()
}
