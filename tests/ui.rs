//! Each mistake gives one compile error that says what to write instead.
//!
//! `ui/ours` holds the errors that the attribute words, and `ui/rustc` those that the compiler
//! does. After changing a message, run `TRYBUILD=overwrite cargo test --features ui --test ui` on
//! [`SNAPSHOT_RUSTC`], and read the difference.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The compiler that made the snapshots in `ui/rustc`.
const SNAPSHOT_RUSTC: &str = "rustc 1.95.0 ";

/// Tells the child process which cases to compile.
const CASES: &str = "RETRY_UI_CASES";

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ui")
}

fn files(directory: &str, extension: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(fixture().join(directory)).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(move |path| path.extension().is_some_and(|own| own == extension))
}

/// trybuild rebuilds the package that it runs in, with all of its features. A child process runs
/// it in the small package under `ui` instead, which takes seconds and not minutes.
fn trybuild(cases: &[PathBuf]) -> Command {
    let mut child = Command::new(env::current_exe().unwrap());
    child
        .args(["--exact", "each_mistake_is_refused", "--nocapture"])
        .current_dir(fixture())
        .env("CARGO_MANIFEST_DIR", fixture())
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui"))
        .env(CASES, env::join_paths(cases).unwrap());
    child
}

fn assert_passes(child: &mut Command) {
    let output = child.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn is_snapshot_rustc() -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let version = Command::new(rustc).arg("--version").output().unwrap();
    version.stdout.starts_with(SNAPSHOT_RUSTC.as_bytes())
}

#[test]
fn each_mistake_is_refused() {
    if let Some(cases) = env::var_os(CASES) {
        let compiler = trybuild::TestCases::new();
        return env::split_paths(&cases).for_each(|case| compiler.compile_fail(case));
    }
    // The versions that the workspace has already downloaded.
    fs::copy(fixture().join("../../Cargo.lock"), fixture().join("Cargo.lock")).unwrap();
    if is_snapshot_rustc() {
        return assert_passes(&mut trybuild(&["ours/*.rs".into(), "rustc/*.rs".into()]));
    }
    assert_passes(&mut trybuild(&["ours/*.rs".into()]));

    // Copies must fail to compile too, in whatever words.
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui-cases");
    fs::create_dir_all(&scratch).unwrap();
    let copy = |case: PathBuf| {
        let copy = scratch.join(case.file_name().unwrap());
        fs::copy(case, &copy).unwrap();
        copy
    };
    let copies: Vec<_> = files("rustc", "rs").map(copy).collect();
    assert_passes(trybuild(&copies).env("TRYBUILD", "overwrite"));
}

#[test]
fn each_snapshot_is_one_error_and_quotes_nothing_from_the_standard_library() {
    let mut faulty = Vec::new();
    for path in files("ours", "stderr").chain(files("rustc", "stderr")) {
        let snapshot = fs::read_to_string(&path).unwrap();
        let reports = snapshot
            .lines()
            .filter(|line| line.starts_with("error") || line.starts_with("warning"));
        // Such a quotation appears only where rust-src is installed.
        if reports.count() != 1 || snapshot.contains("$RUST") {
            faulty.push(path);
        }
    }
    assert!(faulty.is_empty(), "{faulty:#?}");
}

/// These are compared on every compiler, so they may hold no code, label, note or help of its own.
#[test]
fn our_snapshots_hold_only_our_message_and_the_underlined_source() {
    for path in files("ours", "stderr") {
        let snapshot = fs::read_to_string(&path).unwrap();
        let source = fs::read_to_string(path.with_extension("rs")).unwrap();
        let lines: Vec<_> = snapshot.lines().map(str::trim_start).collect();
        let [message, place, "|", quoted, underline] = lines[..] else {
            panic!("{} holds more than a message and one line of source", path.display());
        };
        assert!(message.starts_with("error: ") && place.starts_with("--> ours/"), "{snapshot}");
        assert!(source.contains(quoted.split_once("| ").unwrap().1), "{snapshot}");
        assert!(underline.chars().all(|mark| "| ^".contains(mark)), "{snapshot}");
    }
}

/// The compiler's errors for an example in `ui/beside`, in order.
fn errors_beside(example: &str) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args(["check", "--profile=test", "--color=never", "--message-format=short"])
        .args(["--example", example])
        .current_dir(fixture().join("beside"))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("beside"))
        .output()
        .unwrap();
    let output = String::from_utf8_lossy(&output.stderr);
    let errors: Vec<_> =
        output.lines().filter(|line| line.contains(": error")).map(Into::into).collect();
    assert!(!errors.is_empty(), "{example}: {output}");
    errors
}

#[test]
fn an_attribute_that_must_not_come_first_is_named_as_the_cause() {
    fs::copy(fixture().join("../../Cargo.lock"), fixture().join("beside/Cargo.lock")).unwrap();
    for (example, cause) in [
        ("tokio_main", "`#[tokio::main]`"),
        ("tokio_test", "`#[tokio::main]`"),
        ("cached", "`#[cached]`"),
        ("rstest_argument", "`#[rstest]`"),
        ("rstest_attempt", "`#[rstest]`"),
        ("rstest_clone", "`#[rstest]`"),
        ("rstest_fixture", "`#[rstest]`"),
        ("wasm_bindgen", "`#[wasm_bindgen]`"),
    ] {
        let errors = errors_beside(example);
        assert!(errors[0].contains(cause), "{example}: {errors:#?}");
        assert!(errors[0].contains("put `#[retry]` first"), "{example}: {errors:#?}");
    }
    // `#[automock]` copies attributes to expressions, which the compiler refuses before ours runs.
    let errors = errors_beside("automock");
    let ours = errors.iter().find(|error| error.contains("`#[retry]`"));
    assert!(ours.is_some_and(|error| error.contains("`#[automock]`")), "{errors:#?}");
}
