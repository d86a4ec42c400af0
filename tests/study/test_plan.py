from pathlib import Path

import pytest
from PIL import Image

from plurality.layout import BUILT_IN_STUDIES, SHIPPED, Layout
from plurality.pipeline.plan import make_plan
from plurality.pipeline.run import survey_study
from plurality.settings import InputError
from plurality.study.load import load_study
from tests.end_to_end.project import stages


def plan(signalling):
    base = "signalling={seeds: 1, topologies: [ring], centralities: [degree], controls: [random-pairing]}"
    return make_plan(load_study("quick", ["parity=null", base, f"signalling={{{signalling}}}"]))


def arms(plan):
    return [(each["topology"], *each["variant"].values()) for each in plan.manifest["populations"]]


@pytest.mark.parametrize(
    ("study", "trained", "evaluated", "grid_runs"),
    [("smoke", 8, 10, 8), ("quick", 30, 33, 90), ("replication", 130, 140, 1000), ("paper", 30, 33, 200)],
)
def test_the_built_in_studies(study, trained, evaluated, grid_runs):
    assert study in BUILT_IN_STUDIES
    planned = make_plan(load_study(study))
    assert (stages(planned.cells)["train"], stages(planned.cells)["evaluate"]) == (trained, evaluated)
    assert sum(run["experiment"] == "grid" for run in planned.manifest["runs"]) == grid_runs


def test_the_examples_are_valid():
    examples = sorted((SHIPPED / "examples").glob("*.yaml"))
    assert len(examples) == 3
    assert all(make_plan(load_study(str(path))).cells for path in examples)


def test_a_sweep_shares_the_cells_that_its_setting_does_not_reach():
    swept = plan("sweep: {temperature: [1, 0.1]}")
    assert arms(swept) == [("ring", 1), ("random-pairing", 1), ("ring", 0.1), ("random-pairing", 0.1)]
    assert stages(swept.cells)["train"] == 3
    assert plan("").cells.keys() < swept.cells.keys()
    assert stages(plan("sweep: {evaluation.games: [64, 128]}").cells)["train"] == 2


@pytest.mark.parametrize("removal", ["signalling.sweep=null", "signalling.sweep.temperature=null"])
def test_null_removes_a_sweep(removal):
    study = load_study("smoke", ["signalling.sweep.temperature=[1, 0.1]", removal])
    assert study.settings == load_study("smoke").settings


def test_controls_match_each_graph_in_size_and_pairings():
    mixed = plan(
        "topologies: [ring, karate-club], controls: [random-pairing, rewired], pairings: {per_agent: 2}"
    )
    sizes = [
        (each["topology"], each["variant"]["agents"], each["settings"]["pairings"])
        for each in mixed.manifest["populations"]
    ]
    assert sizes == [
        ("ring", 16, 32),
        ("karate-club", 34, 68),
        ("random-pairing", 16, 32),
        ("random-pairing", 34, 68),
        ("ring-rewired", 16, 32),
        ("karate-club-rewired", 34, 68),
    ]


def test_an_extra_arm_changes_only_itself():
    extra = plan("extra_arms: [{name: few, topology: random-pairing, vocabulary: 5}]")
    assert arms(extra) == [("ring", 20), ("random-pairing", 20), ("random-pairing", 5)]
    assert [each["extra"] for each in extra.manifest["populations"]] == [None, None, "few"]


def test_a_default_written_out_keeps_its_keys():
    assert plan("temperature: 1.0, learning_rate: 1e-3").cells.keys() == plan("").cells.keys()


@pytest.mark.parametrize(
    ("signalling", "message"),
    [
        ("topologies: [barabasi-albert], edges: 500", "impossible"),
        ("sweep: {vocabluary: [5]}", "Did you mean vocabulary?"),
        ("sweep: {vocabulary: [1]}", "greater than or equal to 2"),
        ("extra_arms: [{name: x, topology: ring}]", "needs a topology and a centrality"),
        ("extra_arms: [{name: x, topology: {file: untrained.csv}, centrality: degree}]", "a control's name"),
        ("sweep: {temperature: [2030-01-02]}", "should be a number"),
        ("topologies: [{file: ~club.csv}]", "Cannot read"),
        ("pictures: {held_out: 8}", "Too few pictures"),
        ("batch_size: 2", "candidates"),
        ("seeds: 1000000", "limit of 50,000 cells"),
    ],
)
def test_an_impossible_study_is_refused(signalling, message):
    with pytest.raises(InputError, match=message):
        plan(signalling)


def test_swept_mappings_become_one_column_a_setting():
    swept = plan("controls: [], sweep: {pairings: [8, {per_agent: 2}], pictures: [{}, {train: 50}]}")
    assert list(swept.manifest["populations"][0]["variant"]) == [
        "pairings",
        "pairings.per_agent",
        "pictures.train",
    ]
    assert arms(swept) == [
        ("ring", 8, None, 4000),
        ("ring", 8, None, 50),
        ("ring", None, 2, 4000),
        ("ring", None, 2, 50),
    ]


def test_one_value_spelt_twice_is_one_arm():
    assert arms(plan("sweep: {temperature: [1, 1.0]}")) == [("ring", 1), ("random-pairing", 1)]


@pytest.fixture
def animals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for shade, animal in enumerate(("cats", "dogs")):
        (tmp_path / animal / "train").mkdir(parents=True)
        for number in range(20):
            Image.new("L", (4, 4), shade).save(tmp_path / animal / "train" / f"{number}.png")


@pytest.mark.usefixtures("animals")
def test_swept_folders_of_one_name_stay_two_arms():
    swept = plan("batch_size: 4, controls: [], sweep: {pictures.folder: [cats/train, dogs/train]}")
    assert arms(swept) == [("ring", "cats/train"), ("ring", "dogs/train")]
    alone = plan("batch_size: 4, pictures: {folder: cats/train}")
    assert alone.manifest["settings"]["signalling"]["pictures"]["folder"] == "train"


@pytest.mark.usefixtures("animals")
def test_a_study_cannot_take_its_own_figures_for_pictures():
    with pytest.raises(InputError, match="figures would count as pictures"):
        survey_study(plan("batch_size: 4, pictures: {folder: .}"), Layout(Path(), "study"))
    assert survey_study(plan("batch_size: 4, pictures: {folder: cats}"), Layout(Path(), "study"))[1].pending
