"""The instrument as a whole: from simulated records to verdicts."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from plurality.report.signalling.claims import answer
from plurality.report.signalling.design import Design
from tests.report import simulated
from tests.report.simulated import FAINT, NONE

FULL = {"seeds": 10, "evaluation": {"games": 320_000}}
BA = "barabasi-albert"
EVALUATION_CLAIMS = {
    "paper-er-beats-random",
    "paper-ws-beats-random",
    "paper-ba-beats-random",
    "paper-topology-matters",
    "paper-ba-highest",
    "paper-ba-fastest",
    "paper-ba-every-centrality",
    "paper-betweenness-widest",
    "paper-centrality-matters",
    "paper-hubs-spread",
}


def claims(study):
    return {each.claim.id: each.claim for each in answer(Design(study))}


def with_verdict(study, *verdicts):
    return {name for name, claim in claims(study).items() if claim.verdict in verdicts}


def ba_gains(reward):
    return lambda population, batches: reward * (population.topology == BA)


def false_alarm_rate(seeds, studies):
    """The share of studies without any effect in which any of the paper's rows claims a difference."""
    noise = simulated.Noise(graph=0.03, cell=0.03, games=False)  # too wide for the margin to hide alarms
    alarms = 0
    for draw in range(studies):
        found = claims(simulated.study(noise=noise, draw=draw, seeds=seeds))
        differences = {found[name].verdict for name in EVALUATION_CLAIMS} & {"supported", "contradicted"}
        alarms += bool(differences) or found["paper-agents-alike"].verdict == "contradicted"
    return alarms / studies


def test_without_an_effect_a_difference_is_rarely_claimed():
    assert false_alarm_rate(seeds=3, studies=300) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [2, 3, 10])
def test_the_false_alarm_rate_over_many_studies(seeds):
    rate = false_alarm_rate(seeds, studies=1500)
    print(f"{seeds} seeds: {rate:.1%}")
    assert 0 < rate <= 0.05


@pytest.mark.parametrize("draw", range(3))
def test_the_papers_whole_story_is_found_when_it_is_planted(draw):
    def story(population, batches):
        ba = 0.05 + 0.06 * (population.centrality == "betweenness")
        return (
            0
            if population.control
            else 0.04 + ba * (population.topology == BA) + 0.02 * (population.centrality == "betweenness")
        )

    assert len(with_verdict(simulated.study(story, draw=draw, **FULL), "supported")) == 12


def test_a_reversed_effect_contradicts():
    assert with_verdict(simulated.study(ba_gains(-0.06), **FULL), "contradicted") == {
        "paper-ba-beats-random",
        "paper-ba-highest",
        "paper-ba-fastest",
        "paper-ba-every-centrality",
        "paper-hubs-spread",
    }


def test_a_significant_but_tiny_effect_is_no_meaningful_difference():
    study = simulated.study(ba_gains(0.006), FAINT, **FULL)
    assert with_verdict(study, "no meaningful difference") == EVALUATION_CLAIMS
    assert claims(study)["paper-ba-beats-random"].p_value < 0.001


def test_early_and_peak_look_at_their_own_batches():
    def head_start(population, batches):
        return 0.05 * (population.topology == BA) * (batches <= 1000)

    found = claims(simulated.study(head_start, FAINT, **FULL))
    assert found["paper-ba-fastest"].estimate == pytest.approx(0.05, abs=0.002)
    assert found["paper-ba-highest"].estimate == pytest.approx(0, abs=0.002)
    assert found["paper-ba-beats-random"].estimate == pytest.approx(0.005, abs=0.002)
    assert "Preview" not in found["paper-ba-fastest"].finding


def test_the_interval_is_over_seeds_and_paired():
    study = simulated.study(ba_gains(0.01))

    def overall(topology, seed):
        cells = [
            p.records["evaluate"]["data"]
            for p in study.populations
            if (p.topology, p.seed) == (topology, seed)
        ]
        return np.mean([np.sum(cell["wins"], axis=1) / 6400 for cell in cells])

    test = stats.ttest_rel(*([overall(name, seed) for seed in range(3)] for name in (BA, "random-pairing")))
    claim = claims(study)["paper-ba-beats-random"]
    assert (claim.low, claim.high) == pytest.approx(tuple(test.confidence_interval()))
    assert claim.finding.startswith("Preview: ")


def test_an_advantage_kept_by_the_hubs_does_not_reach_the_periphery():
    def hubs_only(population, batches):
        if population.topology != BA:
            return 0
        centrality = population.records["graph"]["data"]["centrality"]
        hubs = sorted(range(16), key=lambda agent: (round(centrality[agent], 12), agent))[-4:]
        return 0.15 * np.isin(population.records["evaluate"]["data"]["pairs"], hubs).any(
            axis=1, keepdims=True
        )

    found = claims(simulated.study(hubs_only, FAINT, **FULL))
    assert found["paper-ba-beats-random"].verdict == "supported"
    assert found["paper-hubs-spread"].verdict == "no meaningful difference"


