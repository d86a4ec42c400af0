import subprocess
import sys

import pytest
from pydantic import ValidationError

from plurality.neat.experiments import ParityStudy
from plurality.neat.settings import NeatSettings, preset


def recipes(**settings):
    planned = ParityStudy(**settings).planned_runs()
    return {(run.experiment, *run.condition.values(), run.run): run.recipe for run in planned}


def test_each_experiment_changes_what_it_names():
    runs = recipes()
    assert runs["grid", 0.035, 0.015, 0].neat == NeatSettings()
    assert not runs["feed-forward", 0].neat.recurrent
    assert runs["final-bit", 0].task.scored == "final"
    assert runs["final-bit", 0].neat in [recipe.neat for key, recipe in runs.items() if key[0] == "grid"]
    assert runs["crowding", "weight_coefficient", 2.0, 0].neat.weight_coefficient == 2
    assert runs["niches", 0].track_species
    assert runs["pareto", 0].neat.objectives == 2
    assert runs["lengths", 32, 0].task.bits == 32
    assert runs["units", "gru", 0].neat.unit == "gru"


def test_no_two_runs_share_a_seed():
    runs = recipes()
    assert len({recipe.seed for recipe in runs.values()}) == len(runs)


def test_a_larger_study_holds_the_smaller():
    larger = recipes(runs=11, add_node=[0.3, 0.05, 0.015, 0.005], experiments={"lengths": {"runs": 99}})
    assert recipes().items() < larger.items()


def test_experiments_can_be_switched_off():
    assert {key[0] for key in recipes(experiments=None)} == {"grid"}
    assert {key[0] for key in recipes()} - {key[0] for key in recipes(experiments={"units": None})} == {
        "units"
    }


def test_changes_reach_every_run_and_survive_saving():
    study = ParityStudy(neat={"population": 7})
    runs = recipes(**study.model_dump(mode="json"))
    assert {recipe.neat.population for recipe in runs.values()} == {7}
    assert runs["lengths", 4, 0].neat == preset("tuned", population=7)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"add_node": [0.1, 0.1]}, "listed twice"),
        ({"add_node": []}, "at least 1"),
        ({"experiments": {"lengths": {"bits": [4, 4]}}}, "listed twice"),
        ({"neat": {"add_node": 0.1}}, "axis of the grid"),
        ({"neat": {"unit": "gru", "recurrent": False}}, "needs recurrent"),
    ],
)
def test_refusals(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        ParityStudy(**settings)


def test_planning_needs_no_numpy():
    check = "import sys, plurality.neat.experiments; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
