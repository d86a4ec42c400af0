import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from plurality.report.signalling.curves import Curves
from plurality.report.signalling.statistics import MARGIN, Difference, holm, repeated_measures


@pytest.mark.parametrize("seeds", [2, 3, 10])
@pytest.mark.parametrize("shift", [-0.05, -0.01, 0.004, 0.03])
def test_a_difference_agrees_with_scipys_t_tests(seeds, shift):
    first, second = np.random.default_rng(seeds).normal(0.6, 0.01, (2, seeds))
    first += shift
    difference = Difference(first - second)
    paired = stats.ttest_rel(first, second)
    above = stats.ttest_1samp(first - second, -MARGIN, alternative="greater").pvalue
    below = stats.ttest_1samp(first - second, MARGIN, alternative="less").pvalue
    assert difference.interval == pytest.approx(tuple(paired.confidence_interval()))
    assert difference.p_nonzero == pytest.approx(paired.pvalue)
    assert difference.p_inside == pytest.approx(max(above, below))
    assert difference.p_outside == pytest.approx(min(1, 2 * (1 - max(above, below))))


def test_a_seed_that_lacks_one_side_is_left_out():
    difference = Difference(np.array([0.1, np.nan, 0.3]))
    assert (difference.seeds, difference.mean) == (2, pytest.approx(0.2))


def test_two_seeds_that_agree_by_luck_prove_nothing():
    assert Difference(np.array([0.1, 0.1])).p_nonzero == stats.binomtest(2, 2).pvalue
    assert Difference(np.full(10, 0.1)).p_nonzero == pytest.approx(stats.binomtest(10, 10).pvalue)
    assert Difference(np.zeros(10)).p_nonzero == 1


def test_seeds_needed_gives_the_stated_power():
    difference = Difference(np.array([-0.01, 0.01, 0.03]))
    seeds = difference.seeds_to_clear(0.01, level=0.025)

    def power(seeds):
        return stats.nct.sf(stats.t.isf(0.025, seeds - 1), seeds - 1, 0.5 * math.sqrt(seeds))

    assert seeds == 34  # Cohen's table, for d = 0.5
    assert power(seeds - 1) < 0.8 <= power(seeds)


def test_repeated_measures_of_two_levels_is_the_paired_t_test():
    levels = np.random.default_rng(0).normal(size=(6, 2))
    assert repeated_measures(levels) == pytest.approx(stats.ttest_rel(*levels.T).pvalue)


def test_repeated_measures_agrees_with_the_textbook_sums_of_squares():
    generator = np.random.default_rng(1)
    levels = generator.normal([0, 0.5, 1], [0.2, 0.2, 1], (8, 3)) + generator.normal(size=(8, 1))
    grand = levels.mean()
    between = 8 * np.sum((levels.mean(axis=0) - grand) ** 2)
    error = np.sum((levels - grand) ** 2) - between - 3 * np.sum((levels.mean(axis=1) - grand) ** 2)
    orthonormal = np.array([[1, -1, 0], [1, 1, -2]]) / np.sqrt([[2], [6]])
    eigenvalues = np.linalg.eigvalsh(np.cov(orthonormal @ levels.T))
    epsilon = eigenvalues.sum() ** 2 / (2 * np.sum(eigenvalues**2))
    assert epsilon < 0.7
    assert repeated_measures(levels) == pytest.approx(
        stats.f.sf(7 * between / error, 2 * epsilon, 14 * epsilon)
    )


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.floats(0, 0.2), max_size=8), st.floats(0.001, 0.5))
def test_holm_rejects_what_the_step_down_procedure_does(p_values, level):
    rejected = []
    for rank, p_value in enumerate(sorted(p_values)):
        if p_value * (len(p_values) - rank) >= level:
            break
        rejected.append(p_value)
    assert (
        sorted(p for p, adjusted in zip(p_values, holm(p_values), strict=True) if adjusted < level)
        == rejected
    )


@pytest.mark.parametrize(
    ("batches", "early", "window"),
    [(10_000, 1000, 500), (2000, 1000, 500), (1999, 200, 100), (200, 20, 10), (3, 1, 1)],
)
@pytest.mark.parametrize("entries", [7, 100])
def test_scores_equal_those_of_the_curve_batch_by_batch(batches, early, window, entries):
    ends = np.unique(np.ceil(np.linspace(0, batches, entries + 1)))[1:].astype(int)
    lengths = np.diff(ends, prepend=0)
    wins_a_batch = np.random.default_rng(0).integers(33, size=(3, len(ends)))
    curves = Curves(np.zeros((3, 2), dtype=int), wins_a_batch * lengths, ends, batch_size=32)
    rewards = wins_a_batch.mean(axis=0).repeat(lengths) / 32
    assert curves.score("overall") == pytest.approx(rewards.mean())
    assert curves.score("early") == pytest.approx(rewards[:early].mean())
    assert curves.score("peak") == pytest.approx(
        np.convolve(rewards, np.ones(window) / window, "valid").max()
    )
    assert curves.merged(3).overall == pytest.approx(curves.overall)
