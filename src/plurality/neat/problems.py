"""Problems beyond the study: XOR, parity until it is proved, and any fitness function."""

import math
from collections.abc import Callable

import numpy as np

from plurality.neat.compiled import Rules
from plurality.neat.genome import Ports
from plurality.neat.network import Network
from plurality.neat.parity import parity_examples
from plurality.neat.population import Population, member, size_of
from plurality.neat.prefixes import Example
from plurality.neat.problem import Scores
from plurality.neat.proof import IntervalNetwork
from plurality.neat.sequences import SequenceProblem
from plurality.neat.settings import ParityTask
from plurality.settings import InputError

PROOF_HISTORY = 4
"""Evolving on is cheaper than a finer proof."""
LARGEST_FITNESS = 1e300
"""A penalty such as the largest float is clipped to this, so that a population's sum stays finite."""


def xor_problem() -> SequenceProblem:
    """False is −1 and true is +1. Solved when all four signs are right."""
    cases = [Example(np.array([[a, b]]), np.array([[-a * b]])) for a in (-1, 1) for b in (-1, 1)]
    return SequenceProblem(cases, solved_share=0)


class ProvedParity(SequenceProblem):
    """Parity that counts as solved only with a proof. Each generation's best solution gets an attempt."""

    def __init__(self, task: ParityTask, seed: int) -> None:
        super().__init__(parity_examples(task, seed))

    def score(self, population: Population, rules: Rules) -> Scores:
        fitness, solved = super().score(population, rules)
        proved = np.zeros_like(solved)
        if solved.any():
            best = int(np.where(solved, fitness, -np.inf).argmax())
            proved[best] = IntervalNetwork(Network(member(population, best), self.ports)).always_right(
                PROOF_HISTORY
            )
        return Scores(fitness, proved)


class FitnessFunction:
    """Maximises any function of a network, until it reaches `goal`. `inputs` does not count the bias."""

    def __init__(
        self, fitness: Callable[[Network], float], inputs: int, outputs: int, goal: float = math.inf
    ) -> None:
        if inputs < 0 or outputs < 1:
            raise InputError(f"A network cannot have {inputs} inputs and {outputs} outputs.")
        self.ports = Ports(int(inputs) + 1, int(outputs))
        self._fitness = fitness
        self._goal = goal

    def score(self, population: Population, rules: Rules) -> Scores:
        gated = bool(rules.weights_per_link > 1)
        fitness = np.empty(size_of(population))
        for index in range(len(fitness)):
            value = self._fitness(Network(member(population, index), self.ports, gated))
            if value is None or not math.isfinite(value):
                raise InputError(f"The fitness function returned {value}. It must return a finite number.")
            fitness[index] = min(max(value, -LARGEST_FITNESS), LARGEST_FITNESS)
        return Scores(fitness, fitness >= self._goal)
