import subprocess
import sys
from collections import Counter
from contextlib import suppress
from itertools import product
from typing import get_args

import networkx as nx
import numpy as np
import pytest
from pydantic import ValidationError
from scipy import special, stats

from plurality.graphs.centrality import centralities
from plurality.graphs.networks import family_graph, society_of
from plurality.graphs.schedule import build_society
from plurality.graphs.settings import Centrality, GraphSettings, Topology, graph_recipe
from plurality.graphs.sizing import FAMILIES
from plurality.settings import InputError
from plurality.stages import graph as graph_stage
from tests.inputs.cells import run_stage, stored

PAPER = ["erdos-renyi", "watts-strogatz", "barabasi-albert"]
BLOCKS = {"family": "stochastic-block", "blocks": [8, 8], "within": 0.5}


def recipe_of(topology, centrality="degree", seed=0, rewired=False, **settings):
    topology = topology and Topology.model_validate(topology)
    return graph_recipe(topology, centrality, GraphSettings(**settings), seed, rewired)


def edges_of(topology, **options):
    return {(a, b) for a, b, _ in build_society(recipe_of(topology, **options)).edges}


def degrees(edges):
    return Counter(agent for edge in edges for agent in edge)


def test_the_papers_formulas_give_30_32_and_28_edges():
    er, ws, ba = ([family_graph(family, 16, 32, seed) for seed in range(300)] for family in PAPER)
    assert np.mean([graph.size() for graph in er]) == pytest.approx(30, abs=0.8)
    assert {(graph.size(), nx.is_connected(graph)) for graph in ws} == {(32, True)}
    assert {graph.size() for graph in ba} == {28}


@pytest.mark.parametrize("family", PAPER)
@pytest.mark.parametrize("edges", [16, 23, 32, 47, 64])
def test_exact_edge_counts(family, edges):
    assert {len(edges_of(family, seed=seed, edges=edges, edge_count="exact")) for seed in range(5)} == {edges}


@pytest.mark.parametrize(
    ("topology", "degree_counts"),
    [
        ("complete", {15: 16}),
        ("ring", {2: 16}),
        ({"name": "ring", "degree": 6}, {6: 16}),
        ("star", {15: 1, 1: 15}),
        ("lattice", {2: 4, 3: 8, 4: 4}),
        ({"family": "lattice", "rows": 2}, {2: 4, 3: 12}),
        ({"family": "lattice", "periodic": True}, {4: 16}),
        ("random-regular", {4: 16}),
        ({"family": "random-regular", "degree": 14}, {14: 16}),
        ({"family": "watts-strogatz", "rewiring": 0, "edges": 48}, {6: 16}),
        ({**BLOCKS, "blocks": [3, 4], "within": 1, "between": 0}, {2: 3, 3: 4}),
    ],
)
def test_families(topology, degree_counts):
    assert Counter(degrees(edges_of(topology)).values()) == degree_counts


def test_karate_club():
    society = build_society(recipe_of("karate-club", pairings={"per_agent": 2}))
    assert (len(society.names), len(society.edges), len(society.schedule)) == (34, 78, 68)
    assert Counter(society.communities) == {0: 17, 1: 17}
    assert society.clustering == pytest.approx(0.5706, abs=1e-4)
    assert society.path_length == pytest.approx(2.4082, abs=1e-4)


def test_whatever_the_planner_accepts_can_be_built():
    built = 0
    for family, agents, edges, rule in product(FAMILIES, range(2, 8), range(1, 23, 2), ["formula", "exact"]):
        recipe = None
        with suppress(InputError):
            recipe = recipe_of(family, "uniform", agents=agents, edges=edges, edge_count=rule, pairings=2)
        if recipe and family != "karate-club":
            society = build_society(recipe)
            ties = {(a, b) for a, b, _ in society.edges}
            assert len(society.names) == agents
            assert all(a < b < agents for a, b in ties)
            assert all(tuple(sorted(pair)) in ties for pair in society.schedule)
            built += 1
    assert built > 400


