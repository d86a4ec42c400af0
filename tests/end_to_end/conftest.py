import shutil

import pytest

from tests.end_to_end.project import TINY_CELLS, Project, stages


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original"))
    assert stages(project.run()) == TINY_CELLS
    return project


@pytest.fixture
def finished(original, tmp_path):
    """A project in which the tiny study has run."""
    return Project(shutil.copytree(original.folder, tmp_path / "project"))


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "empty")
