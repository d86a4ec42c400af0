"""A user's project folder, driven through the real command line, Snakemake, DVC and git."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
TINY = """\
signalling:
  seeds: 1
  topologies: [ring]
  centralities: [degree]
  controls: [untrained]
  agents: 4
  pairings: 2
  games_per_pairing: 64
  evaluation: {pairs: 2, games: 64}
  pictures: {train: 40, held_out: 40}
parity:
  runs: 1
  add_connection: [0.15]
  add_node: [0.05]
  neat: {population: 30, generations: 10}
  experiments: null
"""
TINY_CELLS = {"render": 1, "graph": 1, "train": 1, "evaluate": 2, "language": 2, "evolve": 1}
COMPILED = {"PLURALITY_COMPILE": "1", "PLURALITY_CHECKPOINT_SECONDS": "0.2"}


def stages(cell_ids):
    return dict(Counter(cell_id.partition("/")[0] for cell_id in cell_ids))


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Project:
    def __init__(self, folder, study="tiny.yaml", **environment):
        self.folder, self.study, self.environment = folder, study, environment
        folder.mkdir(parents=True, exist_ok=True)
        if study == "tiny.yaml" and not (folder / study).exists():
            (folder / study).write_text(TINY)

    @property
    def results(self):
        return self.folder / "results" / Path(self.study).stem

    def copy_checkout(self):
        """From now on the project runs its own copy of the code, which a test may edit."""
        for name in ("src", "config", "workflow", "scripts", "studies"):
            shutil.copytree(ROOT / name, self.folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        (self.folder / ".dvc").mkdir()
        for name in ("Snakefile", "dvc.yaml", ".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"):
            shutil.copy(ROOT / name, self.folder / name)
        return self

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def start(self, *command, **options):
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": f"{self.folder / 'src'}{os.pathsep}{ROOT / 'src'}",
            "PLURALITY_VENV": sys.prefix,
            "PLURALITY_COMPILE": "0",
            "DVC_SITE_CACHE_DIR": str(self.folder.parent / "dvc-site-cache"),
            **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "test@example.org" for role in ("AUTHOR", "COMMITTER")},
            **self.environment,
        }
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **streams | options)

    def call(self, *command, fails=False, answer=None, **options):
        process = self.start(*command, **options)
        self.output, _ = process.communicate(answer)
        assert bool(process.returncode) == fails, self.output
        assert "Traceback" not in self.output, self.output
        return self.output

    def computed_by(self, *command, **options):
        """The cells with a record that did not exist anywhere before the command."""
        before = self.checksums()
        self.call(*command, **options)
        return {cell_id for cell_id, _ in self.checksums() - before}

    def run(self, *arguments, **options):
        return self.computed_by("plurality", "run", self.study, *arguments, **options)

    def status(self, *arguments):
        return json.loads(self.call("plurality", "status", self.study, "--json", *arguments))

    def pending(self, *arguments):
        return {stage: count for stage, count in self.status(*arguments)["pending"].items() if count}

    def checksums(self):
        paths = [*self.folder.glob("results/store/*/*.json"), *self.folder.glob("results/*/records/*/*.json")]
        return {(f"{path.parent.name}/{path.stem}", path.read_bytes()[-70:]) for path in paths}

    def outcome(self):
        """Everything that the study found, timings aside."""
        outcome = {}
        for path in self.results.glob("records/*/*.json"):
            record = json.loads(path.read_text())
            record["data"].pop("seconds", None)
            outcome[f"{path.parent.name}/{path.stem}"] = (record["data"], record["artifact"])
        assert outcome
        return outcome

    def copies(self, pattern):
        """A file in the store and in the study's folder."""
        return [*self.folder.glob(f"results/store/{pattern}"), *self.results.glob(f"*/{pattern}")]
