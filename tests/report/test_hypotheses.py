import numpy as np
import pytest

from plurality.report.signalling.hypotheses import Alike, Contrast, Differ, Exceeds, rule_on
from plurality.report.signalling.statistics import MARGIN, Difference

STANDARD = (np.arange(10) - 4.5) / np.arange(10).std(ddof=1)
"""Ten seeds with mean 0 and standard deviation 1."""

AHEAD, BEHIND, LEVEL, VAGUE = (0.06, 0.01), (-0.06, 0.01), (0, 0.005), (0.01, 0.1)
TINY_LEAD, TINY_LAG = (0.005, 0.001), (-0.005, 0.001)


def contrast(mean, spread):
    return Contrast("a", "b", Difference(mean + spread * STANDARD))


def verdict(hypothesis):
    return rule_on([hypothesis])[0].verdict


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([AHEAD], "supported"),
        ([BEHIND], "contradicted"),
        ([LEVEL], "no meaningful difference"),
        ([TINY_LEAD], "no meaningful difference"),
        ([TINY_LAG], "no meaningful difference"),
        ([VAGUE], "inconclusive"),
        ([AHEAD, AHEAD], "supported"),
        ([AHEAD, VAGUE], "inconclusive"),
        ([AHEAD, BEHIND], "contradicted"),
        ([AHEAD, TINY_LEAD], "no meaningful difference"),
        ([VAGUE, LEVEL], "no meaningful difference"),
        ([TINY_LAG, BEHIND], "contradicted"),
    ],
)
def test_a_claim_needs_all_its_parts(parts, expected):
    assert verdict(Exceeds(*(contrast(*part) for part in parts))) == expected


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (TINY_LEAD, "supported"),
        (AHEAD, "contradicted"),
        (BEHIND, "contradicted"),
        (VAGUE, "inconclusive"),
        ((0.019, 0.01), "inconclusive"),
    ],
)
def test_alike_is_supported_only_by_equivalence(part, expected):
    assert verdict(Alike(contrast(*part))) == expected


@pytest.mark.parametrize(
    ("shift", "spread", "expected"),
    [(0.05, 0.01, "supported"), (0.005, 0.001, "no meaningful difference"), (0.01, 0.1, "inconclusive")],
)
def test_levels_differ(shift, spread, expected):
    noise = np.random.default_rng(0).normal(0, spread, (3, 10))
    [ruling] = rule_on([Differ({"a": noise[0], "b": noise[1] + shift, "c": noise[2] + shift / 2})])
    assert ruling.verdict == expected
    assert ruling.contrast.difference.mean == pytest.approx(
        np.ptp(noise.mean(axis=1) + shift * np.array([0, 1, 0.5]))
    )


def test_holm_withholds_a_verdict_that_one_test_alone_would_give():
    borderline = Exceeds(contrast(0.04, 0.05))
    assert verdict(borderline) == "supported"
    ruling, *_ = rule_on([borderline, *[Exceeds(contrast(*VAGUE))] * 10])
    assert ruling.verdict == "inconclusive"
    assert ruling.p_difference == pytest.approx(11 * borderline.p_values[0])
    assert ruling.seeds_needed > 10


def test_a_significant_difference_inside_the_margin_is_never_support():
    slight = Exceeds(contrast(0.017, 0.004))
    ruling, *_ = rule_on([slight, *[Exceeds(contrast(*VAGUE))] * 10])
    assert ruling.p_difference < 0.05 < ruling.p_equivalence
    assert ruling.verdict == "no meaningful difference"


@pytest.mark.parametrize("truth", [0, 0.012, -0.03])
def test_the_seeds_it_would_take_do_settle_a_claim(truth):
    [ruling] = rule_on([Exceeds(contrast(truth, 0.05))])
    assert ruling.verdict == "inconclusive"

    def share_settled(seeds):
        reruns = np.random.default_rng(0).normal(truth, 0.05, (300, seeds))
        return np.mean(
            [verdict(Exceeds(Contrast("a", "b", Difference(run)))) != "inconclusive" for run in reruns]
        )

    assert share_settled(ruling.seeds_needed // 4) < 0.5 < share_settled(ruling.seeds_needed)


def claims_about(truths, spread):
    runs = np.random.default_rng(0).normal(np.array(truths)[:, None], spread, (2000, len(truths), 10))
    return [Exceeds(*(Contrast("a", "b", Difference(part)) for part in run)) for run in runs]


@pytest.mark.parametrize("truths", [[0] * 6, [0, 0.3, 0.3]])
def test_several_parts_do_not_inflate_false_differences(truths):
    verdicts = [verdict(claim) for claim in claims_about(truths, spread=0.1)]
    assert 0.01 < np.isin(verdicts, ["supported", "contradicted"]).mean() < 0.05


def test_several_parts_do_not_inflate_false_equivalences():
    rate = np.mean([rule_on([claim])[0].p_equivalence < 0.05 for claim in claims_about([MARGIN] * 6, 0.005)])
    assert rate == pytest.approx(0.05, abs=0.015)
