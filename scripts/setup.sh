#!/usr/bin/env bash
# Finds or installs libtorch and CMake without root, and tells cargo where they are. The checkout
# keeps its libtorch until LIBTORCH, CHATURANGA_TORCH (auto, cpu or cuda) or TORCH (2.11 or 2.13) names another.
# With --print, also prints the variables that `cargo install` needs.
# It must run on macOS, which has bash 3.2 and BSD's tools.
set -euo pipefail

readonly default_version=2.13
readonly cache="${CHATURANGA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/chaturanga}"
readonly config=.cargo/config.toml
readonly choose_again="set LIBTORCH to another folder, or unset it and run: make setup CHATURANGA_TORCH=auto"
cd "$(dirname "$0")/.."
# shellcheck source=scripts/lib.sh
source scripts/lib.sh

# saved NAME: the path that the last set-up wrote for that variable, if any.
saved() {
    [[ ! -f $config ]] || sed -n "s/^$1 = [^']*'''\(.*\)'''.*/\1/p" "$config"
}

# tch_for VERSION: the release of the crate tch that builds against that libtorch, if there is one.
tch_for() {
    case $1. in
    2.11.*) echo 0.24.0 ;;
    2.13.*) echo 0.26.0 ;;
    esac
}

# version_in FOLDER: that of the libtorch there, if any. Older releases define it only in the second header.
version_in() {
    cat "$1"/include/torch/{headeronly,csrc/api/include/torch}/version.h 2>/dev/null |
        sed -nE 's/^#define TORCH_VERSION_(MAJOR|MINOR|PATCH) ([0-9]+).*/\2/p' | paste -s -d . - || true
}

is_wanted_version() {
    [[ -n $(tch_for "$1") && (-z $wanted_version || $1 == "$wanted_version".*) ]]
}

# Prints the folder of python3's own PyTorch, if it has one that fits.
pythons_torch() {
    local folder version
    folder=$(python3 -c 'import importlib.util as u; print(*u.find_spec("torch").submodule_search_locations)' 2>/dev/null) ||
        return 1
    version=$(version_in "$folder")
    if ! is_wanted_version "$version"; then
        echo "note: python3's PyTorch ${version:-of no known version} is not used; $needed is needed" >&2
        return 1
    elif [[ $1 == cuda && ! -e $folder/lib/libtorch_cuda.so ]]; then
        echo "note: python3's PyTorch is not used, since it has no CUDA" >&2
        return 1
    fi
    echo "$folder"
}

# Cargo.lock can hold only one tch, since two would link the same library.
lock_tch() {
    [[ $(sed -n '/^name = "tch"/{n;p;}' Cargo.lock) != *"\"$1\""* ]] || return 0
    echo "note: Cargo.lock now has tch $1, which is the one for this libtorch" >&2
    cargo update --quiet tch torch-sys --precise "$1" || fail "cargo cannot lock tch $1"
}

conda_program() {
    command -v micromamba || command -v mamba || command -v conda
}

has_nvidia_gpu() {
    [[ $(nvidia-smi -L 2>/dev/null) == *GPU* ]]
}

conda_install() {
    local build='cpu_mkl*' conda
    conda=$(conda_program) || fail "no micromamba, mamba or conda is on the PATH; $choose_again"
    [[ $(uname -m) == x86_64 ]] || build='cpu*'
    "$conda" create --yes --quiet --prefix "$1" --override-channels \
        --channel conda-forge "libtorch=$torch_version=$build" cmake
}

