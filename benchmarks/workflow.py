"""What users wait for: whole commands, by the wall clock."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.table import Table

REPEATS = 5
# Ten times the usual size in one respect each, beside the usual size.
GROWTH = {
    "usual": [],
    "160 agents": ["agents=160", "edges=320", "pairings=320"],
    "40,000 pictures": ["pictures={train: 40000, held_out: 10000}"],
}
ONE_ARM = "signalling={seeds: 1, topologies: [barabasi-albert], centralities: [betweenness], controls: []}"


def seconds_of(*arguments: str, cache: Path) -> float:
    start = time.perf_counter()
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "TORCHINDUCTOR_CACHE_DIR": str(cache / "torch")}
    subprocess.run(
        [sys.executable, "-m", "plurality", *arguments], env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - start


def records_in(project: Path) -> list[dict]:
    return [json.loads(path.read_text()) for path in project.glob("results/*/records/*/*.json")]


def commands(scratch: Path) -> Table:
    table = Table("Command", "Seconds", "Range", "Target", title="Commands")

    def row(name: str, target: float | None, *arguments: str, repeats: int = REPEATS) -> None:
        times = [seconds_of(*arguments, cache=scratch / "cache") for _ in range(repeats)]
        spread = f"{min(times):.2f}–{max(times):.2f}" if repeats > 1 else ""
        table.add_row(name, f"{statistics.median(times):.2f}", spread, str(target or ""))

    here = ("--directory", str(scratch / "commands"))
    row("quick, two cores, cold caches", 480, "run", "quick", "--cores", "2", *here, repeats=1)
    peak = max(record["provenance"]["peak_memory_mb"] for record in records_in(scratch / "commands"))
    table.caption = f"The largest job of quick peaked at {peak} MB."
    row("quick, nothing to do", 3, "run", "quick", *here)
    row("quick, report alone", None, "report", "quick", *here, repeats=1)
    row("smoke, warm", 45, "run", "smoke", "--fresh", "--cores", "2", *here, repeats=3)
    row("--help", 0.3, "--help")
    thousand = ("--set", "signalling.seeds=100", "--dry-run")
    row("dry run, 1,000 trained populations", 10, "run", "quick", *thousand, *here)
    return table


def growth(scratch: Path) -> Table:
    stages = ("render", "graph", "train", "evaluate", "language")
    table = Table("Size", *stages, "report", "Peak MB", title="Seconds for one population")
    for number, (name, changes) in enumerate(GROWTH.items()):
        project = scratch / f"growth-{number}"
        assignments = ["parity=null", ONE_ARM, *(f"signalling.{change}" for change in changes)]
        seconds_of(
            "run",
            "quick",
            "--directory",
            str(project),
            *(f"--set={each}" for each in assignments),
            cache=scratch / "cache",
        )
        records = records_in(project)
        seconds = Counter({record["stage"]: record["provenance"]["seconds"] for record in records})
        report = seconds_of("report", "quick", "--directory", str(project), cache=scratch / "cache")
        peak = max(record["provenance"]["peak_memory_mb"] for record in records)
        table.add_row(name, *(f"{seconds[stage]:.2f}" for stage in stages), f"{report:.1f}", str(peak))
    return table


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (commands, growth):
            Console().print(measure(Path(scratch)))
