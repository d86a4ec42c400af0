"""Between a column's own units and the ±1 of tanh nodes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from plurality.neat.genome import Floats

MOST_LEVELS = 8
SMOOTH_REACH = 0.8
"""A target of many values spans ±0.8, so that its extremes do not saturate the output."""


@dataclass(frozen=True)
class Column:
    """One node that holds `(value - centre) / scale`, or, given `levels`, one for each step between them."""

    name: str
    centre: float = 0.0
    scale: float = 1.0
    levels: tuple[float, ...] = ()

    @classmethod
    def spanning(cls, name: str, values: Floats, reach: float = 1.0) -> Self:
        low, high = float(values.min()) / 2, float(values.max()) / 2
        return cls(name, low + high, (high - low) / reach or 1.0)

    @classmethod
    def for_target(cls, name: str, levels: Floats) -> Self:
        """A tanh node holds ±1 far more easily than a value between, so a few levels get a node a step."""
        if len(levels) <= 2:
            return cls.spanning(name, levels)
        if len(levels) <= MOST_LEVELS:
            return cls(name, levels=tuple(levels.tolist()))
        return cls.spanning(name, levels, SMOOTH_REACH)

    @property
    def node_names(self) -> list[str]:
        return [f">{level:g}: {self.name}" for level in self.levels[:-1]] or [self.name]

    def encode(self, values: Floats) -> Floats:
        """Steps × nodes.

        >>> Column("gear", levels=(1, 2, 4)).encode(np.array([1, 2, 4, np.nan])).tolist()
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [nan, nan]]
        """
        if self.levels:
            halves = np.array(self.levels) / 2
            return np.asarray(np.sign(values[:, None] - (halves[:-1] + halves[1:])))
        return (values[:, None] - self.centre) / self.scale

    def decode(self, nodes: Floats) -> Floats:
        if self.levels:
            return np.asarray(np.take(self.levels, (nodes > 0).sum(axis=1)))
        return self.centre + self.scale * nodes[:, 0]


def encode(values: Floats, columns: list[Column]) -> Floats:
    """Steps × nodes for steps × columns."""
    return np.hstack([column.encode(each) for column, each in zip(columns, values.T, strict=True)])


def decode(nodes: Floats, columns: list[Column]) -> Floats:
    parts = np.hsplit(nodes, np.cumsum([len(column.node_names) for column in columns[:-1]], dtype=int))
    return np.column_stack([column.decode(part) for column, part in zip(columns, parts, strict=True)])
