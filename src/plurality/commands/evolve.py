"""plurality evolve: NEAT for one task, outside any study."""

import io
import json
import os
import signal
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event
from typing import Any

from pydantic import Field
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from plurality.commands.terminal import console
from plurality.neat.columns import Column
from plurality.neat.dataset import HELD_OUT, Dataset
from plurality.neat.evolution import Evolution
from plurality.neat.export import python_source
from plurality.neat.network import Network
from plurality.neat.parity import parity_problem
from plurality.neat.problems import ProvedParity, xor_problem
from plurality.neat.sequence_file import read_sequences
from plurality.neat.sequences import SequenceProblem
from plurality.neat.settings import PRESETS, NeatSettings, ParityTask, Preset
from plurality.pipeline.files import file_digest, read_sealed, write, write_sealed
from plurality.prose import counted
from plurality.settings import InputError, Json
from plurality.study.validation import validate

SUMMARY = "summary.json"
CHAMPION_FILES = ("champion.json", "champion.py", "champion.png")
BUILT_IN: dict[str, Json] = {"parity": {}, "xor": {"recurrent": False}}
"""Each task's changes to the preset."""
INTERRUPTED = 130


class Options(NeatSettings):
    """What `--set` can change."""

    preset: Preset = "tuned"
    """The settings to start from."""
    task: ParityTask = ParityTask()
    """For parity: its training sequences."""
    held_out: float = Field(HELD_OUT, ge=0, le=0.9)
    """For a CSV file: the share that evolution never sees."""


@dataclass(frozen=True)
class Assignment:
    problem: SequenceProblem
    inputs: list[Column]
    outputs: list[Column]
    dataset: Dataset | None = None


def evolve(task: str, seed: int, output: Path, overrides: dict[str, Any]) -> None:
    options = _options(task, overrides)
    assignment = _assignment(task, options, seed)
    _prepare(output)
    evolution = _run(assignment.problem, options, seed)
    summary = {
        "task": task,
        "seed": seed,
        **_summarise(evolution, assignment),
        "settings": options.model_dump(),
    }
    if _foreign_file(output):  # it appeared during the run, and neither it nor the run should be lost
        output = Path(tempfile.mkdtemp(prefix="champion-", dir=output))
    _save(evolution.champion.network, assignment, summary, output)
    _announce(summary, output)
    if not evolution.stop:
        sys.exit(INTERRUPTED)


def _options(task: str, overrides: Json) -> Options:
    if "task" in overrides and task != "parity":
        raise InputError("--set task: only parity has such settings.")
    if "held_out" in overrides and task in BUILT_IN:
        raise InputError("--set held_out: only a CSV file has a held-out part.")
    origins = {"": "--set"}
    preset = validate(Options, overrides, origins).preset
    return validate(Options, PRESETS[preset] | BUILT_IN.get(task, {}) | overrides, origins)


def _assignment(task: str, options: Options, seed: int) -> Assignment:
    if task == "parity":
        provable = options.unit == "tanh" and options.task.scored == "every"
        problem = (ProvedParity if provable else parity_problem)(options.task, seed)
        return Assignment(problem, [Column("bit")], [Column("parity")])
    if task == "xor":
        return Assignment(xor_problem(), [Column("a"), Column("b")], [Column("xor")])
    if not Path(task).exists():
        raise InputError(f"There is no file {task}. TASK is parity, xor, or a CSV file of sequences.")
    dataset = Dataset(read_sequences(Path(task)), options.held_out, seed)
    inputs, outputs = (", ".join(c.name for c in columns) for columns in (dataset.inputs, dataset.outputs))
    console.print(f"Learning {outputs} from {inputs}, on {counted(len(dataset.training), 'sequence')}.")
    return Assignment(dataset.problem(), dataset.inputs, dataset.outputs, dataset)


def _prepare(output: Path) -> None:
    """Fails now, not after the run."""
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is not a folder. Choose another --output.")
    if path := _foreign_file(output):
        raise InputError(
            f"{path} is not from this command, or has been edited. Move it, or choose another --output."
        )
    output.mkdir(parents=True, exist_ok=True)
    if not os.access(output, os.W_OK):
        raise InputError(f"Cannot write to {output}. Choose another --output.")


