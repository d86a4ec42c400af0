"""What the engine asks of a task."""

from typing import NamedTuple, Protocol

from plurality.neat.compiled import Rules
from plurality.neat.genome import Flags, Floats, Ports
from plurality.neat.population import Population


class Scores(NamedTuple):
    fitness: Floats
    solved: Flags


class Problem(Protocol):
    ports: Ports

    def score(self, population: Population, rules: Rules) -> Scores: ...
