"""The package's speed figures. `make bench-python` runs this; PyTorch is needed for the last one.

Every time is CPU time, so other work on the machine matters little.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import chaturanga

BOARDS = 1024
ROUNDS = 300


def batches_rate(run: Path) -> None:
    for size in (256, 1024, 4096):
        started = time.process_time()
        positions = sum(len(batch["wdl"]) for batch in chaturanga.batches(run, size))
        rate = positions / (time.process_time() - started)
        print(f"batches of {size}: {rate:,.0f} positions a second, over {positions:,}")


def evaluate_ratio(run: Path, rust_program: Path) -> None:
    fens = [fen for game in chaturanga.games(run) for fen in game.board.fen_stack()]
    fens = random.Random(1).sample(fens, BOARDS)

    def rust_seconds(rounds: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([rust_program, str(rounds)], input="\n".join(fens), text=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    network, boards = chaturanga.Network.shipped(), [chaturanga.Board(fen=fen) for fen in fens]
    for _ in range(3):
        started = time.process_time()
        for _ in range(ROUNDS):
            network.evaluate(boards)
        python = (time.process_time() - started) / ROUNDS
        rust = (rust_seconds(ROUNDS) - rust_seconds(0)) / ROUNDS
        print(
            f"evaluate, {BOARDS} boards: {1e3 * python:.2f} ms, {python / rust:.2f} times Rust's {1e3 * rust:.2f} ms"
        )


def evaluator_share(run: Path) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "examples"))
    import alphazero
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(1)
    model, inside = alphazero.Model(), 0.0

    def timed(planes: Any) -> tuple[Any, Any]:
        nonlocal inside
        entered = time.thread_time()
        outputs = model.evaluate(planes)
        inside += time.thread_time() - entered
        return outputs

    started = time.process_time()
    chaturanga.SelfPlay(run, simulations=alphazero.SIMULATIONS).play(timed, alphazero.GAMES)
    total = time.process_time() - started
    print(f"self-play with the example's network: {inside / total:.0%} of {total:.1f} s inside the evaluator")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rust_program", type=Path, help="the cargo example time-evaluate")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "shipped")
        chaturanga.SelfPlay(run, simulations=2).play(chaturanga.Network.shipped(), 3000)
        batches_rate(run)
        evaluate_ratio(run, args.rust_program)
        evaluator_share(Path(folder, "example"))


if __name__ == "__main__":
    main()