def _foreign_file(output: Path) -> Path | None:
    """A file in the way that an earlier run's summary does not vouch for."""
    earlier = read_sealed(output / SUMMARY) or {}
    if (output / SUMMARY).exists() and "files" not in earlier:
        return output / SUMMARY
    for name in CHAMPION_FILES:
        if file_digest(output / name) not in (None, earlier.get("files", {}).get(name)):
            return output / name
    return None


def _run(problem: SequenceProblem, settings: NeatSettings, seed: int) -> Evolution:
    """Ctrl-C ends the run after the current generation. A second one aborts."""
    interrupted = Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Starting (the first run compiles for a while)", total=settings.generations)
        evolution = Evolution(problem, settings, seed)
        usual = signal.signal(signal.SIGINT, interrupt)
        console.print("Evolving. Ctrl-C stops and keeps the best network so far.")
        try:
            while not (evolution.stop or interrupted.is_set()):
                evolution.advance()
                done, share = evolution.history.generations, evolution.champion.fitness / problem.max_fitness
                progress.update(bar, completed=done, description=f"Generation {done:,}, fitness {share:.2%}")
        finally:
            signal.signal(signal.SIGINT, usual)
    return evolution


def _summarise(evolution: Evolution, assignment: Assignment) -> Json:
    champion, history = evolution.champion, evolution.history
    summary: Json = {
        "solved": champion.solved,
        "proved": champion.solved and isinstance(assignment.problem, ProvedParity),
        "stop": evolution.stop or "interrupted",
        "generations": history.generations,
        "evaluations": history.evaluations,
        "seconds": round(history.seconds, 3),
        "fitness": champion.fitness,
        "max_fitness": assignment.problem.max_fitness,
        "links": len(champion.network.simplified().genome),
    }
    if evolution.settings.objectives == 2:
        summary["front"] = history.front.rows()
    return summary | (assignment.dataset.assess(champion.network) if assignment.dataset else {})


def _save(network: Network, assignment: Assignment, summary: Json, output: Path) -> None:
    inputs, outputs = assignment.inputs, assignment.outputs
    columns = {"input_columns": list(map(asdict, inputs)), "output_columns": list(map(asdict, outputs))}
    write(output / "champion.json", json.dumps(network.to_json() | columns).encode(), b"\n")
    write(output / "champion.py", python_source(network, inputs, outputs).encode())
    write(output / "champion.png", _drawing(network, assignment))
    digests = {name: file_digest(output / name) for name in CHAMPION_FILES}
    write_sealed(output / SUMMARY, summary | {"files": digests})


def _drawing(network: Network, assignment: Assignment) -> bytes:
    from plurality.report.network import draw_champion  # matplotlib would delay every error message

    inputs = [column.name for column in assignment.inputs]
    outputs = [name for column in assignment.outputs for name in column.node_names]
    picture = io.BytesIO()
    draw_champion(network.to_json(), network.simplified().to_json(), inputs, outputs).savefig(
        picture, dpi=150
    )
    return picture.getvalue()


def _announce(summary: Json, output: Path) -> None:
    reasons = {
        "generations": "Reached the limit of generations",
        "stagnation": "Stopped improving",
        "time": "Reached the time limit",
        "interrupted": "Interrupted",
    }
    outcome = "Solved" if summary["solved"] else f"Not solved. {reasons[summary['stop']]}"
    console.print(
        f"{outcome} after {summary['evaluations']:,} evaluations. The champion has "
        f"{counted(summary['links'], 'link')} and {summary['fitness'] / summary['max_fitness']:.2%} of the "
        "highest fitness."
    )
    if summary["proved"]:
        console.print("It is proved right for streams of every length.")
    for part, name in (("training", "Training"), ("held_out", "Held out")):
        if score := summary.get(part):
            errors = {column: error for column, error in score["mean_error"].items() if error is not None}
            console.print(
                f"{name}: {score['share_right']:.1%} of {counted(score['answers'], 'answer')} right "
                f"(a constant gets {score['constant']['share_right']:.1%}); "
                f"mean error {', '.join(f'{error:.3g} in {column}' for column, error in errors.items())}."
            )
        elif part in summary:
            console.print("No answer was held out, so the training score may flatter the champion.")
    console.print(f"Wrote {', '.join((SUMMARY, *CHAMPION_FILES))} to {output}{os.sep}", style="bold")
