"""The evaluate stage: random pairs of a population adapt to each other on held-out pictures."""

from collections.abc import Iterator, Sequence

from plurality.signalling.cells import play_pack
from plurality.signalling.draws import Phase, evaluation_pairs
from plurality.signalling.population import Population
from plurality.signalling.settings import EvaluationRecipe
from plurality.signalling.training import Run
from plurality.stages.task import Failure, Result, Task


def compute(tasks: Sequence[Task]) -> Iterator[Result | Failure]:
    return play_pack(tasks, _plan)


def _plan(task: Task) -> Run:
    recipe = EvaluationRecipe.model_validate(task.settings)
    if "train" in task.inputs:
        population = Population.load(str(task.inputs["train"].artifact))
    else:  # the untrained control
        population = Population.fresh(recipe.game, recipe.agents, recipe.seed)
    pairs = evaluation_pairs(recipe.seed, recipe.agents, recipe.evaluation.pairs)
    return Run(population, recipe.seed, Phase.EVALUATION, pairs, recipe.evaluation.games)
