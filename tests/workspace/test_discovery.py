import json

import pytest

from tests.support import CASES, case, cli, write_atlas


def checked(*paths, cwd):
    report = json.loads(cli("--check", "--format", "json", *paths, cwd=cwd).stdout)
    return [f["path"].removesuffix("/" + CASES) for f in report["findings"] if "STALE" in f["code"]]


@pytest.fixture
def tree(tmp_path):
    hidden = [".git/a", "node_modules/a", "env/a", "out/a", "a/scratch"]
    for folder in ["a", "a/inner", "b", *hidden]:
        write_atlas(tmp_path / folder, cases=[case(score=1)])
    (tmp_path / "env/pyvenv.cfg").touch()
    (tmp_path / ".gitignore").write_text("out/\n")
    (tmp_path / "a/.gitignore").write_text("/scratch\n")
    (tmp_path / "b/loop").symlink_to(tmp_path)
    return tmp_path


def test_each_atlas_is_checked_once_and_clutter_is_skipped(tree):
    assert checked(cwd=tree) == ["a", "a/inner", "b"]
    assert checked("b", f"b/{CASES}", "./b/", "b/loop/b", cwd=tree) == ["b"]


def test_a_path_named_outright_is_not_skipped(tree):
    assert checked("out", "node_modules/a", cwd=tree) == ["node_modules/a", "out/a"]


@pytest.mark.parametrize("path", [".", "absent"])
def test_finding_no_atlas_is_a_failure(tmp_path, path):
    result = cli("--check", path, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert path in result.stderr
