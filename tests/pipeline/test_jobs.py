import os
import tempfile
import threading

import pytest

from plurality.pipeline import gpus
from plurality.pipeline.packs import PackLimits, make_packs
from plurality.pipeline.plan import make_plan
from plurality.study.load import load_study


def packs_of(limits, *changes):
    cells = make_plan(load_study("quick", changes)).cells
    return cells, list(make_packs(list(cells.values()), dict.fromkeys(cells, 60), limits))


@pytest.mark.parametrize(
    "limits", [PackLimits(1), PackLimits(64), PackLimits(2, cells=3), PackLimits(2, seconds=1)]
)
def test_packs_hold_each_cell_once_with_companions_that_stack(limits):
    cells, packs = packs_of(limits, "signalling.sweep.vocabulary=[10, 20]")
    assert sorted(cell.id for pack in packs for cell in pack.cells) == sorted(cells)
    for pack in packs:
        assert len(pack.cells) <= limits.cells
        if pack.name.startswith(("train", "evaluate")):
            assert (
                len({(cell.settings["seed"], cell.settings["game"]["vocabulary"]) for cell in pack.cells})
                == 1
            )


@pytest.mark.parametrize(("limits", "jobs"), [(PackLimits(2), 2), (PackLimits(16, gpus=1), 1)])
def test_one_seed_fills_the_cores_but_stays_whole_on_a_gpu(limits, jobs):
    _, packs = packs_of(limits, "signalling.seeds=1", "parity=null")
    assert sum(pack.name.startswith("train") for pack in packs) == jobs


def test_jobs_take_different_gpus_and_a_third_waits(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    taken = []

    def third_job():
        with gpus.claim_gpu(["0", "1"]):
            taken.append(os.environ["CUDA_VISIBLE_DEVICES"])

    third = threading.Thread(target=third_job)
    with gpus.claim_gpu(["0", "1"]):
        taken.append(os.environ["CUDA_VISIBLE_DEVICES"])
        with gpus.claim_gpu(["0", "1"]):
            taken.append(os.environ["CUDA_VISIBLE_DEVICES"])
            third.start()
            third.join(0.5)
            assert taken == ["0", "1"]
        third.join()
    assert taken == ["0", "1", "1"]


@pytest.mark.parametrize(
    ("build", "chosen", "expected"),
    [("2.13.0", None, ["0", "1"]), ("2.13.0", "1", ["1"]), ("2.13.0", "", []), ("2.13.0+cpu", None, [])],
)
def test_visible_gpus(tmp_path, monkeypatch, build, chosen, expected):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 0; echo 1\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(gpus, "version", lambda _: build)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if chosen is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    assert gpus.visible_gpus() == expected
