"""Recounts opening tables from PGN, sharing no code with the program.

Usage: recount.py FILE.pgn FIRST_GENERATION LAST_GENERATION SAN_LINE...
The games must follow `goal = "capture"`, where no pin can make SAN ambiguous.
"""

import json
import re
import sys

STEPS = {"K": {(0, 1), (1, 1)}, "Q": {(1, 1)}, "B": {(2, 2)}, "N": {(1, 2)}}
SAN = re.compile(r"([KQBNR]?)([a-h]?)([1-8]?)x?([a-h][1-8])(=Q)?[+#]?")


def start():
    board = {}
    for file, white, black in zip("abcdefgh", "RNBQKBNR", "rnbkqbnr"):
        board |= {file + "1": white, file + "2": "P", file + "7": "p", file + "8": black}
    return board


def reaches(board, origin, target):
    across, up = ord(target[0]) - ord(origin[0]), int(target[1]) - int(origin[1])
    piece = board[origin]
    if piece in "Pp":
        return up == (1 if piece == "P" else -1) and abs(across) == (target in board)
    if piece in "Rr":
        length = abs(across + up)
        between = (
            chr(ord(origin[0]) + step * across // length) + str(int(origin[1]) + step * up // length)
            for step in range(1, length)
        )
        return across * up == 0 and not any(square in board for square in between)
    return tuple(sorted((abs(across), abs(up)))) in STEPS[piece.upper()]


def play(board, ply, san):
    """Changes the board and returns the move in UCI."""
    kind, file, rank, target, promotion = SAN.fullmatch(san).groups()
    own = str.lower if ply % 2 else str.upper
    [origin] = [
        square
        for square, piece in board.items()
        if piece == own(kind or "P") and file in square and rank in square and reaches(board, square, target)
    ]
    moved = board.pop(origin)
    board[target] = own("Q") if promotion else moved
    return origin + target + ("q" if promotion else "")


def table(games, line):
    wanted = start()
    for ply, san in enumerate(line):
        play(wanted, ply, san)
    counted = {"games": 0, "moves": {}}
    for result, moves in games:
        board = start()
        for ply, (san, label) in enumerate([*moves, (None, None)]):
            found = board == wanted and ply % 2 == len(line) % 2
            counted["games"] += found
            uci = san and play(board, ply, san)
            if found and uci:
                row = counted["moves"].setdefault(uci, dict.fromkeys(["1-0", "1/2-1/2", "0-1", "own", "noise", "random"], 0))
                row[result] += 1
                row[label or "own"] += 1
            if found:
                break
    return counted


def main():
    path, first, last, *lines = sys.argv[1:]
    with open(path) as file:
        parts = file.read().strip().split("\n\n")
    games = []
    for head, movetext in zip(parts[::2], parts[1::2]):
        tags = dict(re.findall(r'\[(\w+) "(.*)"\]', head))
        if int(first) <= int(tags["Generation"]) <= int(last):
            games.append((tags["Result"], re.findall(r"([A-Za-h]\S+)(?:\s\{(\w+)\})?", movetext)))
    print(json.dumps([table(games, line.split()) for line in lines]))


main()
