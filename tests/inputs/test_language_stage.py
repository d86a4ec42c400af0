from itertools import product

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load

from plurality.graphs.settings import GraphSettings, Topology, graph_recipe
from plurality.language import bosdis, posdis, topsim
from plurality.language.survey import Exam, survey
from plurality.scenes.settings import PictureSettings
from plurality.signalling.settings import GameSettings, PopulationRecipe, TrainingRecipe
from plurality.stages import graph, language, render, train
from tests.inputs.cells import run_stage, stored

MEANINGS = np.array(list(product(range(4), range(8))) * 4, np.uint8)


class FloorNamers:
    """Three agents who see shape and floor but name only the floor. The last uses other words."""

    def __len__(self):
        return 3

    def encode(self, agent, pictures):
        return np.hstack([np.eye(4)[pictures[:, 0]], np.eye(8)[pictures[:, 1]]])

    def speak(self, agent, vectors):
        words = vectors[:, 4:].argmax(axis=1) + (9 if agent == 2 else 1)
        return np.column_stack([words, 0 * words]).astype(np.uint8)

    def listen(self, agent, messages):
        floors = messages[:, :1].astype(int) - (9 if agent == 2 else 1) == np.arange(8)
        return np.pad(floors, ((0, 0), (4, 0))).astype(float)


def pictures_of(tmp_path, **written):
    settings = PictureSettings(**written)
    return stored(run_stage(render, settings.recipe(32), files=settings.files()), tmp_path / "pictures")


def untrained(pictures, agents=4):
    recipe = PopulationRecipe(game=GameSettings(), agents=agents, seed=0)
    return run_stage(language, recipe, {"render": pictures})


def test_a_language_of_floors_is_seen_for_what_it_is():
    data = survey(FloorNamers(), Exam(MEANINGS, MEANINGS, ["shape", "floor"], 4, lexicon_pictures=2)).data
    shape, floor = (
        {name: values[0] for name, values in factor.items()} for factor in data["factors"].values()
    )
    assert (shape["information"], shape["accuracy"], shape["probe"]) == (0, 0.25, 1)
    assert (floor["information"], floor["accuracy"], floor["probe"]) == (3, 1, 1)
    assert 0 < floor["shuffled_information"] < 0.5
    assert data["levels"]["floor"] == {"entropy": 3, "accuracy_chance": 0.25, "probe_chance": 0.125}
    assert [data["agents"][name][0] for name in ("entropy", "length", "distinct", "posdis")] == [3, 1, 8, 1]
    assert data["success"][0][1] == pytest.approx(0.83, abs=0.01)
    assert data["success"][0][2] == data["success"][2][0] == 0.25
    assert data["agreement"] == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
    assert data["listeners"] == [1, 0, 0]
    assert data["lexicon"] == {"agent": 0, "messages": [[1], [2]]}


def test_the_stage_agrees_with_the_exported_measures(tmp_path):
    pictures = pictures_of(tmp_path, train=4, held_out=64)
    result = untrained(pictures)
    data = stored(result, tmp_path / "language").data
    padded = load(result.artifact)["messages"]
    assert (padded.shape, padded.dtype) == ((4, 64, 5), np.uint8)
    meanings = load(pictures.artifact.read_bytes())["held_out_factors"]
    for agent, measure in product(range(4), (topsim, posdis, bosdis)):
        expected = measure([message[message > 0] for message in padded[agent]], meanings)
        value = data["agents"][measure.__name__][agent]
        assert np.isnan(expected) if value is None else value == pytest.approx(expected, abs=1e-4)
    assert np.mean(data["success"]) == pytest.approx(0.25, abs=0.03)
    again = untrained(pictures)
    assert (again.data, again.artifact) == (result.data, result.artifact)


@pytest.mark.parametrize("factors", [[], ["<b>=Größe $x$"], ["constant", "unique"]])
def test_few_pictures_with_any_factors(tmp_path, factors):
    for number in range(8):
        Image.new("RGB", (8, 8), (30 * number, 0, 0)).save(tmp_path / f"p{number}.png")
    rows = [["file", *factors]]
    rows += [
        [f"p{n}.png", *("same" if name == "constant" else f"<{n}>" for name in factors)] for n in range(8)
    ]
    (tmp_path / "factors.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    table = tmp_path / "factors.csv" if factors else None
    pictures = pictures_of(tmp_path, folder=tmp_path, factors=table, held_out_share=0.5)
    data = stored(untrained(pictures, agents=2), tmp_path / "language").data
    assert list(data["factors"]) == list(data["levels"]) == factors
    assert ("topsim" in data["agents"]) == bool(factors)
    assert len(data["lexicon"]["messages"]) == 4
    if "constant" in factors:
        assert data["factors"]["constant"]["accuracy"] == [None, None]


def success_within_and_across_islands(pictures, seed, folder):
    islands = Topology(family="stochastic-block", blocks=(3, 3), bridges=0)
    recipe = graph_recipe(islands, "uniform", GraphSettings(pairings=24), seed)
    society = stored(run_stage(graph, recipe), None)
    population = {"game": GameSettings(), "agents": 6, "seed": seed}
    training = TrainingRecipe(**population, games_per_pairing=6400)
    weights = stored(run_stage(train, training, {"render": pictures, "graph": society}), folder / "weights")
    found = run_stage(language, PopulationRecipe(**population), {"render": pictures, "train": weights}).data

    success, community = np.array(found["success"]), np.array(society.data["communities"])
    same = community[:, None] == community
    return success[same & ~np.eye(6, dtype=bool)].mean(), success[~same].mean()


@pytest.mark.slow
def test_disconnected_communities_understand_only_their_own(tmp_path):
    pictures = pictures_of(tmp_path, train=1000, held_out=256)
    outcomes = [success_within_and_across_islands(pictures, seed, tmp_path) for seed in range(10)]
    within, across = np.transpose(outcomes)
    assert (within > across + 0.1).all()
    # Two languages of a few messages can agree or clash by accident, so only the mean is at chance.
    assert across.mean() == pytest.approx(0.25, abs=0.05)
