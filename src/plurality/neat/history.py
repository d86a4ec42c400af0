"""What a run remembers of its generations, as plain data that a checkpoint can hold."""

from dataclasses import dataclass, field

import numpy as np

from plurality.neat.genome import Floats, Integers
from plurality.neat.problem import Scores

MOST_CENSUSES = 40


@dataclass
class Plateau:
    """How long the best fitness has stood still."""

    level: float | None = None
    generations: int = 0

    def note(self, fitness: float, min_gain: float) -> None:
        if self.level is None or fitness > self.level + min_gain * abs(self.level):
            self.level, self.generations = fitness, 0
        else:
            self.generations += 1

    def has_lasted(self, generations: int | None) -> bool:
        return generations is not None and self.generations >= generations


@dataclass
class Front:
    """The best network seen at each size. One that solves the task beats any that does not."""

    best: dict[int, tuple[bool, float]] = field(default_factory=dict)

    def note(self, sizes: Integers, scores: Scores) -> None:
        ranked = np.lexsort((-scores.fitness, ~scores.solved))
        for index in ranked[np.unique(sizes[ranked], return_index=True)[1]]:
            size, found = int(sizes[index]), (bool(scores.solved[index]), float(scores.fitness[index]))
            self.best[size] = max(found, self.best.get(size, found))

    def rows(self) -> list[tuple[int, float, bool]]:
        """Size, fitness and solved, for each size that no smaller network matched."""
        rows: list[tuple[int, float, bool]] = []
        for size, (solved, fitness) in sorted(self.best.items()):
            if not rows or (solved, fitness) > (rows[-1][2], rows[-1][1]):
                rows.append((size, fitness, solved))
        return rows


@dataclass
class Census:
    """Rows of generation, species, size and best fitness, for evenly spaced generations and the last."""

    rows: list[tuple[int, int, int, float]] = field(default_factory=list)
    interval: int = 1

    def note(self, generation: int, names: Integers, species: Integers, fitness: Floats) -> None:
        if generation - 1 > self.interval * (MOST_CENSUSES - 1):
            self.interval *= 2
        self.rows = [row for row in self.rows if (row[0] - 1) % self.interval == 0]
        best = np.full(len(names), -np.inf)
        np.maximum.at(best, species, fitness)
        columns = zip(names.tolist(), np.bincount(species).tolist(), best.tolist(), strict=True)
        self.rows += [(generation, name, size, round(top, 2)) for name, size, top in columns]


@dataclass
class History:
    generations: int = 0
    evaluations: int = 0
    seconds: float = 0.0
    species_founded: int = 0
    species_counted: int = 0
    """The number of species, summed over the generations."""
    overall: Plateau = field(default_factory=Plateau)
    since_restart: Plateau = field(default_factory=Plateau)
    front: Front = field(default_factory=Front)
    census: Census | None = None
