"""The train and evaluate stages: packing, resuming and failing."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from plurality.signalling.population import Population
from plurality.signalling.training import train_population
from plurality.stages import evaluate, train
from plurality.stages.task import Failure, Result
from tests.signalling.cells import SMALL, contents, evaluation, outcomes, training

SCHEDULES = [[[0, 1], [2, 3], [1, 2]], [[1, 0], [0, 2]], [[3, 4], [0, 1], [2, 5]]]


@pytest.fixture
def weights(rendered, tmp_path):
    [result] = outcomes(train, [training(rendered, SCHEDULES[0], 3)])
    (tmp_path / "weights").write_bytes(result.artifact)
    return tmp_path / "weights"


@pytest.mark.parametrize("choice", [{"precision": "bfloat16"}, {"precision": "float32"}, {"batch_size": 7}])
def test_a_cell_does_not_depend_on_its_pack(rendered, choice):
    game = SMALL.model_copy(update=choice)
    tasks = [
        training(rendered, own, batches, game) for own, batches in zip(SCHEDULES, (4, 6, 4), strict=True)
    ]
    alone = [contents(train, [task])[0] for task in tasks]
    assert contents(train, tasks) == alone
    assert contents(train, tasks[::-1]) == alone[::-1]


def test_the_stage_equals_the_plain_function(rendered):
    [result] = outcomes(train, [training(rendered, SCHEDULES[0], 3)])
    population = Population.fresh(SMALL, 4, seed=3)
    games = 3 * SMALL.batch_size - 1  # rounds up to whole batches
    curves = train_population(
        population, load_file(rendered["compact"])["train"], SCHEDULES[0], games, seed=3
    )
    assert (result.data, result.artifact) == (asdict(curves), population.to_bytes())
    assert (result.data["pairs"], result.data["batches"]) == (SCHEDULES[0], [1, 2, 3])
    assert result.runtime["compiled"] is False


def test_an_empty_schedule_leaves_the_population_fresh(rendered):
    [(data, artifact)] = contents(train, [training(rendered, [], 3)])
    assert (data["wins"], artifact) == ([], Population.fresh(SMALL, 2, seed=3).to_bytes())


def test_training_resumes_exactly_with_each_cell_at_another_batch(rendered, monkeypatch):
    monkeypatch.setenv("PLURALITY_CHECKPOINT_SECONDS", "0")
    tasks = [training(rendered, schedule, 55) for schedule in SCHEDULES[:2]]
    expected = contents(train, tasks)
    assert [len(task.checkpoint.saved) for task in tasks] == [5, 5]  # two rounds of three blocks
    for positions in ((0, 1), (2, 4)):
        shares = []
        resumed = [
            replace(
                training(rendered, schedule, 55, start=task.checkpoint.saved[at]),
                report_progress=shares.append,
            )
            for task, schedule, at in zip(tasks, SCHEDULES, positions, strict=False)
        ]
        assert contents(train, resumed) == expected
        assert len(shares) == 10 - sum(positions)  # no block was played twice
        assert shares[-1] == 1


def test_evaluation_resumes_exactly_and_in_any_pack(rendered, weights, monkeypatch):
    monkeypatch.setenv("PLURALITY_CHECKPOINT_SECONDS", "0")
    trained, untrained = evaluation(rendered, weights, 5, 30), evaluation(rendered, None, 2, 30)
    expected = contents(evaluate, [untrained, trained])[1]
    for start in (None, *trained.checkpoint.saved[::2]):
        assert contents(evaluate, [evaluation(rendered, weights, 5, 30, start)]) == [expected]


def test_evaluation_leaves_the_population_untouched(rendered, weights, monkeypatch):
    population = Population.load(weights)
    monkeypatch.setattr(Population, "load", lambda path: population)
    [result] = outcomes(evaluate, [evaluation(rendered, weights, 9, 4)])
    assert population.to_bytes() == weights.read_bytes()
    assert result.artifact is None
    assert np.shape(result.data["wins"]) == (9, 4)


def test_the_untrained_control_is_a_fresh_population_meeting_the_same_games(rendered, weights, tmp_path):
    (tmp_path / "fresh").write_bytes(Population.fresh(SMALL, 4, seed=3).to_bytes())
    tasks = [evaluation(rendered, own, 4, 8) for own in (None, tmp_path / "fresh", weights)]
    untrained, fresh, trained = (data for data, _ in contents(evaluate, tasks))
    assert untrained == fresh != trained
    assert untrained["pairs"] == trained["pairs"]


def test_each_stage_sees_only_its_own_pictures(rendered, weights, tmp_path):
    def results(files):
        trained = contents(train, [training(files, SCHEDULES[0], 3)])
        return trained, contents(evaluate, [evaluation(files, weights, 4, 8)])

    arrays, before = load_file(rendered["compact"]), results(rendered)
    for split, unchanged in (("train", [False, True]), ("held_out", [True, False])):
        save_file(arrays | {split: 255 - arrays[split]}, tmp_path / split)
        after = results({"compact": tmp_path / split})
        assert [old == new for old, new in zip(before, after, strict=True)] == unchanged


def test_a_non_finite_loss_fails_its_own_cell_only(rendered, weights, tmp_path):
    broken = Population.load(weights)
    broken.parts["receiver"][:] = float("nan")
    (tmp_path / "broken").write_bytes(broken.to_bytes())
    tasks = [evaluation(rendered, own, 3, 30) for own in (tmp_path / "broken", weights)]
    failed, survived = outcomes(evaluate, tasks)
    assert isinstance(failed, Failure)
    assert "learning_rate" in failed.cause
    assert isinstance(survived, Result)
    assert survived.data == outcomes(evaluate, tasks[1:])[0].data
