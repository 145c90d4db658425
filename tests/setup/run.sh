#!/usr/bin/env bash
# Tests scripts/setup.sh in a temporary checkout and cache. Stand-ins take the place of micromamba,
# pip, cargo and nvidia-smi, so nothing is downloaded.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/lib.sh
source scripts/lib.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin" "$work/checkout"
cp -r scripts Cargo.lock "$work/checkout"
real_python=$(python3 -c 'import sys; print(sys.executable)')
unset LIBTORCH CMAKE CHATURANGA_TORCH TORCH
export PATH="$work/bin:$PATH" CHATURANGA_CACHE="$work/a cache" work real_python

stand_in() {
    { echo '#!/usr/bin/env bash' && cat; } >"$work/bin/$1"
    chmod +x "$work/bin/$1"
}
stand_in cmake </dev/null
stand_in cargo <<'END'
printf 'name = "tch"\nversion = "%s"\n' "${*: -1}" >Cargo.lock
END
stand_in nvidia-smi <<'END'
[[ -n ${GPU:-} ]] && echo "GPU 0: a stand-in"
END
stand_in micromamba <<'END'
echo conda >>"$work/installs"
mkdir -p "$5"
sleep "${INSTALL_SECONDS:-0}"
exit "${INSTALL_STATUS:-0}"
END
stand_in python3 <<'END'
case "$*" in
--version) echo "Python ${PYTHON_VERSION:-3.12.1}" ;;
"-m venv "*) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" ;;
"-m pip "*) echo pip >>"$work/installs" ;;
*find_spec*) [[ -n ${PYTHONS_TORCH:-} ]] && echo "$PYTHONS_TORCH" ;;
*sysconfig*) echo "${0%/bin/python}/site-packages" ;;
*) exec "$real_python" "$@" ;;
esac
END

# make_libtorch NAME MAJOR MINOR
make_libtorch() {
    mkdir -p "$work/$1"/{lib,include/torch/headeronly}
    printf '#define TORCH_VERSION_%s\n' "MAJOR $2" "MINOR $3" "PATCH 0" >"$work/$1/include/torch/headeronly/version.h"
}

begin() {
    echo "test: $*"
    rm -rf "$CHATURANGA_CACHE" "$work/checkout/.cargo"
    : >"$work/installs"
}

# setup VARIABLE=VALUE...
setup() {
    env "$@" "$work/checkout/scripts/setup.sh" 2>"$work/log"
}

# expect FOLDER_PART INSTALLS
expect() {
    grep -q "^LIBTORCH.*/$1" "$work/checkout/.cargo/config.toml" || fail "libtorch is not in $1"
    [[ $(xargs <"$work/installs") == "$2" ]] || fail "installed '$(xargs <"$work/installs")', not '$2'"
}

expect_tch() {
    grep -A1 'name = "tch"' "$work/checkout/Cargo.lock" | grep -qF "$1" || fail "tch is not $1"
}

# expect_refusal MESSAGE VARIABLE=VALUE...
expect_refusal() {
    ! setup "${@:2}" || fail "accepted ${*:2}"
    grep -qF "$1" "$work/log" || fail "'$1' is not in: $(<"$work/log")"
}

begin "the scripts that make runs use nothing that macOS lacks"
# `=~` is the system's own regex library, which there refuses patterns that Linux accepts.
lacking='=~|mapfile|readarray|declare -[Agn]|local -[An]|\[\[ -v|wait -n|EPOCH|\|&|&>>|;;&|\$\{[a-z_]+(,|\^|@|\[-)'
lacking+='|\b(flock|nproc|realpath|timeout) [^a-z]|readlink -f|sed -[iru]|grep -P|stat -c|date -d|mktemp.* -p'
! grep -nE "$lacking" scripts/setup.sh scripts/lib.sh python/check.sh || fail "macOS cannot run those lines"

begin "a machine without a GPU keeps the GPU's libtorch, until another is asked for"
setup GPU=1 && setup
expect pypi-torch pip
setup CHATURANGA_TORCH=auto && setup GPU=1
expect conda-torch "pip conda"
grep -q CHATURANGA_TORCH=cuda "$work/log" || fail "no note on the unused GPU"
setup CHATURANGA_TORCH=cuda && setup
expect pypi-torch "pip conda"
setup CHATURANGA_TORCH=cpu GPU=1
expect conda-torch "pip conda"

begin "a given libtorch is checked and remembered"
make_libtorch right 2 13 && make_libtorch old 2 1
setup LIBTORCH="$work/right" && setup
expect_refusal "holds libtorch 2.1.0, and 2.11 or 2.13 is needed" LIBTORCH="$work/old"
expect_refusal "which is no folder" LIBTORCH="$work/none"
expect_refusal "must be auto, cpu or cuda" CHATURANGA_TORCH=gpu
expect right ""
rm -r "$work/right"
expect_refusal CHATURANGA_TORCH=auto

begin "python3's own PyTorch is taken if it fits, and gets its own tch"
make_libtorch eleven 2 11
setup PYTHONS_TORCH="$work/eleven" && setup
expect eleven "" && expect_tch 0.24.0
setup PYTHONS_TORCH="$work/eleven" TORCH=2.13
expect conda-torch-2.13.0 conda && expect_tch 0.26.0
grep -qF "PyTorch 2.11.0 is not used; 2.13 is needed" "$work/log" || fail "no note on the other version"
setup PYTHONS_TORCH="$work/eleven" CHATURANGA_TORCH=auto GPU=1
expect pypi-torch-2.13.0 "conda pip"
grep -qF "it has no CUDA" "$work/log" || fail "no note on the missing CUDA"
touch "$work/eleven/lib/libtorch_cuda.so"
setup PYTHONS_TORCH="$work/eleven" CHATURANGA_TORCH=cuda
expect eleven "conda pip"
expect_refusal "holds libtorch 2.11.0, and 2.13 is needed" LIBTORCH="$work/eleven" TORCH=2.13
expect_refusal "must be 2.11 or 2.13" TORCH=2.12

begin "a version that was asked for is installed and kept"
setup TORCH=2.11 && setup
expect conda-torch-2.11.0 conda && expect_tch 0.24.0

begin "an old Python is refused"
expect_refusal "python3 is Python 3.9.2, and 3.10 or newer is needed" GPU=1 PYTHON_VERSION=3.9.2

begin "a failed install is redone, and two set-ups at once install once"
expect_refusal Installing INSTALL_STATUS=1
setup INSTALL_SECONDS=1 &
setup INSTALL_SECONDS=1
wait $!
expect conda-torch "conda conda"
echo "All set-up tests passed"
