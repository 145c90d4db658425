"""Finds the libraries of this Python's PyTorch, and runs one of the bundle's programs with them."""

import importlib.metadata
import importlib.util
import json
import os
import platform
import signal
import sys
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split("+")[0].split(".")[:2]]


def torch_version() -> str:
    return importlib.metadata.version("torch")


def environment() -> dict[str, str]:
    """The variables under which the programs find libtorch. It exits if this machine cannot run them."""
    needs = json.loads((PROGRAMS / "needs.json").read_text())
    if numbers(torch_version()) != numbers(needs["torch"]):
        sys.exit(
            f"error: this bundle is for PyTorch {needs['torch']}, and {sys.executable} has {torch_version()}; "
            "`make gpu-bundle` takes TORCH=2.11 or TORCH=2.13"
        )
    library, version = platform.libc_ver()
    if platform.machine() != "x86_64" or library != "glibc" or numbers(version) < numbers(needs["glibc"]):
        sys.exit(
            f"error: this bundle needs x86-64 and glibc {needs['glibc']}, and this machine has {platform.machine()} "
            f"and {library} {version}; build it on a system that is no newer than this one"
        )
    spec = importlib.util.find_spec("torch")
    assert spec and spec.origin, "the launcher has found it"
    own = Path(spec.origin).parent / "lib"
    # A wheel keeps CUDA's libraries in packages of their own. Under conda, libtorch's files are links.
    cuda = sorted(folder for site in sys.path for folder in Path(site).glob("nvidia/*/lib"))
    folders = [own, (own / "libtorch_cpu.so").resolve().parent, *cuda]
    variables = dict(os.environ)

    def prepend(name: str, values: list[str]) -> None:
        variables[name] = ":".join(filter(None, [*dict.fromkeys(values), variables.get(name)]))

    prepend("LD_LIBRARY_PATH", [str(folder) for folder in folders])
    # The programs name no symbol of it, so that they also run with a PyTorch that has no CUDA.
    if (own / "libtorch_cuda.so").exists():
        prepend("LD_PRELOAD", ["libtorch_cuda.so"])
    return variables


if __name__ == "__main__":
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(PROGRAMS / sys.argv[1], sys.argv[1:], environment())
