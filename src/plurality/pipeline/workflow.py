"""What the Snakefile asks of the pipeline, so that its rules hold no logic."""

import math
import os
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from plurality.layout import Layout
from plurality.pipeline.cell import ENGINE_STAGES
from plurality.pipeline.files import Json
from plurality.pipeline.gpus import visible_gpus
from plurality.pipeline.launch import WORKSPACE_VARIABLE
from plurality.pipeline.packs import PackLimits, make_packs
from plurality.pipeline.plan import make_plan
from plurality.pipeline.results import is_drawn
from plurality.pipeline.run import Run, load_run, prepare_run, sole_run, survey_study
from plurality.settings import InputError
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
        self.held = ExitStack()
        self.begun = WORKSPACE_VARIABLE in os.environ
        self.drawn = False
        try:
            self.run = (
                load_run(Path(os.environ[WORKSPACE_VARIABLE])) if self.begun else self._plan(workflow, config)
            )
        except InputError as error:
            sys.exit(str(error))
        self.folder = self.run.layout.workspace.as_posix()
        self.stamps = f"{self.folder}/stamps/{self.run.token}"
        self.stamp = f"{self.stamps}/{{job}}"
        self.log = f"{self.folder}/logs/{{job}}.log"
        self.benchmark = f"{self.folder}/benchmarks/{{job}}.tsv"
        # A cluster assigns its own GPUs.
        self.gpus = visible_gpus() if workflow.is_main_process and workflow.local_exec else []
        self.gpus_a_job = int(bool(self.gpus))
        if self.gpus:
            workflow.register_resource("gpu", len(self.gpus))

        limits = PackLimits(
            cores=self.run.cores,
            gpus=int(config.get("gpus", len(self.gpus))),
            cells=int(config.get("cells_per_job", PackLimits.cells)),
            seconds=60 * float(config.get("minutes_per_job", PackLimits.seconds)),
        )
        pending = [self.run.plan.cells[cell_id] for cell_id in self.run.seconds]
        self.packs = {pack.name: pack for pack in make_packs(pending, self.run.seconds, limits)}
        self.makers = {cell.id: pack.name for pack in self.packs.values() for cell in pack.cells}

    def _plan(self, workflow: Any, config: Json) -> Run:
        """Under plain `snakemake`, do what `plurality run` does before it starts Snakemake."""
        study = load_study(str(config.get("study", "quick")))
        plan, layout = make_plan(study), Layout(Path(), study.name)
        store, found = survey_study(plan, layout)
        self.drawn = is_drawn(plan, layout, found)
        if workflow.dag_settings and workflow.dag_settings.forceall:  # as in `--forceall --dag`
            found.pending = dict.fromkeys(plan.cells, "it is forced")
        return prepare_run(plan, store, found, workflow.resource_settings.cores or 1)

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

    def minutes(self, wildcards: Any) -> int:
        """The time to ask a cluster for: generous, yet short enough to queue well. A longer job resumes."""
        seconds = self.packs[wildcards.job].seconds if wildcards.job in self.packs else 0
        return min(15 + math.ceil(4 * seconds / 60), 240)
