#!/usr/bin/env python3
"""Adds hidden units to a sparse checkpoint, so that `chaturanga train --from` can go on with a wider network.

The new units start with no effect on the outputs. It needs numpy and safetensors.
"""

import argparse
import json
import zlib

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

Array = NDArray[np.float32]
PIECES, SQUARES, STATES = 12, 64, 4


def new_input_columns(generator: np.random.Generator, rows: int, count: int) -> Array:
    """Noise as a new network has it: shared by a piece's inputs, so that none stays in a rare row."""
    noise = generator.uniform(-0.03, 0.03, (PIECES, 1, count)) + generator.uniform(
        -0.03, 0.03, (PIECES, SQUARES, count)
    )
    columns = np.zeros((rows, count), np.float32)
    columns[: PIECES * SQUARES * STATES] = noise.reshape(-1, count).repeat(STATES, axis=0)
    return columns


def padded(weights: Array, count: int, value: float = 0.0) -> Array:
    return np.pad(weights, [(0, 0)] * (weights.ndim - 1) + [(0, count)], constant_values=value)


def widened(tensors: dict[str, Array], value_width: int, more_value: int, more_policy: int) -> dict[str, Array]:
    generator, inputs, bias = np.random.default_rng(1), tensors["input.weight"], tensors["input.bias"]
    new_value, new_policy = np.hsplit(new_input_columns(generator, len(inputs), more_value + more_policy), [more_value])
    return tensors | {
        "input.weight": np.hstack([inputs[:, :value_width], new_value, inputs[:, value_width:], new_policy]),
        "input.bias": np.hstack(
            [padded(bias[:value_width], more_value, 0.4), padded(bias[value_width:], more_policy, 0.4)]
        ),
        "count.weight": padded(tensors["count.weight"], more_value),
        "value.weight": padded(tensors["value.weight"], more_value),
        "policy.weight": padded(tensors["policy.weight"], more_policy),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint")
    parser.add_argument("out")
    parser.add_argument("--value-width", type=int, required=True)
    parser.add_argument("--policy-width", type=int, required=True)
    args = parser.parse_args()
    with safe_open(args.checkpoint, "numpy") as file:
        header = json.loads(file.metadata()["chaturanga"])
    tensors, shape = load_file(args.checkpoint), header["architecture"]
    more_value, more_policy = args.value_width - shape["value_width"], args.policy_width - shape["policy_width"]
    if min(more_value, more_policy) < 0:
        parser.error(f"the checkpoint is already {shape['value_width']}+{shape['policy_width']} units wide")
    tensors = widened(tensors, shape["value_width"], more_value, more_policy)
    shape.update(value_width=args.value_width, policy_width=args.policy_width)
    header["crc32"] = zlib.crc32(b"".join(tensors[name].tobytes() for name in sorted(tensors)))
    save_file(tensors, args.out, {"chaturanga": json.dumps(header)})


if __name__ == "__main__":
    main()
