#!/usr/bin/env python3
"""Prints start positions for `chaturanga train --rules shatranj --starts`: the set-ups, and random endings.

Self-play seldom reaches an ending of a few pieces in which the result is still open, so a network
learns those late.
"""

import argparse
import random
import re
import subprocess
from pathlib import Path

ENDING_SIZES = (4, 4, 4, 5, 5, 6, 6, 7, 8)


def random_ending(generator: random.Random) -> str:
    """A FEN in which each Raja has a companion. It may be illegal."""
    others = generator.choices("PPRNBQ", k=generator.choice(ENDING_SIZES) - 2)
    pieces = ["K", "k", *others[::2], *(piece.lower() for piece in others[1::2])]
    board = dict(zip(generator.sample(range(64), len(pieces)), pieces))
    ranks = "/".join("".join(board.get(8 * rank + file, "1") for file in range(8)) for rank in range(8))
    return re.sub("1+", lambda empty: str(len(empty[0])), ranks) + f" {generator.choice('wb')} - - 0 1"


def is_playable(engine: subprocess.Popen[str], fen: str) -> bool:
    assert engine.stdin and engine.stdout
    print(f"position fen {fen}\ngo nodes 1", file=engine.stdin, flush=True)
    is_legal = True
    for line in engine.stdout:
        is_legal &= not line.startswith("info string error")
        if line.startswith("bestmove"):
            return is_legal and "(none)" not in line
    raise SystemExit("the engine has stopped")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("setups", type=Path, help="a FEN on each line")
    parser.add_argument("--engine", default="chaturanga-eval")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--ending-share", type=float, default=0.25)
    args = parser.parse_args()
    generator, setups = random.Random(1), args.setups.read_text().splitlines()
    with subprocess.Popen([args.engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:
        print("setoption name UCI_Variant value shatranj", file=engine.stdin)
        for _ in range(args.count):
            fen = generator.choice(setups)
            if generator.random() < args.ending_share:
                while not is_playable(engine, fen := random_ending(generator)):
                    pass
            print(fen)


if __name__ == "__main__":
    main()
