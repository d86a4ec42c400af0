"""What a doubling of each mutation probability does across the grid, with a bootstrap over runs."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from plurality.report.parity.estimates import Estimate
from plurality.report.parts import UntestableError

Array = NDArray[np.float64]

AXES = ["add_connection", "add_node"]
RESAMPLES = 2000
SEED = 0
FEWEST_SOLVED = 10
"""With fewer solved runs than this, a bootstrap understates the error of costs and sizes."""
SOLVED_PER_DEGREE = 4
"""Costs and sizes are skewed, so an error is less certain than the count of solved runs suggests."""
RIDGE = 0.1
"""Keeps a slope finite when all successes lie on one edge of the grid. One solved run outweighs it."""


@dataclass(frozen=True)
class Slopes:
    """The change of one response per doubling of each probability."""

    fitted: dict[str, float]
    resampled: dict[str, Array]
    """NaN where the runs are too few for a bootstrap."""
    degrees: float

    def of(self, axis: str) -> Estimate:
        if axis not in self.fitted:
            raise UntestableError(f"The grid has fewer than two positive values of {axis.replace('_', '-')}.")
        return Estimate(self.fitted[axis], float(self.resampled[axis].std(ddof=1)), self.degrees)

    def lead(self, axis: str, other: str) -> Estimate:
        """How much steeper one slope is than the other, whatever their signs.

        One is the steeper exactly when their sum and their difference have the same sign. Taking the larger
        error of the two tests both at once, and stays valid at zero, where a bootstrap of |slope| does not.
        """
        value = abs(self.of(axis).value) - abs(self.of(other).value)
        errors = [(self.resampled[axis] + sign * self.resampled[other]).std(ddof=1) for sign in (1, -1)]
        return Estimate(value, float(np.max(errors)), self.degrees)


def rate_slopes(doublings: Array, counts: Array, exposures: Array) -> Array:
    """Slopes of log(count / exposure) by Poisson regression, for many data sets at once.

    Unlike least squares on the logarithms, this takes a cell without a success as the evidence that it is.
    The intercept is profiled out: it only makes the expected counts add up to the observed ones.
    """
    total = counts.sum(axis=1, keepdims=True)  # counts and exposures: data sets × cells
    slopes = np.zeros((len(counts), doublings.shape[1]))  # data sets × axes
    products = doublings[:, :, None] * doublings[:, None, :]
    for _ in range(50):
        weights = (exposures + 1e-12) * np.exp(slopes @ doublings.T)
        weights /= weights.sum(axis=1, keepdims=True)
        mean = weights @ doublings
        covariance = np.tensordot(weights, products, 1) - mean[:, :, None] * mean[:, None, :]
        gradient = counts @ doublings - total * mean - RIDGE * slopes
        curvature = total[:, :, None] * covariance + RIDGE * np.eye(doublings.shape[1])
        step = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        length = np.abs(step).max(axis=1, keepdims=True)
        slopes += step / (1 + length)  # damped, since Newton's method can overshoot from afar
        if length.max() < 1e-6:
            break
    return slopes


class Grid:
    """The grid's runs, resampled within each cell. A probability of 0 has no logarithm, and is left out."""

    def __init__(self, runs: pd.DataFrame) -> None:
        self.runs = runs[(runs[AXES] > 0).all(axis=1)].sort_values([*AXES, "run"])
        self.axes = [axis for axis in AXES if self.runs[axis].nunique() > 1]
        sizes = self.runs.groupby(AXES).size()
        self.sizes = sizes.to_numpy()
        self.doublings = np.log2(sizes.index.to_frame()[self.axes].to_numpy(float))  # cells × axes
        self.solved = self.runs["solved"].to_numpy(float)
        self.replicated = bool((self.sizes > 1).all())

    def success(self) -> Slopes:
        """Least-squares slopes of the share solved."""
        self._require_solutions()
        successes = self._totals(self.solved)[0]
        # Half a success and half a failure more, or a cell that solved all of a few runs would look certain.
        smoothed = (successes + 0.5) / (self.sizes + 1)
        draws = np.maximum(self.sizes - 1, 1)
        resampled = np.random.default_rng(SEED).binomial(draws, smoothed, (RESAMPLES, len(draws))) / draws
        shares = np.vstack([successes / self.sizes, resampled])
        return self._slopes(shares @ np.linalg.pinv(self.doublings - self.doublings.mean(axis=0)).T)

    def cost(self, measure: str) -> Slopes:
        """Slopes of the logarithm of the cost per success. An unsolved run adds its cost, and no success."""
        self._require_solutions()
        spent = self._totals(self.runs[measure].to_numpy(float))
        return self._slopes(-rate_slopes(self.doublings, self._totals(self.solved), spent))

    def size(self, measure: str) -> Slopes:
        """Slopes of the logarithm of a measure's mean over the solutions."""
        self._require_solutions()
        solutions = self._totals(self.solved)
        occupied = self.doublings[solutions[0] > 0]
        if np.linalg.matrix_rank(occupied - occupied[0]) < len(self.axes):
            raise UntestableError(
                "Too few cells of the grid hold a solution to tell the probabilities apart."
            )
        totals = self._totals(self.solved * self.runs[measure].to_numpy(float))
        return self._slopes(rate_slopes(self.doublings, totals, solutions))

    def _require_solutions(self) -> None:
        if not self.axes:
            raise UntestableError("The study has no grid with two positive values of a probability.")
        if not self.solved.any():
            raise UntestableError("No run of the grid solved the task.")

    def _totals(self, values: Array) -> Array:
        """Each cell's total: as observed in the first row, then resampled. Every call draws the same runs.

        Drawing one run fewer than a cell holds undoes the bootstrap's bias towards small errors (Rao and Wu).
        """
        random = np.random.default_rng(SEED)
        columns = []
        for cell in np.split(values, np.cumsum(self.sizes)[:-1]):
            drawn = random.choice(cell, (RESAMPLES, max(len(cell) - 1, 1)))
            columns.append(np.append(cell.sum(), drawn.mean(axis=1) * len(cell)))
        return np.column_stack(columns)

    def _slopes(self, rows: Array) -> Slopes:
        solved = int(self.solved.sum())
        enough = self.replicated and solved >= FEWEST_SOLVED
        resampled = rows[1:] if enough else np.full_like(rows[1:], math.nan)
        degrees = min(len(self.runs) - len(self.sizes), solved / SOLVED_PER_DEGREE)
        return Slopes(
            dict(zip(self.axes, rows[0].tolist(), strict=True)),
            dict(zip(self.axes, resampled.T, strict=True)),
            degrees,
        )
