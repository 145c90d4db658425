"""AlphaZero from the rules alone: self-play, training and a match, until it beats `random` 90% of the time.

    python alphazero.py RUN

The games go to the folder RUN, which `chaturanga openings --run RUN` reads, and the weights to RUN/model.pt.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.data import DataLoader

import chaturanga

CHANNELS = 32
SIMULATIONS = 6  # playouts a move in self-play
GAMES = 64  # in a generation
STEPS = 120  # of training, in a generation
WINDOW = 80_000  # the newest positions, which training draws from
MATCH_NODES = 32


class Model(nn.Module):
    """One residual block, a pooled value head, and a policy that scores each pair of origin and target."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(chaturanga.PLANES, CHANNELS, 1)
        self.block = nn.Sequential(
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1), nn.ReLU(), nn.Conv2d(CHANNELS, CHANNELS, 1)
        )
        self.value = nn.Sequential(nn.Linear(CHANNELS, 64), nn.ReLU(), nn.Linear(64, 3))
        self.origin_and_target = nn.Linear(CHANNELS, 32)
        self.pairs = torch.tensor(chaturanga.MOVE_SQUARES) @ torch.tensor([64, 1])

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.stem(planes.contiguous(memory_format=torch.channels_last)).relu()
        squares = (hidden + self.block(hidden)).relu().flatten(2).mT
        origins, targets = self.origin_and_target(squares).chunk(2, dim=2)
        return self.value(squares.sum(1) / 8), (origins @ targets.mT).flatten(1).index_select(1, self.pairs)

    def evaluate(self, planes: NDArray[np.float32]) -> tuple[Tensor, Tensor]:
        """The evaluator: chances of a win, a draw and a loss, and logits for the moves."""
        with torch.inference_mode():
            wdl, logits = self(torch.from_numpy(planes))
        return wdl.softmax(1), logits


def train(model: Model, optimiser: torch.optim.Optimizer, run: Path, seed: int) -> None:
    positions = chaturanga.batches(run, 128, seed=seed, newest=WINDOW, td_lambda=0.99)
    for batch in itertools.islice(DataLoader(positions, batch_size=None), STEPS):
        wdl, logits = model(batch["planes"])
        value_loss = nn.functional.cross_entropy(wdl, batch["wdl"])
        policy_loss = nn.functional.cross_entropy(logits.masked_fill(~batch["legal"], -1e4), batch["policy"])
        optimiser.zero_grad()
        (value_loss + policy_loss).backward()
        optimiser.step()


def share_of_wins(model: Model, games: int, seed: int) -> float:
    result = chaturanga.match(
        model.evaluate, "random", games=games, nodes=MATCH_NODES, seed=seed, concurrency=20
    )
    print(f"  against random: +{result['wins']} ={result['draws']} -{result['losses']}", flush=True)
    return float(result["wins"] / games)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    model = Model()
    optimiser = torch.optim.AdamW(model.parameters(), lr=3e-3)
    selfplay = chaturanga.SelfPlay(args.run, seed=args.seed, simulations=SIMULATIONS)
    share_of_wins(model, 20, seed=0)

    games = 0
    for generation in itertools.count(1):
        games += len(selfplay.play(model.evaluate, GAMES))
        train(model, optimiser, args.run, seed=generation)
        torch.save(model.state_dict(), args.run / "model.pt")
        print(f"generation {generation}: {games} games, {time.process_time():.0f} s of CPU time", flush=True)
        # A short match says when a longer one, from other openings, is worth its time.
        is_promising = generation % 3 == 0 and share_of_wins(model, 20, seed=2 * generation) >= 0.9
        if is_promising and share_of_wins(model, 100, seed=2 * generation + 1) >= 0.9:
            break
    print(f"done after {time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
