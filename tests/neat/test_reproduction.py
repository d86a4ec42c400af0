from collections import Counter

import networkx as nx
import numpy as np
import pytest

from plurality.neat import mutation
from plurality.neat.compiled import as_rules
from plurality.neat.evolution import Evolution
from plurality.neat.genome import Ports, innovation
from plurality.neat.parity import parity_problem
from plurality.neat.population import member, size_of
from plurality.neat.reproduction import breed
from plurality.neat.settings import NeatSettings, ParityTask
from tests.neat.plain import PARITY, genome_of, population_of

MUTATIONS = (
    "random_weight",
    "adjust_weights",
    "switch",
    "add_node",
    "delete_node",
    "add_connection",
    "delete_connection",
)
CHAIN = genome_of([(0, 2, 0.5), (0, 3, 1.5), (3, 4, -1), (4, 2, 2), (1, 4, 0.25)])


def children(mother, father=None, merit=(1.0, 0.0), count=4000, **settings):
    """Without any mutation that `settings` does not name."""
    rules = as_rules(NeatSettings(**dict.fromkeys(MUTATIONS, 0) | settings))
    parents = population_of([mother, mother if father is None else father])
    brood = breed(
        parents, np.tile([0, 1], count), np.tile(merit, count), PARITY, rules, np.random.default_rng(0)
    )
    return [member(brood, index) for index in range(count)]


def links(genome):
    return {
        (int(g["source"]), int(g["target"])): (float(g["weights"][0]), bool(g["enabled"])) for g in genome
    }


def changes(child, parent=CHAIN):
    old, new = links(parent), links(child)
    return {ends: new.get(ends) for ends in old | new if old.get(ends) != new.get(ends)}


def about(share):
    return pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("name", MUTATIONS)
@pytest.mark.parametrize("variant", [{}, {"recurrent": False, "free_loops": True}, {"unit": "gru"}])
def test_each_mutation_keeps_genomes_valid_and_the_population_whole(name, variant):
    settings = NeatSettings(**{"population": 30, "add_node": 0.3, "add_connection": 0.6, name: 1, **variant})
    evolution = Evolution(parity_problem(ParityTask(), 0), settings, seed=0)
    for _ in range(15):
        evolution.advance()
        generation = evolution.generation
        assert len(generation.members) == len(generation.fitness) == len(generation.species) == 30
        for genome in (member(generation.genomes, index) for index in range(size_of(generation.genomes))):
            ends = list(links(genome))
            assert genome["innovation"].tolist() == sorted({innovation(*link) for link in ends})
            assert (np.abs(genome["weights"]) <= 3).all()
            assert (genome["weights"] == genome["weights"].round(4)).all()
            assert not genome["weights"][:, settings.weights_per_link :].any()
            assert all(target >= 2 for _, target in ends)
            assert settings.free_loops or all(source not in (2, target) for source, target in ends)
            assert settings.recurrent or nx.is_directed_acyclic_graph(nx.DiGraph(ends))


@pytest.mark.parametrize("name", [name for name in MUTATIONS if name != "add_connection"])
def test_a_probability_is_per_genome(name):
    assert np.mean([bool(changes(child)) for child in children(CHAIN, **{name: 0.3})]) == about(0.3)


def test_random_weight_redraws_one_weight_over_the_whole_range():
    redrawn = [list(changes(child).values()) for child in children(CHAIN, random_weight=1)]
    assert max(map(len, redrawn)) == 1
    assert np.quantile([w for change in redrawn for w, _ in change], [0, 0.5, 1]) == pytest.approx(
        [-3, 0, 3], abs=0.15
    )


def test_creep_moves_one_weight_and_perturb_all():
    flat = genome_of([(0, 2, 0), (1, 2, 0), (0, 3, 0)])
    weights = np.array([child["weights"][:, 0] for child in children(flat, adjust_weights=1)])
    crept = np.count_nonzero(weights, axis=1) == 1
    assert crept.mean() == about(0.5)
    assert weights[crept].sum(axis=1).std() == about(0.333)
    assert weights[~crept].var() == pytest.approx(0.9 * 1 + 0.1 * 3, abs=0.07)  # one in ten is uniform


