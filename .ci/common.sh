# Sourced by each check: strict mode, the repository's root, and tools installed on demand.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
tools=${RETRY_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/retry-runtime-ci}
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)

# The packages outside the workspace share its build directory, and so its compiled dependencies.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
export CARGO_INCREMENTAL=0

fail() {
    echo "error: $*" >&2
    exit 1
}

# Prints a command, and runs it.
show() {
    echo "+ $*" >&2
    "$@"
}

# must_not_build FEATURES EXAMPLE MESSAGE...
must_not_build() {
    local errors message
    if errors=$(cargo build --locked --features "$1" --example "$2" 2>&1); then
        fail "the example '$2' builds with the features '$1'"
    fi
    for message in "${@:3}"; do
        [[ $errors == *"$message"* ]] || fail "expected '$message' in: $errors"
        echo "refused, as it should be: $message"
    done
}

apt_install() {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# need COMMAND DEBIAN_PACKAGE
need() {
    command -v "$1" >/dev/null || apt_install "$2"
}

# The workspace's manifest, and those of the packages outside it.
manifests() {
    echo Cargo.toml targets/*/Cargo.toml benches/Cargo.toml benches/*/Cargo.toml
}

# Switches this shell to the oldest supported Rust, with the wasm target.
use_oldest_rust() {
    local prefix=$tools/rust-$oldest_rust
    if [[ ! -e $prefix/installed ]]; then
        rm -rf "$prefix"
        show micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
            "rust=$oldest_rust" rust-std-wasm32-unknown-unknown
        touch "$prefix/installed"
    fi
    export PATH=$prefix/bin:$PATH CARGO_TARGET_DIR=$CARGO_TARGET_DIR/rust-$oldest_rust
    [[ $(rustc --version) == "rustc $oldest_rust."* ]] || fail "this is not Rust $oldest_rust"
}
