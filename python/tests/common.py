"""What several test modules share."""

import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import chaturanga
from chaturanga import Board, Rules

ROOT = Path(__file__).parents[2]

# Between them, these have every kind of move and all three ways of turning the board.
RULE_SETS = [
    *map(Rules, Rules.presets()),
    Rules("chaturanga-file-promotion", setup="facing-e", elephant="silver", raja_leap=True, goal="capture"),
    Rules("sarvatobhadra", elephant="orthogonal", chariot="leap", unanswered_check="loss"),
]


def program(*arguments: object) -> str:
    """The output of one of our programs, which must be on the PATH."""
    done = subprocess.run([str(word) for word in arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def program_json(*arguments: object) -> Any:
    return json.loads(program(*arguments, "--json"))


def rule_flags(rules: Rules) -> list[str]:
    preset, *changes = str(rules).replace("(", "").replace(")", "").split()
    return ["--rules", preset, *(f"--rule={change}" for change in changes)]


def table(name: str) -> list[tuple[Rules, list[str]]]:
    """Each row of a table in tests/data: its rules and its other cells."""
    rows = [line.split("\t") for line in (ROOT / "tests/data" / name).read_text().splitlines()[1:]]
    return [
        (Rules(preset, **dict(change.split("=") for change in changes.strip("-").split())), cells)
        for preset, changes, *cells in rows
    ]


def random_game(rules: Rules, seed: int) -> Iterator[Board]:
    """Each position of a random game, before and after any roll."""
    board, chance = Board(rules), random.Random(seed)
    while not board.is_game_over():
        yield board.copy()
        if board.possible_rolls():
            board.roll(chance.choice(board.possible_rolls()))
        else:
            board.push(chance.choice(board.legal_moves()))
    yield board


def count_pieces(planes: NDArray[np.float32]) -> tuple[Any, Any]:
    """An evaluator that likes to have more pieces, and no move more than another."""
    lead = planes[:, :6].sum((1, 2, 3)) - planes[:, 6:12].sum((1, 2, 3))
    return np.tanh(lead / 4), np.zeros((len(planes), len(chaturanga.MOVES)), np.float32)
