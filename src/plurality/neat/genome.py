"""A genome is an array of links in the order of their innovation numbers. Its nodes are implied."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from plurality.neat.compiled import Rules, inner, jitable

GENE = np.dtype(
    [
        ("innovation", np.int64),
        ("source", np.int32),
        ("target", np.int32),
        ("weights", np.float64, 3),  # the link's weight, then those of a GRU's update and reset gates
        ("enabled", np.bool_),
    ],
    align=True,
)

WEIGHT_DECIMALS = 4
"""Weights are rounded, so that a short decimal in a saved network is exactly what was evaluated."""

Genome = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Ports(NamedTuple):
    """The nodes that every genome has. Inputs come first, the bias last among them, then outputs."""

    inputs: int
    outputs: int


@jitable
def innovation(source: int, target: int) -> int:
    """Szudzik's pairing: a link has the same number in every genome, and newer nodes' links come later.

    >>> [innovation(*link) for link in [(0, 2), (1, 2), (2, 2), (0, 3), (3, 2)]]
    [4, 5, 8, 9, 14]
    """
    return target * target + source if source < target else source * source + source + target


@inner
def highest_node(genome: Genome, ports: Ports) -> int:
    highest = ports.inputs + ports.outputs - 1
    if len(genome):
        last = genome[-1]
        highest = max(highest, int(last["source"]), int(last["target"]))
    return highest


@jitable
def new_link(source: int, target: int) -> Genome:
    """A genome of one enabled link, whose weights are zero."""
    link = np.zeros(1, GENE)
    link[0]["innovation"] = innovation(source, target)
    link[0]["source"] = source
    link[0]["target"] = target
    link[0]["enabled"] = True
    return link


@jitable
def with_link(genome: Genome, link: Genome) -> Genome:
    longer = np.empty(len(genome) + 1, GENE)
    place = len(genome)
    while place > 0 and genome[place - 1]["innovation"] > link[0]["innovation"]:
        longer[place] = genome[place - 1]
        place -= 1
    longer[place] = link[0]
    copy_genes(genome[:place], longer, 0)
    return longer


@inner
def copy_genes(genes: Genome, destination: Genome, start: int) -> None:
    # Assigning to a slice would do, but takes numba seconds to compile.
    for index in range(len(genes)):
        destination[start + index] = genes[index]


@jitable
def as_weight(value: float, rules: Rules) -> float:
    clamped = min(max(value, -rules.weight_limit), rules.weight_limit)
    return float(np.rint(clamped * 10**WEIGHT_DECIMALS) / 10**WEIGHT_DECIMALS)


@inner
def draw_weight(rules: Rules, rng: Generator) -> float:
    return as_weight((2 * rng.random() - 1) * rules.weight_limit, rules)


@jitable
def draw_link(source: int, target: int, rules: Rules, rng: Generator) -> Genome:
    link = new_link(source, target)
    for slot in range(rules.weights_per_link):
        link[0]["weights"][slot] = draw_weight(rules, rng)
    return link


@inner
def draw_below(count: int, rng: Generator) -> int:
    return int(rng.random() * count)
