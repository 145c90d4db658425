# shellcheck shell=bash
# Helpers of the set-up script.

fail() {
    echo "error: $*" >&2
    exit 1
}

# pip_install PREFIX PACKAGE...: a private Python environment with those packages.
pip_install() {
    python3 -m venv "$1" || fail "python3 cannot make an environment; install its venv module"
    "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

# install_once PREFIX INSTALLER ARGUMENT...: an install that was cut short leaves no stamp and is redone.
install_once() {
    local prefix=$1 stamp=$1/.installed wanted="${*:2}"
    [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
    echo "Installing into $prefix (once)" >&2
    rm -rf "$prefix"
    mkdir -p "$(dirname "$prefix")"
    "$2" "$prefix" "${@:3}" >&2
    echo "$wanted" >"$stamp"
}
