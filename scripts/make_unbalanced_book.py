#!/usr/bin/env python3
"""Cuts the games of a match into a PGN book whose openings favour one side.

Most games between like engines are drawn from a level opening, and say nothing. These end in a win
about as often as in a draw, so `tune` and an SPRT need fewer of them.
"""

import argparse
import re
from pathlib import Path

PLIES = range(20, 61)
PAWNS = (0.75, 2.0)


def opening(game: str) -> str | None:
    """The moves up to the first position that both players find unbalanced."""
    plies = re.findall(r"(\S+)\s+\{([^}/]*)", game)
    scores = [abs(float(score)) if re.fullmatch(r"[-+]?\d+\.\d+", score) else 0.0 for _, score in plies]
    for end in PLIES:
        if end <= len(plies) and all(PAWNS[0] <= score <= PAWNS[1] for score in scores[end - 2 : end]):
            return " ".join(move for move, _ in plies[:end])
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", type=Path, help="what `chaturanga-eval match --pgn` wrote, from the usual set-up")
    games = parser.parse_args().games.read_text().split("[Event ")
    for moves in dict.fromkeys(filter(None, map(opening, games))):
        print(f'[Event "Unbalanced opening"]\n\n{moves} *\n')


if __name__ == "__main__":
    main()
