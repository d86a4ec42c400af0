"""Paired tests over seeds. docs/claims.md explains the choices."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

ALPHA = 0.05
MARGIN = 0.02
"""A smaller difference in reward is of no interest."""
POWER = 0.8
MOST_SEEDS = 10_000
ROUNDING = 1e-12


class Difference:
    """A paired difference, one value a seed. A seed that lacks either side is NaN, and is left out."""

    def __init__(self, by_seed: Floats) -> None:
        self.values = by_seed[~np.isnan(by_seed)]
        self.seeds = len(self.values)
        self.mean = float(self.values.mean()) if self.seeds else math.nan
        self.spread = float(self.values.std(ddof=1)) if self.seeds > 1 else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Student's 95% interval. NaN for one seed."""
        reach = special.stdtrit(self.seeds - 1, 1 - ALPHA / 2) * self.spread / math.sqrt(self.seeds)
        return self.mean - float(reach), self.mean + float(reach)

    @property
    def p_nonzero(self) -> float:
        return min(1.0, 2 * self._p_clears(abs(self.mean)))

    @property
    def p_inside(self) -> float:
        """Two one-sided tests that the difference lies within the margin. The nearer edge decides."""
        return self._p_clears(MARGIN - abs(self.mean))

    @property
    def p_outside(self) -> float:
        return min(1.0, 2 * self._p_clears(abs(self.mean) - MARGIN))

    @property
    def small(self) -> bool:
        return self.p_inside < ALPHA

    def _p_clears(self, gap: float) -> float:
        """One-sided p-value for a mean that lies `gap` beyond the bound of the null hypothesis."""
        if self.seeds < 2:
            return 1.0
        if self.spread < ROUNDING:  # t is undefined when all seeds agree, but the sign test is not
            return 0.5**self.seeds if gap > ROUNDING else 1.0
        return float(special.stdtr(self.seeds - 1, -gap * math.sqrt(self.seeds) / self.spread))

    def seeds_to_clear(self, gap: float, level: float) -> float:
        """Seeds at which a one-sided test at `level` would probably show `gap`, given this spread."""
        if gap <= ROUNDING or self.seeds < 2:
            return math.inf
        if self.spread < ROUNDING:
            return math.ceil(-math.log2(level))
        seeds = bisect_left(
            range(MOST_SEEDS + 1), True, lo=2, key=lambda n: self._detectable(n, level) <= gap
        )
        return seeds if seeds <= MOST_SEEDS else math.inf

    def _detectable(self, seeds: int, level: float) -> float:
        quantiles = special.stdtrit(seeds - 1, 1 - level) + special.stdtrit(seeds - 1, POWER)
        return float(quantiles) * self.spread / math.sqrt(seeds)


def mean_of_known(values: Floats) -> Floats:
    """The mean along the first axis of all that is not NaN, and NaN where nothing is known."""
    with np.errstate(invalid="ignore"):
        means: Floats = np.nansum(values, axis=0) / np.sum(~np.isnan(values), axis=0)
    return means


def repeated_measures(levels: Floats) -> float:
    """The p-value of a one-way repeated-measures ANOVA on seeds × levels, after Greenhouse and Geisser.

    Their correction is needed because arms that share a graph vary together more than others do.
    """
    levels = levels[~np.isnan(levels).any(axis=1)]
    seeds, count = levels.shape
    if seeds < 2:
        return 1.0
    within_seed = levels - levels.mean(axis=1, keepdims=True)
    effects = within_seed.mean(axis=0)
    residuals = within_seed - effects
    if np.abs(residuals).max() < ROUNDING:
        return Difference(levels[:, effects.argmax()] - levels[:, effects.argmin()]).p_nonzero
    scatter = residuals.T @ residuals
    ratio = seeds * (seeds - 1) * np.sum(effects**2) / np.trace(scatter)
    freedom = min(count - 1, np.trace(scatter) ** 2 / np.sum(scatter**2))
    return float(special.fdtrc(freedom, freedom * (seeds - 1), ratio))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(1.0, float(value)) for value in adjusted]
