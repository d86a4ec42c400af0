import json
import os
import shutil

import pytest

from tests.end_to_end.project import TINY_CELLS, Project, settings, stages

POPULATION = {"graph": 1, "train": 1, "evaluate": 1, "language": 1}
CHANGES = {
    "signalling.seeds=2": {"graph": 1, "train": 1, "evaluate": 2, "language": 2},
    "signalling.topologies=[ring, star]": POPULATION,
    "signalling.evaluation.games=96": {"evaluate": 2},
    "signalling.games_per_pairing=96": {"train": 1, "evaluate": 1, "language": 1},
    "parity.add_node=[0.05, 0.01]": {"evolve": 1},
    "parity.neat.population=40": {"evolve": 1},
}


def test_a_second_run_does_nothing_after_a_move_a_touch_and_losing_snakemakes_state(finished):
    moved = Project(finished.folder.rename(finished.folder.with_name("moved élsewhere")))
    shutil.rmtree(moved.folder / ".snakemake")
    for number, path in enumerate(sorted(moved.folder.rglob("*"))):
        os.utime(path, (2e9 - number, 2e9 - number))
    assert moved.run() == set()
    assert "Nothing to do" in moved.output
    assert "a preview" in moved.output
    assert "Population training beats the untrained control" in moved.output
    assert "report.html" in moved.output


def test_status_and_dry_run_count_the_cells_and_write_nothing(empty):
    assert empty.status()["pending"] == TINY_CELLS
    assert "8 of 8 cells to compute" in empty.call("plurality", "run", "tiny.yaml", "--dry-run")
    assert "8 of 8 cells to compute" in empty.call("plurality", "run", "tiny.yaml", "--fresh", "--", "-n")
    assert not (empty.folder / "results").exists()


@pytest.mark.parametrize("change", CHANGES)
def test_status_names_exactly_the_affected_cells(original, change):
    assert original.pending(*settings(change)) == CHANGES[change]


def test_status_says_why_and_estimates_from_measured_speed(original):
    status = original.status(*settings("signalling.games_per_pairing=6400", "parity.runs=2"))
    reasons = {cell_id.partition("/")[0]: reason for cell_id, reason in status["reasons"].items()}
    assert reasons == {
        "train": "games_per_pairing changed from 64 to 6400",
        "evaluate": "its train input changed",
        "language": "its train input changed",
        "evolve": "it is new",
    }
    trained = json.loads(original.copies("train/*.json")[0].read_text())
    assert status["measured"]
    assert status["cpu_seconds"] > 10 * trained["provenance"]["seconds"]


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_computes_exactly_the_affected_cells(finished, change):
    announced = set(finished.status(*settings(change))["reasons"])
    assert finished.run(*settings(change)) == announced
    assert stages(announced) == CHANGES[change]


@pytest.mark.slow
def test_reverting_a_setting_brings_the_old_results_back(finished, original):
    shutil.rmtree(finished.folder / "results" / "store")  # as in a clone: only the study's folder has them
    finished.run(*settings("signalling.learning_rate=0.01"))
    assert finished.outcome() != original.outcome()
    assert finished.run() == set()
    assert finished.outcome() == original.outcome()
    for name in ("tables/evaluation.csv", "report.html"):
        assert (finished.results / name).read_bytes() == (original.results / name).read_bytes()
    assert len(list(finished.results.glob("artifacts/train/*"))) == 1


@pytest.mark.slow
def test_two_studies_share_their_common_cells(finished):
    other = "extends: tiny.yaml\nsignalling:\n  topologies: [{name: circle, family: ring}, star]\n"
    (finished.folder / "other.yaml").write_text(other)
    assert stages(Project(finished.folder, "other.yaml").run()) == POPULATION


