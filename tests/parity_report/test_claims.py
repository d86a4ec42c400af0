import math

import numpy as np
import pandas as pd
import pytest

from plurality.report.parity import regression
from plurality.report.parity.claims import CLAIMS, judge
from tests.parity_report.simulation import World

TRENDS = [
    "connections-matter-more",
    "fewer-generations",
    "shorter-runtime",
    "disabled-follow-nodes",
    "nodes-follow-rate",
]
AS_THE_POST_SAYS = World(
    success=(0.13, 0),
    effort=(-0.2, -0.3),
    connections=(0.13, 0.13),
    disabled=(0.05, 0.4),
    nodes=(0, 0.3),
    mean_connections=22,
    back_links={1: 0.1, 2: 0.8, 3: 0.1},
)
THE_OPPOSITE = World(
    success=(0, 0.13),
    effort=(0.3, 0),
    disabled=(0.4, 0.05),
    nodes=(0, -0.3),
    mean_connections=80,
    back_links={2: 0.2, 3: 0.8},
)


def claim(name, runs):
    return judge(next(post for post in CLAIMS if post.id == f"post-{name}"), runs).claim


def verdicts(runs, names=TRENDS):
    return {claim(name, runs).verdict for name in names}


def with_experiment(runs, name, world, count=20):
    more = world.grid(count, 1, [0.15], [0.05])
    more = more.assign(experiment=name, scored="final" if name == "final-bit" else "every")
    return pd.concat([runs, more], ignore_index=True)


def false_findings(world, runs, trials, names=TRENDS):
    """The share of simulated studies in which any of the claims is supported or contradicted."""
    studies = (verdicts(world.grid(runs, seed), names) for seed in range(trials))
    return np.mean([bool(found & {"supported", "contradicted"}) for found in studies])


def test_no_effect_is_claimed_at_most_one_time_in_twenty(monkeypatch):
    monkeypatch.setattr(regression, "RESAMPLES", 300)
    assert false_findings(World(), runs=10, trials=300) <= 0.05


def test_equal_effects_give_neither_probability_the_lead(monkeypatch):
    monkeypatch.setattr(regression, "RESAMPLES", 300)
    world = World(solved=0.5, success=(0.1, -0.1), disabled=(0.3, 0.3))
    assert false_findings(world, 10, 150, ["connections-matter-more", "disabled-follow-nodes"]) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("solved", "runs"), [(0.15, 10), (0.97, 10), (0.8, 2), (0.6, 50)])
def test_false_findings_stay_rare_at_the_extremes(solved, runs):
    assert false_findings(World(solved=solved), runs, trials=600) <= 0.05


def test_planted_effects_are_supported():
    runs = AS_THE_POST_SAYS.grid(500, seed=0)
    runs = with_experiment(runs, "feed-forward", World(solved=0))
    runs = with_experiment(runs, "final-bit", World(solved=1, back_links={1: 0.95, 2: 0.05}))
    assert [judge(post, runs).claim.verdict for post in CLAIMS] == ["supported"] * 8
    nodes = claim("nodes-follow-rate", runs)
    assert nodes.estimate == pytest.approx(100 * math.expm1(0.3), abs=5)
    assert 0 < nodes.low < nodes.estimate < nodes.high


def test_planted_trends_are_usually_found_at_fifty_runs_a_cell():
    found = [verdicts(AS_THE_POST_SAYS.grid(50, seed)) == {"supported"} for seed in range(10)]
    assert np.mean(found) >= 0.8


def test_opposite_effects_are_contradicted():
    runs = with_experiment(THE_OPPOSITE.grid(60, seed=0), "feed-forward", World(solved=0.3))
    assert [judge(post, runs).claim.verdict for post in CLAIMS] == ["contradicted"] * 8


def test_a_real_but_tiny_effect_is_not_meaningful():
    nodes = claim("nodes-follow-rate", World(nodes=(0, 0.03)).grid(2000, seed=0))
    assert nodes.p_value < 0.05
    assert nodes.verdict == "no meaningful difference"


def test_a_claim_of_two_trends_needs_both():
    generations = claim("fewer-generations", World(effort=(-0.5, 0)).grid(2000, seed=0))
    assert generations.verdict == "no meaningful difference"
    assert abs(generations.estimate) < 5


def test_the_runs_that_an_inconclusive_row_asks_for_settle_it():
    world = World(nodes=(0, 0.1))
    rows = (claim("nodes-follow-rate", world.grid(10, seed)) for seed in range(60))
    needed = int(np.median([row.seeds_needed for row in rows if abs(row.estimate - 9.5) < 2]))
    settled = [claim("nodes-follow-rate", world.grid(needed, seed)) for seed in range(40)]
    assert 0.6 <= np.mean([row.verdict == "supported" for row in settled]) < 1


def test_solving_every_run_of_a_few_is_not_proof_of_no_difference():
    success = claim("connections-matter-more", World(solved=1).grid(3, seed=0))
    assert success.verdict == "inconclusive"
    assert success.low < -2.5 < 2.5 < success.high


def test_one_run_a_cell_gives_an_estimate_without_an_interval():
    runs = World(solved=1).grid(1, 0, [0.01, 0.02, 0.04, 0.08], [0.01, 0.02, 0.04])
    for name in [*TRENDS, "connection-range"]:
        row = claim(name, runs)
        assert (row.verdict, row.low, row.high, row.seeds_needed) == ("inconclusive", None, None, 2)
        assert math.isfinite(row.estimate)


def test_an_axis_with_one_value_leaves_only_its_claims_untested():
    runs = AS_THE_POST_SAYS.grid(50, 0, add_node=[0.015])
    assert claim("shorter-runtime", runs).verdict == "supported"
    assert verdicts(runs, set(TRENDS) - {"shorter-runtime"}) == {"not tested"}
    assert "two positive values of add-node" in claim("nodes-follow-rate", runs).finding


def test_a_probability_of_zero_stays_out_of_the_regression():
    runs = World().grid(10, 0, add_node=[0, 0.015, 0.05])
    assert claim("nodes-follow-rate", runs) == claim("nodes-follow-rate", runs.query("add_node > 0"))


def test_solutions_on_a_diagonal_cannot_tell_the_probabilities_apart():
    runs = World(solved=1).grid(20, 0, [0.01, 0.04], [0.01, 0.04])
    runs["solved"] = runs["add_connection"] == runs["add_node"]
    assert verdicts(runs, ["nodes-follow-rate", "disabled-follow-nodes"]) == {"not tested"}


def test_failing_feed_forward_runs_show_nothing_if_the_recurrent_fail_too():
    runs = with_experiment(World(solved=0).grid(10, seed=0), "feed-forward", World(solved=0))
    first, *others = (judge(post, runs).claim for post in CLAIMS)
    assert first.verdict == "inconclusive"
    assert {(row.verdict, row.estimate) for row in others} == {("not tested", None)}


def test_half_of_the_back_link_claim_cannot_support_it():
    assert claim("back-links", AS_THE_POST_SAYS.grid(50, seed=0)).verdict == "not tested"


def test_the_order_of_the_runs_does_not_matter():
    runs = World().grid(10, seed=0)
    for name in TRENDS:
        assert claim(name, runs.sample(frac=1, random_state=0)) == claim(name, runs)
