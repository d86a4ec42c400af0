"""The signalling game beside plain PyTorch, in CPU milliseconds for one batch of one pair.

Ours is timed as users meet it: whole cells, training and evaluation together, through `plurality run`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import torch
from rich.console import Console
from rich.table import Table

from benchmarks.plain_game import PlainAgent, PlainPair, normalise
from plurality.pipeline.workflow import JOB_ENVIRONMENT
from plurality.signalling.settings import PICTURE_SIZES, GameSettings

BASELINE_BATCHES = {"compact": 60, "authors": 8}
BASELINE_REPEATS = 3
SEEDS = 2


@dataclass(frozen=True)
class Workload:
    encoder: str
    distractors: str
    precision: str
    target: int
    topologies: int
    """Each under three centralities, so a pack holds three times as many cells."""
    pairings: int
    batches: int
    """In each pairing of training and of evaluation."""

    def study(self) -> str:
        """As JSON, which is also YAML."""
        signalling = {
            "seeds": SEEDS,
            "topologies": ["barabasi-albert", "erdos-renyi", "watts-strogatz"][: self.topologies],
            "controls": [],
            "encoder": self.encoder,
            "distractors": self.distractors,
            "precision": self.precision,
            "pairings": self.pairings,
            "games_per_pairing": 32 * self.batches,
            "evaluation": {"pairs": self.pairings // 2, "games": 32 * self.batches},
        }
        return json.dumps({"extends": "quick", "signalling": signalling, "parity": None})


WORKLOADS = (
    Workload("compact", "independent", "auto", target=8, topologies=3, pairings=32, batches=75),
    Workload("compact", "independent", "auto", target=8, topologies=2, pairings=12, batches=75),
    Workload("compact", "shared", "auto", target=14, topologies=2, pairings=12, batches=100),
    Workload("compact", "independent", "float32", target=2, topologies=2, pairings=6, batches=40),
    Workload("authors", "independent", "auto", target=4, topologies=1, pairings=2, batches=25),
    Workload("authors", "independent", "float32", target=2, topologies=1, pairings=2, batches=15),
)


def time_baseline(encoder: str) -> list[float]:
    """One pair, eager, float32, independent distractors, with the pictures normalised beforehand."""
    torch.set_num_threads(1)
    game, size = GameSettings(encoder=encoder, distractors="independent"), PICTURE_SIZES[encoder]
    pair = PlainPair(PlainAgent(game), PlainAgent(game))
    pixels = normalise(torch.randint(256, (4000, size, size, 3), dtype=torch.uint8))
    times = []
    for _ in range(1 + BASELINE_REPEATS):
        start = time.process_time()
        for batch in range(BASELINE_BATCHES[encoder]):
            shown = pixels[torch.randint(len(pixels), (game.batch_size * game.candidates,))]
            pair.step(batch % 2, shown, torch.rand(game.batch_size, game.message_length + 1))
        times.append(1000 * (time.process_time() - start) / BASELINE_BATCHES[encoder])
    return times[1:]  # the first warms up


def baseline(encoder: str, environment: dict[str, str]) -> list[float]:
    """In a process of its own, since the allocator reads its settings only at the start."""
    command = [sys.executable, "-m", "benchmarks.game", encoder]
    plain = {name: value for name, value in os.environ.items() if name not in JOB_ENVIRONMENT}
    return json.loads(
        subprocess.check_output(command, env=plain | environment, cwd=Path(__file__).parents[1])
    )


def records_of(workload: Workload, project: Path, name: str) -> list[dict]:
    study = project / f"{name}.yaml"
    study.write_text(workload.study())
    command = [sys.executable, "-m", "plurality", "run", study, "--directory", project, "--cores", "1"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    records = project / "results" / name / "records"
    return [
        json.loads(path.read_text())
        for stage in ("train", "evaluate")
        for path in records.glob(f"{stage}/*.json")
    ]


def milliseconds(records: list[dict]) -> float:
    batches = sum(len(record["data"]["pairs"]) * record["data"]["batches"][-1] for record in records)
    return 1000 * sum(record["provenance"]["seconds"] for record in records) / batches


def startups(records: list[dict]) -> list[float]:
    """CPU seconds of each job: its cells are those of one stage and seed."""
    jobs: dict[tuple[str, int], float] = {}
    for record in records:
        job = record["stage"], record["settings"]["seed"]
        jobs[job] = jobs.get(job, 0) + record["provenance"]["startup_seconds"]
    return list(jobs.values())


def with_range(values: list[float]) -> str:
    return f"{median(values):.3g} ({min(values):.3g}–{max(values):.3g})"


def main() -> None:
    columns = (
        "Work",
        "Cells × pairings",
        "Plain ms",
        "Our ms",
        "× plain",
        "Target",
        "× with allocator",
        "Start-up s",
        "Peak MB",
    )
    table = Table(*columns, title="plurality, over whole cells")
    table.caption = (
        "Ranges are over repeats, seeds and jobs; the slowest start-up includes compiling unless that was "
        "cached. The second ratio gives the baseline our allocator settings. "
        "Shared distractors are less work than the baseline does, not the same work."
    )
    with tempfile.TemporaryDirectory() as project:
        for number, workload in enumerate(WORKLOADS):
            plain = baseline(workload.encoder, {})
            records = records_of(workload, Path(project), f"game-{number}")
            plain += baseline(workload.encoder, {})  # before and after, as a shared machine's speed drifts
            helped = baseline(workload.encoder, JOB_ENVIRONMENT)
            by_seed = [
                milliseconds([own for own in records if own["settings"]["seed"] == seed])
                for seed in range(SEEDS)
            ]
            table.add_row(
                f"{workload.encoder}, {workload.distractors}, {records[0]['provenance']['precision']}",
                f"{3 * workload.topologies} × {workload.pairings}",
                with_range(plain),
                with_range(by_seed),
                f"{median(plain) / milliseconds(records):.1f}",
                str(workload.target),
                f"{median(helped) / milliseconds(records):.1f}",
                with_range(startups(records)),
                str(max(record["provenance"]["peak_memory_mb"] for record in records)),
            )
    Console().print(table)


if __name__ == "__main__":
    print(json.dumps(time_baseline(sys.argv[1])))
