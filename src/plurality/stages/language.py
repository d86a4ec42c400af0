"""The language stage: what a saved population says of the held-out pictures."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import save

from plurality.language.survey import Exam, survey
from plurality.scenes.recipe import HELD_OUT_SAMPLES
from plurality.signalling.settings import PopulationRecipe
from plurality.stages.population import population_of
from plurality.stages.task import Input, Result, Task


def compute(tasks: Sequence[Task]) -> Iterator[Result]:
    exams: dict[tuple[Path | None, int], Exam] = {}
    for task in tasks:
        start = time.process_time()
        recipe = PopulationRecipe.model_validate(task.settings)
        render, candidates = task.inputs["render"], recipe.game.candidates
        if (key := (render.artifact, candidates)) not in exams:
            exams = {key: _exam(render, candidates)}  # only the latest, to keep memory flat
        found = survey(population_of(task, recipe), exams[key], task.report_progress)
        yield Result(
            task,
            found.data,
            seconds=time.process_time() - start,
            artifact=save({"messages": found.messages}, metadata={"format": "1"}),
            runtime={"device": "cpu", "precision": "float32"},
        )


def _exam(render: Input, candidates: int) -> Exam:
    assert render.artifact is not None
    with safe_open(render.artifact, "numpy") as file:
        pictures, labels = file.get_tensor("held_out"), file.get_tensor("held_out_factors")
    return Exam(pictures, labels, list(render.data["factors"]), candidates, HELD_OUT_SAMPLES)
