#!/usr/bin/env bash
# Finds or installs libtorch and CMake without root, and tells cargo where they are.
# With --print, also prints the variables that `cargo install` needs.
set -euo pipefail

readonly torch_version=2.13.0 # the only one that tch 0.26 builds against
readonly cache="${CHATURANGA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/chaturanga}"
cd "$(dirname "$0")/.."
# shellcheck source=scripts/lib.sh
source scripts/lib.sh

conda_program() {
    command -v micromamba || command -v mamba || command -v conda
}

has_nvidia_gpu() {
    nvidia-smi -L 2>/dev/null | grep -q GPU
}

conda_install() {
    local build='cpu_mkl*'
    [[ $(uname -m) == x86_64 ]] || build='cpu*'
    "$(conda_program)" create --yes --quiet --prefix "$1" --override-channels \
        --channel conda-forge "libtorch=$torch_version=$build" cmake
}

if [[ -n ${LIBTORCH:-} ]]; then
    [[ -d $LIBTORCH/include && -d $LIBTORCH/lib ]] ||
        fail "LIBTORCH is $LIBTORCH, which must hold include/ and lib/ of libtorch $torch_version"
    libtorch=$(cd "$LIBTORCH" && pwd)
    if ! cmake=$(command -v "${CMAKE:-cmake}"); then
        install_once "$cache/cmake" pip_install cmake
        cmake=$cache/cmake/bin/cmake
    fi
elif conda_program >/dev/null && ! has_nvidia_gpu; then
    libtorch=$cache/conda-torch-$torch_version
    install_once "$libtorch" conda_install
    cmake=$libtorch/bin/cmake
else
    prefix=$cache/pypi-torch-$torch_version
    install_once "$prefix" pip_install "torch==$torch_version" cmake
    libtorch=$("$prefix/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/torch
    cmake=$prefix/bin/cmake
fi

mkdir -p .cargo
cat >.cargo/config.toml <<EOF
# Written by scripts/setup.sh, so that plain cargo and rust-analyzer work.
[env]
LIBTORCH = { value = '''$libtorch''', force = true }
CMAKE = '''$cmake'''
CHATURANGA_TEST_PYTHON = '''$cache/test-python/bin/python'''
EOF

case ${1:-} in
--print) printf 'export LIBTORCH=%q\nexport CMAKE=%q\n' "$libtorch" "$cmake" ;;
--tests)
    read -r -d '' -a packages <tests/requirements.txt || true
    install_once "$cache/test-python" pip_install "${packages[@]}"
    ;;
esac
