import numpy as np
import pytest

from plurality.neat.compiled import as_rules
from plurality.neat.evolution import Evolution
from plurality.neat.history import Front
from plurality.neat.pareto import crowding_distance, fronts, pareto_merit
from plurality.neat.parity import parity_problem
from plurality.neat.population import member, size_of
from plurality.neat.problem import Scores
from plurality.neat.selection import replace, select
from plurality.neat.settings import NeatSettings, ParityTask
from plurality.neat.species import speciate
from tests.neat import plain


def test_distance_against_known_values():
    first = plain.genome_of([(0, 2, 1), (1, 2, 1), (0, 3, 1)])
    second = plain.genome_of([(0, 2, 2), (0, 3, -1), (3, 2, 0), (0, 4, 0)])
    expected = 2 * 10 + 100 + 1.5
    for threshold, species in ((expected, [0, 1]), (expected + 1e-9, [0, 0])):
        settings = NeatSettings(
            excess_coefficient=10, disjoint_coefficient=100, compatibility_threshold=threshold
        )
        for pair in ([first, second], [second, first]):
            assert (
                speciate(plain.population_of(pair), np.arange(2), 0, as_rules(settings)).tolist() == species
            )


def test_every_member_of_a_large_species_can_admit():
    members = np.arange(20) * 2.5  # each admitted by the one before, and by no other
    genomes = [plain.genome_of([(0, 2, weight)]) for weight in members]
    genomes += [plain.genome_of([(0, 2, weight), (0, 3 + n, 0)]) for n, weight in enumerate(members)]
    assert not speciate(plain.population_of(genomes), np.arange(40), 0, as_rules(NeatSettings())).any()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"match_any_member": False},
        {"unit": "gru"},
        {"excess_coefficient": 0.3, "compatibility_threshold": 1.2},
    ],
)
@pytest.mark.parametrize("generations", [5, 30])  # genomes below 20 links, and on both sides of it
def test_species_equal_the_plain_rule(changes, generations):
    settings = NeatSettings(population=60, add_node=0.4, add_connection=0.8, **changes)
    evolution = Evolution(parity_problem(ParityTask(), 0), settings, seed=1)
    for _ in range(generations):
        evolution.advance()
    pool = evolution.generation.genomes
    arrivals = np.random.default_rng(0).integers(size_of(pool), size=70)
    genomes = [member(pool, index) for index in arrivals]
    expected = plain.speciate(genomes[:3], genomes[3:], settings)
    assert speciate(pool, arrivals, 3, as_rules(settings)).tolist() == expected
    assert len(set(expected)) > 1


def test_a_repeated_genome_moves_to_an_earlier_species_that_has_since_reached_it():
    genomes = plain.population_of([plain.genome_of([(0, 2, weight)]) for weight in (-2, 2, 0)])
    assert speciate(genomes, np.array([0, 1, 2, 1]), 0, as_rules(NeatSettings())).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("shift", [0, -1000])
def test_parents_are_each_species_best_in_proportion_to_their_mean(shift):
    species = np.repeat([0, 1, 2], [40, 5, 1])
    merit = np.concatenate([np.arange(40), [0, 0, 70, 71, 72], [35.5]])  # survivors' means: 35.5, 71, 35.5
    parents, representatives = select(
        species, merit + shift, as_rules(NeatSettings()), np.random.default_rng(0)
    )
    assert np.bincount(species[parents]).tolist() == [250, 500, 250]
    assert set(parents) <= {*range(32, 40), 42, 43, 44, 45} >= set(representatives)
    assert species[representatives].tolist() == [0, 1, 2]
    assert np.mean(parents[species[parents] == 1] == 44) == pytest.approx(1 - (2 / 3) ** 3, abs=0.06)


def test_replacement_draws_99_in_100_from_the_offspring_by_tournaments_of_three():
    merit = np.arange(5000.0)
    chosen = replace(merit, merit, as_rules(NeatSettings(population=5000)), np.random.default_rng(0))
    assert (len(chosen), np.sum(chosen < 5000)) == (5000, 4950)
    assert np.mean(chosen % 5000) / 5000 == pytest.approx(3 / 4, abs=0.01)  # the mean best of three uniforms


@pytest.mark.parametrize("seed", range(10))
def test_fronts_equal_peeling_off_the_undominated(seed):
    fitness, size = np.random.default_rng(seed).integers(8, size=(2, 50))
    dominates = (fitness[:, None] >= fitness) & (size[:, None] <= size)
    dominates &= ~dominates.T
    expected, left, front = np.zeros(50), np.ones(50, bool), 0
    while left.any():
        expected[left] = front
        left, front = left & dominates[left].any(axis=0), front + 1
    assert fronts(fitness / 1, size).tolist() == expected.tolist()
    merit = pareto_merit(fitness / 1, size)
    assert (merit[:, None] > merit)[expected[:, None] < expected].all()


def test_crowding_distance_against_known_values():
    fitness, size = np.array([10.0, 0, 4, 1, 0]), np.array([5, 1, 3, 2, 9])
    gaps = crowding_distance(fitness, size, fronts(fitness, size))
    assert gaps.tolist() == pytest.approx([np.inf, np.inf, 0.9 + 0.75, 0.4 + 0.5, np.inf])


def test_the_front_keeps_sizes_that_no_smaller_network_matched():
    front = Front()
    front.note(
        np.array([2, 3, 5, 5]), Scores(np.array([4.0, 4, 9, 8]), np.array([False, False, False, True]))
    )
    front.note(np.array([2, 6, 7]), Scores(np.array([3.0, 9.5, 8.5]), np.array([False, False, True])))
    assert front.rows() == [(2, 4, False), (5, 8, True), (7, 8.5, True)]
