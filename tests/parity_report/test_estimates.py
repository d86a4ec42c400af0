import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from plurality.report.parity.arms import differences
from plurality.report.parity.estimates import Estimate, extreme_means, log_cost, share
from plurality.report.parity.regression import AXES, Grid, rate_slopes
from tests.parity_report.simulation import World


def test_a_share_of_none_has_the_known_exact_bound():
    interval = share(pd.Series([False] * 10))
    assert (interval.value, interval.low, interval.high) == pytest.approx((0, 0, 1 - 0.025 ** (1 / 10)))


def test_unsolved_runs_are_charged_to_the_solved():
    runs = pd.DataFrame({"evaluations": [100, 300, 2000], "solved": [True, True, False]})
    cost = log_cost(runs).interval.exp()
    assert cost.value == pytest.approx(1200)
    assert not cost.bounded
    assert math.isnan(log_cost(runs[2:]).value)


def test_the_error_of_a_cost_is_the_jackknifes():
    runs = World().grid(40, seed=0)
    without = [log_cost(runs.drop(index)).value for index in runs.index]
    assert log_cost(runs).error == pytest.approx(np.std(without) * math.sqrt(len(runs) - 1), rel=0.02)


def test_a_difference_is_welchs():
    first, second = [1.0, 2.5, 4.0, 3.0], [5.0, 9.0, 2.0, 8.0, 7.5, 11.0]
    one, other = (Estimate(np.mean(values), stats.sem(values), len(values) - 1) for values in (first, second))
    assert (one - other).p_value == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)


def test_rate_slopes_maximise_the_poisson_likelihood():
    random = np.random.default_rng(0)
    doublings, exposures = random.normal(size=(12, 2)), random.lognormal(5, 1.5, 12)
    counts = random.poisson(exposures * np.exp(doublings @ [0.9, -0.4] - 1)).astype(float)
    counts[0] = 0

    def loss(weights):
        return -stats.poisson.logpmf(counts, exposures * np.exp(weights[0] + doublings @ weights[1:])).sum()

    best = optimize.minimize(loss, np.zeros(3)).x[1:]
    assert rate_slopes(doublings, counts[None], exposures[None])[0] == pytest.approx(best, abs=1e-3)


def test_slopes_of_success_are_those_of_least_squares_on_the_runs():
    runs = World(success=(0.1, -0.03)).grid(200, seed=0)
    slopes = Grid(runs).success()
    for axis in AXES:  # the grid is balanced, so each slope can be fitted alone
        fit = stats.linregress(np.log2(runs[axis]), runs["solved"])
        assert slopes.of(axis).value == pytest.approx(fit.slope)
        assert slopes.of(axis).error == pytest.approx(fit.stderr, rel=0.15)


def test_a_cell_without_a_solution_counts_as_dear():
    runs = World(solved=1).grid(10, seed=0)
    runs["solved"] &= runs["add_connection"] > 0.01
    assert Grid(runs).cost("generations").of("add_connection").interval.high < 0


@pytest.mark.parametrize("slope", [0, 0.15])
def test_the_intervals_of_the_extreme_means_cover_them(slope):
    world, trials = World(connections=(slope, 0)), 150
    truths = [1 + 25 * math.exp(slope * math.log2(rate / 0.035)) for rate in (0.01, 0.15)]
    misses = np.zeros(2)
    for seed in range(trials):
        ends = extreme_means(world.grid(20, seed).query("solved"), "connections", AXES)
        misses += [not end.low <= truth <= end.high for end, truth in zip(ends, truths, strict=True)]
    assert (misses <= 0.05 * trials).all()


@pytest.mark.parametrize("runs", [6, 25])
def test_equal_arms_are_seldom_called_different(runs):
    arms = [World(solved=0.85).grid(runs, seed, [0.035], [0.015]) for seed in range(400)]
    called = [bool(differences(first, second)) for first, second in zip(arms[::2], arms[1::2], strict=True)]
    assert np.mean(called) <= 0.05


def test_a_better_arm_is_found():
    worse, better = (World(solved=solved).grid(30, 0, [0.035], [0.015]) for solved in (0.3, 0.95))
    assert differences(worse, better) == ["solves more often", "costs less per success"]
    assert differences(better, worse) == ["solves less often", "costs more per success"]
