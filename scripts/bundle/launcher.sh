#!/bin/sh
# `check` and both programs of the bundle: it runs the one that it is named after, with the libraries of a
# Python's PyTorch. That is $PYTHON, or else the first of python3 and python that has one.
set -eu
here=$(dirname "$(readlink -f "$0")") name=$(basename "$0")

for python in ${PYTHON:+"$PYTHON"} python3 python; do
    if "$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))' 2>/dev/null; then
        [ "$name" != check ] || exec "$python" -B "$here/libexec/check.py" "$@"
        exec "$python" -B "$here/libexec/libraries.py" "$name" "$@"
    fi
    [ -z "${PYTHON:-}" ] || break
done
echo "error: ${PYTHON:-python3} has no PyTorch; activate the environment that has it, or set PYTHON to its python" >&2
exit 1
