"""The planes and the move space, against the manual's description of them."""

import numpy as np
import pytest
from common import RULE_SETS, random_game

import chaturanga
from chaturanga import MOVES, Board, Rules

SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]


def view(board: Board) -> dict[str, int]:
    """Where the mover sees each square."""
    name, is_black = str(board.rules), not board.turn
    if "file-promotion" in name:
        is_mirrored = is_black and "facing" not in name
    else:
        is_mirrored = any(board.piece_at(square) == "Kk"[is_black] for square in SQUARES if square < "e")
    return {square: index ^ (56 * is_black + 7 * is_mirrored) for index, square in enumerate(SQUARES)}


def test_the_move_space_is_fixed() -> None:
    assert (len(MOVES), len(set(MOVES)), chaturanga.PLANES) == (1573, 1573, 36)
    assert (MOVES[:3], MOVES[-1]) == (("0000", "a1b1", "a1c1"), "h8g8")
    pairs = chaturanga.MOVE_SQUARES.tolist()
    assert pairs == sorted(pairs)
    assert [SQUARES[origin] + SQUARES[target] for origin, target in pairs[1:]] == list(MOVES[1:])


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
def test_planes_and_moves_are_as_the_mover_sees_them(rules: Rules) -> None:
    boards = list(random_game(rules, 4))
    for board, planes in zip(boards[:-1], chaturanga.encode(boards), strict=False):
        seen, letters = view(board), "PRNBQKprnbqk" if board.turn else "prnbqkPRNBQK"
        pieces = np.zeros((12, 64))
        for square in SQUARES:
            if letter := board.piece_at(square):
                pieces[letters.index(letter), seen[square]] = 1
        assert np.array_equal(planes[:12].reshape(12, 64), pieces)

        assert (planes[15:] == planes[15:, :1, :1]).all()
        ones, check, *rolls = planes[15:23, 0, 0]
        assert (ones, check, check) == (1, board.is_check(), (planes[14] * planes[5]).sum())
        assert sum(rolls) == len(board.fen().split()) - 6
        assert planes[35, 0, 0] == pytest.approx(int(board.fen().split()[4]) / 140)

        for move in board.legal_moves():
            turned = move if move == "0000" else SQUARES[seen[move[:2]]] + SQUARES[seen[move[2:4]]]
            assert MOVES[board.move_index(move)] == turned
            assert board.move_at(board.move_index(move)) == move
            if any(rolls) and move != "0000":
                assert rolls[letters.index(board.piece_at(move[:2]) or "")] == 1
