#!/usr/bin/env python3
"""Measures the figures of docs/scaling.md. It needs an idle Linux machine for about three minutes.

usage: scripts/measure_scaling.py [PROGRAM]
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "target/release/chaturanga"
SIMULATIONS = 64
GENERATIONS = 20
WORKER_SECONDS = 10
MEMORY_SECONDS = 60


def start(command: str, run: Path, flags: str) -> subprocess.Popen[str]:
    arguments = [PROGRAM, command, "--run", str(run), *flags.split()]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process: subprocess.Popen[str]) -> str:
    output, log = process.communicate()
    if process.returncode != 0:
        sys.exit(log)
    return output


def train(run: Path, flags: str) -> float:
    """Trains, and returns the wall-clock seconds."""
    began = time.monotonic()
    finish(start("train", run, flags))
    return time.monotonic() - began


def metrics(run: Path) -> list[dict]:
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


def games_of(workers: int, run: Path) -> int:
    flags = f"--threads 1 --time {WORKER_SECONDS}s"
    processes = [start("selfplay", run, flags) for _ in range(workers)]
    return sum(int(finish(process).split()[1]) for process in processes)


def measure_workers(run: Path) -> float:
    """Returns one worker's games a second."""
    # In this order a drift in the machine's speed cancels out.
    first, second, third, fourth = (games_of(workers, run) for workers in (1, 2, 2, 1))
    one, two, seconds = first + fourth, second + third, 2 * WORKER_SECONDS
    print(f"In {seconds} s one worker adds {one} games and two add {two}: {two / one:.2f} times")
    return one / seconds


def measure_intake(run: Path, threads: int, worker_rate: float) -> None:
    """Times a trainer that finds the workers' games waiting."""
    reader, learner = (shutil.copytree(run, run.with_name(f"{name}-{threads}")) for name in "ab")
    before = metrics(run)[-1]
    # A finished run only reads and counts the games, and the second time does nothing at all.
    reading = train(reader, f"--threads {threads}") - train(reader, f"--threads {threads}")
    train(learner, f"--threads {threads} --no-selfplay --generations {GENERATIONS + 1}")
    gained = {key: metrics(learner)[-1][key] - before[key] for key in ("games", "positions", "samples", "seconds")}
    config = (run / "config.toml").read_text().splitlines()
    reuse = next(float(line.split("=")[1]) for line in config if line.startswith("reuse ="))
    sample_rate = gained["samples"] / gained["seconds"]
    seconds = reading + gained["positions"] * reuse / sample_rate
    print(
        f"A trainer on {threads} threads reads {gained['positions'] / reading:,.0f} positions a second and learns"
        f" from {sample_rate:,.0f} samples; at reuse {reuse} it takes in {gained['positions'] / seconds:,.0f}"
        f" positions, those of {gained['games'] / seconds / worker_rate:.1f} workers"
    )


def measure_memory(run: Path) -> None:
    flags = "--set training.window_limit=100000 --set selfplay.simulations=8 --set selfplay.final_simulations=8"
    trainer = start("train", run, f"--time {MEMORY_SECONDS + 5}s --set evaluation.checks=0 {flags}")
    for _ in range(4):
        time.sleep(MEMORY_SECONDS / 4)
        status = Path(f"/proc/{trainer.pid}/status").read_text()
        megabytes = int(status.split("VmHWM:")[1].split()[0]) // 1024
        print(f"With a window of 100,000, after {metrics(run)[-1]['positions']:,} positions: peak {megabytes} MiB")
    finish(trainer)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run"
        simulations = f"--set selfplay.simulations={SIMULATIONS} --set selfplay.final_simulations={SIMULATIONS}"
        train(run, f"--generations {GENERATIONS} --set evaluation.checks=0 {simulations}")
        worker_rate = measure_workers(run)
        for threads in (1, 2):
            measure_intake(run, threads, worker_rate)
        measure_memory(Path(folder) / "memory")


if __name__ == "__main__":
    main()
