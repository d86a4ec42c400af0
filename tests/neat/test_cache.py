import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

import plurality.neat
from plurality.neat.evolution import Evolution, evolve
from plurality.neat.parity import parity_problem
from plurality.neat.problems import ProvedParity, xor_problem
from plurality.neat.settings import ParityTask, preset
from plurality.neat.snapshot import restore, snapshot

# A kernel whose result comes from a function in another module, and how often it was loaded from disk.
PROBE = """
from plurality.neat.probe import probe
print(probe(1, 2), sum(probe.stats.cache_hits.values()))
"""
KERNEL = """
from plurality.neat.compiled import kernel
from plurality.neat.genome import innovation

@kernel
def probe(source, target):
    return innovation(source, target)
"""


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "plurality"
    shutil.copytree(Path(plurality.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "neat" / "probe.py").write_text(KERNEL)
    return copy


def start_probe(package, cache):
    environment = os.environ | {
        "PYTHONPATH": str(package.parent),
        "XDG_CACHE_HOME": str(cache),
        "HOME": str(cache),
    }
    return subprocess.Popen(
        [sys.executable, "-B", "-c", PROBE], env=environment, stdout=subprocess.PIPE, text=True
    )


def answer(process):
    return process.communicate()[0].split()


def test_an_edit_to_a_callee_is_never_served_from_the_cache(package, tmp_path):
    cache = tmp_path / "cache"
    racing = [start_probe(package, cache) for _ in range(2)]
    assert [answer(process)[0] for process in racing] == ["5", "5"]
    assert answer(start_probe(package, cache)) == ["5", "1"]

    next(cache.rglob("*.nbc")).unlink()  # as after a kill between numba's two writes
    assert answer(start_probe(package, cache)) == ["5", "0"]

    genome = package / "neat" / "genome.py"
    genome.write_text(genome.read_text().replace("target * target + source", "target * target - source"))
    assert answer(start_probe(package, cache)) == ["3", "0"]


def test_without_a_cache_folder_nothing_is_cached_beside_the_source(package, tmp_path):
    (tmp_path / "file").touch()
    assert answer(start_probe(package, tmp_path / "file")) == ["5", "0"]
    assert not list(package.rglob("*.nbi"))


def test_each_kernel_is_compiled_for_one_set_of_types():
    evolve(xor_problem(), preset("tuned", recurrent=False, objectives=2, generations=3))
    evolve(ProvedParity(ParityTask(), 0))
    run = Evolution(parity_problem(ParityTask(bits=1, sequences=1), 0), preset("post", unit="gru"), 0)
    restore(run, snapshot(run))
    run.advance()
    run.champion.network.step([1])
    names = [module.name for module in pkgutil.iter_modules(plurality.neat.__path__, "plurality.neat.")]
    members = [value for name in names for value in vars(importlib.import_module(name)).values()]
    assert {len(member.signatures) for member in members if isinstance(member, Dispatcher)} == {1}
