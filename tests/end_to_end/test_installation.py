import re
import shutil
import subprocess
import sys

import pytest

from tests.end_to_end.project import ROOT, TINY_CELLS, Project, stages


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_in_an_empty_folder(tmp_path, source):
    venv = tmp_path / "a vénv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [venv / "bin" / "python", "-m", "pip", "--quiet"]
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("plurality-*.whl")
    subprocess.run([*pip, "install", "--no-compile", package], check=True)

    project = Project(
        tmp_path / "mes études (2)", "study.yaml", PATH=f"{venv / 'bin'}:/usr/bin:/bin", PYTHONPATH=""
    )
    project.call("plurality", "init")
    assert stages(project.run()) == project.status()["total"]
    assert (project.results / "report.html").exists()
    project.call("git", "init")
    project.call("dvc", "init")
    project.call("dvc", "config", "core.analytics", "false")
    assert project.computed_by("dvc", "repro") == set()
    assert "results/study/metrics.json" in project.call("dvc", "metrics", "show")
    shutil.rmtree(venv)


def test_init_overwrites_nothing(tmp_path):
    project = Project(tmp_path, "study.yaml")
    (tmp_path / ".gitignore").write_text("mine")
    project.call("plurality", "init")
    assert project.pending()
    (tmp_path / "study.yaml").write_text("edited")
    project.call("plurality", "init")
    assert (tmp_path / "study.yaml").read_text() == "edited"
    assert (tmp_path / ".gitignore").read_text().startswith("mine\n/results/store/\n")
    assert (tmp_path / ".gitignore").read_text().count("store") == 1


@pytest.mark.slow
def test_plain_snakemake_at_the_root(empty, original):
    snakemake = ("snakemake", "--cores", "2", "--config", "study=tiny.yaml")
    assert stages(empty.copy_checkout().computed_by(*snakemake)) == TINY_CELLS
    assert empty.outcome() == original.outcome()
    assert "Nothing to be done" in empty.call(*snakemake)
    assert "train-1" in empty.call(*snakemake, "--forceall", "--dag")


def test_snakemake_lint_has_only_the_documented_exception(empty):
    lines = empty.copy_checkout().call("snakemake", "--lint", fails=True).splitlines()
    lints = {line.strip() for line in lines if line.lstrip().startswith("*")}
    assert lints == {"* Specify a conda environment or container for each rule.:"}


@pytest.mark.slow
def test_local_jobs_are_handed_the_gpus_one_job_to_each(empty):
    """With a stand-in for two GPUs. The jobs then find none, and compute on the CPU."""
    empty.copy_checkout().edit(
        "src/plurality/pipeline/gpus.py",
        '    if not shutil.which("nvidia',
        '    return ["7", "8"]\n    if not shutil.which("nvidia',
    )
    empty.run("--set", "parity=null", "--cores", "4", "--", "--printshellcmds")
    log = (empty.folder / "results/store/runs/tiny/logs/snakemake.log").read_text()
    assert re.search(r"Provided resources: gpu=\D*2", log)
    assert log.count("--gpus 7 8") == log.count("gpu=1") == 2
