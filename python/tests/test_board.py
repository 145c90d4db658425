import copy
import pickle
import random
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import pytest
from common import RULE_SETS, program_json, random_game, rule_flags, table

import chaturanga
from chaturanga import Board, Rules


def perft(board: Board, depth: int) -> int:
    if faces := board.possible_rolls():
        rolled = [board.copy() for _ in faces]
        for each, face in zip(rolled, faces, strict=True):
            each.roll(face)
        return sum(perft(each, depth) for each in rolled)
    if depth == 1:
        return len(board.legal_moves())
    count = 0
    for move in board.legal_moves():
        board.push(move)
        count += perft(board, depth - 1)
        board.pop()
    return count


def test_perft_rows() -> None:
    rows = table("perft.tsv")
    assert len(rows) > 50
    for rules, (fen, depth, nodes) in rows:
        # Perft goes on after baring and draws by count, and `push` does not.
        board = Board(Rules(rules, bare_king="off", repetitions=0, quiet_moves=1000), fen)
        assert perft(board, int(depth)) == int(nodes), (rules, fen)


def test_ending_rows() -> None:
    for rules, (fen, moves, result, why) in table("endings.tsv"):
        board = Board(rules, fen)
        for move in moves.strip("-").split():
            board.push(move)
        assert (board.result(), board.is_game_over()) == (result, result != "*"), why


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_positions_equal_the_programs(rules: Rules) -> None:
    boards = [board for board in random_game(rules, 1) if len(board.fen().split()) == 6]
    for board in boards[len(boards) // 2], boards[-1]:
        moves = " ".join(board.move_stack)
        theirs = program_json("chaturanga", "position", *rule_flags(rules), "--moves", moves)
        ours = {"fen": board.fen(), "legal_moves": board.legal_moves(), "result": board.result()}
        assert ours | {"reason": board.reason()} == theirs


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_pop_restores_the_position_and_san_names_the_move(rules: Rules) -> None:
    for board in list(random_game(rules, 2))[:-1:3]:
        fen = board.fen()
        for move in board.legal_moves():
            assert board.push_san(board.san(move)) == move
            assert (board.pop(), board.fen()) == (move, fen)


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_copies_pickles_and_pgn_keep_the_game(rules: Rules) -> None:
    for board in list(random_game(rules, 3))[::-7]:
        copies = [board.copy(), copy.copy(board), copy.deepcopy(board), pickle.loads(pickle.dumps(board))]
        for other in [*copies, Board.from_pgn(board.pgn())]:
            assert (other, other.rules, other.result()) == (board, rules, board.result())
            assert (other.move_stack, other.fen_stack()) == (board.move_stack, board.fen_stack())
    assert eval(repr(Board(rules))) == Board(rules)


def test_a_pickle_remembers_which_rolls_a_move_implied() -> None:
    start = Board("sarvatobhadra")
    start.roll(3)
    board, fens = Board("sarvatobhadra", start.fen()), []
    for roll in [None, None, None, None, 1, None]:
        if roll:
            board.roll(roll)
        fens.append(board.fen())
        board.push(board.legal_moves()[0])
    restored = pickle.loads(pickle.dumps(board))
    for fen in reversed(fens):
        restored.pop()
        assert restored.fen() == fen


def test_a_roll_narrows_the_moves_and_follows_the_random_module() -> None:
    board = Board("sarvatobhadra")
    assert board.possible_rolls() == [1, 2, 3, 4, 5, 6]
    random.seed(5)
    face = board.roll()
    assert face == random.Random(5).choice(range(1, 7))
    assert board.fen().split()[6] == str(face) and not board.possible_rolls()
    assert len({board.piece_at(move[:2]) for move in board.legal_moves() if move != "0000"}) <= 1


def test_small_questions() -> None:
    board = Board(fen="k6r/7p/1K6/8/8/8/8/6R1 w")
    assert (board.turn, board.piece_at("b6"), board.piece_at("a1")) == (chaturanga.WHITE, "K", None)
    assert (board.parse_san("Rg8+"), board.is_capture("Rg8")) == ("g1g8", False)
    board.push("g1g8")
    assert (board.turn, board.is_check(), board.is_capture("h8g8")) == (chaturanga.BLACK, True, True)


def test_the_picture_has_each_piece_on_its_square() -> None:
    board = Board(fen="k7/7p/1K6/8/8/8/8/6R1 w")

    def pieces(svg: str) -> set[tuple[str | None, ...]]:
        uses = ElementTree.fromstring(svg).findall("{*}use[@x]")
        return {(use.get("href"), use.get("x"), use.get("y")) for use in uses}

    assert len(pieces(board._repr_svg_())) == 4
    assert ("#piece-r", "600", "700") in pieces(board._repr_svg_())
    assert ("#piece-r", "100", "0") in pieces(board.svg(flipped=True))


def test_rules_come_from_a_file(tmp_path: Path) -> None:
    (tmp_path / "mine.toml").write_text('preset = "shatranj"\nelephant = "silver"\n')
    assert Board(tmp_path / "mine.toml").rules == Rules("shatranj", elephant="silver")
    assert len({Rules(), Rules("chaturanga"), Rules("shatranj")}) == 2


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Board("shatrang"), "did you mean `shatranj`"),
        (lambda: Rules(elefant="silver"), "did you mean `elephant`"),
        (lambda: Board(fen="8/8 w"), "bad FEN"),
        (lambda: Board().push("e2e4"), "`e2e4` is not a legal move"),
        (lambda: Board().pop(), "no move to take back"),
        (lambda: Board().roll(), "no roll is due"),
        (lambda: Board().roll(2), "no roll is due"),
        (lambda: Board("sarvatobhadra").roll(-1), "face must be from 1 to 6"),
        (lambda: Board().piece_at("é9"), "is not a square"),
        (lambda: Board().move_at(10**30), "index must be from 0 to 1572"),
        (lambda: Board().move_at(0), "no legal move"),
        (lambda: Board.from_pgn(""), "no game"),
        (lambda: Board(fen="k7/7p/1K6/8/8/8/8/6R1 w - - 140 99").push("Rg2"), "after the end of the game"),
    ],
)
def test_bad_input_names_its_cause(action: Callable[[], object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        action()
