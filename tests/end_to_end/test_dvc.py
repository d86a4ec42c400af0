import json
import shutil

import pandas as pd
import pytest

from tests.end_to_end.project import TINY, Project, stages


def commit(project, message):
    project.call("git", "add", "--all")
    project.call("git", "commit", "-m", message)


@pytest.fixture
def checkout(tmp_path):
    project = Project(tmp_path / "checkout", "smoke").copy_checkout()
    project.call("git", "init")
    commit(project, "Start")
    return project


def test_smoke_runs_through_dvc_and_snakemake(checkout):
    computed = checkout.computed_by("dvc", "repro", "smoke")
    assert "uncompiled" in checkout.output
    assert stages(computed) == checkout.status()["total"]
    assert all(stages(computed).values())

    columns = {
        "evaluation": ["topology", "centrality", "seed", "pair", "games", "reward"],
        "graphs": ["topology", "seed", "nodes", "edges", "clustering", "path_length"],
        "parity": ["add_connection", "add_node", "run", "solved", "generations", "evaluations", "seconds"],
        "claims": ["id", "claim", "estimate", "low", "high", "verdict"],
    }
    tables = {name: pd.read_csv(checkout.results / "tables" / f"{name}.csv") for name in columns}
    assert all(set(columns[name]) <= set(table) and len(table) for name, table in tables.items())
    assert len(tables["claims"]) == 20
    figures = checkout.results / "figures"
    assert (
        {path.stem for path in figures.glob("*.png")}
        == {path.stem for path in figures.glob("*.pdf")}
        != set()
    )
    assert str(checkout.folder) not in (checkout.results / "report.html").read_text()
    assert "up to date" in checkout.call("dvc", "status", "smoke")


def test_a_bare_repro_leaves_the_long_studies_alone(checkout):
    planned = checkout.call("dvc", "repro", "--dry")
    assert "reproduce quick" in planned
    assert "replication" not in planned
    assert "paper" not in planned
    assert "reproduce paper" in checkout.call("dvc", "repro", "--dry", "studies/paper/dvc.yaml")


def test_a_clone_redraws_an_unfinished_long_study_from_its_records_alone(checkout, tmp_path):
    (checkout.folder / "config" / "paper.yaml").write_text(TINY.replace("seeds: 1", "seeds: 3"))
    checkout.call("plurality", "run", "paper", "--set", "signalling.seeds=1")
    assert "Unfinished: 1 of 3 seeds." in checkout.output
    commit(checkout, "Publish the first seed")
    checkout.call("git", "clone", ".", str(tmp_path / "clone"))

    clone = Project(tmp_path / "clone", "paper")
    assert "Unfinished: 1 of 3 seeds." in (clone.results / "report.html").read_text()
    assert clone.status("--set", "signalling.seeds=1")["report_is_current"]
    clone.call("plurality", "report", "paper")
    assert clone.call("git", "status", "--porcelain") == ""
    assert not list(clone.results.rglob("*.jsonl"))

    shutil.copytree(checkout.folder / "results/paper/artifacts", clone.results / "artifacts")
    assert clone.run("--set", "signalling.seeds=1") == set()
    assert list(clone.results.rglob("*.jsonl"))


@pytest.fixture
def published(checkout, tmp_path):
    """Both short studies made tiny, reproduced, committed and pushed."""
    (checkout.folder / "config" / "quick.yaml").write_text(TINY)
    (checkout.folder / "config" / "smoke.yaml").write_text("extends: quick\nsignalling: null\n")
    checkout.study = "quick"
    checkout.call("dvc", "remote", "add", "--default", "shelf", str(tmp_path / "remote"))
    checkout.call("dvc", "repro")
    commit(checkout, "Reproduce")
    checkout.call("dvc", "push")
    return checkout


@pytest.mark.slow
def test_clone_pull_change_diff_and_go_back(published, tmp_path):
    published.call("git", "clone", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", "quick")
    clone.call("dvc", "pull")
    assert "up to date" in clone.call("dvc", "status", "smoke", "quick")
    assert clone.run() == set()
    assert "Nothing to do" in clone.output
    assert clone.call("git", "status", "--porcelain") == ""

    clone.edit("config/quick.yaml", "pairs: 2, games: 64", "pairs: 2, games: 128")
    assert stages(clone.computed_by("dvc", "repro")) == {"evaluate": 2}
    assert json.loads(clone.call("dvc", "metrics", "diff", "--json"))["results/quick/metrics.json"]
    plots = json.loads(clone.call("dvc", "plots", "diff", "--json", stderr=None))["data"]
    for name in ("quick-evaluation", "quick-parity"):
        assert set(plots[name][0]["revisions"]) == {"HEAD", "workspace"}
    commit(clone, "Evaluate for longer")

    shutil.rmtree(clone.folder / "results" / "store")
    clone.call("git", "checkout", "HEAD~")
    clone.call("dvc", "checkout")
    assert clone.outcome() == published.outcome()
    assert (clone.results / "report.html").read_bytes() == (published.results / "report.html").read_bytes()
    assert clone.status()["report_is_current"]


@pytest.mark.slow
def test_a_long_study_versions_its_weights_once_it_is_named(published, tmp_path):
    (published.folder / "config" / "paper.yaml").write_text("extends: quick\n")
    assert published.computed_by("dvc", "repro", "studies/paper/dvc.yaml") == set()
    commit(published, "Run the long study")
    published.call("dvc", "push")
    published.call("git", "clone", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", "paper")
    assert not (clone.results / "artifacts").exists()
    clone.call("dvc", "pull")
    assert list(clone.results.glob("artifacts/train/*.safetensors"))
    assert clone.status()["report_is_current"]


@pytest.mark.slow
def test_experiments_compute_only_what_differs_and_lose_nothing(published):
    def experiment(name, change):
        return published.computed_by(
            "dvc", "exp", "run", "quick", "-n", name, "-S", f"config/quick.yaml:{change}"
        )

    assert stages(experiment("more", "parity.runs=2")) == {"evolve": 1}
    assert stages(experiment("longer", "signalling.evaluation.games=96")) == {"evaluate": 2}
    assert experiment("back", "signalling.evaluation.games=64") == set()
    shown = published.call("dvc", "exp", "show", "--csv")
    assert all(word in shown for word in ("more", "longer", "parity.runs"))
    published.call("dvc", "exp", "apply", "longer")
    assert published.status()["report_is_current"]
