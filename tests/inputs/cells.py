"""Runs a stage on one task, without the pipeline."""

import json

from plurality.stages.task import Input, Task


class NoCheckpoint:
    def load(self):
        return None

    def save(self, state):
        pass


def run_stage(stage, recipe, inputs=None, files=None):
    settings = recipe.model_dump(mode="json")
    (outcome,) = stage.compute(
        [Task(settings, inputs or {}, files or {}, NoCheckpoint(), lambda share: None)]
    )
    return outcome


def stored(result, path):
    """The result as a later stage receives it."""
    data = json.loads(json.dumps(result.data, allow_nan=False))
    if result.artifact is None:
        return Input(data, None)
    path.write_bytes(result.artifact)
    return Input(data, path)
