import json
import math

import numpy as np
import pytest

from plurality.neat.columns import Column
from plurality.neat.compiled import as_rules
from plurality.neat.export import python_source
from plurality.neat.genome import Ports
from plurality.neat.network import Network
from plurality.neat.parity import parity_problem
from plurality.neat.prefixes import Example
from plurality.neat.problems import xor_problem
from plurality.neat.sequences import SequenceProblem
from plurality.neat.settings import NeatSettings, ParityTask
from plurality.neat.wiring import tanh
from plurality.settings import InputError
from tests.neat import plain

UNITS = pytest.mark.parametrize("unit", ["tanh", "gru"])
PORTS = Ports(3, 2)


def random_networks(unit, count=60):
    rng = np.random.default_rng(0)
    return [Network(plain.random_genome(rng, PORTS, links=30), PORTS, unit == "gru") for _ in range(count)]


def score(problem, *genomes, unit="tanh"):
    return problem.score(plain.population_of(genomes), as_rules(NeatSettings(unit=unit)))


def test_tanh_is_within_its_stated_error():
    points = [*np.linspace(-25, 25, 100_001).tolist(), 1e-300, 1e300, -math.inf]
    assert max(abs(tanh(x) - math.tanh(x)) for x in points) < 1e-15


@UNITS
def test_networks_equal_the_plain_interpreter(unit):
    sequences = np.random.default_rng(1).normal(size=(6, 2, 11))
    for network in random_networks(unit):
        saved = network.to_json()
        assert saved["order"] == plain.depth_first_order(saved)
        expected = [plain.interpret(saved, sequences[:, :, lane]) for lane in range(11)]
        np.testing.assert_allclose(network.run(sequences), np.stack(expected, axis=2), atol=1e-9)


@UNITS
def test_fitness_over_the_prefix_tree_equals_one_sequence_at_a_time(unit):
    rng = np.random.default_rng(2)
    # Few distinct rows, so that sequences share beginnings, part, end early and disagree on targets.
    examples = [
        Example(
            rng.choice([-1.0, 1.0], (n, 2), p=[0.85, 0.15]),
            rng.choice([0.5, -1, np.nan], (n, 2), p=[0.9, 0.05, 0.05]),
        )
        for n in rng.integers(1, 7, 60)
    ]
    problem = SequenceProblem(examples)
    assert problem.tree.lanes.sum() < sum(len(example.inputs) for example in examples)
    networks = [network for network in random_networks(unit, 30) if len(network.genome)]
    errors = [
        sum(np.nansum(np.abs(plain.interpret(saved, inputs) - targets)) for inputs, targets in examples)
        for saved in map(Network.to_json, networks)
    ]
    answers = sum(np.isfinite(example.targets).sum() for example in examples)
    fitness = score(problem, *(network.genome for network in networks), unit=unit).fitness
    np.testing.assert_allclose(fitness, 2 * answers - np.array(errors), atol=1e-8)


def test_the_posts_task():
    problem = parity_problem(ParityTask(), seed=0)
    assert problem.max_fitness == 800
    assert problem.tree.lanes.tolist() == [2, 4, 8, 16]
    empty, silent = plain.genome_of([]), plain.genome_of([(0, 2, 3, False)])
    fitness, solved = score(problem, plain.handmade_parity().genome, empty, silent)
    assert fitness.tolist() == [pytest.approx(795, abs=1.5), 0, 400]
    assert solved.tolist() == [True, False, False]
    assert parity_problem(ParityTask(scored="final"), seed=0).max_fitness == 200


def test_one_wrong_sign_is_no_solution_however_high_the_fitness():
    right, wrong = Example(np.ones((1, 1)), np.ones((1, 1))), Example(-np.ones((1, 1)), np.ones((1, 1)))
    copy = plain.genome_of([(0, 2, 9)])
    assert score(SequenceProblem([right] * 999), copy).solved.all()
    fitness, solved = score(SequenceProblem([right] * 999 + [wrong]), copy)
    assert fitness[0] > 0.998 * 2000
    assert not solved.any()


def test_xor_is_solved_by_its_four_signs():
    either_but_not_both = [
        (0, 4, 2),
        (1, 4, 2),
        (2, 4, -2),
        (0, 3, 0.1),
        (1, 3, 0.1),
        (4, 3, -0.2),
        (2, 3, -0.1),
    ]
    genomes = plain.genome_of(either_but_not_both), plain.genome_of([(0, 3, 3), (1, 3, 3), (2, 3, 3)])
    assert score(xor_problem(), *genomes).solved.tolist() == [True, False]


@UNITS
def test_saving_simplifying_stepping_and_exporting_change_no_bit(unit):
    sequence = np.random.default_rng(3).normal(size=(200, 2))
    for network in random_networks(unit, 25):
        expected = network.run(sequence[:, :, None])[:, :, 0].tolist()
        simplified = network.simplified()
        assert simplified.order == network.order
        exported = {}
        exec(python_source(network, [Column("a"), Column("b")], [Column("y"), Column("z")]), exported)
        loaded = Network.from_json(json.loads(json.dumps(network.to_json())))
        for twin in (network, simplified, loaded, exported["Network"]()):
            twin.step([1, 1])
            twin.reset()
            assert [twin.step(row) for row in sequence.tolist()] == expected


def test_simplifying_drops_what_cannot_reach_an_output():
    live = [(0, 3, 1), (3, 2, 1), (2, 3, 1), (3, 3, 1)]
    network = Network(plain.genome_of([*live, (1, 2, 1, False), (3, 4, 1), (4, 4, 1)]), plain.PARITY)
    assert np.array_equal(network.simplified().genome, plain.genome_of(live))
    assert network.back_links()[["source", "target"]].tolist() == [(2, 3), (3, 3)]
    assert network.count_nodes() == 5


@pytest.mark.parametrize(
    "damage", [{"format": 2}, {"unit": "lstm"}, {"order": [2, 3, 4]}, {"links": [[2, 0, 1.0, True]]}]
)
def test_a_damaged_network_is_refused(damage):
    with pytest.raises(InputError):
        Network.from_json(plain.handmade_parity().to_json() | damage)


def test_a_wrong_number_of_inputs_is_refused():
    with pytest.raises(InputError, match="takes 1 inputs, not 2"):
        plain.handmade_parity().step([1, 1])
