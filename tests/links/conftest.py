import shutil

import pytest

from tests.support.linked import USUAL, Project


@pytest.fixture
def bare(tmp_path):
    """A project with no file yet."""
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    original = Project(tmp_path_factory.mktemp("project"))
    original.write(USUAL).imports("Lean")
    assert original.run("declare", "atlas").returncode == 0
    return original.root


@pytest.fixture
def project(bare, imported):
    """Two Lean files, imported as a folder and declared."""
    shutil.copytree(imported, bare.root, dirs_exist_ok=True)
    return bare
