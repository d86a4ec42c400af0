import json
import math

import numpy as np
import pytest

from plurality.neat.evolution import Evolution, evolve
from plurality.neat.network import Network
from plurality.neat.parity import parity_examples, parity_problem
from plurality.neat.problems import FitnessFunction, xor_problem
from plurality.neat.settings import NeatSettings, ParityTask, RunRecipe, preset
from plurality.settings import InputError
from plurality.stages import evolve as stage
from plurality.stages.task import Task
from tests.neat import plain


class Checkpoints:
    def __init__(self, state=None):
        self.state, self.saved = state, []

    def load(self):
        return self.state

    def save(self, state):
        self.saved.append(state)


def recipe(seed=0, task=None, track_species=False, **changes):
    return RunRecipe(neat=preset("tuned", **changes), task=task or {}, seed=seed, track_species=track_species)


def records(*recipes, checkpoint=None):
    checkpoint = checkpoint or Checkpoints()
    tasks = [Task(each.model_dump(mode="json"), {}, {}, checkpoint, lambda share: None) for each in recipes]
    return [
        json.loads(json.dumps(result.data | {"seconds": 0}, allow_nan=False))
        for result in stage.compute(tasks)
    ]


def constant(value=1.0):
    return FitnessFunction(lambda network: value, inputs=1, outputs=1)


@pytest.mark.parametrize("unit", ["tanh", "gru"])
def test_a_record_describes_the_network_that_it_holds(unit):
    [data] = records(recipe(unit=unit))
    assert (data["solved"], data["stop"], data["max_fitness"]) == (True, "solved", 800)
    assert data["evaluations"] == data["generations"] * preset("tuned").population
    links, order = data["champion"]["links"], data["champion"]["order"]
    live = [links[index] for index in data["live_links"]]
    assert live == [link for link in links if link[3] and link[1] in order]
    for saved in (data["champion"], data["champion"] | {"links": live}):
        errors = [np.abs(plain.interpret(saved, x) - y) for x, y in parity_examples(ParityTask(), 0)]
        assert data["fitness"] == pytest.approx(800 - np.sum(errors), abs=1e-8)
        assert data["fitness"] >= 790
        assert np.max(errors) < 1
    assert data["connections"] == len(links)
    assert data["disabled"] == sum(not link[3] for link in links)
    assert data["nodes"] == len({0, 1, 2} | {node for link in links for node in link[:2]})
    back = [s for s, t, *_ in live if s > 1 and order.index(s) >= order.index(t)]
    assert data["back_links"] == len(back)
    assert (data["proof"] is None) == (unit == "gru")
    assert data["streams"]["fair"][0] == 1
    assert data["species"] is data["front"] is None


def test_the_posts_settings_solve_the_task():
    runs = [evolve(parity_problem(ParityTask(), s), NeatSettings(add_connection=0.15), s) for s in range(3)]
    assert sum(run.champion.solved for run in runs) >= 2


def test_a_feed_forward_run_has_no_back_link_and_no_solution():
    [data] = records(recipe(recurrent=False, generations=60))
    assert (data["solved"], data["stop"], data["back_links"]) == (False, "generations", 0)
    assert data["proof"] is data["streams"] is None


def test_a_run_does_not_depend_on_its_pack():
    first, second = recipe(seed=1, generations=20), recipe(seed=2, generations=20)
    assert records(first, second) == records(second, first)[::-1]
    assert records(first) != records(second)


@pytest.mark.parametrize("changes", [{}, {"unit": "gru", "objectives": 2, "track_species": True}])
def test_a_resumed_run_is_identical(monkeypatch, changes):
    run, checkpoint = recipe(generations=50, restart_after=8, task={"bits": 6}, **changes), Checkpoints()
    monkeypatch.setenv("PLURALITY_CHECKPOINT_SECONDS", "0")
    expected = records(run, checkpoint=checkpoint)
    for done in (0, 17, len(checkpoint.saved) - 1):
        resumed = Checkpoints(checkpoint.saved[done])
        assert records(run, checkpoint=resumed) == expected
        assert len(resumed.saved) == len(checkpoint.saved) - done - 1


@pytest.mark.parametrize("generations", [1, 40, 41, 79, 80, 157])
def test_species_are_tracked_over_at_most_40_generations(generations):
    [data] = records(recipe(track_species=True, recurrent=False, generations=generations, population=20))
    rows = np.array(data["species"])
    seen = np.unique(rows[:, 0])
    assert min(generations, 20) <= len(seen) <= 40
    assert (seen[0], seen[-1]) == (1, generations)
    assert {rows[rows[:, 0] == generation, 2].sum() for generation in seen} == {20}
    assert len(np.unique(rows[:, :2], axis=0)) == len(rows)


def test_two_objectives_give_the_smallest_solution_and_a_rising_front():
    [data] = records(RunRecipe(neat=preset("small"), task=ParityTask(), seed=0))
    sizes, fitness, solved = zip(*data["front"], strict=True)
    assert list(sizes) == sorted(set(sizes))
    assert list(zip(solved, fitness, strict=True)) == sorted(set(zip(solved, fitness, strict=True)))
    assert (data["solved"], data["stop"]) == (True, "generations")
    assert data["connections"] - data["disabled"] == sizes[solved.index(True)]
    assert data["fitness"] == fitness[solved.index(True)]


@pytest.mark.parametrize(
    ("settings", "stop", "generations"),
    [
        ({"patience": 7}, "stagnation", 8),
        ({"generations": 3}, "generations", 3),
        ({"time_limit": 1e-9}, "time", 1),
    ],
)
@pytest.mark.parametrize("fitness", [0.0, -5.0, -1.7e308])
def test_why_a_run_stops(settings, stop, generations, fitness):
    run = evolve(constant(fitness), NeatSettings(population=6, **settings))
    assert (run.stop, run.history.generations, run.history.evaluations) == (
        stop,
        generations,
        6 * generations,
    )


def test_a_restart_begins_with_minimal_genomes_and_is_counted():
    evolution = Evolution(constant(), NeatSettings(population=6, add_node=1, restart_after=3), seed=0)
    largest = []
    for _ in range(8):
        evolution.advance()
        largest.append(np.diff(evolution.generation.genomes.starts).max())
    assert [size == 2 for size in largest] == [False, False, False, True] * 2
    assert evolution.history.evaluations == 9 * 6


def test_any_function_can_be_the_fitness_and_the_best_ever_is_kept():
    seen = []

    def fitness(network):
        seen.append(-abs(network.step([0.5])[0] - 0.3) - abs(network.step([0.5])[0] + 0.3))
        return seen[-1]

    run = evolve(FitnessFunction(fitness, inputs=1, outputs=1, goal=-0.05))
    assert run.champion.solved
    assert (run.champion.fitness, run.history.evaluations) == (max(seen), len(seen))
    assert fitness(Network.from_json(run.champion.network.to_json())) == run.champion.fitness


@pytest.mark.parametrize("value", [math.nan, math.inf, None])
def test_a_fitness_that_is_no_number_is_refused(value):
    with pytest.raises(InputError, match="finite number"):
        evolve(constant(value))


def test_xor():
    for seed in range(5):
        network = evolve(xor_problem(), preset("tuned", recurrent=False), seed).champion.network
        assert [network.step([a, b])[0] > 0 for a in (-1, 1) for b in (-1, 1)] == [False, True, True, False]
