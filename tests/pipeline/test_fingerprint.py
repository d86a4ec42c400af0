import shutil
import subprocess
import sys

import pytest

from plurality import fingerprint as fingerprints
from plurality.fingerprint import fingerprint
from plurality.pipeline.cell import STAGES, stage_module

PACKAGE = {
    "__init__.py": "",
    "stage.py": "from plurality.parts import near\n",
    "parts/__init__.py": "",
    "parts/near.py": "def f():\n    from . import lazy\n    from ..far import X\n",
    "parts/lazy.py": "import plurality.last\n",
    "far.py": "X = 1\n",
    "last.py": "import plurality.stage\n",
    "unrelated.py": "",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprints, "SOURCE_ROOT", tmp_path)
    for name, text in PACKAGE.items():
        (tmp_path / "plurality" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "plurality" / name).write_text(text)
    return tmp_path / "plurality"


@pytest.mark.parametrize("name", PACKAGE)
def test_every_import_counts_however_indirect(package, name):
    before = fingerprint("plurality.stage")
    (package / name).write_text(PACKAGE[name] + "edited = True\n")
    assert (fingerprint("plurality.stage") == before) == (name == "unrelated.py")


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("x = (1 +\n 2)  # why", "x=1+2", True),
        ('class A:\n """Doc."""\n x = 1\n """Help."""', "class A:\n x = 1", True),
        ("x = 1", "x = 1.0", False),
        ("x = 0", "x = None", False),
        ("x = ''", "x = None", False),
        ("def f(*, a=1, b): ...", "def f(*, a, b=1): ...", False),
        ("x[1:]", "x[:1]", False),
        ("f'{x:.2f}'", "f'{x:.3f}'", False),
        ("if a:\n b\n c", "if a:\n b\nc", False),
    ],
)
def test_only_behaviour_counts(package, first, second, same):
    def of(text):
        (package / "far.py").write_text(text)
        return fingerprint("plurality.far")

    assert (of(first) == of(second)) == same


@pytest.mark.parametrize("python", ["python3.11", "python3.12", "python3.13"])
def test_every_python_gives_the_same_fingerprints(python):
    if not shutil.which(python) or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"{python} is not on the PATH")
    modules = [*map(stage_module, STAGES), "plurality.cli"]
    script = f"from plurality.fingerprint import fingerprint; print(*map(fingerprint, {modules}))"
    printed = subprocess.check_output([python, "-B", "-c", script], cwd=fingerprints.SOURCE_ROOT, text=True)
    assert printed.split() == list(map(fingerprint, modules))


def test_the_report_and_the_planner_load_no_engine():
    script = "import sys, plurality.report.write, plurality.commands.run; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"torch", "numba", "mujoco"}.isdisjoint(loaded)
