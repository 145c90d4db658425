import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import ROOT, program_json, random_game

import chaturanga
from chaturanga import Board, Network, Rules

MATE_IN_SIX = "1r4k1/8/5PP1/8/2n3NR/7B/1r6/K6R w"


def analyse(board: Board, *flags: object) -> Any:
    position = ["--rules", board.rules, "--fen", board.fen(), "--lines=256"]
    return program_json("chaturanga-eval", "analyse", *position, *flags)


def middle_game(preset: str) -> Board:
    boards = [board for board in random_game(Rules(preset), 5) if len(board.legal_moves()) > 1]
    return Board(preset, [board for board in boards if not board.possible_rolls()][6].fen())


@pytest.mark.parametrize("preset", Rules.presets())
def test_priors_and_searches_equal_the_programs(preset: str) -> None:
    board, network = middle_game(preset), Network.shipped(preset)
    theirs, ours = analyse(board, "--nodes=300", "--search=mcts"), network.search(board, 300, algorithm="mcts")
    assert ours.algorithm == theirs["search"] == "mcts"
    assert (ours.best_move, ours.nodes, ours.depth) == (theirs["best_move"], theirs["nodes"], theirs["depth"])
    assert ours.score.wdl == pytest.approx(tuple(theirs["wdl"].values()))
    lines = [(line["uci"], line["san"], line["visits"], line["pv"]) for line in theirs["lines"]]
    assert [(line.move, line.san, line.visits, line.pv) for line in ours.lines] == lines
    assert [line.score and line.score.value for line in ours.lines] == pytest.approx(
        [line["value"] for line in theirs["lines"]], abs=1e-6
    )

    (policy,) = network.evaluate([board])[1]
    priors = {line["uci"]: line["prior"] for line in theirs["lines"]}
    assert {board.move_at(index): policy[index] for index in policy.nonzero()[0]} == pytest.approx(
        priors, abs=1e-3
    )


def test_alpha_beta_equals_the_programs() -> None:
    board = middle_game("shatranj")
    theirs, ours = (
        analyse(board, "--depth=3"),
        Network.shipped("shatranj").search(board, depth=3, multipv=256),
    )
    assert (ours.nodes, [line.pv for line in ours.lines]) == (
        theirs["nodes"],
        [line["pv"] for line in theirs["lines"]],
    )


def test_a_node_limit_keeps_the_strongest_search() -> None:
    found = Network.shipped("shatranj").search(Board("shatranj", MATE_IN_SIX), nodes=100_000)
    assert (found.algorithm, found.score.mate) == ("alphabeta", 6)
    assert Network.shipped("sarvatobhadra").search(Board("sarvatobhadra"), nodes=10).algorithm == "mcts"


def test_a_search_before_the_roll_has_faces() -> None:
    board = Board("sarvatobhadra")
    theirs, ours = analyse(board, "--nodes=300"), Network.shipped("sarvatobhadra").search(board, 300)
    assert ours.best_move is None and [face.roll for face in ours.faces] == [1, 2, 3, 4, 5, 6]
    best_moves = {face["roll"]: face["best_move"] for face in theirs["faces"]}
    assert {face.roll: face.lines[0].move for face in ours.faces} == best_moves


def test_chances_are_the_movers_and_rows_do_not_depend_on_the_batch() -> None:
    network = Network.load(ROOT / "models/chaturanga.safetensors")
    odds = [Board(fen=f"3k4/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR {mover}") for mover in "wb"]
    boards = [*odds, *random_game(Rules(), 6)][:-1]
    wdl, policy = network.evaluate(boards)
    assert (wdl.shape, policy.shape) == ((len(boards), 3), (len(boards), len(chaturanga.MOVES)))
    assert wdl[0, 0] > 0.8 and wdl[1, 2] > 0.8
    assert np.allclose(wdl.sum(1), 1) and np.allclose(policy.sum(1), 1)
    assert all(map(np.array_equal, network.evaluate(boards[-1:]), (wdl[-1:], policy[-1:])))
    assert [array.shape for array in network.evaluate([])] == [(0, 3), (0, len(chaturanga.MOVES))]


@pytest.mark.filterwarnings("ignore:this checkpoint was trained on")
@pytest.mark.parametrize(("goal", "moves"), [("checkmate", "Rg8"), ("capture", "Rg8 h6 Rxa8")])
def test_a_board_without_a_move_has_its_result(goal: str, moves: str) -> None:
    board, network = Board(Rules(goal=goal), "k7/7p/1K6/8/8/8/8/6R1 w"), Network.shipped()
    for move in moves.split():
        board.push(move)
    wdl, policy = network.evaluate([board])
    assert wdl.tolist() == [[0, 0, 1]] and not policy.any()
    assert network.search(board).score == chaturanga.Score((0, 0, 1), mate=0, proven=True)


def test_a_run_folder_gives_its_newest_checkpoint(run: Path) -> None:
    assert (Network.load(run).generation, Network.load(run).rules) == (3, Rules())


def test_other_rules_warn_or_are_refused() -> None:
    with pytest.warns(UserWarning, match="trained on chaturanga, and now plays with elephant=silver"):
        Network.shipped().evaluate([Board(), Board(Rules(elephant="silver"))])
    with pytest.raises(ValueError, match="cannot play sarvatobhadra"):
        Network.shipped().search(Board("sarvatobhadra"))


def test_bad_input_names_its_cause(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match="missing"):
        Network.load(tmp_path / "missing")
    (tmp_path / "cut").write_bytes((ROOT / "models/shatranj.safetensors").read_bytes()[:5000])
    with pytest.raises(ValueError, match="cut"):
        Network.load(tmp_path / "cut")
    options: list[dict[str, Any]] = [
        {"nodes": 0},
        {"movetime": -1},
        {"depth": 2**70},
        {"hash": 0},
        {"threads": 999},
    ]
    for option in options:
        with pytest.raises(ValueError, match=f"{next(iter(option))} must be from 1 to"):
            Network.shipped().search(Board(), **option)
    with pytest.raises(ValueError, match="unknown search `minimax`"):
        Network.shipped().search(Board(), algorithm="minimax")


def test_a_search_with_tables_gives_exact_results(tmp_path: Path) -> None:
    flags = ["--rules", "shatranj", "--tables", str(tmp_path), "--material", "KQvKQ"]
    subprocess.run(["chaturanga-eval", "tables", "build", *flags], check=True, capture_output=True)
    board = chaturanga.Board("shatranj", "8/8/8/3k4/8/1KQ5/8/q7 w - - 0 1")
    found = chaturanga.Network.shipped("shatranj").search(board, tables=tmp_path)
    assert (found.best_move, found.score) == ("b3b4", chaturanga.Score((1, 0, 0), None, True))
    with pytest.raises(ValueError, match="bare_king=reply"):
        chaturanga.Network.shipped().search(chaturanga.Board(), tables=tmp_path)
