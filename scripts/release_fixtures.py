"""Stores small runs, a tournament and a match with a release's own programs, for tests/suite/release.

    python3 scripts/release_fixtures.py FOLDER_OF_THE_PROGRAMS tests/data/release-VERSION.tar.xz

Every later version must open what a release stored, so an archive is made once and never again.
"""

import json
import shlex
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import zlib
from pathlib import Path
from typing import Any

RECIPE = """
threads = 1
device = "cpu"
selfplay = { games = 8, simulations = 4, final_simulations = 4, games_in_flight = 8 }
training = { batch = 16, reuse = 0.02 }
trainer = { least_positions = 0 }
evaluation = { checks = 1, nodes = 2, pairs = 1 }
"""
SPARSE = "--set network.value_width=32"
RESIDUAL = "--set network.family=resnet --set network.blocks=1 --set network.channels=8"
# The tests repeat these two with more games.
TOURNAMENT = "tournament sparse material random --nodes 8 --anchor random --out tournament"
MATCH = "match sparse/latest.safetensors material --nodes 8 --pgn match.pgn"
POSITIONS = [
    "rnbkqbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1",
    "r1bkq2r/pp2pppp/2npbn2/2p5/4P3/2NB1N1P/PPPP1PP1/R1BQK2R b - - 0 6",
    "8/2k2p2/1p1q4/4n3/1P3R2/3Q2P1/4K3/8 w - - 0 40",
]
# A prime, so that no two nearby rows of a table are equal.
PERIOD = 4 * 1009


def repeat_weights(source: Path, target: Path) -> None:
    """Copies a checkpoint with each tensor's first values repeated, so that it compresses."""
    content = source.read_bytes()
    start = 8 + struct.unpack_from("<Q", content)[0]
    header, values, checksum = json.loads(content[8:start]), bytearray(content[start:]), 0
    for name in sorted(header.keys() - {"__metadata__"}):
        first, end = header[name]["data_offsets"]
        values[first:end] = (values[first:end][:PERIOD] * ((end - first) // PERIOD + 1))[: end - first]
        checksum = zlib.crc32(values[first:end], checksum)
    about = json.loads(header["__metadata__"]["chaturanga"]) | {"crc32": checksum}
    header["__metadata__"]["chaturanga"] = json.dumps(about)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    target.write_bytes(struct.pack("<Q", len(text)) + text + values)


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main(programs: Path, archive: Path, folder: Path) -> None:
    def run(program: str, arguments: str) -> str:
        command = [programs / program, *shlex.split(arguments)]
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    def outputs(checkpoint: str, fen: str) -> dict[str, Any]:
        """One playout shows every prior, and the network's value after the move that it tries."""
        flag = f"--checkpoint {checkpoint}" if checkpoint != "shipped" else ""
        arguments = f"analyse {flag} --fen '{fen}' --search mcts --nodes 1 --lines 256 --json"
        lines = json.loads(run("chaturanga-eval", arguments))["lines"]
        priors = {line["uci"]: line["prior"] for line in lines}
        return {"checkpoint": checkpoint, "fen": fen, "priors": priors, "uci": lines[0]["uci"], "wdl": lines[0]["wdl"]}

    (folder / "recipe.toml").write_text(RECIPE)
    run("chaturanga", f"train --run first --config recipe.toml {SPARSE} --generations 10 --set training.reuse=1 --set training.batch=64")
    repeat_weights(folder / "first/latest.safetensors", folder / "repeated.safetensors")
    run("chaturanga", "train --run sparse --config recipe.toml --from repeated.safetensors --generations 2")
    run("chaturanga", f"train --run residual --config recipe.toml {RESIDUAL} --generations 2")
    for name in ("sparse", "residual"):
        run("chaturanga", f"export --run {name} --pgn {name}.pgn")
        # The names of its files hold the machine's name.
        shutil.rmtree(folder / name / "tensorboard")
    run("chaturanga-eval", f"{TOURNAMENT} --games 2")
    (folder / "match.json").write_text(run("chaturanga-eval", f"{MATCH} --games 4 --json"))
    manifest = folder / "tournament/event.json"
    manifest.write_text(manifest.read_text().replace(str(folder), "@FOLDER@"))
    checkpoints = ["sparse/latest.safetensors", "residual/latest.safetensors", "shipped"]
    (folder / "outputs.json").write_text(json.dumps([outputs(name, fen) for name in checkpoints for fen in POSITIONS]))

    kept = "sparse sparse.pgn residual residual.pgn tournament match.pgn match.json outputs.json"
    with tarfile.open(archive, "w:xz", preset=9) as packed:
        for name in kept.split():
            packed.add(folder / name, name, filter=anonymous)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), Path(scratch).resolve())
