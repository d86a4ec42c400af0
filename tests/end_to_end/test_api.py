import re
import sys

import networkx as nx
import numpy as np
import pytest

from plurality import api
from plurality.settings import InputError
from tests.end_to_end.project import ROOT


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    monkeypatch.setenv("PLURALITY_COMPILE", "0")


def test_training_in_python_gives_the_weights_of_the_study(original):
    saved = api.load_population(original.results, "ring")
    small = {"pairings": 2, "games_per_pairing": 64, "pictures": {"train": 40, "held_out": 40}}
    trained = api.train_on_graph(nx.cycle_graph(4), **small)
    assert trained.population.to_bytes() == saved.population.to_bytes()
    assert np.array_equal(trained.held_out, saved.held_out)
    assert np.array_equal(trained.rewards, saved.rewards)


def test_a_trained_pair_picks_out_what_the_other_describes():
    pictures = {"train": 300, "held_out": 400}
    pair = api.train_on_graph(
        nx.Graph([("Ada", "Ben")]), pairings=1, games_per_pairing=9600, pictures=pictures
    )
    games = pair.held_out.reshape(100, 4, 32, 32, 3)
    wins = [pair.pick("Ben", pair.describe("Ada", game[1]), game, seed=0) == 1 for game in games]
    assert np.mean(wins) > 0.4
    identical = np.repeat(pair.held_out[:1], 4, axis=0)
    assert len({pair.pick(0, [1], identical, seed=seed) for seed in range(20)}) > 1


def test_a_wrong_choice_lists_the_right_ones(original):
    with pytest.raises(InputError, match="'topology': 'ring'"):
        api.load_population(original.results, "star")
    with pytest.raises(InputError, match="Did you mean vocabulary"):
        api.train_on_graph(nx.path_graph(2), vocabluary=5)
    with pytest.raises(InputError, match="Choose from pagerank, degree"):
        api.train_on_graph(nx.path_graph(2), "Degree")


def test_the_examples_in_the_docs_run(empty):
    empty.call("plurality", "run", "smoke", "--set", "parity=null")
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    scripts = ["\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)) for page in pages]
    assert any(scripts)
    for script in filter(None, scripts):
        empty.call(sys.executable, "-c", script)
