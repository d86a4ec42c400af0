"""Scoring networks on sequences with known answers."""

from collections.abc import Sequence

import numpy as np

from plurality.neat.compiled import Rules, inner, kernel
from plurality.neat.genome import Flags, Floats, Ports, highest_node
from plurality.neat.lanes import WIDTH, load, padded, spread, store
from plurality.neat.population import Population, member, size_of
from plurality.neat.prefixes import Example, PrefixTree, grow_tree
from plurality.neat.problem import Scores
from plurality.neat.wiring import Wiring, step, wire

WORST_ERROR = 2.0
SOLVED_SHARE = 0.9875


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


@kernel
def measure_errors(
    population: Population, ports: Ports, tree: PrefixTree, tolerance: Floats, rules: Rules
) -> tuple[Floats, Flags]:
    """Each genome's summed absolute error, and whether all its answers are within the tolerance."""
    count, gated = size_of(population), rules.weights_per_link > 1
    nodes = 0
    for index in range(count):
        nodes = max(nodes, highest_node(member(population, index), ports) + 1)
    values, tally = np.zeros((nodes, tree.widest)), np.zeros((2, WIDTH))
    errors, right = np.zeros(count), np.zeros(count, np.bool_)
    for index in range(count):
        _walk(wire(member(population, index), ports), gated, tree, tolerance, values, tally)
        worst = 0.0
        for lane in range(WIDTH):
            errors[index] += tally[0, lane]
            worst = max(worst, tally[1, lane])
        right[index] = worst < 1
    return errors, right


@inner
def _walk(
    wiring: Wiring, gated: bool, tree: PrefixTree, tolerance: Floats, values: Floats, tally: Floats
) -> None:
    """Runs a network down the tree. Tallies by lane the sum of errors, and the largest in tolerances."""
    inputs, outputs = len(tree.inputs), len(tree.targets)
    total = worst = spread(0.0)
    for node in wiring.order:
        values[node, 0] = 0.0
    start = 0
    for length, lanes in enumerate(tree.lanes):
        for node in wiring.order:
            if tree.branches[length] and (gated or wiring.read_back[node]):
                for lane in range(lanes - 1, -1, -1):  # in place, since no parent lies beyond its child
                    values[node, lane] = values[node, tree.parents[start + lane]]
        for lane in range(0, lanes, WIDTH):
            for node in range(inputs):
                store(values, node, lane, load(tree.inputs, node, start + lane))
        step(wiring, gated, values, lanes)
        for lane in range(0, lanes, WIDTH):
            for output in range(outputs):
                answer, target = load(values, inputs + output, lane), load(tree.targets, output, start + lane)
                error, count = max(answer - target, target - answer), load(tree.counts, output, start + lane)
                total += count * error
                worst = max(worst, min(count, 1.0) * error / tolerance[output])
        start += padded(lanes)
    store(tally, 0, 0, total)
    store(tally, 1, 0, worst)
