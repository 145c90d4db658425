"""Chaturanga's boards, networks, training data and searches.

`Board` plays a game under any rules. `Network` evaluates and searches with a checkpoint. `batches` and
`games` read a run. A function of your own, an `Evaluator`, can drive `search`, `SelfPlay` and `match`.

Bad input raises `ValueError`, and a file that cannot be read or written raises `OSError`.
"""

from . import _native
from ._analysis import Analysis, Face, Line, Score
from ._data import Batch, Batches, Game, batches, games
from ._encoding import MOVE_SQUARES, MOVES, PLANES, encode
from ._evaluator import Evaluator
from ._native import Board, Rules
from ._network import Network, search
from ._play import SelfPlay, match

__version__ = _native.VERSION

WHITE = True
BLACK = False

__all__ = [
    "BLACK",
    "MOVES",
    "MOVE_SQUARES",
    "PLANES",
    "WHITE",
    "Analysis",
    "Batch",
    "Batches",
    "Board",
    "Evaluator",
    "Face",
    "Game",
    "Line",
    "Network",
    "Rules",
    "Score",
    "SelfPlay",
    "batches",
    "encode",
    "games",
    "match",
    "search",
]
