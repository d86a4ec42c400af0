"""Small pictures and tasks, without the pipeline."""

from dataclasses import dataclass, field

import numpy as np

from plurality.signalling.settings import EvaluationRecipe, EvaluationSettings, GameSettings, TrainingRecipe
from plurality.stages.task import Input, Task

SMALL = GameSettings(batch_size=16, vocabulary=7, message_length=3, candidates=3)


def pictures(count, size=32, seed=0):
    """Each is one colour under noise: easy to tell apart, yet different at every pixel."""
    random = np.random.default_rng(seed)
    colours = random.integers(0, 200, (count, 1, 1, 3))
    return (colours + random.integers(0, 56, (count, size, size, 3))).astype(np.uint8)


@dataclass
class Checkpoints:
    """Keeps every state that was saved, so that a test can resume from any of them."""

    start: bytes | None = None
    saved: list[bytes] = field(default_factory=list)

    def load(self):
        return self.start

    def save(self, state):
        self.saved.append(state)


def task(recipe, inputs, start=None):
    return Task(recipe.model_dump(), inputs, {}, Checkpoints(start), lambda share: None)


def training(rendered, schedule, batches, game=SMALL, start=None):
    agents = int(np.max(schedule, initial=1)) + 1
    recipe = TrainingRecipe(game=game, agents=agents, seed=3, games_per_pairing=batches * game.batch_size)
    inputs = {"render": Input({}, rendered[game.encoder]), "graph": Input({"schedule": schedule}, None)}
    return task(recipe, inputs, start)


def evaluation(rendered, weights, pairs, batches, start=None):
    """Of four agents: those in the file `weights`, or untrained ones for None."""
    settings = EvaluationSettings(pairs=pairs, games=batches * SMALL.batch_size)
    inputs = {"render": Input({}, rendered["compact"])} | ({"train": Input({}, weights)} if weights else {})
    return task(EvaluationRecipe(game=SMALL, agents=4, seed=3, evaluation=settings), inputs, start)


def outcomes(stage, tasks):
    """In the order of the tasks."""
    by_task = {outcome.task: outcome for outcome in stage.compute(tasks)}
    return [by_task[own] for own in tasks]


def contents(stage, tasks):
    return [(result.data, result.artifact) for result in outcomes(stage, tasks)]
