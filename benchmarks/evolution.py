"""NEAT beside neat-python, and the `tuned` settings on seeds and tasks that they were not tuned on.

Tuning used seeds from 1,000,000 upwards. No setting was tuned on the CSV tasks, but a poor first score on
counting prompted the coding of few-valued targets, which was then chosen on three other tasks. Both systems
get that coding. Times are CPU seconds of one core, except the command's.
"""

import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from benchmarks import stock_neat
from plurality.neat.dataset import Dataset
from plurality.neat.evolution import Evolution, evolve
from plurality.neat.parity import parity_examples, parity_problem
from plurality.neat.prefixes import Example
from plurality.neat.problems import xor_problem
from plurality.neat.sequence_file import read_sequences
from plurality.neat.settings import ParityTask, preset
from plurality.stages.evolve import warm_up

RUNS = 100
STOCK_RUNS = 3
COMMAND_RUNS = 10
CSV_RUNS = 5
CSV_SECONDS = 4.0
CSV_TASKS = {
    "2-step delay": lambda bits: ["", "", *bits[:-2]],
    "count modulo 3": lambda bits: np.cumsum(bits) % 3,
}


@dataclass(frozen=True)
class Workload:
    bits: int
    population: int
    runs: int
    stock_generations: int
    """neat-python is timed on its first generations only, while its networks are smallest and quickest."""
    target: str = ""


WORKLOADS = (Workload(4, 500, 20, 6, "200×"), Workload(32, 500, 3, 1), Workload(4, 5000, 3, 1))


def as_lists(examples: list[Example]) -> stock_neat.Sequences:
    return [(inputs.tolist(), targets.tolist()) for inputs, targets in examples]


def post_runs(workload: Workload) -> list[tuple[int, float]]:
    """Evaluations and seconds of whole runs."""
    warm_up()
    task, settings = ParityTask(bits=workload.bits), preset("post", population=workload.population)
    histories = [evolve(parity_problem(task, seed), settings, seed).history for seed in range(workload.runs)]
    return [(history.evaluations, history.seconds) for history in histories]


def stock_runs(workload: Workload, pool: ProcessPoolExecutor) -> list[tuple[int, float]]:
    runs = []
    for seed in range(STOCK_RUNS):
        sequences = as_lists(parity_examples(ParityTask(bits=workload.bits), seed))
        runs.append(
            pool.submit(
                stock_neat.run, sequences, workload.population, seed, workload.stock_generations
            ).result()
        )
    return [(run.evaluations, run.seconds) for run in runs]


def in_fresh_process(measure: Callable[[ProcessPoolExecutor], Any]) -> tuple[Any, float]:
    """What was measured, and the process's peak memory in MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        result = measure(pool)
        peak = pool.submit(resource.getrusage, resource.RUSAGE_SELF).result().ru_maxrss
    return result, peak / 2 ** (20 if sys.platform == "darwin" else 10)


def speed() -> Table:
    columns = "Work", "plurality", "MB", "neat-python", "MB", "Ratio", "Target"
    table = Table(*columns, title="Genomes a second under the post's settings (slowest–fastest run)")
    for workload in WORKLOADS:
        cells, rates = [], []
        for runs, peak in (
            in_fresh_process(lambda pool, workload=workload: pool.submit(post_runs, workload).result()),
            in_fresh_process(lambda pool, workload=workload: stock_runs(workload, pool)),
        ):
            evaluations, seconds = np.array(runs).T
            rates.append(evaluations.sum() / seconds.sum())
            each = evaluations / seconds
            cells += [f"{rates[-1]:,.0f}\n({each.min():,.0f}–{each.max():,.0f})", f"{peak:.0f}"]
        name = f"{workload.bits} bits, population {workload.population:,}"
        table.add_row(name, *cells, f"{rates[0] / rates[1]:,.0f}×", workload.target)
    return table


def targets() -> Table:
    table = Table(
        "Task", "Solved", "Median", "Mean", "Most", "Target", title="Evaluations under the tuned settings"
    )

    def row(name: str, target: str, runs: list[Evolution]) -> None:
        costs = [run.history.evaluations for run in runs]
        solved = f"{sum(run.champion.solved for run in runs)} of {len(runs)}"
        table.add_row(name, solved, *(f"{summary(costs):,.0f}" for summary in (median, mean, max)), target)

    parity = [evolve(parity_problem(ParityTask(), seed), seed=seed) for seed in range(RUNS)]
    row("parity", "all; median 15,000", parity)
    feed_forward = preset("tuned", recurrent=False)
    row("XOR", "all; mean 2,400", [evolve(xor_problem(), feed_forward, seed) for seed in range(RUNS)])
    return table


def command(scratch: Path) -> Table:
    seconds, proved = [], 0
    for seed in range(COMMAND_RUNS):
        arguments = ["evolve", "parity", "--seed", str(seed), "--output", str(scratch / "champion")]
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "plurality", *arguments], check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
        proved += json.loads((scratch / "champion" / "summary.json").read_text())["proved"]
    table = Table("Proved", "Median", "Range", "Target", title="plurality evolve parity, warm, wall seconds")
    table.add_row(
        f"{proved} of {COMMAND_RUNS}", f"{median(seconds):.1f}", f"{min(seconds):.1f}–{max(seconds):.1f}", "5"
    )
    return table


def write_task(path: Path, answers: Callable[[np.ndarray], Any]) -> None:
    rng, lines = np.random.default_rng(0), ["sequence,bit,target"]
    for sequence in range(50):
        bits = rng.integers(2, size=rng.integers(6, 13))
        lines += [f"{sequence},{bit},{answer}" for bit, answer in zip(bits, answers(bits), strict=True)]
    path.write_text("\n".join(lines))


def ours_on(dataset: Dataset, seed: int) -> tuple[float, float]:
    """The share of held-out answers right, and the seconds used."""
    run = evolve(dataset.problem(), preset("tuned", time_limit=CSV_SECONDS, generations=10**9), seed)
    return dataset.assess(run.champion.network)["held_out"]["share_right"], run.history.seconds


def stock_on(dataset: Dataset, seed: int) -> tuple[float, float]:
    run = stock_neat.run(as_lists(dataset.scaled(dataset.training)), 150, seed, seconds=CSV_SECONDS)
    score = dataset.score(lambda inputs: stock_neat.respond(run.network, inputs.tolist()), dataset.held_out)
    return score["share_right"], run.seconds


def users_tasks(scratch: Path) -> Table:
    columns = "Task", "System", "Held-out right", "Range", "Perfect", "Seconds used"
    table = Table(*columns, title=f"CSV tasks, {CSV_SECONDS:.0f} seconds a run")
    for task, answers in CSV_TASKS.items():
        write_task(scratch / "task.csv", answers)
        file = read_sequences(scratch / "task.csv")
        for system, attempt in (("plurality", ours_on), ("neat-python", stock_on)):
            right, seconds = np.array([attempt(Dataset(file, seed=seed), seed) for seed in range(CSV_RUNS)]).T
            spread, perfect = f"{right.min():.0%}–{right.max():.0%}", f"{np.sum(right == 1)} of {CSV_RUNS}"
            table.add_row(task, system, f"{right.mean():.1%}", spread, perfect, f"{seconds.mean():.2f}")
    return table


def main() -> None:
    warm_up()
    console = Console()
    console.print(speed())
    console.print(targets())
    with tempfile.TemporaryDirectory() as scratch:
        console.print(command(Path(scratch)))
        console.print(users_tasks(Path(scratch)))
