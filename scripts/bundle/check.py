"""Checks within eight minutes that this machine can train, on its GPU if it has one, and writes one report."""

from __future__ import annotations

import argparse
import json
import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import libraries

TOTAL_SECONDS = 465
THREAD_COUNTS = (2, 4, 8, 16)
# In percent. Even in full precision, NVIDIA's convolutions round their products to ten bits.
MAX_ERRORS = {
    "full precision, outputs' error %": 1.0,
    "full precision, gradients' error %": 3.0,
    "half precision, outputs' error %": 3.0,
    "half precision, gradients' error %": 10.0,
}
# Without a limit, a CPU's failed allocation would be the kernel killing some process.
MEMORY_LIMIT_BYTES = 4 << 30


class StepError(Exception):
    """A step has failed, for this reason."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise StepError(reason)


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))


class Check:
    """The steps, which share a folder of runs."""

    def __init__(self, folder: Path, device: str, write: Callable[[str], None]) -> None:
        self.folder, self.device, self.write = folder, device, write
        self.deadline = time.monotonic() + TOTAL_SECONDS
        self.variables = libraries.environment()
        self.cores = min(len(os.sched_getaffinity(0)), max(THREAD_COUNTS))

    @property
    def has_gpu(self) -> bool:
        return self.device != "cpu"

    def start(self, arguments: str, prepare: Callable[[], None] | None = None) -> subprocess.Popen[str]:
        self.write(f"$ chaturanga {arguments}")
        return subprocess.Popen(
            [libraries.PROGRAMS / "chaturanga", *shlex.split(arguments)],
            cwd=self.folder,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            preexec_fn=prepare,  # noqa: PLW1509 (this script has no threads)
        )

    def finish(self, process: subprocess.Popen[str], seconds: float) -> tuple[str, str]:
        """Its output and its log. It is killed after so many seconds."""
        try:
            return process.communicate(timeout=max(0, min(seconds, self.deadline - time.monotonic())))
        except subprocess.TimeoutExpired:
            process.kill()
            raise StepError(f"it took too long, and had written:\n{''.join(process.communicate())}") from None

    def run(self, arguments: str, seconds: float) -> str:
        process = self.start(arguments)
        output, log = self.finish(process, seconds)
        require(process.returncode == 0, f"it ended with status {process.returncode}:\n{output}{log[-3000:]}")
        return output

    def status(self, run: str) -> dict[str, float]:
        return json.loads(self.run(f"status --run {run} --json", 20))  # type: ignore[no-any-return]

    def find_device(self) -> None:
        self.write(f"PyTorch {libraries.torch_version()} of {sys.executable}; cores used: {self.cores}")
        self.write(self.run("--version", 60).strip())
        if self.device == "auto":
            self.device = "cuda" if any(Path(name).exists() for name in ("/dev/nvidiactl", "/dev/dxg")) else "cpu"
        self.write(f"The device is {self.device}." if self.has_gpu else "NO GPU IS USED: every step runs on the CPU.")

    def train_sparse(self) -> None:
        threads = min(self.cores, 4)
        self.run(f"train --run sparse --rules shatranj --time 20s --threads {threads} --set evaluation.checks=0", 60)
        self.require_learning("sparse")

    def require_learning(self, run: str, device: str = "cpu") -> None:
        arguments = f"match {run} {run}@0 --search mcts --nodes 8 --games 40 --max-moves 150 --device {device}"
        report = self.run(f"{arguments} --concurrency {min(self.cores, 4)} --json", 60)
        wins, draws, losses = (json.loads(report)[key] for key in ("wins", "draws", "losses"))
        self.write(f"Against its untrained self: +{wins} ={draws} -{losses}")
        # Three standard deviations, if both were equal.
        require(wins - losses > 3 * (wins + losses) ** 0.5, "it has not learned")

    def train_resnet(self) -> None:
        sizes = "resnet-gpu --set selfplay.games_in_flight=64" if self.has_gpu else "resnet-small"
        arguments = (
            f"train --run resnet --rules shatranj --config {sizes} --games-from sparse --time 80s "
            f"--device {self.device} --threads {min(self.cores, 8)} --set evaluation.checks=0 "
            "--set selfplay.simulations=8 --set selfplay.final_simulations=8 --set trainer.borrow_share=0.4"
        )
        process = self.start(arguments)
        try:
            raise StepError(f"it ended before it was stopped:\n{''.join(process.communicate(timeout=60))}")
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
        self.finish(process, 30)
        stopped = self.status("resnet")
        self.write(f"Stopped at generation {stopped['generation']}, after {stopped['games']} games.")
        require(not stopped["finished"], "the run did not stop")
        require(any((self.folder / "resnet/unfinished").glob("*")), "it kept no game that was in flight")
        self.run(arguments, 70)
        resumed = self.status("resnet")
        self.write(f"Resumed to generation {resumed['generation']}, after {resumed['games']} games.")
        require(resumed["finished"] and resumed["games"] > stopped["games"], "the run did not go on to its end")
        self.require_learning("resnet", self.device)

    def teach_sparse(self) -> None:
        self.run("train --run pupil --rules shatranj --games-from resnet --time 6s --set evaluation.checks=0", 40)
        self.require_learning("pupil")

    def run_out_of_memory(self) -> None:
        blocks, channels = (40, 256) if self.has_gpu else (1, 512)
        process = self.start(
            f"train --run large --rules shatranj --config resnet-small --games-from sparse --device {self.device} "
            f"--threads 2 --set network.blocks={blocks} --set network.channels={channels} --set training.batch=65536",
            None if self.has_gpu else limit_memory,
        )
        last_line = self.finish(process, 60)[1].strip().rpartition("\n")[2]
        self.write(last_line)
        require(process.returncode == 1 and "lower training.batch" in last_line, "the error names no setting")

    def measure_resnet(self) -> None:
        threads = min(self.cores, 8)
        output = self.run(f"bench --checkpoint resnet --device {self.device} --threads {threads} --time 400ms", 90)
        self.write(output)
        figures = dict(line.rsplit(maxsplit=1) for line in output.splitlines() if "error %" in line)
        for name, most in MAX_ERRORS.items():
            require(float(figures[name]) <= most, f"{name} is above {most}")

    def measure_threads(self) -> None:
        counts = [count for count in THREAD_COUNTS if count <= self.cores] or [1]
        for count in counts:
            lines = self.run(f"bench --threads {count} --time 300ms", 40).splitlines()
            self.write("\n".join(line for line in lines if "thread" in line or "speed-up" in line))
        if counts[-1] < max(THREAD_COUNTS):
            self.write(f"The cores allow no measurement above --threads {counts[-1]}.")

    def run_all(self) -> bool:
        steps = {
            "The programs find their libraries": self.find_device,
            "A sparse network learns": self.train_sparse,
            "A residual network learns from its games and by self-play, stops and resumes": self.train_resnet,
            "The device agrees with the CPU; speeds by batch and threads": self.measure_resnet,
            "Running out of memory names a setting": self.run_out_of_memory,
            "Self-play, the sparse training step and both searches by threads": self.measure_threads,
            "A sparse network learns from the residual one's games": self.teach_sparse,
        }
        verdicts = []
        for title, step in steps.items():
            self.write(f"\n## {title}")
            started, verdict = time.monotonic(), "passed"
            try:
                step()
            except (StepError, OSError, ValueError, KeyError) as error:
                self.write(f"FAILED: {error}" if isinstance(error, StepError) else f"FAILED: {error!r}")
                verdict = "FAILED"
            verdicts.append(f"{verdict}  {time.monotonic() - started:4.0f} s  {title}")
        place = self.device if self.has_gpu else "the CPU alone"
        self.write("\n".join([f"\n## Summary, on {place}", *verdicts]))
        return all(verdict.startswith("passed") for verdict in verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(prog="check", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("check-report.txt"), help="default: %(default)s")
    parser.add_argument("--device", default="auto", help="cpu, cuda or cuda:N; default: cuda if there is a GPU")
    args = parser.parse_args()
    libraries.environment()
    try:
        report = args.out.open("w", buffering=1)
    except OSError as error:
        sys.exit(f"error: cannot write {args.out}: {error.strerror}")

    def write(text: str) -> None:
        print(text, file=report)
        print(text, flush=True)

    with report, tempfile.TemporaryDirectory() as folder:
        has_passed = Check(Path(folder), shlex.quote(args.device), write).run_all()
    print(f"The report is in {args.out}.")
    sys.exit(0 if has_passed else 1)


if __name__ == "__main__":
    main()
