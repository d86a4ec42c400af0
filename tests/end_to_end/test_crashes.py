import os
import random
import resource
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.end_to_end.project import COMPILED, TINY_CELLS, Project, settings, stages, wait_for

LONGER = settings(
    "signalling.topologies=[ring, star]",
    "signalling.controls=[random-pairing, untrained]",
    "signalling.agents=6",
    "signalling.pairings=3",
    "signalling.games_per_pairing=32000",
    "signalling.evaluation={pairs: 2, games: 16000}",
    "parity.runs=6",
    "parity.neat={population: 300, generations: 300}",
)


def kill_everything(process):
    for member in [*psutil.Process(process.pid).children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            member.kill()


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("uninterrupted"), **COMPILED)
    project.run(*LONGER, "--cores", "2")
    return project.outcome()


@pytest.mark.slow
def test_twenty_random_kills_change_no_bit_and_lose_no_finished_cell(uninterrupted, tmp_path):
    chance = random.Random(0)
    ways = [subprocess.Popen.kill, kill_everything, lambda process: process.send_signal(signal.SIGINT)]
    kills, checkpoints = 0, set()
    while kills < 20:
        project = Project(tmp_path / f"after-{kills}", **COMPILED)
        kept = set()
        for attempt in range(1000):
            process = project.start("plurality", "run", "tiny.yaml", *LONGER, "--cores", "2")
            with suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0.1, 6 + attempt / 2))  # ever later, so that a slow machine ends
                break
            ways[kills % 3](process)
            process.communicate()
            kills += 1
            checkpoints.update(project.folder.glob("results/store/*/*.checkpoint"))
            assert kept <= project.checksums()
            kept = project.checksums()
        assert process.returncode == 0, process.communicate()[0]
        assert kept <= project.checksums()
        assert project.outcome() == uninterrupted
    assert checkpoints, "no kill fell inside a cell"


@pytest.mark.slow
def test_one_core_and_one_cell_a_job_give_the_same_bits(uninterrupted, tmp_path):
    project = Project(tmp_path, **COMPILED)
    project.run(*LONGER, "--cores", "1", "--", "--config", "cells_per_job=1")
    assert len(list(tmp_path.glob("results/store/runs/tiny/logs/train-*.log"))) == 3
    assert project.outcome() == uninterrupted


@pytest.mark.slow
def test_no_job_outlives_a_killed_run_and_prune_spares_its_cells(tmp_path):
    project = Project(tmp_path, **COMPILED)
    process = project.start("plurality", "run", "tiny.yaml", *settings("signalling.games_per_pairing=1e8"))
    try:
        wait_for(lambda: list(tmp_path.glob("results/store/train/*.checkpoint")))
        assert "Every cell in the store is in use" in project.call("plurality", "prune", "--yes")
        assert "Another run of tiny" in project.call("plurality", "run", "tiny.yaml", fails=True)
        family = psutil.Process(process.pid).children(recursive=True)
    finally:
        process.kill()
    _, alive = psutil.wait_procs(family, timeout=10)
    assert all(member.status() == psutil.STATUS_ZOMBIE for member in alive)


@pytest.mark.slow
def test_two_studies_at_once_compute_each_shared_cell_once(empty, original):
    (empty.folder / "twin.yaml").write_text("extends: tiny.yaml\n")
    processes = [empty.start("plurality", "run", study) for study in ("tiny.yaml", "twin.yaml")]
    for process in processes:
        output, _ = process.communicate()
        assert process.returncode == 0, output
    assert stages(cell_id for cell_id, _ in empty.checksums()) == TINY_CELLS
    assert empty.outcome() == Project(empty.folder, "twin.yaml").outcome() == original.outcome()


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def alter(path):
    content = path.read_bytes()
    path.write_bytes(
        content.replace(b'"wins":[[', b'"wins":[[1', 1) if b'"wins"' in content else content[::-1]
    )


@pytest.mark.parametrize("damage", [truncate, alter])
@pytest.mark.parametrize(
    ("pattern", "reason"),
    [("train/*.safetensors", "its artifact is damaged"), ("evaluate/ring*.json", "its record is damaged")],
)
def test_damage_is_named(finished, damage, pattern, reason):
    for path in finished.copies(pattern):
        damage(path)
    assert reason in finished.status()["reasons"].values()


@pytest.mark.slow
def test_damaged_cells_and_tables_are_recomputed_and_the_rest_survive(finished, original):
    for path in [*finished.copies("train/*.safetensors"), *finished.copies("evaluate/untrained*.json")]:
        truncate(path)
    assert "damaged" in finished.call("plurality", "report", "tiny", fails=True)
    assert stages(finished.run()) == {"train": 1, "evaluate": 1}
    assert finished.outcome() == original.outcome()

    table = finished.results / "tables" / "evaluation.csv"
    truncate(table)
    assert finished.run() == set()
    assert table.read_bytes() == (original.results / "tables" / "evaluation.csv").read_bytes()


@pytest.mark.slow
def test_a_failed_write_names_its_cause_and_log_and_the_next_run_finishes(empty, original):
    def no_room_for_weights():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    survivors = empty.run(fails=True, preexec_fn=no_room_for_weights)
    assert "File too large" in empty.output
    assert "logs/train-1.log" in empty.output
    assert stages(survivors) == {"render": 1, "graph": 1, "evolve": 1}
    assert empty.run().isdisjoint(survivors)
    assert empty.outcome() == original.outcome()


@pytest.mark.slow
def test_a_non_finite_loss_is_refused_and_the_other_cells_survive(empty):
    computed = empty.run(*settings("signalling.sweep.learning_rate=[0.001, 1e30]"), fails=True)
    assert "finite" in empty.output
    assert stages(computed)["train"] == 1
    assert not (empty.results / "report.html").exists()


def test_a_stray_word_is_refused_and_not_handed_to_snakemake(empty):
    empty.run("--set", "signalling.seeds=2", "parity=null", fails=True)
    assert "parity=null" in empty.output
    assert not (empty.folder / "results").exists()


def test_bad_settings_stop_before_any_job(empty):
    empty.run(*settings("signalling.seed=4"), fails=True)
    assert (
        empty.output
        == "Error: --set signalling.seed=4: signalling.seed: unknown setting. Did you mean seeds?\n"
    )
    assert not (empty.folder / "results").exists()
