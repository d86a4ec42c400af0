"""The population that an evaluate or language task measures."""

from plurality.signalling.population import Population
from plurality.signalling.settings import PopulationRecipe
from plurality.stages.task import Task


def population_of(task: Task, recipe: PopulationRecipe) -> Population:
    """The trained one, or for the untrained control a fresh one."""
    if "train" not in task.inputs:
        return Population.fresh(recipe.game, recipe.agents, recipe.seed)
    weights = task.inputs["train"].artifact
    assert weights is not None
    return Population.load(weights)
