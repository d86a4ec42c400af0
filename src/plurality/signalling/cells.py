"""What the train and evaluate stages share: a pack of cells played together, timed and checkpointed."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict

from safetensors import safe_open

from plurality.settings import Json
from plurality.signalling.draws import Phase
from plurality.signalling.stack import Engine, Runtime
from plurality.signalling.training import DIVERGED, Run, advance
from plurality.stages.task import CheckpointTimer, Failure, Result, Task

PICTURES = {Phase.TRAINING: "train", Phase.EVALUATION: "held_out"}


def play_pack(tasks: Sequence[Task], plan: Callable[[Task], Run]) -> Iterator[Result | Failure]:
    """Plays each task's run. The tasks share their seed, game settings and pictures."""
    began = time.process_time()
    pending = {plan(task): task for task in tasks}
    for run, task in pending.items():
        if (saved := task.checkpoint.load()) is not None:
            run.restore(saved)
    preparation = time.process_time() - began
    for run in pending:
        run.seconds += preparation / len(tasks)

    engine = _start_engine(next(iter(pending)), tasks[0])
    startup = sum(os.times()[:4]) - preparation  # the compiler's processes included
    print(f"Start-up and compilation took {startup:.1f} CPU seconds", flush=True)
    runtime = {
        "device": engine.runtime.device,
        "precision": str(engine.runtime.precision).removeprefix("torch."),
        "compiled": engine.runtime.compiled,
        "startup_seconds": round(startup / len(tasks), 3),
    }

    for run in [run for run in pending if run.over]:  # nothing to play
        yield _outcome(pending.pop(run), run, runtime)
    unsaved: set[Run] = set()
    clock, timer = time.process_time(), CheckpointTimer()
    for lanes in advance(engine, list(pending)):
        share = (time.process_time() - clock) / len(lanes)
        for run in lanes:
            run.seconds += share
        for run in dict.fromkeys(lanes):
            pending[run].report_progress(run.progress)
            if run.over:
                unsaved.discard(run)
                yield _outcome(pending.pop(run), run, runtime)
            else:
                unsaved.add(run)
        clock = time.process_time()
        if timer.due():
            while unsaved:
                run = unsaved.pop()
                pending[run].checkpoint.save(run.save())


def _start_engine(run: Run, task: Task) -> Engine:
    game = run.population.game
    with safe_open(task.inputs["render"].artifact, "pt") as file:  # mapped, not copied
        pictures = file.get_tensor(PICTURES[run.phase]).numpy()
    return Engine(game, run.seed, run.phase, pictures, Runtime.detect(game))


def _outcome(task: Task, run: Run, runtime: Json) -> Result | Failure:
    if run.diverged:
        return Failure(task, DIVERGED)
    began = time.process_time()
    artifact = run.population.to_bytes() if run.phase == Phase.TRAINING else None
    return Result(task, asdict(run.curves()), run.seconds + time.process_time() - began, artifact, runtime)
