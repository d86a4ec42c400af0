"""What the Snakefile asks of the pipeline, so that its rules hold no logic."""

import math
import os
import shlex
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from plurality.layout import Layout
from plurality.pipeline.cell import ENGINE_STAGES
from plurality.pipeline.cost import estimate
from plurality.pipeline.gpus import visible_gpus
from plurality.pipeline.launch import WORKSPACE_VARIABLE
from plurality.pipeline.packs import Pack, PackLimits, make_packs
from plurality.pipeline.plan import make_plan
from plurality.pipeline.results import is_drawn
from plurality.pipeline.run import Run, load_run, prepare_run, sole_run, survey_study
from plurality.settings import InputError, Json
from plurality.study.load import load_study

JOB_ENVIRONMENT = {
    "MUJOCO_GL": "disable",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    # Without these, glibc hands every large tensor back to the system and faults it in again each batch.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


class Jobs:
    """A run's jobs as Snakemake sees them: each makes one stamp, and needs the stamps of pending inputs."""

    def __init__(self, workflow: Any, config: Json) -> None:
        self.workflow, self.config = workflow, config
        self.held = ExitStack()
        self.begun = WORKSPACE_VARIABLE in os.environ
        self.drawn = False
        try:
            self.run = load_run(Path(os.environ[WORKSPACE_VARIABLE])) if self.begun else self._prepare()
        except InputError as error:
            sys.exit(str(error))
        self.folder = self.run.layout.workspace.as_posix()
        self.stamps = f"{self.folder}/stamps/{self.run.token}"
        self.stamp = f"{self.stamps}/{{job}}"
        self.log = f"{self.folder}/logs/{{job}}.log"
        self.benchmark = f"{self.folder}/benchmarks/{{job}}.tsv"

    def _prepare(self) -> Run:
        """Under plain `snakemake`, do what `plurality run` does before it starts Snakemake."""
        study = load_study(str(self.config.get("study", "quick")))
        plan, layout = make_plan(study), Layout(Path(), study.name)
        store, found = survey_study(plan, layout)
        self.drawn = is_drawn(plan, layout, found)
        return prepare_run(plan, store, found, self.workflow.resource_settings.cores or 1)

    # These are lazy because Snakemake knows its executor and `--forceall` only after reading the Snakefile.

    @cached_property
    def gpus(self) -> list[str]:
        """This machine's, if the jobs run here. A cluster assigns its own."""
        gpus = visible_gpus() if self.workflow.is_main_process and self.workflow.local_exec else []
        if gpus:
            self.workflow.register_resource("gpu", len(gpus))
        return gpus

    @cached_property
    def packs(self) -> dict[str, Pack]:
        cells, seconds = self.run.plan.cells, self.run.seconds
        if self.workflow.is_main_process and self.workflow.dag_settings.forceall:  # as in --forceall --dag
            seconds.update(estimate(cells.values(), self.run.store).seconds)
        limits = PackLimits(
            cores=self.run.cores,
            gpus=int(self.config.get("gpus", len(self.gpus))),
            cells=int(self.config.get("cells_per_job", PackLimits.cells)),
            seconds=60 * float(self.config.get("minutes_per_job", PackLimits.seconds)),
        )
        pending = [cell for cell in cells.values() if cell.id in seconds]
        return {pack.name: pack for pack in make_packs(pending, seconds, limits)}

    @cached_property
    def makers(self) -> dict[str, str]:
        """The job of each pending cell."""
        return {cell.id: pack.name for pack in self.packs.values() for cell in pack.cells}

    def begin(self) -> None:
        if not self.begun:
            self.held.enter_context(sole_run(self.run.layout))
            self.run.begin()
            os.environ[WORKSPACE_VARIABLE] = self.folder  # for jobs that read the Snakefile on another node

    def targets(self, wildcards: Any) -> list[str]:
        # Snakemake always runs a rule without inputs, so a finished study names a file that exists.
        return [__file__ if self.drawn and not self.packs else f"{self.stamps}/report"]

    def inputs(self, wildcards: Any) -> list[str]:
        """A finished cell is no job's output, so nothing that happens to file times can rerun it."""
        if wildcards.job == "report":
            return [f"{self.stamps}/{name}" for name in self.packs]
        sources = {source for cell in self.packs[wildcards.job].cells for source in cell.inputs.values()}
        return sorted({f"{self.stamps}/{self.makers[source]}" for source in sources & self.makers.keys()})

    def command(self, wildcards: Any) -> str:
        cells = self.packs[wildcards.job].cells if wildcards.job in self.packs else []
        words = ["env", *(f"{name}={value}" for name, value in JOB_ENVIRONMENT.items()), sys.executable]
        words += [
            "-P",
            "-m",
            "plurality.pipeline.job",
            self.folder,
            wildcards.job,
            *(cell.id for cell in cells),
        ]
        if self.gpus and cells and cells[0].stage in ENGINE_STAGES:
            words += ["--gpus", *self.gpus]
        return shlex.join(words)

    def gpus_a_job(self, wildcards: Any) -> int:
        return min(1, len(self.gpus))

    def minutes(self, wildcards: Any) -> int:
        """The time to ask a cluster for: generous, yet short enough to queue well. A longer job resumes."""
        seconds = self.packs[wildcards.job].seconds if wildcards.job in self.packs else 0
        return min(15 + math.ceil(4 * seconds / 60), 240)
