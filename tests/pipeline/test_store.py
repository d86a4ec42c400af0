import json
import shutil

import pytest

from plurality.layout import Layout
from plurality.pipeline.files import digest, read_sealed
from plurality.pipeline.plan import make_plan
from plurality.pipeline.run import prepare_run, survey_study
from plurality.pipeline.store import Store
from plurality.settings import InputError
from plurality.study.load import load_study


@pytest.fixture
def plan():
    one_arm = "signalling={seeds: 1, topologies: [ring], controls: []}"
    return make_plan(load_study("smoke", [one_arm, "parity=null"]))


def publish(store, plan, stage, artifact=None, note=0):
    (cell,) = (cell for cell in plan.cells.values() if cell.stage == stage)
    inputs = {name: store.find(source).record for name, source in cell.inputs.items()}
    provenance = {"kind": cell.kind, "seconds": 1, "work": 1}
    store.publish(cell, {"key": cell.key, "inputs": inputs, "provenance": provenance, "data": note}, artifact)


@pytest.fixture
def store(plan, tmp_path):
    store = Store(Layout(tmp_path, "study"))
    for stage in ("render", "graph", "train", "evaluate", "language"):
        publish(store, plan, stage, stage.encode() if stage in ("render", "train") else None)
    return store


def pending(plan, store, fresh=False):
    _, found = survey_study(plan, store.layout, fresh)
    return {plan.cells[cell_id].stage: reason for cell_id, reason in found.pending.items()}


def test_measurements_of_other_weights_are_not_served(plan, store):
    publish(store, plan, "train", b"train", note=1)
    assert pending(plan, store) == {}
    publish(store, plan, "train", b"the same recipe on another machine")
    assert pending(plan, store) == dict.fromkeys(("evaluate", "language"), "it was measured on other weights")


def test_an_intact_copy_stands_in_for_a_damaged_one(plan, store):
    for cell_id in plan.cells:
        store.own.record(cell_id).write_text("{")
    assert pending(plan, store) == {}


def test_an_interrupted_fresh_run_continues_with_or_without_the_flag(plan, store):
    checkpoint = store.checkpoint(list(plan.cells)[2])
    checkpoint.save(b"from before")
    prepare_run(plan, *survey_study(plan, store.layout, fresh=True), cores=1).begin()
    assert checkpoint.load() is None
    publish(store, plan, "render", b"render", note=1)
    checkpoint.save(b"from the fresh run")
    assert list(pending(plan, store)) == ["graph", "train", "evaluate", "language"]
    assert pending(plan, store, fresh=True) == pending(plan, store)
    prepare_run(plan, *survey_study(plan, store.layout, fresh=True), cores=1).begin()
    assert checkpoint.load() == b"from the fresh run"


def test_a_checkpoint_loads_only_whole_and_on_the_same_inputs(store):
    checkpoint = store.checkpoint("train/a-1", ["pictures"])
    checkpoint.save(b"two\nlines")
    assert checkpoint.load() == b"two\nlines"
    assert store.checkpoint("train/a-1", ["other pictures"]).load() is None
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:-1])
    assert checkpoint.load() is None


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "record.json").write_text(json.dumps({"format": 2, "checksum": digest({"format": 2})}))
    with pytest.raises(InputError, match="newer plurality"):
        read_sealed(tmp_path / "record.json")


def test_a_long_studys_records_serve_a_users_study_but_not_a_first_run(plan, store, tmp_path):
    store.layout.results.rename(Layout(tmp_path, "replication").results)
    shutil.rmtree(store.layout.store)
    assert pending(plan, Store(Layout(tmp_path, "mine"))) == {}
    assert len(pending(plan, Store(Layout(tmp_path, "quick")))) == len(plan.cells)
