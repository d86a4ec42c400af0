"""Scoring networks on sequences with known answers. Sequences that begin alike share that work."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plurality.neat.compiled import Rules, inner, kernel
from plurality.neat.genome import Flags, Floats, Integers, Ports, highest_node
from plurality.neat.population import Population, member, size_of
from plurality.neat.problem import Scores
from plurality.neat.wiring import Wiring, step, wire

WORST_ERROR = 2.0
SOLVED_SHARE = 0.9875


class Example(NamedTuple):
    """One sequence."""

    inputs: Floats
    """Steps × inputs, without the bias."""
    targets: Floats
    """Steps × outputs, between −1 and 1. NaN is not scored."""


class PrefixTree(NamedTuple):
    """The distinct beginnings of the sequences, shortest first. Those of one length lie side by side."""

    starts: Integers
    """By length: its first prefix."""
    branches: Flags
    """By length: false where each prefix continues the one in the same lane."""
    parents: Integers
    """By prefix: the lane of the prefix that it continues."""
    inputs: Floats
    """Inputs × prefixes, the bias last."""
    targets: Floats
    """Outputs × prefixes."""
    counts: Floats
    """Outputs × prefixes: how many sequences are scored there."""


class SequenceProblem:
    """Fitness is the worst possible absolute error minus the network's.

    A network solves the problem when it reaches `solved_share` of the highest fitness and every answer
    is off by less than its output's `tolerance`. For targets of ±1, a tolerance of 1 asks for the sign.
    """

    def __init__(
        self, examples: Sequence[Example], tolerance: float | Floats = 1.0, solved_share: float = SOLVED_SHARE
    ) -> None:
        self.tree = grow_tree(examples)
        self.ports = Ports(len(self.tree.inputs), len(self.tree.targets))
        self.max_fitness = WORST_ERROR * float(self.tree.counts.sum())
        self._tolerance = np.full(self.ports.outputs, tolerance, np.float64)
        self._goal = solved_share * self.max_fitness

    def score(self, population: Population, rules: Rules) -> Scores:
        errors, right = measure_errors(population, self.ports, self.tree, self._tolerance, rules)
        has_links = population.starts[1:] > population.starts[:-1]
        fitness = np.where(has_links, self.max_fitness - errors, 0.0)
        return Scores(fitness, right & (fitness >= self._goal))


def grow_tree(examples: Sequence[Example]) -> PrefixTree:
    # Longest first, so that a sequence's end frees the last lane and moves no other.
    tables = sorted((np.hstack(example, dtype=np.float64) for example in examples), key=len, reverse=True)
    lanes = [0] * len(tables)
    starts, branches = [0], []
    parents: list[int] = []
    rows: list[Floats] = []
    counts: list[int] = []
    for length in range(len(tables[0])):
        while len(tables[-1]) <= length:
            tables.pop()
        level: dict[tuple[int, bytes], int] = {}
        for index, table in enumerate(tables):
            parent, row = lanes[index], table[length]
            lanes[index] = level.setdefault((parent, row.tobytes()), len(level))
            if starts[-1] + lanes[index] == len(rows):
                parents.append(parent)
                rows.append(row)
                counts.append(0)
            counts[starts[-1] + lanes[index]] += 1
        branches.append(parents[starts[-1] :] != list(range(len(level))))
        starts.append(len(rows))
    inputs, targets = np.vsplit(np.array(rows).T, [examples[0].inputs.shape[1]])
    return PrefixTree(
        np.array(starts),
        np.array(branches),
        np.array(parents),
        np.ascontiguousarray(np.vstack([inputs, np.ones(len(rows))])),
        np.ascontiguousarray(np.nan_to_num(targets)),
        np.ascontiguousarray(np.where(np.isnan(targets), 0.0, counts)),
    )


@kernel
def measure_errors(
    population: Population, ports: Ports, tree: PrefixTree, tolerance: Floats, rules: Rules
) -> tuple[Floats, Flags]:
    """Each genome's summed absolute error, and whether all its answers are within the tolerance."""
    count = size_of(population)
    nodes = widest = 0
    for index in range(count):
        nodes = max(nodes, highest_node(member(population, index), ports) + 1)
    for length in range(len(tree.branches)):
        widest = max(widest, tree.starts[length + 1] - tree.starts[length])
    values, sums = np.empty((nodes, widest)), np.empty((4, widest))
    errors, right = np.empty(count), np.empty(count, np.bool_)

    for index in range(count):
        wiring = wire(member(population, index), ports)
        for node in wiring.order:
            values[node, 0] = 0.0
        total, wrong = 0.0, 0
        for length in range(len(tree.branches)):
            start = tree.starts[length]
            lanes = tree.starts[length + 1] - start
            if tree.branches[length]:
                _branch(wiring, values, sums, tree.parents[start : start + lanes])
            for node in range(ports.inputs):
                given = tree.inputs[node, start:]
                for lane in range(lanes):
                    values[node, lane] = given[lane]
            step(wiring, rules.weights_per_link > 1, values, sums, lanes)
            for output in range(ports.outputs):
                targets, counts = tree.targets[output, start:], tree.counts[output, start:]
                for lane in range(lanes):
                    error = abs(values[ports.inputs + output, lane] - targets[lane])
                    total += counts[lane] * error
                    wrong += (counts[lane] > 0) & (error >= tolerance[output])
        errors[index], right[index] = total, wrong == 0
    return errors, right


@inner
def _branch(wiring: Wiring, values: Floats, spare: Floats, parents: Integers) -> None:
    """Hands each lane the state of the prefix that it continues."""
    for node in wiring.order:
        for lane in range(len(parents)):
            spare[0, lane] = values[node, parents[lane]]
        for lane in range(len(parents)):
            values[node, lane] = spare[0, lane]
