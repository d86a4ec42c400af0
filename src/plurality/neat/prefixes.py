"""Sequences that begin alike share that work: 100 sequences of 4 bits have at most 30 beginnings."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plurality.neat.genome import Flags, Floats, Integers
from plurality.neat.lanes import padded


class Example(NamedTuple):
    """One sequence."""

    inputs: Floats
    """Steps × inputs, without the bias."""
    targets: Floats
    """Steps × outputs, between −1 and 1. NaN is not scored."""


class PrefixTree(NamedTuple):
    """The distinct beginnings, shortest first. Those of one length lie side by side, in padded lanes."""

    lanes: Integers
    """By length: how many prefixes have it."""
    branches: Flags
    """By length: false where each prefix continues the one in the same lane."""
    widest: int
    parents: Integers
    """By prefix: the lane of the prefix that it continues, which is never beyond its own."""
    inputs: Floats
    """Inputs × prefixes, the bias last."""
    targets: Floats
    """Outputs × prefixes."""
    counts: Floats
    """Outputs × prefixes: how many sequences are scored there."""


def grow_tree(examples: Sequence[Example]) -> PrefixTree:
    # Longest first, so that a sequence's end frees the last lane and moves no other.
    tables = sorted((np.hstack(example, dtype=np.float64) for example in examples), key=len, reverse=True)
    lane_of = [0] * len(tables)
    levels: list[Counter[tuple[int, bytes]]] = []
    for length in range(len(tables[0])):
        while len(tables[-1]) <= length:
            tables.pop()
        prefixes = [(lane, table[length].tobytes()) for lane, table in zip(lane_of, tables, strict=False)]
        levels.append(Counter(prefixes))
        lanes = {prefix: lane for lane, prefix in enumerate(levels[-1])}
        lane_of = [lanes[prefix] for prefix in prefixes]

    padding = (0, np.zeros(tables[0].shape[1]).tobytes()), 0
    slots = [
        slot for level in levels for slot in [*level.items(), *[padding] * (padded(len(level)) - len(level))]
    ]
    rows = np.frombuffer(b"".join(row for (_, row), _ in slots)).reshape(len(slots), -1)
    inputs, targets = np.vsplit(rows.T.copy(), [examples[0].inputs.shape[1]])
    return PrefixTree(
        lanes=np.array([len(level) for level in levels]),
        branches=np.array(
            [any(lane != parent for lane, (parent, _) in enumerate(level)) for level in levels]
        ),
        widest=padded(max(map(len, levels))),
        parents=np.array([parent for (parent, _), _ in slots]),
        inputs=np.vstack([inputs, np.ones(len(slots))]),
        targets=np.nan_to_num(targets),
        counts=np.where(np.isnan(targets), 0.0, [count for _, count in slots]),
    )
