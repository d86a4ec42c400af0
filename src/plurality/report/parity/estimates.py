"""Numbers with 95% intervals, from a set of runs."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

ALPHA = 0.05
FEWEST_SUCCESSES = 5
"""Fewer give a cost no interval: by luck they may all be alike, and show no failure."""


@dataclass(frozen=True)
class Interval:
    """A value and its 95% interval. What the runs cannot tell is NaN, which no comparison passes."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    def inside(self, low: float, high: float) -> bool:
        return low < self.low and self.high < high

    def exp(self) -> "Interval":
        return Interval(*np.exp([self.value, self.low, self.high]).tolist())

    def text(self, style: str) -> str:
        """
        >>> Interval(0.5, 0.25, 0.75).text("{:.0%}")
        '50% (25% to 75%)'
        """
        if math.isnan(self.value):
            return "–"
        value, low, high = (style.format(x).replace("-", "−") for x in (self.value, self.low, self.high))
        return f"{value} ({low} to {high})" if self.bounded else value


@dataclass(frozen=True)
class Estimate:
    """A value whose error follows Student's t. The error is NaN where the runs are too few to tell it."""

    value: float
    error: float
    degrees: float

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference from an independent estimate, with Welch's degrees of freedom."""
        error = math.hypot(self.error, other.error)
        if not error > 0:
            return Estimate(self.value - other.value, math.nan, math.nan)
        degrees = error**4 / (self.error**4 / self.degrees + other.error**4 / other.degrees)
        return Estimate(self.value - other.value, error, degrees)

    @property
    def score(self) -> float:
        return self.value / max(self.error, 1e-9)  # identical runs have no error at all

    @property
    def p_value(self) -> float:
        return float(2 * special.stdtr(self.degrees, -abs(self.score)))

    @property
    def interval(self) -> Interval:
        reach = float(special.stdtrit(self.degrees, 1 - ALPHA / 2)) * self.error
        return Interval(self.value, self.value - reach, self.value + reach)


def share(hits: pd.Series) -> Interval:
    """The share that is true, with Clopper and Pearson's exact interval."""
    if hits.empty:
        return Interval(math.nan)
    return Interval(float(hits.mean()), *stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(1 - ALPHA))


def shares_differ(first: pd.Series, second: pd.Series, alternative: str = "two-sided") -> float:
    """The p-value of Fisher's exact test."""
    table = [[int(hits.sum()), len(hits) - int(hits.sum())] for hits in (first, second)]
    return float(stats.fisher_exact(table, alternative).pvalue)


def log_cost(runs: pd.DataFrame, cost: str = "evaluations") -> Estimate:
    """The logarithm of the cost per success: all that the runs spent, over the number that solved the task.

    This is what one solution costs someone who starts again after each failure. The error is that of a
    ratio of two means, by the delta method.
    """
    spent, solved = runs[cost].to_numpy(float), runs["solved"].to_numpy(float)
    successes = solved.sum()
    if not successes:
        return Estimate(math.nan, math.nan, math.nan)
    value = math.log(spent.sum() / successes)
    if successes < FEWEST_SUCCESSES:
        return Estimate(value, math.nan, math.nan)
    influence = spent / spent.mean() - solved / solved.mean()
    return Estimate(value, float(stats.sem(influence)), successes - 1)


def extreme_means(solutions: pd.DataFrame, measure: str, cell: list[str]) -> tuple[Interval, Interval]:
    """The lowest and the highest of the cells' true means of a positive measure.

    The most extreme of many noisy means overshoots, and a bootstrap would repeat that bias. So the bound
    that faces the other cells is Bonferroni-corrected for their number. The outer one needs no correction.
    """
    cells = solutions.groupby(cell)[measure].agg(["mean", "std", "count"])
    degrees = int(cells["count"].sum()) - len(cells)
    if not degrees:
        return Interval(cells["mean"].min()), Interval(cells["mean"].max())
    # A few solutions say little of their own spread, so no cell counts as steadier than all together.
    variation = (cells["std"] / cells["mean"]).fillna(0)
    pooled = math.sqrt(np.average(variation**2, weights=cells["count"] - 1))
    error = variation.clip(lower=pooled) / np.sqrt(cells["count"])
    outer, inner = (np.exp(special.stdtrit(degrees, 1 - ALPHA / 2 / k) * error) for k in (1, len(cells)))
    mean = cells["mean"]
    return (
        Interval(mean.min(), (mean / outer).min(), (mean * inner).min()),
        Interval(mean.max(), (mean / inner).max(), (mean * outer).max()),
    )
