"""Positions and moves as arrays."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from . import _native

PLANES: int = _native.PLANES
"""The number of 8 x 8 planes of a position."""

MOVES: tuple[str, ...] = tuple(_native.MOVES)
"""The move space, in UCI as the mover sees the board. The first entry is the pass."""


def _square(name: str) -> int:
    return "abcdefgh".index(name[0]) + 8 * (int(name[1]) - 1)


MOVE_SQUARES: NDArray[np.int64] = np.array(
    [(0, 0)] + [(_square(move[:2]), _square(move[2:])) for move in MOVES[1:]], dtype=np.int64
)
"""The origin and target of each entry of `MOVES`, from 0 for a1 to 63 for h8. The pass has 0 and 0."""


def encode(boards: Iterable[_native.Board]) -> NDArray[np.float32]:
    """The planes of those boards, as `batches` and evaluators get them: by board, plane, rank and file."""
    return _native.encode(boards)
