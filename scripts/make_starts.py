#!/usr/bin/env python3
"""Prints start positions for `chaturanga train --starts`: the usual set-ups, and some random endings.

Self-play seldom reaches an ending of a few pieces in which the result is still open, so a network
learns those late. It needs the Python package.
"""

import argparse
import random
import re

import chaturanga

ENDING_SIZES = (4, 4, 4, 5, 5, 6, 6, 7, 8)


def random_ending(generator: random.Random) -> str:
    """A FEN in which each Raja has a companion. It may be illegal."""
    others = generator.choices("PPRNBQ", k=generator.choice(ENDING_SIZES) - 2)
    pieces = ["K", "k", *others[::2], *(piece.lower() for piece in others[1::2])]
    board = dict(zip(generator.sample(range(64), len(pieces)), pieces))
    ranks = "/".join("".join(board.get(8 * rank + file, "1") for file in range(8)) for rank in range(8))
    return re.sub("1+", lambda empty: str(len(empty[0])), ranks) + f" {generator.choice('wb')} - - 0 1"


def is_playable(rules: str, fen: str) -> bool:
    try:
        return not chaturanga.Board(rules, fen).is_game_over()
    except ValueError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rules", nargs="+", help="the rules of the run, and any others whose set-ups to mix in")
    parser.add_argument("--count", type=int, default=300_000)
    parser.add_argument("--ending-share", type=float, default=0.25)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    generator, setups = random.Random(args.seed), [chaturanga.Board(rules).fen() for rules in args.rules]
    for _ in range(args.count):
        fen = generator.choice(setups)
        if generator.random() < args.ending_share:
            while not is_playable(args.rules[0], fen := random_ending(generator)):
                pass
        print(fen)


if __name__ == "__main__":
    main()