@pytest.mark.slow
def test_editing_a_graph_file_recomputes_only_its_cells(finished):
    own = settings("signalling.topologies=[ring, {name: '=a/../<b>$x$', file: club.csv}]")
    (finished.folder / "club.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    assert stages(finished.run(*own)) == POPULATION
    finished.edit("club.csv", "c,d", "b,d")
    assert any("club.csv changed" in reason for reason in finished.status(*own)["reasons"].values())
    computed = finished.run(*own)
    assert stages(computed) == POPULATION
    assert all("/file-" in cell_id for cell_id in computed)


def test_edits_that_change_no_stage_leave_every_cell_finished(finished):
    finished.copy_checkout()
    finished.edit("src/plurality/signalling/agent.py", '"""', '# A comment.\n"""Other words. ')
    finished.edit("src/plurality/cli.py", "no_args_is_help=True", "no_args_is_help=False")
    assert finished.status()["report_is_current"]
    finished.edit("src/plurality/report/style.py", '"font.size": 8', '"font.size": 9')
    assert finished.pending() == {}
    assert not finished.status()["report_is_current"]


@pytest.mark.slow
def test_a_plotting_edit_redraws_and_trains_nothing(finished, original):
    finished.copy_checkout().edit("src/plurality/report/style.py", '"font.size": 8', '"font.size": 9')
    assert finished.run() == set()
    assert (finished.results / "report.html").read_bytes() != (original.results / "report.html").read_bytes()


@pytest.mark.slow
def test_an_indirect_code_edit_recomputes_what_follows_and_its_reversal_nothing(finished, original):
    edit = ("src/plurality/signalling/draws.py", "GAMES = 3", "GAMES = 33")
    finished.copy_checkout().edit(*edit)
    computed = finished.run()
    assert stages(computed) == {"train": 1, "evaluate": 2, "language": 2}
    weights = {artifact for cell_id, (_, artifact) in finished.outcome().items() if "train/" in cell_id}
    assert weights.isdisjoint(artifact for _, artifact in original.outcome().values())
    finished.edit(edit[0], edit[2], edit[1])
    assert finished.run() == set()
    assert finished.outcome() == original.outcome()


@pytest.mark.slow
def test_report_redraws_from_records_alone_after_the_code_has_moved_on(finished, original):
    finished.copy_checkout().edit("src/plurality/signalling/draws.py", "GAMES = 3", "GAMES = 33")
    shutil.rmtree(finished.folder / "results" / "store")
    for name in ("artifacts", "tables", "figures"):
        shutil.rmtree(finished.results / name)
    assert finished.computed_by("plurality", "report", "tiny") == set()
    for path in original.results.glob("tables/*.csv"):
        assert (finished.results / "tables" / path.name).read_bytes() == path.read_bytes()
    assert (finished.results / "report.html").read_bytes() != (original.results / "report.html").read_bytes()


@pytest.mark.slow
def test_fresh_recomputes_everything_even_what_another_study_holds(finished, original):
    shutil.copytree(finished.results, finished.results.with_name("other"))
    assert stages(finished.run("--fresh")) == TINY_CELLS
    assert finished.outcome() == original.outcome()
    assert finished.run() == set()


@pytest.mark.slow
def test_missing_weights_are_recomputed_only_when_something_new_needs_them(finished):
    for path in finished.copies("train/*.safetensors"):
        path.unlink()
    assert finished.pending() == {}
    assert stages(finished.run(*settings("signalling.evaluation.games=96"))) == {"train": 1, "evaluate": 2}


@pytest.mark.slow
def test_prune_frees_only_what_no_study_uses_and_only_on_confirmation(finished):
    old = finished.run(*settings("parity.neat.population=40"))
    current = finished.run(*settings("parity.neat.population=50"))
    stored = finished.checksums()
    assert all(cell_id in finished.call("plurality", "prune", answer="n\n") for cell_id in old)
    assert finished.checksums() == stored
    finished.call("plurality", "prune", answer="y\n")
    assert {cell_id for cell_id, _ in stored - finished.checksums()} == old != current
    assert finished.pending() == {}  # the study file as written, without --set, still counts


def test_every_record_says_how_it_was_made(original):
    for path in original.results.glob("records/*/*.json"):
        record = json.loads(path.read_text())
        assert record["format"] == 1
        assert record["settings"]
        assert {"commit", "device", "precision", "seconds"} <= record["provenance"].keys()
        assert "numpy" in record["provenance"]["libraries"]
        for stage, source in record["inputs"].items():
            assert list(original.results.glob(f"records/{stage}/*-{source['key']}.json"))
