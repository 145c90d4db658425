#!/usr/bin/env bash
# Builds the wheel, installs it outside the checkout, and runs its tests and type checks there.
# `make test-python` runs this after `make build`, whose programs the tests compare against.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/lib.sh
source scripts/lib.sh

root=$PWD
install_once "$root/target/python-tools" pip_install maturin pytest mypy numpy h5py
PATH=$root/target/python-tools/bin:$root/target/release:$PATH
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# PyO3's macros change the features of a few dependencies, which are therefore compiled again. The tests
# need little speed, so the slowest of them to optimise are left unoptimised.
quick=(--config profile.release.package.chaturanga.opt-level=1)
for crate in chaturanga-python pyo3 numpy hdf5-metno ndarray nalgebra simba wide safetensors; do
    quick+=(--config "profile.release.package.$crate.opt-level=0")
done
# Clippy lints our two crates as it compiles them, which saves checking every dependency once more.
RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings \
    maturin build --release --manifest-path python/Cargo.toml --features reuse-hdf5 "${quick[@]}" --out "$folder"
pip install --quiet --disable-pip-version-check --no-deps --target "$folder/site" "$folder"/*.whl

(cd python && mypy --cache-dir "$root/target/mypy")
cd "$folder"
export PYTHONPATH=$folder/site
python -m mypy.stubtest chaturanga._native
pytest --quiet -p no:cacheprovider "$root/python/tests"
