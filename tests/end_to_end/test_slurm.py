import os
from pathlib import Path

import psutil
import pytest

from tests.end_to_end.project import COMPILED, Project, settings, wait_for

CLUSTER = os.environ.get("PLURALITY_TEST_CLUSTER")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CLUSTER, reason="scripts/test-slurm runs these")]

ON_SLURM = [
    *("--profile", "slurm", "--", "--slurm-no-account", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
]


def job_states():
    words = (Path(CLUSTER) / "jobs.log").read_text().split()
    return [word.removeprefix("JobState=") for word in words if word.startswith("JobState=")]


def test_smoke_on_slurm_equals_the_local_run(tmp_path):
    local, cluster = (Project(tmp_path / name, "smoke", **COMPILED) for name in ("local", "on the clüster"))
    assert local.run() == cluster.run(*ON_SLURM)
    assert cluster.outcome() == local.outcome()
    jobs = len(list(cluster.folder.glob("results/store/runs/smoke/benchmarks/*.tsv")))
    assert job_states().count("COMPLETED") >= jobs >= 7


def test_a_job_killed_at_its_time_limit_resumes(tmp_path):
    local, cluster = (Project(tmp_path / name, **COMPILED) for name in ("local", "cluster"))
    longer = settings("signalling.games_per_pairing=64000", "parity=null")
    process = cluster.start(
        "plurality", "run", "tiny.yaml", *longer, *ON_SLURM, "--set-resources", "train:runtime=1"
    )
    wait_for(lambda: list(cluster.folder.glob("results/store/train/*.checkpoint")))
    for job in psutil.process_iter(["cmdline"]):  # the cluster's namespace holds only our own processes
        if {"plurality.pipeline.job", "train-1"} <= set(job.info["cmdline"]):
            job.suspend()  # so that it outlasts its minute on a machine of any speed
    local.run(*longer)
    output, _ = process.communicate()
    assert process.returncode == 0, output
    assert "TIMEOUT" in job_states()
    assert "Resuming train/" in (cluster.folder / "results/store/runs/tiny/logs/train-1.log").read_text()
    assert cluster.outcome() == local.outcome()
