"""A Python function in searches, self-play and matches."""

import os
import re
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import count_pieces, program, program_json

import chaturanga
from chaturanga import MOVES, Board, Evaluator, Network, Rules, SelfPlay, match, search

SHORT_GAMES = Rules(quiet_moves=5)
Driver = Callable[[Network | Evaluator], object]


@pytest.fixture(params=["search", "selfplay", "match"])
def endless(request: pytest.FixtureRequest, tmp_path: Path) -> Driver:
    """Each use of an evaluator, with limits that no test could wait for."""
    drivers: dict[str, Driver] = {
        "search": lambda evaluator: search(evaluator, Board(), movetime=10**7),
        "selfplay": lambda evaluator: SelfPlay(tmp_path, simulations=1000, games_in_flight=2).play(
            evaluator, 10**5
        ),
        "match": lambda evaluator: match(evaluator, "random", games=10**6, nodes=10**6, concurrency=3),
    }
    return drivers[request.param]


def test_a_search_uses_the_functions_values_and_logits() -> None:
    board = Board(fen="6k1/pp6/8/3r4/8/8/P2R4/4K3 w")
    assert search(count_pieces, board, 200).best_move == "d2d5"

    favourite = board.move_index("d2h2")

    def prefer(planes: Any) -> tuple[Any, Any]:
        logits = np.zeros((len(planes), len(MOVES)))
        logits[:, favourite] = np.log(9)
        return [[0.25, 0.5, 0.25]] * len(planes), np.asfortranarray(logits)

    priors = {line.move: line.prior for line in search(prefer, board, 10).lines}
    assert priors["d2h2"] == pytest.approx(9 / (8 + len(board.legal_moves())), abs=1e-3)


@pytest.mark.parametrize("preset", ["chaturanga-file-promotion", "sarvatobhadra"])
def test_self_play_writes_a_run_that_the_programs_read(preset: str, tmp_path: Path) -> None:
    run, rules = tmp_path / "run", Rules(preset, quiet_moves=5)
    selfplay = SelfPlay(run, rules, simulations=4, games_in_flight=8)
    played = selfplay.play(count_pieces, 6) + selfplay.play(count_pieces, 6)
    assert len(played) >= 12 and played == list(chaturanga.games(run))
    searched = sum(choice != "random" for game in played for choice in game.choices)
    assert sum(len(batch["wdl"]) for batch in chaturanga.batches(run, 64)) == searched

    assert program_json("chaturanga", "openings", "--run", run)["games"] == len(played)
    program("chaturanga", "export", "--run", run, "--pgn", tmp_path / "games.pgn")
    assert (tmp_path / "games.pgn").read_text().count("[Event ") == len(played)
    flags = ["--config=smoke", "--generations=1", "--threads=1", "--set=evaluation.checks=0"]
    program(
        "chaturanga",
        "train",
        "--run",
        tmp_path / "next",
        "--rules",
        run / "config.toml",
        "--games-from",
        run,
        *flags,
    )
    with pytest.raises(ValueError, match="run"):
        match("random", "random", pgn=run / "config.toml")


def test_self_play_follows_its_seed_and_continues_a_run_with_other_games(tmp_path: Path) -> None:
    def play(name: str, seed: int, rules: Rules | None = SHORT_GAMES) -> list[Any]:
        selfplay = SelfPlay(tmp_path / name, rules, seed=seed, simulations=4, games_in_flight=4)
        return [(game.moves, game.generation) for game in selfplay.play(count_pieces, 4)]

    first = play("one", 1)
    assert play("two", 1) == first != play("three", 2)
    later = play("one", 1, rules=None)
    assert {generation for _, generation in later} == {1}
    assert not any(moves in [earlier for earlier, _ in first] for moves, _ in later)
    assert len(list(chaturanga.games(tmp_path / "one"))) == len(first) + len(later)


def test_games_that_ended_before_an_exception_are_kept(tmp_path: Path) -> None:
    sizes = []

    def fail_late(planes: Any) -> tuple[Any, Any]:
        sizes.append(len(planes))
        if len(sizes) == 500:
            raise RuntimeError
        return count_pieces(planes)

    selfplay = SelfPlay(tmp_path, SHORT_GAMES, simulations=2, games_in_flight=4)
    with pytest.raises(RuntimeError):
        selfplay.play(fail_late, 1000)
    kept = len(list(chaturanga.games(tmp_path)))
    assert kept > 0 and max(sizes) == 4
    assert len(selfplay.play(fail_late, 1)) + kept == len(list(chaturanga.games(tmp_path)))


