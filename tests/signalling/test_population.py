import numpy as np
import pytest
import safetensors.torch
import torch
from scipy.stats import ks_2samp

from benchmarks.plain_game import PlainAgent, lengths, normalise
from plurality.settings import InputError
from plurality.signalling.population import Population
from plurality.signalling.settings import PICTURE_SIZES, GameSettings
from plurality.signalling.training import train_population
from plurality.signalling.weights import PARTS, unpack
from tests.signalling import oracle
from tests.signalling.cells import SMALL, pictures


@pytest.mark.parametrize("choice", [{}, {"encoder": "authors", "initialisation": "authors"}])
def test_fresh_weights_are_distributed_as_pytorch_draws_them(choice):
    game = GameSettings(**choice)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        plain = [oracle.views(PlainAgent(game)) for _ in range(8)]
    for part, rows in Population.fresh(game, 8, seed=0).parts.items():
        for name, matrix in unpack(game, part, rows).items():
            expected = torch.stack([agent[part][name] for agent in plain])
            assert ks_2samp(matrix.flatten(), expected.flatten(), method="asymp").pvalue > 1e-4, name


def test_an_agent_depends_on_its_seed_and_number_only():
    few, many, other = (
        Population.fresh(SMALL, *choice).parts["encoder"] for choice in ((2, 0), (5, 0), (2, 1))
    )
    assert few.equal(many[:2])
    assert not few[0].equal(few[1])
    assert not few[0].equal(other[0])


@pytest.mark.parametrize("encoder", ["compact", "authors"])
def test_answers_equal_the_plain_agent_with_its_saved_statistics(encoder):
    population = Population.fresh(SMALL.model_copy(update={"encoder": encoder}), 2, seed=0)
    shown = pictures(300, PICTURE_SIZES[encoder])
    train_population(population, shown, [(0, 1)], games=30 * SMALL.batch_size, seed=0)
    vectors = population.encode(1, shown)
    messages = population.speak(1, vectors)

    plain = oracle.to_plain(population, 1).eval().requires_grad_(False)
    np.testing.assert_allclose(vectors, plain.encoder(normalise(torch.from_numpy(shown))), atol=1e-4)
    symbols, _ = plain.speak(torch.from_numpy(vectors), None)
    np.testing.assert_array_equal(messages, symbols * (torch.arange(3) < lengths(symbols)[:, None]))
    np.testing.assert_allclose(population.listen(1, messages), plain.listen(symbols), atol=1e-5)
    np.testing.assert_allclose(population.encode(1, shown[7:8]), vectors[7:8], atol=1e-5)
    assert messages.dtype == np.uint8
    assert len(np.unique(messages, axis=0)) > 1


def test_a_saved_population_loads_unchanged(tmp_path):
    population = Population.fresh(SMALL, 3, seed=0)
    (tmp_path / "agents").write_bytes(population.to_bytes())
    loaded = Population.load(tmp_path / "agents")
    assert (loaded.game, len(loaded)) == (SMALL, 3)
    assert all(loaded.parts[part].equal(population.parts[part]) for part in PARTS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (safetensors.torch.save({"game": torch.zeros(1)}, {"format": "2"}), "has format 2"),
        (safetensors.torch.save({"train": torch.zeros(1)}, {"format": "1"}), "not a saved population"),
        (Population.fresh(SMALL, 1, seed=0).to_bytes()[:-9], "not a saved population"),
    ],
    ids=["newer", "pictures", "truncated"],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Population.load(tmp_path / "file")


def test_impossible_questions_are_refused():
    population = Population.fresh(SMALL, 2, seed=0)
    with pytest.raises(InputError, match="no agent -1"):
        population.encode(-1, pictures(1))
    with pytest.raises(InputError, match=r"\(N, 32, 32, 3\)"):
        population.encode(0, pictures(1, size=64))
    with pytest.raises(InputError, match="from 0 to 6"):
        population.listen(0, np.array([[7, 0, 0]]))
