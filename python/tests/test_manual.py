"""The examples in the manual, and the package as installed."""

import doctest
import inspect
import re
from pathlib import Path

import pytest
from common import ROOT

import chaturanga


@pytest.fixture(autouse=True)
def default_run(run: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("data/runs").mkdir(parents=True)
    Path("data/runs/default").symlink_to(run)


def examples(page: str) -> str:
    return "\n".join(re.findall(r"```(?:python|pycon)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def test_the_manual() -> None:
    session = doctest.DocTestParser().get_doctest(examples("docs/python.md"), {}, "python.md", None, 0)
    results = doctest.DocTestRunner().run(session)
    assert results.attempted > 20 and results.failed == 0


def test_the_readme() -> None:
    names: dict[str, object] = {}
    exec(examples("README.md"), names)  # noqa: S102
    assert "batch" in names


def test_public_classes_functions_and_methods_have_docstrings() -> None:
    for name in chaturanga.__all__:
        public = getattr(chaturanga, name)
        if inspect.isroutine(public) or name not in ("Batch", "Evaluator") and inspect.isclass(public):
            members = {key: getattr(public, key) for key in vars(public) if not key.startswith("_")}
            assert not [key for key, item in (members | {name: public}).items() if not item.__doc__]