def test_bridges_join_the_same_communities():
    none, one, eight = (edges_of({**BLOCKS, "bridges": bridges}) for bridges in (0, 1, 8))
    assert none < one < eight
    assert [sum(a < 8 <= b for a, b in edges) for edges in (none, one, eight)] == [0, 1, 8]
    assert len(eight - none) == 8


def test_a_seed_gives_one_graph_under_every_centrality():
    graphs = [edges_of("barabasi-albert", centrality=centrality) for centrality in get_args(Centrality)]
    assert all(graph == graphs[0] for graph in graphs)
    assert edges_of("barabasi-albert", seed=1) != graphs[0]


def test_rewiring_keeps_each_degree():
    club, rewired = edges_of("karate-club"), edges_of("karate-club", rewired=True)
    assert degrees(club) == degrees(rewired)
    assert len(club & rewired) < len(club) / 2
    assert edges_of("star", rewired=True) == edges_of("star")


def test_centralities_of_a_star():
    star = nx.star_graph(4)
    hub_rank = (0.03 + 0.85 * 0.12) / (1 - 0.85**2)
    expected = {
        "degree": (1, 1 / 4),
        "betweenness": (1, 0),
        "closeness": (1, 4 / 7),
        "pagerank": (hub_rank, (1 - hub_rank) / 4),
        "eigenvector": (0.5**0.5, 0.125**0.5),
        "uniform": (0.2, 0.2),
    }
    for centrality, (hub, leaf) in expected.items():
        assert centralities(star, centrality) == pytest.approx([hub] + [leaf] * 4)


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.disjoint_union(*[nx.star_graph(3)] * 2)])
def test_eigenvector_centrality_equals_networkx(graph):
    expected = nx.eigenvector_centrality(graph, tol=1e-12, max_iter=10_000)
    assert centralities(graph, "eigenvector") == pytest.approx(list(expected.values()), abs=1e-8)


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ({}, special.softmax(np.array([3, 2, 2, 1]) / 4)),
        ({"temperature": 0.25}, special.softmax([3, 2, 2, 1])),
        ({"sampling": "proportional"}, np.array([3, 2, 2, 1]) / 8),
    ],
)
def test_pairs_follow_the_stated_probabilities(settings, first):
    graph = nx.empty_graph(5)
    graph.add_weighted_edges_from([(0, 1, 1), (0, 2, 3), (0, 3, 4), (1, 2, 1)])
    society = society_of(graph, "degree", GraphSettings(pairings=10_000, **settings))
    partner = {(0, 1): 1 / 8, (0, 2): 3 / 8, (0, 3): 1 / 2, (1, 0): 1 / 2, (1, 2): 1 / 2}
    partner |= {(2, 0): 3 / 4, (2, 1): 1 / 4, (3, 0): 1}
    seen = Counter(map(tuple, society.schedule))
    assert society.probabilities == pytest.approx([*first, 0])
    assert seen.keys() == partner.keys()
    expected = [10_000 * first[agent] * chance for (agent, _), chance in partner.items()]
    assert stats.chisquare([seen[pair] for pair in partner], expected).pvalue > 0.01


def test_random_pairing_is_uniform_over_distinct_agents():
    seen = Counter(map(tuple, build_society(recipe_of(None, None, agents=5, pairings=10_000)).schedule))
    assert seen.keys() == {(a, b) for a in range(5) for b in range(5) if a != b}
    assert stats.chisquare(list(seen.values())).pvalue > 0.01


def test_extreme_sampling_stays_a_distribution():
    flat = build_society(recipe_of("complete", "betweenness", sampling="proportional"))
    assert flat.probabilities == [1 / 16] * 16
    assert build_society(recipe_of("star", temperature=1e-320)).probabilities == [1] + [0] * 15


