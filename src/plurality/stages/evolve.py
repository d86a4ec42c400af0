"""The evolve stage: one NEAT run on parity for each task."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from plurality.neat.evolution import Evolution, evolve
from plurality.neat.parity import parity_problem
from plurality.neat.proof import prove
from plurality.neat.settings import NeatSettings, ParityTask, RunRecipe
from plurality.neat.snapshot import restore, snapshot
from plurality.neat.streams import stream_accuracy
from plurality.settings import Json
from plurality.stages.task import CheckpointTimer, Result, Task


def compute(tasks: Sequence[Task]) -> Iterator[Result]:
    warm_up()
    for task in tasks:
        recipe = RunRecipe.model_validate(task.settings)
        problem = parity_problem(recipe.task, recipe.seed)
        evolution = Evolution(problem, recipe.neat, recipe.seed, recipe.track_species)
        _finish(evolution, task)
        started = time.process_time()
        data = _describe(evolution, recipe) | {"max_fitness": problem.max_fitness}
        yield Result(task, data, evolution.history.seconds + time.process_time() - started)


def warm_up() -> None:
    """Compiles or loads every kernel, so that no run is charged for it."""
    run = evolve(parity_problem(ParityTask(), 0), NeatSettings(population=2, generations=2))
    run.champion.network.simplified().step([1.0])


def _finish(evolution: Evolution, task: Task) -> None:
    if state := task.checkpoint.load():
        restore(evolution, state)
    timer = CheckpointTimer()
    while not evolution.stop:
        evolution.advance()
        task.report_progress(evolution.history.generations / evolution.settings.generations)
        if timer.due():
            task.checkpoint.save(snapshot(evolution))


def _describe(evolution: Evolution, recipe: RunRecipe) -> Json:
    history, champion = evolution.history, evolution.champion
    network = champion.network
    provable = champion.solved and not network.gated and recipe.task.scored == "every"
    return {
        "solved": champion.solved,
        "stop": evolution.stop,
        "generations": history.generations,
        "evaluations": history.evaluations,
        "seconds": round(history.seconds, 6),
        "fitness": champion.fitness,
        "champion": network.to_json(),
        "live_links": network.live_links().tolist(),
        "connections": len(network.genome),
        "disabled": int((~network.genome["enabled"]).sum()),
        "nodes": network.count_nodes(),
        "back_links": len(network.back_links()),
        "species_count": round(history.species_counted / history.generations, 3),
        "proof": asdict(prove(network)) if provable else None,
        "streams": stream_accuracy(network) if champion.solved else None,
        "species": [list(row) for row in history.census.rows] if history.census else None,
        "front": [list(row) for row in history.front.rows()] if recipe.neat.objectives == 2 else None,
    }
