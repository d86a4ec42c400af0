import csv
import json
import runpy
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from plurality.commands.evolve import evolve
from plurality.neat.evolution import Evolution
from plurality.neat.network import Network
from plurality.neat.proof import prove
from plurality.settings import InputError

SHORT = {"generations": 2}


def load(folder, name):
    return json.loads((folder / name).read_text())


def champion(folder):
    return runpy.run_path(str(folder / "champion.py"))["Network"]()


def test_parity_ends_with_a_proved_champion_that_runs_without_any_library(tmp_path):
    evolve("parity", 0, tmp_path, {})
    summary = load(tmp_path, "summary.json")
    assert (summary["solved"], summary["proved"]) == (True, True)
    network = Network.from_json(load(tmp_path, "champion.json"))
    assert prove(network).verdict == "proved"
    assert Image.open(tmp_path / "champion.png").width > 500

    stream = np.random.default_rng(0).choice([-1, 1], 2000).tolist()
    script = f"from champion import Network; n = Network(); print([n.step([x]) for x in {stream}])"
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path)
    assert json.loads(printed) == [network.step([x]) for x in stream]


def test_a_csv_champion_speaks_the_users_units_and_names_stay_text(tmp_path):
    name = "temp '''\"\"\" {x} $\\frac$ [/b] °C"
    rng = np.random.default_rng(0)
    with (tmp_path / "data.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sequence", name, "target both", "target before"])
        for sequence in range(30):
            values = rng.choice([1000, 3000], rng.integers(3, 9))
            both = (values[1:] + values[:-1]) // 1000
            writer.writerows(zip([sequence] * 9, values, ["", *both], ["", *(values // 100)], strict=False))
    evolve(str(tmp_path / "data.csv"), 0, tmp_path, {})
    summary = load(tmp_path, "summary.json")
    assert (summary["solved"], summary["proved"], summary["held_out"]["share_right"]) == (True, False, 1)
    assert runpy.run_path(str(tmp_path / "champion.py"))["INPUTS"] == [(name, 2000, 1000)]
    network = champion(tmp_path)
    both, before = zip(*(network.step([value]) for value in (1000, 3000, 3000, 1000, 1000)), strict=True)
    assert both[1:] == (4, 6, 4, 2)
    assert before[1:] == pytest.approx([10, 30, 30, 10], abs=4)


def test_ctrl_c_keeps_the_best_so_far(tmp_path, monkeypatch):
    advance = Evolution.advance

    def interrupted(evolution):
        if evolution.history.generations == 4:
            signal.raise_signal(signal.SIGINT)
        advance(evolution)

    monkeypatch.setattr(Evolution, "advance", interrupted)
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(SystemExit, match="130"):
        evolve("parity", 0, tmp_path, {"recurrent": False})
    summary = load(tmp_path, "summary.json")
    assert (summary["stop"], summary["generations"], summary["solved"]) == ("interrupted", 5, False)
    assert len(champion(tmp_path).step([1])) == 1
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize("name", ["summary.json", "champion.json", "champion.py", "champion.png"])
def test_someone_elses_file_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=name):
        evolve("xor", 0, tmp_path, SHORT)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]


def test_its_own_files_are_replaced_unless_they_were_edited(tmp_path, monkeypatch):
    for seed in (0, 1):
        evolve("xor", seed, tmp_path, SHORT)
    assert load(tmp_path, "summary.json")["seed"] == 1

    advance = Evolution.advance
    monkeypatch.setattr(
        Evolution, "advance", lambda run: ((tmp_path / "champion.py").write_text("mine"), advance(run))
    )
    evolve("xor", 2, tmp_path, SHORT)
    assert [load(folder, "summary.json")["seed"] for folder in tmp_path.glob("champion-*")] == [2]
    with pytest.raises(InputError, match="has been edited"):
        evolve("xor", 3, tmp_path, SHORT)
    assert (tmp_path / "champion.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("task", "overrides", "cause"),
    [
        ("parrity", {}, "TASK is parity, xor"),
        ("parity", {"populaton": 9}, "Did you mean population"),
        ("parity", {"preset": "best"}, "'post', 'tuned' or 'small'"),
        ("parity", {"held_out": 0.5}, "only a CSV"),
        ("xor", {"task": {"bits": 8}}, "only parity"),
        ("xor", {"unit": "gru"}, "needs recurrent"),
    ],
)
def test_refusals_leave_nothing_behind(tmp_path, task, overrides, cause):
    with pytest.raises(InputError, match=cause):
        evolve(task, 0, tmp_path / "out", overrides)
    assert not (tmp_path / "out").exists()
