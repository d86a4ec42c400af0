"""The compiled step: what it computes, and when its library may be reused."""

import pytest
import torch
from safetensors.numpy import load_file
from torch.testing import assert_close

from plurality.settings import InputError
from plurality.signalling import native
from plurality.signalling.compiler import can_compile
from plurality.signalling.draws import Phase
from plurality.signalling.population import Population
from plurality.signalling.settings import GameSettings
from plurality.signalling.stack import Engine, Runtime
from plurality.signalling.training import train_population
from plurality.stages import train
from tests.signalling import oracle
from tests.signalling.cells import SMALL, contents, pictures, training


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """Turns compilation on, with an empty cache."""
    monkeypatch.delenv("PLURALITY_COMPILE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "café cache"))
    if not can_compile():
        pytest.skip("needs a C++ compiler")
    return tmp_path / "café cache"


def assert_trains_like_the_plain_game(game, shown):
    population = Population.fresh(game, 4, seed=0)
    fresh = {part: rows.clone() for part, rows in population.parts.items()}
    expected, wins = oracle.train_plainly(population, shown, [(0, 1), (3, 2)], batches=4, seed=0)
    curves = train_population(population, shown, [(0, 1), (3, 2)], games=4 * game.batch_size, seed=0)
    assert curves.wins == wins.tolist()
    assert_close(population.parts["statistics"], expected["statistics"], rtol=0.01, atol=0.01)
    for part in ("encoder", "sender", "receiver"):
        # Adam turns rounding noise into whole steps for the few weights whose true gradient is zero.
        error, movement = population.parts[part] - expected[part], expected[part] - fresh[part]
        assert error.abs().mean() < 0.01 * movement.abs().mean()


def test_the_compiled_step_equals_the_plain_game_and_is_built_once(cache, monkeypatch):
    game = SMALL.model_copy(update={"message_length": 1, "precision": "float32"})
    assert_trains_like_the_plain_game(game, pictures(40))
    assert len(list(cache.rglob("*.so"))) == 1
    monkeypatch.delattr(native, "_trace")
    assert_trains_like_the_plain_game(game.model_copy(update={"learning_rate": 0.002}), pictures(50))


def test_a_library_is_named_after_all_that_decides_its_code(monkeypatch):
    def path(game=SMALL, precision=torch.float32, width=2):
        engine = Engine(game, 0, Phase.TRAINING, pictures(20), Runtime("cpu", precision, False, width))
        return native.library_path(game, precision, engine.example())

    paths = [path(), path(precision=torch.bfloat16), path(width=3)]
    paths += [
        path(SMALL.model_copy(update=change)) for change in ({"recipe": "contrastive"}, {"candidates": 2})
    ]
    for owner, name, value in (
        (native, "_SOURCE", b"edited"),
        (torch, "__version__", "0"),
        (torch.cpu, "get_capabilities", lambda: {"avx2": False}),
    ):
        monkeypatch.setattr(owner, name, value)
        paths.append(path())
    assert len(set(paths)) == len(paths)


def test_a_step_that_computes_something_else_is_refused():
    engine = Engine(SMALL, 0, Phase.TRAINING, pictures(20), Runtime("cpu", torch.float32, False, 1))
    native.check(engine.step, engine.step, engine.example())

    def wrong_choices(sender, receiver, batch):
        uniform = torch.cat([batch.uniform[..., :-1], 1 - batch.uniform[..., -1:]], -1)
        return engine.step(sender, receiver, batch._replace(uniform=uniform))

    with pytest.raises(InputError, match="PLURALITY_COMPILE=0"):
        native.check(wrong_choices, engine.step, engine.example())


def test_compilation_needs_a_compiler(monkeypatch):
    assert not can_compile()
    monkeypatch.delenv("PLURALITY_COMPILE")
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert not Runtime.detect(SMALL).compiled


@pytest.mark.slow
def test_the_step_compiles_for_processors_without_bfloat16(cache, monkeypatch):
    monkeypatch.setattr(native, "cpu_has_bfloat16", lambda: False)
    assert_trains_like_the_plain_game(GameSettings(precision="float32"), pictures(40))


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        GameSettings(precision="bfloat16"),
        GameSettings(precision="float32", distractors="independent", recipe="contrastive"),
        SMALL.model_copy(update={"precision": "bfloat16"}),
        SMALL.model_copy(update={"precision": "float32", "encoder": "authors", "initialisation": "authors"}),
    ],
    ids=["default", "float32", "odd sizes", "authors"],
)
def test_compiled_cells_are_identical_however_packed_or_resumed(cache, rendered, monkeypatch, game):
    monkeypatch.setenv("PLURALITY_CHECKPOINT_SECONDS", "0")
    schedules = [[[0, 1], [2, 3], [1, 2]], [[1, 0], [0, 2]], [[3, 4], [0, 1], [2, 5]]]
    tasks = [training(rendered, schedule, 60, game) for schedule in schedules]
    together = contents(train, tasks)
    assert contents(train, tasks[::-1]) == together[::-1]
    for at, (task, schedule, expected) in enumerate(zip(tasks, schedules, together, strict=True)):
        for start in (None, task.checkpoint.saved[at]):
            assert contents(train, [training(rendered, schedule, 60, game, start)]) == [expected]
    if game.precision == "float32":
        assert_trains_like_the_plain_game(game, load_file(rendered[game.encoder])["train"])