def test_switch_toggles_one_link():
    assert {tuple(enabled for _, enabled in changes(c).values()) for c in children(CHAIN, switch=1)} == {
        (False,)
    }


def test_add_node_splits_a_link():
    for child in children(CHAIN, count=50, add_node=1):
        [(source, target)] = changes(child).keys() & links(CHAIN).keys()
        weight, _ = links(CHAIN)[source, target]
        assert changes(child) == {
            (source, target): (weight, False),
            (source, 5): (1, True),
            (5, target): (weight, True),
        }


def test_delete_node_removes_one_hidden_nodes_links():
    gap = genome_of([(0, 2, 1), (0, 3, 1), (3, 9, 1), (9, 2, 1)])
    left = Counter(tuple(links(child)) for child in children(gap, delete_node=1))
    assert left.keys() == {((0, 2), (9, 2)), ((0, 2), (0, 3))}
    assert left[(0, 2), (0, 3)] / 4000 == about(0.5)


def test_delete_connection_removes_any_one_link():
    lost = {tuple(changes(child).items()) for child in children(CHAIN, delete_connection=1)}
    assert lost == {((ends, None),) for ends in links(CHAIN)}


@pytest.mark.parametrize(
    ("settings", "allowed"),
    [
        ({}, {(1, 2), (1, 3), (0, 4), (3, 2), (4, 3)}),
        ({"recurrent": False}, {(1, 2), (1, 3), (0, 4), (3, 2)}),
        (
            {"free_loops": True},
            {(1, 2), (1, 3), (0, 4), (3, 2), (4, 3), (2, 2), (2, 3), (2, 4), (3, 3), (4, 4)},
        ),
    ],
)
@pytest.mark.parametrize("attempts", [1, 3])
def test_add_connection_draws_uniform_pairs(settings, allowed, attempts):
    brood = children(CHAIN, add_connection=1, connection_attempts=attempts, **settings)
    added = [ends for child in brood for ends in changes(child)]
    assert set(added) == allowed
    assert len(added) / 4000 == about(1 - (1 - len(allowed) / 25) ** attempts)


def test_an_empty_genome_can_only_gain_a_link():
    brood = children(genome_of([]), count=200, **dict.fromkeys(MUTATIONS, 0.5))
    assert {len(child) for child in brood} == {0, 1}


def test_genomes_grow_without_a_cap():
    genome, rng = CHAIN.copy(), np.random.default_rng(0)
    for _ in range(150):
        genome = mutation.add_node(genome, Ports(2, 1), rng)
    [child] = children(genome, count=1, add_node=1)
    assert (len(child), child["target"].max()) == (5 + 2 * 151, 4 + 151)


MOTHER = genome_of([(0, 2, 1), (1, 2, 1, False), (0, 3, 1, False), (3, 2, 1)])
FATHER = genome_of([(0, 2, 2), (1, 2, 2), (0, 3, 2, False), (1, 3, 2), (4, 2, 2)])


@pytest.mark.parametrize(
    ("merit", "mothers", "fathers"), [((1.0, 0.0), 1, 0), ((0.0, 1.0), 0, 1), ((1.0, 1.0), 0.5, 0.5)]
)
def test_crossover(merit, mothers, fathers):
    brood = [links(child) for child in children(MOTHER, FATHER, merit)]

    def share(ends, *forms):
        return np.mean([child.get(ends) in forms for child in brood])

    assert share((0, 2), (1, True)) == about(0.5)
    assert share((3, 2), (1, True)) == about(mothers)
    assert share((1, 3), (2, True)) == about(fathers)
    assert share((4, 2), (2, True)) == about(fathers)
    assert share((1, 2), (1, True)) == about(0.5 * 0.25)
    assert share((0, 3), (1, False), (2, False)) == 1
