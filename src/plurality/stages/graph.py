"""The graph stage: a graph, its centralities and its schedule of pairings."""

import time
from collections.abc import Iterator, Sequence

from plurality.graphs.recipe import GraphRecipe
from plurality.graphs.schedule import build_society
from plurality.settings import InputError
from plurality.stages.task import Failure, Result, Task


def compute(tasks: Sequence[Task]) -> Iterator[Result | Failure]:
    for task in tasks:
        start = time.process_time()
        try:
            society = build_society(GraphRecipe.model_validate(task.settings), task.files.get("graph"))
        except InputError as error:
            yield Failure(task, str(error))
        else:
            yield Result(task, vars(society), time.process_time() - start)
