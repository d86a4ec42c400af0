"""`plurality run`."""

import shutil
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from plurality.commands.display import follow
from plurality.commands.terminal import available_cores, console, show_results
from plurality.layout import Layout
from plurality.pipeline.cell import ENGINE_STAGES
from plurality.pipeline.launch import PROFILES, snakemake
from plurality.pipeline.plan import make_plan
from plurality.pipeline.progress import read_states
from plurality.pipeline.results import gather, is_drawn
from plurality.pipeline.run import Run, prepare_run, sole_run, survey_study
from plurality.pipeline.store import store_lock
from plurality.prose import counted
from plurality.settings import InputError
from plurality.signalling.compiler import can_compile
from plurality.study.load import Study

NEARLY_FULL_BYTES = 50 << 20


@dataclass(frozen=True)
class Launch:
    """How Snakemake is to be started."""

    cores: int | None
    profile: str | None
    extra_arguments: list[str]

    def arguments(self, cores: int) -> list[str]:
        if self.profile is None:
            return ["--cores", str(cores), *self.extra_arguments]
        folder = PROFILES / self.profile if (PROFILES / self.profile).is_dir() else Path(self.profile)
        if not folder.is_dir():
            raise InputError(f"There is no profile {self.profile!r}. Name slurm, slurm-gpu or a folder.")
        jobs = ["--jobs", str(self.cores)] if self.cores else []
        return ["--profile", str(folder.absolute()), *jobs, *self.extra_arguments]


def run_study(study: Study, project: Path, launch: Launch, fresh: bool) -> None:
    plan, layout = make_plan(study), Layout(project, study.name)
    cores = launch.cores or available_cores()
    arguments = launch.arguments(cores)
    with sole_run(layout):
        with store_lock(layout):
            store, found = survey_study(plan, layout, fresh)
            run = prepare_run(plan, store, found, cores)
            if drawn := is_drawn(plan, layout, found):
                gather(plan, store, found)
                run.end()
            else:
                run.begin()
        if drawn:
            console.print(f"Nothing to do: {study.name} is up to date.")
        elif not _execute(run, arguments):
            return
    show_results(layout)


def _execute(run: Run, arguments: list[str]) -> bool:
    """Whether the study is now finished."""
    console.print(
        f"{run.layout.study}: {len(run.seconds):,} of {counted(len(run.plan.cells), 'cell')} to compute"
    )
    if any(run.plan.cells[cell_id].stage in ENGINE_STAGES for cell_id in run.seconds) and not can_compile():
        console.print("No C++ compiler is in use, so the game runs uncompiled, and slower.")
    run.logs.mkdir(parents=True)
    log_path = run.logs / "snakemake.log"
    try:
        with log_path.open("wb") as log, snakemake(run.layout, arguments, log) as process:
            follow(run, partial(_has_ended, process))
    except KeyboardInterrupt:
        console.print("\nStopped. The same command continues from here.")
        raise SystemExit(130) from None
    if process.returncode:
        raise InputError(_failure(run, log_path))
    if any(state.name == "report" and state.succeeded for state in read_states(run.progress)):
        return True
    console.print(
        log_path.read_text(errors="replace")
    )  # Snakemake was asked for something else, as by --lint
    return False


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(timeout=0.5)
    except subprocess.TimeoutExpired:
        return False
    return True


def _failure(run: Run, snakemake_log: Path) -> str:
    lines = [f"{run.layout.study} did not finish. Finished cells are kept, and the same command continues."]
    failed = [state for state in read_states(run.progress) if not state.succeeded]
    for state in failed:
        log = run.logs / f"{state.name}.log"
        causes = state.causes or (
            _last_lines(log, 1) if state.ended else ["It was killed, perhaps for memory or time."]
        )
        lines += [f"The job {state.name} failed. Its log is {log}", *(f"  {cause}" for cause in causes)]
    if not failed:
        lines += [
            f"Snakemake's log is {snakemake_log}",
            *(f"  {line}" for line in _last_lines(snakemake_log, 8)),
        ]
    if shutil.disk_usage(run.layout.store).free < NEARLY_FULL_BYTES:
        lines.append("The disk is full. `plurality prune` frees the cells that no study uses.")
    return "\n".join(lines)


def _last_lines(log: Path, count: int) -> list[str]:
    return log.read_text(errors="replace").strip().splitlines()[-count:] if log.exists() else []
