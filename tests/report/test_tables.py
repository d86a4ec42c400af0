"""The tables and the checks beside the verdicts, against the records they come from."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from plurality.report.signalling import checks, comparisons, tables
from plurality.report.signalling.design import Design
from plurality.report.signalling.methods import methods, scope
from tests.report import simulated

BA = "barabasi-albert"


@pytest.fixture(scope="module")
def study():
    return simulated.study(
        centralities=["degree", "betweenness"], sweep={"edges": [20, 32]}, evaluation={"pairs": 8}
    )


@pytest.fixture(scope="module")
def made(study):
    return tables.tables(Design(study))


@pytest.fixture(scope="module")
def cell(study, made):
    """One population's records, and its rows of every table."""
    labels = ("erdos-renyi", "degree", 1, {"edges": 20})
    population = next(p for p in study.populations if (p.topology, p.centrality, p.seed, p.variant) == labels)
    query = "topology == 'erdos-renyi' and centrality == 'degree' and seed == 1 and edges == 20"
    rows = {name: table.query(query) for name, table in made.items() if "centrality" in table}
    return {stage: record["data"] for stage, record in population.records.items()}, rows


@pytest.mark.parametrize(("table", "stage"), [("evaluation", "evaluate"), ("training", "train")])
def test_curves_add_up_to_the_recorded_wins(cell, table, stage):
    data, rows = cell
    for pair, curve in rows[table].groupby("pair"):
        wins = curve["reward"] @ np.diff(curve["games"], prepend=0)
        assert (curve["games"].iloc[-1], wins) == (
            6400,
            pytest.approx(sum(data[stage]["wins"][pair]), abs=0.5),
        )
    assert rows[table]["pair"].nunique() == len(data[stage]["pairs"])


def test_a_long_table_is_merged_without_losing_a_game(study, made, monkeypatch):
    monkeypatch.setattr(tables, "MOST_EVALUATION_ROWS", len(made["evaluation"]) // 4)
    merged = tables.tables(Design(study))["evaluation"]
    assert len(merged) == len(made["evaluation"]) // 4
    assert merged["reward"].mean() == pytest.approx(made["evaluation"]["reward"].mean(), abs=1e-4)


def test_distances_meetings_and_games_follow_the_graph_and_the_schedule(cell):
    data, rows = cell
    graph = nx.Graph(edge[:2] for edge in data["graph"]["edges"])
    distances = dict(nx.all_pairs_shortest_path_length(graph))
    schedule = [set(pair) for pair in data["graph"]["schedule"]]
    games = [6400 * sum(agent in pair for pair in schedule) for agent in range(16)]
    assert list(rows["agents"]["games"]) == games
    for row in rows["pairs"].fillna({"distance": -1}).itertuples():
        assert row.distance == distances.get(row.first, {}).get(row.second, -1)
        assert row.meetings == schedule.count({row.first, row.second})
        assert (row.first_games, row.second_games) == (games[row.first], games[row.second])
    crossplay = rows["crossplay"].pivot(index="sender", columns="receiver", values="success")
    assert crossplay.to_numpy().tolist() == data["language"]["success"]


def test_a_graph_has_one_row_and_keeps_its_real_edge_count_beside_the_setting(made):
    graphs = made["graphs"]
    assert list(graphs) == [
        "topology",
        "seed",
        "nodes",
        "edges",
        "clustering",
        "path_length",
        "edges_setting",
    ]
    assert len(graphs) == 3 * 3 * 2
    assert set(graphs.query(f"topology == '{BA}' and edges_setting == 32")["edges"]) == {28}


def test_the_mean_curve_leaves_the_untrained_out(made):
    curves, evaluation = made["curves"], made["evaluation"]
    expected = evaluation.query("topology != 'untrained'").groupby("games")["reward"].mean()
    assert list(curves["games"]) == list(expected.index)
    assert list(curves["mean"]) == pytest.approx(list(expected), abs=2e-4)


def test_every_two_arms_are_compared_by_seed(study, made):
    table = comparisons.table(comparisons.between_all(Design(study))).set_index(
        ["arm", "against", "statistic"]
    )
    assert len(table) == 3 * (16 * 15 // 2)
    scores = made["scores"].query(f"topology == '{BA}' and centrality == 'degree'")
    test = stats.ttest_rel(*(scores.query(f"edges == {edges}")["peak"] for edges in (20, 32)))
    row = table.loc[f"{BA} / degree / edges=20", f"{BA} / degree / edges=32", "peak"]
    assert (row["low"], row["high"]) == pytest.approx(tuple(test.confidence_interval()), abs=1e-5)
    assert row["p_value"] >= test.pvalue


def test_sampling_shifts_are_total_variations():
    chances = {"degree": [0.4, 0.2, 0.2, 0.2], "betweenness": [0.7, 0.1, 0.1, 0.1]}
    study = simulated.study(seeds=1, topologies=["star"], centralities=list(chances), controls=[], agents=4)
    study = simulated.edited(study, "graph", lambda each, _: {"probabilities": chances[each.centrality]})
    shifts = checks.sampling_shifts(Design(study))
    assert list(shifts["From uniform"]) == pytest.approx([0.15, 0.45])
    assert shifts["From betweenness"][0] == shifts["From degree"][1] == pytest.approx(0.3)


def test_the_partners_of_the_least_and_most_central_agents_are_reported():
    study = simulated.study(seeds=1, topologies=[BA], centralities=["degree"], controls=[], pairings=6)
    pairs = [[15, 3], [3, 4], [4, 15], [3, 1], [1, 15], [15, 3]]
    study = simulated.edited(study, "graph", lambda *_: {"centrality": list(range(16))})
    study = simulated.edited(study, "train", lambda *_: {"pairs": pairs})
    # Agent 1 meets partners with 2 and 2 pairings behind them; agent 15's first two have 0 and 1.
    (sentence,) = checks.partner_sentence(Design(study))
    assert "already played 2.0 pairings on average, and its most central agent 0.5." in sentence
    assert checks.partner_sentence(Design(simulated.study(seeds=1, topologies=["star"]))) == []


@pytest.mark.parametrize(
    ("on_gpu", "expected"),
    [
        (lambda each: False, "same device and precision"),
        (lambda each: each.seed == 1, "Each seed kept to one"),
        (lambda each: each.seed == 1 and each.topology == BA, "mixed within seed 1,"),
    ],
)
def test_mixed_hardware_is_reported(study, on_gpu, expected):
    def device(population, _):
        return {"device": "cuda"} if on_gpu(population) else {}

    for stage in ("train", "evaluate"):
        study = simulated.edited(study, stage, device, field="provenance")
    assert expected in checks.hardware(Design(study))


def test_the_words_follow_the_settings():
    design = Design(
        simulated.study(seeds=2, vocabulary=7, sampling="proportional", topologies=["karate-club"])
    )
    for phrase in (
        "vocabulary of 7",
        "in proportion to",
        "Populations of 34 agents",
        "batches 1–20",
        "n = 2",
    ):
        assert phrase in methods(design)
    for phrase in (
        "6,400 games a pairing (paper: 1,024,000)",
        "a smaller encoder",
        "vocabulary 7",
        "preview",
    ):
        assert phrase in scope(design)
    assert "candidates" not in scope(design)
