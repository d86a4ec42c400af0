"""The post's task: after each bit, say whether the ones so far are odd (+1) or even (−1)."""

import numpy as np
from numpy.typing import NDArray

from plurality.neat.genome import Floats
from plurality.neat.prefixes import Example
from plurality.neat.sequences import SequenceProblem
from plurality.neat.settings import ParityTask

Bits = NDArray[np.bool_]


def as_signs(bits: Bits) -> Floats:
    return np.where(bits, 1.0, -1.0)


def running_parity(bits: Bits) -> Bits:
    """Along the first axis.

    >>> running_parity(np.array([True, False, True, True])).tolist()
    [True, True, False, True]
    """
    return np.logical_xor.accumulate(bits, axis=0)


def parity_examples(task: ParityTask, seed: int) -> list[Example]:
    # A stream of its own, apart from the one that the same seed gives the engine.
    bits = np.random.default_rng([seed, 1]).random((task.bits, task.sequences)) < 0.5
    inputs, targets = as_signs(bits), as_signs(running_parity(bits))
    if task.scored == "final":
        targets[:-1] = np.nan
    return [Example(inputs[:, [column]], targets[:, [column]]) for column in range(task.sequences)]


def parity_problem(task: ParityTask, seed: int) -> SequenceProblem:
    return SequenceProblem(parity_examples(task, seed))