def test_recipes_hold_only_what_has_an_effect():
    assert recipe_of("ring") == recipe_of({"name": "mine", "family": "ring"}, edges=50, edge_count="exact")
    assert recipe_of("karate-club") == recipe_of("karate-club", agents=5)
    assert recipe_of("star", "uniform") == recipe_of("star", "uniform", temperature=3)
    assert recipe_of("star", sampling="proportional") == recipe_of(
        "star", sampling="proportional", temperature=3
    )
    assert recipe_of(None, None) == recipe_of(None, None, edges=3, temperature=3, pairings={"per_agent": 2})
    assert recipe_of("star") != recipe_of("star", temperature=3)


def test_a_file_through_the_stage(tmp_path):
    path = tmp_path / "my $(club).csv"
    path.write_text("a,b\nb,c\nd,e\n")
    topology = Topology.model_validate({"file": path})
    recipe = graph_recipe(topology, "degree", GraphSettings(), 0)
    assert (topology.name, recipe.agents, recipe.label) == ("my $(club)", 5, "file-degree")
    assert "club" not in recipe.model_dump_json()
    data = stored(run_stage(graph_stage, recipe, files=topology.files()), None).data
    assert data["edges"] == [[0, 1, 1], [1, 2, 1], [3, 4, 1]]
    assert data["path_length"] == (1 + 1 + 2 + 1) / 4
    assert data == vars(society_of(nx.Graph(["ed", "cb", "ab"])))


@pytest.mark.parametrize("written", ["ring", {"file": "a.csv"}, {"name": 8, **BLOCKS, "bridges": 0}])
def test_topologies_survive_saving(written):
    topology = Topology.model_validate(written)
    assert {Topology.model_validate_json(topology.model_dump_json())} == {topology}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("barabasi-albret", "Did you mean 'barabasi-albert'"),
        ("Erdős–Rényi", "Did you mean 'erdos-renyi'"),
        ({"name": "mine"}, "Choose from erdos-renyi"),
        ({**BLOCKS, "brigdes": 1}, "Did you mean 'bridges'"),
        ({"family": "ring", "rows": 2}, "`rows` does not apply to ring, which takes degree"),
        ({"family": "ring", "file": "a.csv"}, "either a `family` or a `file`"),
        ("club.csv", "file: PATH"),
        (3, "a family's name"),
    ],
)
def test_a_wrong_topology_gives_one_error(written, message):
    with pytest.raises(ValidationError, match=message) as error:
        Topology.model_validate(written)
    assert error.value.error_count() == 1


@pytest.mark.parametrize("pairings", [0, 2.5, True, "many", {"per_agnet": 2}, {"per_agent": 0}])
def test_wrong_pairings_give_one_error(pairings):
    with pytest.raises(ValidationError, match="per_agent: N") as error:
        GraphSettings(pairings=pairings)
    assert error.value.error_count() == 1


@pytest.mark.parametrize(
    ("topology", "settings", "message"),
    [
        ("erdos-renyi", {"edges": 121}, "from 1 to 120"),
        ("watts-strogatz", {"agents": 160}, "from 160 to"),
        ("barabasi-albert", {"edges": 65}, "from 15 to 64"),
        ("complete", {"agents": 1000}, "exceed the limit"),
        ("lattice", {"agents": 7}, "single row"),
        ({"family": "random-regular", "degree": 3}, {"agents": 7}, "cannot all have 3"),
        (BLOCKS, {}, "either `between` or `bridges`"),
        ({**BLOCKS, "bridges": 65}, {}, "room for 64"),
        ("ring", {"pairings": {"per_agent": 1e9}}, "exceed the limit"),
    ],
)
def test_impossible_graphs_are_refused_by_the_planner(topology, settings, message):
    with pytest.raises(InputError, match=message):
        recipe_of(topology, **settings)


def test_the_planner_imports_nothing_slow():
    script = "import sys, plurality.graphs.settings, plurality.scenes.settings; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "networkx", "mujoco", "PIL", "torch"} & set(loaded.split())
