#!/usr/bin/env bash
# Usage: scripts/check-target.sh TARGET
# Lints the player for another system, such as x86_64-pc-windows-msvc or aarch64-apple-darwin, with
# conda-forge's standard library in this compiler's version. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/lib.sh
source scripts/lib.sh

[[ $# == 1 ]] || fail "usage: scripts/check-target.sh TARGET"
target=$1
read -r _ version _ < <(rustc --version)
sysroot=$PWD/target/rust-std-$target

conda_install() {
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" ||
        fail "micromamba cannot install $2; with rustup, add the target and run cargo check --target $target"
}

install_once "$sysroot" conda_install "rust-std-$target=$version"
# With --target these flags reach only that target's crates, so build scripts keep the usual sysroot.
CARGO_ENCODED_RUSTFLAGS=--sysroot=$sysroot \
    cargo clippy --release --locked --no-default-features --target "$target" -- -D warnings
