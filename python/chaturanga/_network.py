"""Our networks, and searching with them or with a function."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

from . import _native
from ._analysis import Analysis, analysis_from
from ._evaluator import Evaluator, Floats, checked
from ._native import Board, Rules

DEFAULT_NODES = 1000


class Network:
    """A sparse network with its weights. `load` and `shipped` make one."""

    def __init__(self, native: _native.Network) -> None:
        if not isinstance(native, _native.Network):
            raise TypeError("use Network.load(path) or Network.shipped(rules)")
        self._native = native

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Network:
        """The network in a checkpoint file, or the newest one of a run folder."""
        return cls(_native.Network.load(path))

    @classmethod
    def shipped(cls, rules: Rules | str | PathLike[str] = "chaturanga") -> Network:
        """The built-in model of the preset that is nearest to those rules."""
        return cls(_native.Network.shipped(rules))

    @property
    def rules(self) -> Rules:
        """The rules that it was trained on."""
        return self._native.rules()

    @property
    def generation(self) -> int:
        """The generation of its run that saved it."""
        return self._native.generation()

    def evaluate(self, boards: Iterable[Board]) -> tuple[Floats, Floats]:
        """Two arrays with a row for each board: the mover's win, draw and loss, and the policy over `MOVES`.

        Illegal moves have probability 0. A board without a legal move has its result and a policy of zeros.
        """
        return self._native.evaluate(boards)

    def search(self, board: Board, nodes: int | None = None, **options: Any) -> Analysis:
        """`chaturanga.search` with this network."""
        return search(self, board, nodes, **options)

    def __repr__(self) -> str:
        return f"<Network for {self.rules}, generation {self.generation}>"


def native_evaluator(evaluator: Network | Evaluator) -> _native.Network | Callable[[Floats], Any]:
    return evaluator._native if isinstance(evaluator, Network) else checked(evaluator)


def search(
    evaluator: Network | Evaluator,
    board: Board,
    nodes: int | None = None,
    *,
    movetime: int | None = None,
    depth: int | None = None,
    algorithm: str = "auto",
    multipv: int = 1,
    threads: int = 1,
    hash: int = 256,
    tables: str | PathLike[str] | None = None,
) -> Analysis:
    """Searches a board until the first limit is reached or the result is proven.

    Args:
        evaluator: A network, or a function, which drives only MCTS on one thread.
        board: The position, with the moves that led to it, for repetitions.
        nodes: Playouts, or nodes of alpha-beta. Without any limit it is 1,000.
        movetime: Milliseconds.
        depth: Plies.
        algorithm: "alphabeta", "mcts", or "auto", which is alpha-beta except with dice or a function.
        multipv: How many of the best moves alpha-beta values exactly. MCTS reports all.
        threads: Search threads. With one thread and `nodes`, the result is always the same.
        hash: The most memory for the tree or the transposition table, in MiB.
        tables: A folder of endgame tables for a network's search. Their results are `proven`, and have no `mate`.
    """
    if nodes is None and movetime is None and depth is None:
        nodes = DEFAULT_NODES
    limits = {"nodes": nodes, "movetime": movetime, "depth": depth}
    options = {"algorithm": algorithm, "multipv": multipv, "threads": threads, "hash": hash, "tables": tables}
    return analysis_from(_native.analyse(native_evaluator(evaluator), board, {**limits, **options}))
