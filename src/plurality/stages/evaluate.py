"""The evaluate stage: random pairs of a population adapt to each other on held-out pictures."""

from collections.abc import Iterator, Sequence

from plurality.signalling.cells import play_pack
from plurality.signalling.draws import Phase, evaluation_pairs
from plurality.signalling.settings import EvaluationRecipe
from plurality.signalling.training import Run
from plurality.stages.population import population_of
from plurality.stages.task import Failure, Result, Task


def compute(tasks: Sequence[Task]) -> Iterator[Result | Failure]:
    return play_pack(tasks, _plan)


def _plan(task: Task) -> Run:
    recipe = EvaluationRecipe.model_validate(task.settings)
    pairs = evaluation_pairs(recipe.seed, recipe.agents, recipe.evaluation.pairs)
    return Run(population_of(task, recipe), recipe.seed, Phase.EVALUATION, pairs, recipe.evaluation.games)
