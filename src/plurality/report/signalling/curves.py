"""Learning curves, and the three numbers that sum one up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from plurality.report.signalling.statistics import Floats
from plurality.settings import Json

Integers = NDArray[np.int64]
Statistic = Literal["early", "peak", "overall"]
STATISTICS: tuple[Statistic, ...] = get_args(Statistic)

PREVIEW_BELOW = 2000
"""Batches of evaluation."""


@dataclass(frozen=True)
class Curves:
    """The wins of several pairs, counted over the same stretches of batches."""

    pairs: Integers
    """Pairs × 2."""
    wins: Integers
    """Pairs × entries."""
    batches: Integers
    """Where each entry ends."""
    batch_size: int

    @classmethod
    def of(cls, data: Json) -> Self:
        return cls(
            np.array(data["pairs"]), np.array(data["wins"]), np.array(data["batches"]), data["batch_size"]
        )

    @classmethod
    def pooled(cls, several: Sequence[Self]) -> Self:
        pairs, wins = np.vstack([each.pairs for each in several]), np.vstack([each.wins for each in several])
        return replace(several[0], pairs=pairs, wins=wins)

    @property
    def length(self) -> int:
        return int(self.batches[-1])

    @property
    def games(self) -> Integers:
        return self.batches * self.batch_size

    @property
    def rewards(self) -> Floats:
        """Pairs × entries."""
        return self.wins / np.diff(self.games, prepend=0)

    @property
    def overall(self) -> Floats:
        """Each pair's mean reward."""
        rewards: Floats = self.wins.sum(axis=1) / self.games[-1]
        return rewards

    @property
    def final(self) -> float:
        """Mean reward over the last twentieth of the entries."""
        return float(self.rewards[:, -max(1, len(self.batches) // 20) :].mean())

    @property
    def preview(self) -> bool:
        return self.length < PREVIEW_BELOW

    @property
    def early_batches(self) -> int:
        return max(1, round(0.1 * self.length)) if self.preview else 1000

    @property
    def peak_batches(self) -> int:
        return max(1, round(0.05 * self.length)) if self.preview else 500

    def only(self, pairs: NDArray[np.bool_] | list[int]) -> Self:
        return replace(self, pairs=self.pairs[pairs], wins=self.wins[pairs])

    def merged(self, entries: int) -> Self:
        """With every so many neighbouring entries joined into one."""
        starts = np.arange(0, len(self.batches), entries)
        wins = np.add.reduceat(self.wins, starts, axis=1)
        return replace(self, wins=wins, batches=np.maximum.reduceat(self.batches, starts))

    def score(self, statistic: Statistic) -> float:
        """Of the pairs' mean curve. Wins count as spread evenly over an entry that a window cuts."""
        edges = np.append(0, self.batches)
        won = np.append(0, self.wins.mean(axis=0).cumsum())
        if statistic == "peak":
            width = self.peak_batches
            # The best window starts or ends where an entry does.
            starts = np.concatenate([edges, edges - width]).clip(0, self.length - width)
        else:
            width = self.early_batches if statistic == "early" else self.length
            starts = np.array([0])
        in_window = np.interp(starts + width, edges, won) - np.interp(starts, edges, won)
        return float(in_window.max() / (width * self.batch_size))
