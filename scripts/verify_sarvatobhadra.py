#!/usr/bin/env python3
"""Checks a strategy that `chaturanga prove` wrote, from the rules alone and with none of its code.

    scripts/verify_sarvatobhadra.py data/sarvatobhadra/strategy.txt.xz

It plays the strategy against every roll and every move of the army, and computes the army's best
chance not to be mated. docs/sarvatobhadra.md describes the file.
"""

import lzma
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

# A board is 64 letters from a1 to h8, with the army in capitals, k for the lone Raja, and dots.
START = "RNBQKBNR" + "P" * 8 + "." * 44 + "k..."
SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
FACES = "PRNBQK"
QUIET_MOVES = 70

# For each roll, the numbers of the boards that the army may choose from.
Turn = list[list[int]]
Offsets = list[tuple[int, int]]
STRAIGHT: Offsets = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL: Offsets = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
JUMPS: dict[str, Offsets] = {
    "P": [(-1, 1), (1, 1)],
    "R": [],
    "N": [(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)],
    "B": [(2 * a, 2 * b) for a, b in STRAIGHT],
    "Q": DIAGONAL,
    "K": STRAIGHT + DIAGONAL,
}
JUMPS["k"] = JUMPS["N"] + JUMPS["B"] + JUMPS["K"]


def shifted(square: int, offsets: Offsets) -> list[int]:
    """The squares at those offsets that are on the board."""
    points = ((square % 8 + files, square // 8 + ranks) for files, ranks in offsets)
    return [8 * rank + file for file, rank in points if 0 <= file < 8 and 0 <= rank < 8]


JUMP_TARGETS = {piece: [set(shifted(square, offsets)) for square in range(64)] for piece, offsets in JUMPS.items()}
RAYS = [[shifted(square, [(n * a, n * b) for n in range(1, 8)]) for a, b in STRAIGHT] for square in range(64)]
# The squares between two squares of one rank or file.
BETWEEN = {(square, end): ray[:n] for square in range(64) for ray in RAYS[square] for n, end in enumerate(ray)}


def attacks(board: str, origin: int, target: int) -> bool:
    piece = board[origin]
    if target in JUMP_TARGETS[piece][origin]:
        return True
    between = BETWEEN.get((origin, target)) if piece in "Rk" else None
    return between is not None and all(board[square] == "." for square in between)


def after(board: str, origin: int, target: int) -> str:
    piece = "Q" if board[origin] == "P" and target >= 56 else board[origin]
    emptied = board[:origin] + "." + board[origin + 1 :]
    return emptied[:target] + piece + emptied[target + 1 :]


def army_is_in_check(board: str) -> bool:
    return attacks(board, board.index("k"), board.index("K"))


def army_moves(board: str) -> list[list[str]]:
    """The boards after each legal move, for each face of the die. The lone Raja is never there to be taken."""
    by_piece: dict[str, list[str]] = {piece: [] for piece in FACES}
    for origin, piece in enumerate(board):
        if piece in ".k":
            continue
        if piece == "P":
            targets = [origin + 8]
        elif piece == "R":
            targets = [end for ray in RAYS[origin] for end in takewhile(lambda square: board[square] == ".", ray)]
        else:
            targets = list(JUMP_TARGETS[piece][origin])
        boards = [after(board, origin, target) for target in sorted(targets) if board[target] == "."]
        by_piece[piece] += [moved for moved in boards if not army_is_in_check(moved)]
    return list(by_piece.values())


def lone_raja_move(board: str, word: str) -> str:
    """The board after a move to the square of that name, which must be legal."""
    if word not in SQUARES:
        raise ValueError(f"{word[:20]!r} is not a square")
    origin, target = board.index("k"), SQUARES.index(word)
    moved = after(board, origin, target)
    army = (square for square, piece in enumerate(moved) if piece not in ".k")
    if not attacks(board, origin, target) or "K" not in moved or any(attacks(moved, one, target) for one in army):
        raise ValueError(f"the move to {word} is illegal on the board {board}")
    return moved


def army_turn(board: str) -> list[list[str]]:
    """The boards that the army may choose from, for each equally likely roll. Empty at a checkmate."""
    faces = army_moves(board)
    # In check, a face that cannot answer is rolled again. Otherwise it makes the army pass.
    passes = [] if army_is_in_check(board) else [[board] for moves in faces if not moves]
    return [moves for moves in faces if moves] + passes


def read_strategy(words: Iterator[str]) -> tuple[Turn, list[Turn | None]]:
    """The army's first turn, and its turn after each move of the lone Raja; None where that gives up."""
    boards: list[str] = []
    numbers: dict[str, int] = {}

    def number(board: str) -> int:
        if board not in numbers:
            numbers[board] = len(boards)
            boards.append(board)
        return numbers[board]

    def numbered_turn(board: str) -> Turn:
        return [[number(moved) for moved in moves] for moves in army_turn(board)]

    first = numbered_turn(START)
    turns: list[Turn | None] = []
    for board in boards:  # The list grows meanwhile, so the walk is breadth first.
        word = next(words, "the end of the file")
        turns.append(None if word == "-" else numbered_turn(lone_raja_move(board, word)))
    if next(words, None) is not None:
        raise ValueError("it goes on after its last position")
    return first, turns


def escape_by(turn: Turn, escapes: list[float]) -> float:
    return sum(max(map(escapes.__getitem__, choices)) for choices in turn) / len(turn)


def verify(text: str) -> str:
    words = iter(text.split())
    if [next(words, "") for _ in range(3)] != ["sarvatobhadra-strategy", "1", "escape"]:
        raise ValueError("it is no strategy of version 1")
    claimed = float(next(words, ""))
    first, turns = read_strategy(words)
    # The army's best chance to survive one move of the lone Raja, then two, and so on. Only mates
    # that come before any draw by quiet moves can are counted.
    escapes = [0.0 if turn == [] else 1.0 for turn in turns]
    # Leaving out the moves that lose at once only saves time.
    open_turns = [
        (index, [[number for number in choices if escapes[number]] or choices[:1] for choices in turn])
        for index, turn in enumerate(turns)
        if turn
    ]
    for _ in range(1, QUIET_MOVES):
        for index, escape in [(index, escape_by(turn, escapes)) for index, turn in open_turns]:
            escapes[index] = escape
    escape = escape_by(first, escapes)
    if not escape <= claimed + 1e-9:
        raise ValueError(f"it claims {claimed}, but the army escapes with a probability of {escape:.9f}")
    return f"Verified in {len(turns)} positions: the army escapes with a probability of at most {escape:.9f}."


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = Path(sys.argv[1])
    try:
        data = path.read_bytes()
        print(verify((lzma.decompress(data) if path.suffix == ".xz" else data).decode("utf-8-sig")))
    except (OSError, ValueError, lzma.LZMAError) as error:
        sys.exit(f"error: {path}: {error}")


if __name__ == "__main__":
    main()