# Prints where libtorch comes from: conda, pypi, or the absolute path of the user's own folder.
choose_source() {
    local wanted=${CHATURANGA_TORCH:-} folder=${LIBTORCH:-}
    [[ -n $folder || -n $wanted ]] || folder=$(saved LIBTORCH)
    [[ -n ${LIBTORCH:-} || -z $wanted_version || -z $folder ]] || is_wanted_version "$(version_in "$folder")" || {
        # Another version from the same source, if that was ours.
        [[ $folder != "$cache"/pypi-torch-* ]] || wanted=cuda
        folder=''
    }
    [[ -z $folder || -z $wanted ]] || fail "both LIBTORCH and CHATURANGA_TORCH are set; unset one"
    [[ -z $wanted || $wanted == auto || $wanted == cpu || $wanted == cuda ]] ||
        fail "CHATURANGA_TORCH is $wanted, and must be auto, cpu or cuda"
    if [[ -n ${LIBTORCH:-} ]]; then
        (cd "$folder" 2>/dev/null && pwd) || fail "LIBTORCH is $folder, which is no folder"
    elif [[ $folder == "$cache"/conda-torch-* ]]; then
        echo conda
    elif [[ $folder == "$cache"/pypi-torch-* ]]; then
        echo pypi
    elif [[ -n $folder ]]; then
        echo "$folder"
    elif [[ $wanted == cuda ]] || { [[ $wanted != cpu ]] && has_nvidia_gpu; }; then
        pythons_torch cuda || echo pypi
    elif pythons_torch cpu; then
        return
    elif conda_program >/dev/null; then
        echo conda
    else
        echo pypi
    fi
}

check_libtorch() {
    local version
    [[ -d $1/include && -d $1/lib ]] || fail "$1 must hold include/ and lib/ of libtorch $needed; $choose_again"
    version=$(version_in "$1")
    is_wanted_version "$version" ||
        fail "$1 holds libtorch ${version:-of no known version}, and $needed is needed; $choose_again"
}

wanted_version=${TORCH:-}
wanted_version=${wanted_version%.0}
[[ -z $wanted_version || $wanted_version == 2.11 || $wanted_version == 2.13 ]] ||
    fail "TORCH is $TORCH, and must be 2.11 or 2.13"
needed=${wanted_version:-2.11 or 2.13}
# What it installs: the version asked for, or else the one that it installed before.
torch_version=$(saved LIBTORCH | sed -nE 's#.*/(conda|pypi)-torch-([0-9]+\.[0-9]+).*#\2#p')
torch_version=${wanted_version:-${torch_version:-$default_version}}.0

origin=$(choose_source)
case $origin in
conda)
    libtorch=$cache/conda-torch-$torch_version
    install_once "$libtorch" conda_install
    cmake=$libtorch/bin/cmake
    if has_nvidia_gpu; then
        echo "note: this libtorch cannot use the GPU; for one that can, run: make setup CHATURANGA_TORCH=cuda" >&2
    fi
    ;;
pypi)
    prefix=$cache/pypi-torch-$torch_version
    install_once "$prefix" pip_install "torch==$torch_version" cmake
    libtorch=$("$prefix/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/torch
    cmake=$prefix/bin/cmake
    ;;
*)
    libtorch=$origin
    check_libtorch "$libtorch"
    torch_version=$(version_in "$libtorch")
    cmake=${CMAKE:-$(saved CMAKE)}
    if ! cmake=$(command -v "${cmake:-cmake}" || command -v cmake); then
        install_once "$cache/cmake" pip_install cmake
        cmake=$cache/cmake/bin/cmake
    fi
    ;;
esac

lock_tch "$(tch_for "$torch_version")"

# By way of a rename, because another make's cargo may be reading it.
mkdir -p .cargo
cat >"$config.$$" <<END
# Written by scripts/setup.sh, so that plain cargo and rust-analyzer work.
[env]
LIBTORCH = { value = '''$libtorch''', force = true }
CMAKE = '''$cmake'''
CHATURANGA_TEST_PYTHON = '''$cache/test-python/bin/python'''
END
# tch itself accepts only the first release of a version.
[[ $torch_version == *.0 ]] || echo 'LIBTORCH_BYPASS_VERSION_CHECK = "1"' >>"$config.$$"
mv "$config.$$" "$config"

case ${1:-} in
--print) printf 'export LIBTORCH=%q\nexport CMAKE=%q\n' "$libtorch" "$cmake" ;;
--tests)
    read -r -d '' -a packages <tests/requirements.txt || true
    install_once "$cache/test-python" pip_install "${packages[@]}"
    ;;
esac