def test_self_play_refuses_other_folders_and_settings(run: Path, tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="is a trainer's run"):
        SelfPlay(run)
    with pytest.raises(ValueError, match="did you mean `simulations`"):
        SelfPlay(tmp_path, simulation=4)
    with pytest.raises(ValueError, match="simulations = `1`: expected a whole number from 2"):
        SelfPlay(tmp_path, simulations=1)
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="games must be from 1"):
        SelfPlay(tmp_path).play(count_pieces, -1)
    with pytest.raises(ValueError, match="holds games of chaturanga, and cannot take games of shatranj"):
        SelfPlay(tmp_path, "shatranj")


def test_a_match_equals_the_programs() -> None:
    ours = match(Network.shipped("shatranj"), "material", games=4, nodes=30, seed=3)
    flags = ["--rules=shatranj", "--games=4", "--nodes=30", "--seed=3"]
    theirs = program_json("chaturanga-eval", "match", "shipped", "material", *flags)
    assert ours == theirs | {"player": "Network"}


def test_each_function_plays_its_own_side_on_the_calling_thread(tmp_path: Path) -> None:
    threads = set()

    def first(planes: Any) -> tuple[Any, Any]:
        threads.add(threading.current_thread())
        return np.zeros(len(planes)), np.tile(-10.0 * np.arange(len(MOVES)), (len(planes), 1))

    def last(planes: Any) -> tuple[Any, Any]:
        values, logits = first(planes)
        return values, -logits

    pgn = tmp_path / "games.pgn"
    result = match(first, last, games=8, nodes=4, opening_plies=0, max_moves=1, concurrency=8, pgn=pgn)
    assert (result["player"], result["opponent"], threads) == ("first", "last", {threading.current_thread()})
    assert re.findall(r"^1\. (\w+)", pgn.read_text(), re.MULTILINE) == ["Na3", "h3"] * 4


def test_a_function_plays_an_outside_engine_and_never_resumes_old_games(tmp_path: Path) -> None:
    def play() -> Any:
        pgn = tmp_path / "games.pgn"
        return match(count_pieces, "uci:chaturanga-eval", games=2, nodes=10, max_moves=10, pgn=pgn)

    assert play()["forfeits"] == [0, 0]
    with pytest.warns(UserWarning, match="holds 2 games of other events"):
        assert play()["games"] == 2


def test_an_exception_comes_back_as_itself(endless: Driver) -> None:
    error = ZeroDivisionError("mine")

    def fail(planes: Any) -> tuple[Any, Any]:
        raise error

    with pytest.raises(ZeroDivisionError) as caught:
        endless(fail)
    assert caught.value is error and caught.traceback[-1].name == "fail"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda values, logits: None, "must return the pair"),
        (lambda values, logits: (logits, values), r"values must have the shape \(\d+,\) or"),
        (lambda values, logits: (values, logits[:, :64]), r"logits must have the shape \(\d+, 1573\), not"),
        (lambda values, logits: (values * np.nan, logits), "from -1 to 1, not NaN"),
        (lambda values, logits: (values * 0 + 2, logits), "from -1 to 1, not 2"),
        (lambda values, logits: (logits[:, :3] * np.nan, logits), "chances for .* must be from 0 to 1"),
        (lambda values, logits: (logits[:, :3] + 1, logits), "sum to 1"),
        (lambda values, logits: (values, logits * np.nan), "include NaN"),
        (lambda values, logits: (values, logits - np.inf), "-inf for every legal move"),
    ],
)
def test_wrong_outputs_name_their_fault(
    endless: Driver, spoil: Callable[[Any, Any], Any], message: str
) -> None:
    with pytest.raises(ValueError, match=message):
        endless(lambda planes: spoil(*count_pieces(planes)))


def test_probabilities_in_place_of_logits_give_a_warning() -> None:
    with pytest.warns(UserWarning, match="look like probabilities"):
        search(lambda planes: Network.shipped().evaluate([Board()] * len(planes)), Board(), 5)


@pytest.mark.parametrize("evaluator", [count_pieces, Network.shipped()], ids=["function", "network"])
def test_ctrl_c_stops_it(endless: Driver, evaluator: Network | Evaluator) -> None:
    """The timer is a Python thread, so it fires only if the work has released the GIL."""
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        endless(evaluator)
    signal.signal(signal.SIGINT, previous)