def test_agents_are_compared_over_their_common_batches_among_those_that_played():
    # Agent 0 never plays, 1 ties with 2 for least central, and 15 is the hub. Only first pairings count.
    training = {"pairs": [[1, 3], [15, 2], [15, 4]], "batches": [1, 2], "wins": [[8, 16], [16, 24], [32, 32]]}
    study = simulated.edited(simulated.study(seeds=1), "train", lambda *_: training)
    study = simulated.edited(study, "graph", lambda *_: {"centrality": [0, 1, 1, *range(3, 16)]})
    assert claims(study)["paper-agents-alike"].estimate == pytest.approx((40 - 24) / 64)


def test_one_seed_gives_estimates_but_no_verdict():
    for claim in claims(simulated.study(ba_gains(0.2), seeds=1)).values():
        assert (claim.verdict, claim.low, claim.p_value) == ("inconclusive", None, None)
        assert np.isfinite(claim.estimate)


@pytest.mark.parametrize(("seeds", "verdict"), [(3, "inconclusive"), (10, "no meaningful difference")])
def test_identical_arms_never_differ(seeds, verdict):
    found = claims(simulated.study(noise=NONE, seeds=seeds))
    assert {found[name].verdict for name in EVALUATION_CLAIMS} <= {verdict, "inconclusive"}
    claim = found["paper-ba-beats-random"]
    assert (claim.verdict, claim.p_value, claim.estimate) == (verdict, 1, pytest.approx(0))


@pytest.mark.parametrize(
    ("settings", "untested", "cause"),
    [
        ({"controls": ["random-pairing"]}, "training-helps", "untrained control"),
        (
            {"controls": ["untrained"]},
            "er-beats-random ws-beats-random ba-beats-random hubs-spread",
            "random-pairing",
        ),
        (
            {"centralities": ["degree"]},
            "ba-every-centrality betweenness-widest centrality-matters",
            "pagerank",
        ),
        (
            {"topologies": ["erdos-renyi", BA]},
            "ws-beats-random topology-matters ba-highest ba-fastest ba-every-centrality betweenness-widest",
            "watts-strogatz",
        ),
        ({"agents": 5, "edges": 6}, "hubs-spread", "evaluation pair"),
    ],
)
def test_a_missing_arm_is_named(settings, untested, cause):
    found = [
        claim
        for claim in claims(simulated.study(seeds=2, **settings)).values()
        if claim.verdict == "not tested"
    ]
    assert [claim.id.partition("-")[2] for claim in found] == untested.split()
    assert all(cause in claim.finding and claim.estimate is None for claim in found)


def test_a_seed_that_lacks_a_cell_is_left_out_of_that_cells_claims_only():
    study = simulated.study()
    kept = [p for p in study.populations if (p.topology, p.centrality, p.seed) != (BA, "degree", 1)]
    found = claims(replace(study, populations=kept))
    assert "2 seeds" in found["paper-ba-beats-random"].finding
    assert "3 seeds" in found["paper-er-beats-random"].finding


def test_verdicts_ignore_later_swept_values_extra_arms_and_a_familys_second_graph():
    def elsewhere(population, batches):
        aside = population.extra or population.topology == "second" or population.variant["vocabulary"] == 5
        return 0.2 * bool(aside) * (not population.control)

    study = simulated.study(
        elsewhere,
        NONE,
        seeds=2,
        topologies=[{"name": "first", "family": BA}, {"name": "second", "family": BA}],
        centralities=["degree"],
        sweep={"vocabulary": [20, 5]},
        extra_arms=[{"name": "sharp", "topology": BA, "centrality": "degree", "temperature": 0.1}],
    )
    assert claims(study)["paper-ba-beats-random"].estimate == pytest.approx(0)


def test_each_arm_finds_the_control_of_its_size_and_settings():
    extras = [
        {"name": "proportional", "topology": BA, "centrality": "degree", "sampling": "proportional"},
        {"name": "theirs", "topology": BA, "centrality": "degree", "initialisation": "authors"},
        {"name": "theirs-random", "topology": "random-pairing", "initialisation": "authors"},
        {"name": "alone", "topology": BA, "centrality": "degree", "candidates": 2},
    ]
    design = Design(
        simulated.study(seeds=1, topologies=[BA, "karate-club"], centralities=["degree"], extra_arms=extras)
    )
    controls = {arm.label: design.control(arm) for arm in design.arms if not arm.control}
    assert {label: control and control.label for label, control in controls.items()} == {
        f"{BA} / degree": "random-pairing / agents=16",
        "karate-club / degree": "random-pairing / agents=34",
        f"{BA} / degree / proportional": "random-pairing / agents=16",
        f"{BA} / degree / theirs": "random-pairing / theirs-random / agents=16",
        f"{BA} / degree / alone": None,
    }
