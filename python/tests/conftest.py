from pathlib import Path

import pytest
from common import program


@pytest.fixture(scope="session")
def run(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A trainer's run with three shards. Tests must not change it."""
    folder = tmp_path_factory.mktemp("trained") / "run"
    settings = ["selfplay.games=8", "evaluation.checks=0", "storage.save_every=0s"]
    flags = ["--config=smoke", "--generations=3", "--threads=1", *(f"--set={key}" for key in settings)]
    program("chaturanga", "train", "--run", folder, *flags)
    return folder
