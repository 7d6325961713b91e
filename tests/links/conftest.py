import pytest

from tests.support.linked import USUAL, Project


@pytest.fixture
def bare(tmp_path):
    """A project with no file yet."""
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project")


@pytest.fixture
def project(bare):
    """Two Lean files, imported as a folder and declared."""
    bare.write(USUAL).imports("Lean")
    assert bare.run("declare", "atlas").returncode == 0
    return bare
