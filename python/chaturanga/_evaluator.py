"""What a function must be to stand in for a network."""

import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._encoding import MOVES

Floats: TypeAlias = NDArray[np.float32]

Evaluator: TypeAlias = Callable[[Floats], tuple[Any, Any]]
"""A function from the planes of N positions to `(values, logits)`, as arrays or CPU tensors.

`values` is for the mover: N expected results from -1 to 1, or N x 3 chances of a win, a draw and a
loss. `logits` is N x `len(MOVES)`. The search takes their softmax over the legal moves.
"""


def checked(evaluator: Evaluator) -> Callable[[Floats], tuple[Floats, Floats]]:
    """The evaluator with outputs that the native module can read: contiguous float32 matrices."""
    if not callable(evaluator):
        raise TypeError(f"an evaluator must be a Network or a function, not {type(evaluator).__name__}")
    is_first_call = True

    def call(planes: Floats) -> tuple[Floats, Floats]:
        nonlocal is_first_call
        count, outputs = len(planes), evaluator(planes)
        if not isinstance(outputs, tuple | list) or len(outputs) != 2:
            raise ValueError(f"the evaluator must return the pair (values, logits), not {outputs!r:.80}")
        values, logits = (np.require(np.asarray(output), np.float32, ["C", "A"]) for output in outputs)
        if values.shape not in [(count,), (count, 1), (count, 3)]:
            raise ValueError(
                f"the evaluator's values must have the shape ({count},) or ({count}, 3), not {values.shape}"
            )
        if logits.shape != (count, len(MOVES)):
            raise ValueError(
                f"the evaluator's logits must have the shape ({count}, {len(MOVES)}), not {logits.shape}"
            )
        if is_first_call and _is_distribution(logits[0]):
            warnings.warn(
                "the evaluator's logits look like probabilities; return their logarithm", stacklevel=3
            )
        is_first_call = False
        return values.reshape(count, -1), logits

    return call


def _is_distribution(row: Floats) -> bool:
    """A uniform row does not count, since it means the same as logits."""
    return bool(0 <= row.min() < row.max() <= 1 and abs(row.sum() - 1) < 1e-3)
