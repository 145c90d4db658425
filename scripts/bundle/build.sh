#!/usr/bin/env bash
# Writes target/gpu-bundle.tar.xz for the PyTorch that TORCH names. It builds a copy of the source, so the
# checkout keeps its own libtorch and Cargo.lock.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/lib.sh
source scripts/lib.sh

[[ -n ${TORCH:-} ]] || fail "name the version of the other machine's PyTorch: make gpu-bundle TORCH=2.11, or 2.13"
[[ $(uname -sm) == "Linux x86_64" ]] || fail "a bundle is built on x86-64 Linux, and this is $(uname -sm)"
root=$PWD work=$PWD/target/gpu-bundle
copy=$work/source bundle=$work/gpu-bundle

rm -rf "$copy" "$bundle"
mkdir -p "$copy/tests" "$copy/.cargo" "$bundle/libexec"
cp -Rp Cargo.toml Cargo.lock README.md build.rs configs docs models python scripts src "$copy"
cp -Rp tests/dependent tests/fairy_stockfish tests/tuning "$copy/tests"
[[ ! -f .cargo/config.toml ]] || cp .cargo/config.toml "$copy/.cargo"
"$copy/scripts/setup.sh"

# With the checkout's CMake and build folder, HDF5 is not built again.
cmake=$(sed -n "s/^CMAKE = '''\(.*\)'''/\1/p" .cargo/config.toml 2>/dev/null) || true
[[ ! -x $cmake ]] || export CMAKE=$cmake
(cd "$copy" && CHATURANGA_BUNDLE=1 CARGO_BUILD_BUILD_DIR=$root/target cargo build --release --locked --target-dir "$work/build")

for program in chaturanga chaturanga-eval; do
    strip -o "$bundle/libexec/$program" "$work/build/release/$program"
done
for name in check chaturanga chaturanga-eval; do
    cp scripts/bundle/launcher.sh "$bundle/$name"
done
cp scripts/bundle/*.py "$bundle/libexec"
cp LICENSE "$bundle"
glibc=$(objdump -T "$bundle/libexec/chaturanga" | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -1)
printf '{"torch": "%s", "glibc": "%s"}\n' "${TORCH%.0}" "$glibc" >"$bundle/libexec/needs.json"

tar -C "$work" --owner=0 --group=0 -cJf "$work.tar.xz.part" gpu-bundle
mv "$work.tar.xz.part" "$work.tar.xz"
echo "Wrote target/gpu-bundle.tar.xz ($(du -h "$work.tar.xz" | cut -f1)), for PyTorch $TORCH and glibc $glibc or newer."
echo "On the other machine: tar xf gpu-bundle.tar.xz && gpu-bundle/check"
