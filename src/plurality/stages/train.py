"""The train stage: a fresh population plays its graph's schedule."""

from collections.abc import Iterator, Sequence

from plurality.signalling.cells import play_pack
from plurality.signalling.draws import Phase
from plurality.signalling.population import Population
from plurality.signalling.settings import TrainingRecipe
from plurality.signalling.training import Run
from plurality.stages.task import Failure, Result, Task


def compute(tasks: Sequence[Task]) -> Iterator[Result | Failure]:
    return play_pack(tasks, _plan)


def _plan(task: Task) -> Run:
    recipe = TrainingRecipe.model_validate(task.settings)
    population = Population.fresh(recipe.game, recipe.agents, recipe.seed)
    schedule = task.inputs["graph"].data["schedule"]
    return Run(population, recipe.seed, Phase.TRAINING, schedule, recipe.games_per_pairing)
