import pytest
from safetensors.numpy import save_file

from plurality.signalling.training import one_thread
from tests.signalling.cells import pictures


@pytest.fixture(autouse=True)
def eager_on_one_thread(monkeypatch):
    monkeypatch.setenv("PLURALITY_COMPILE", "0")
    with one_thread():
        yield


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """A render artifact for each encoder."""
    files = {}
    for encoder, size in (("compact", 32), ("authors", 64)):
        files[encoder] = tmp_path_factory.mktemp("render") / "pictures.safetensors"
        save_file({"train": pictures(60, size), "held_out": pictures(40, size, seed=1)}, files[encoder])
    return files
