"""A source that cannot be read gives one located finding, and nothing is pruned for it."""

import os

import pytest

from atlas_lsp.workspace import trees
from tests.support import PROBLEMS, TOKEN, edit_json
from tests.support.lean import rows
from tests.support.linked import BASIC, SQUARES

FILE = "Lean/Basic.lean"
MERGE = "<<<<<<< HEAD\ntheorem cube : 1 < 2 := sorry\n=======\n{}>>>>>>> other\n"
CUBE = BASIC[BASIC.index("theorem cube") :]


def in_place(make):
    def spoil(project):
        (project.root / FILE).unlink()
        make(project.root / FILE)

    return spoil


def too_large(path):
    with path.open("wb") as file:
        file.truncate(300 << 20)


SPOILT = {
    "an open bracket": (6, "never closes", lambda p: p.replace(FILE, "0 ≤ n)", "0 ≤ n")),
    "no goal yet": (6, "no goal", lambda p: p.replace(FILE, CUBE, "theorem cube (n : ℤ)")),
    "half a name": (6, "no goal", lambda p: p.replace(FILE, CUBE, "theorem cu")),
    "no name yet": (6, "no name", lambda p: p.replace(FILE, CUBE, "theorem ")),
    "half a goal": (6, "cut short", lambda p: p.replace(FILE, " n ^ 3 - n", "")),
    "an open comment": (4, "never closes", lambda p: p.replace(FILE, ": 2 *", "/- : 2 *")),
    "an open string": (4, "never closes", lambda p: p.replace(FILE, "by sorry", 'by trace "')),
    "half a variable": (4, "variables", lambda p: p.replace(FILE, "import", "variable (x --")),
    "a merge": (6, "merge", lambda p: p.replace(FILE, CUBE, MERGE.format(CUBE))),
    "a long one": (6, "limit", lambda p: p.replace(FILE, "6 ∣", "6 + " * 300_000 + "6 ∣")),
    "a token": (6, "forbidden token", lambda p: p.replace(FILE, "6 ∣", f"{TOKEN} ∣")),
    "Latin-1": (1, "UTF-8", lambda p: p.write({FILE: b"\xe9" + BASIC.encode()})),
    "a pipe": (1, "a pipe", in_place(os.mkfifo)),
    "a loop": (1, "symbolic links", in_place(lambda path: path.symlink_to(path.name))),
    "a link to nothing": (1, "link to nothing", in_place(lambda path: path.symlink_to("none"))),
    "a large file": (1, "limit", in_place(too_large)),
}


@pytest.mark.parametrize("how", SPOILT)
def test_a_spoilt_file_is_one_finding_and_loses_no_problem(project, how):
    line, cause, spoil = SPOILT[how]
    before = project.stored()
    spoil(project)
    (found,) = project.findings()
    assert (found.code, found.range.start.line) == ("ATLAS_SOURCE_UNREADABLE", line)
    assert found.path.endswith(FILE) and cause in found.message
    assert TOKEN not in project.fix("--unsafe-fixes").stdout
    assert project.imports("--prune", status=1)["pruned"] == []
    assert project.stored() == before


def test_a_theorem_that_is_gone_is_pruned_unless_it_may_be_in_a_spoilt_file(project):
    (project.root / "Lean/Squares.lean").unlink()
    project.replace(FILE, CUBE, MERGE.format(CUBE + SQUARES))
    assert project.imports("--prune", status=1)["gone"] == ["squares"]
    project.replace(FILE, SQUARES, "")
    os.mkfifo(project.root / "Lean/New.lean")
    assert project.imports("--prune", status=1)["gone"] == ["squares"]
    (project.root / "Lean/New.lean").unlink()
    assert project.imports("--prune", status=1)["pruned"] == ["squares"]


def test_a_folder_that_cannot_be_listed_is_one_finding(project, monkeypatch):
    (project.root / "Lean/again").symlink_to(".")
    (project.root / "Lean/up").symlink_to("..")
    assert project.codes() == []
    with monkeypatch.context() as patch:
        patch.setattr(trees, "MAX_ENTRIES", 3)
        (found,) = project.findings()
        assert "limit of 3 files" in found.message and "3 problems" in found.message
    project.move("Lean", "Old")
    (project.root / "Lean").symlink_to("Lean")
    assert project.codes() == ["UNREADABLE"]
    assert project.imports("--prune", status=1)["pruned"] == []


@pytest.mark.parametrize("listed", [5, "valid", {"valid": True}])
def test_nothing_is_imported_while_the_held_out_splits_cannot_be_read(project, listed):
    edit_json(project.atlas / PROBLEMS, lambda top: top.update(held_out_splits=listed))
    project.write({"Lean/Test/New.lean": "theorem fresh : 1 < 2 := sorry"})
    before = project.stored()
    assert project.fix("--unsafe-fixes").returncode == 1
    assert "held_out_splits" in project.imports(status=2)
    assert project.stored() == before


def test_linked_rows_are_not_called_unread_when_a_lean_file_joins_them(bare):
    bare.write({"Data/rows.jsonl": rows({"name": "r", "formal_statement": ": 1 < 9"})})
    bare.imports("Data")
    result = bare.write({"Data/A.lean": SQUARES, "Data/more.zip": ""}).imports("Data")
    assert (result["unchanged"], result["not_read"]) == (["r"], ["Data/more.zip"])


def test_a_row_that_is_no_json_is_not_gone(bare):
    good = rows(*({"name": f"r{n}", "formal_statement": f": {n} < 9"} for n in range(3)))
    bare.write({"rows.jsonl": good}).imports("rows.jsonl")
    bare.write({"rows.jsonl": good.replace('"r1",', '"r1"').replace('"r2",', '"r2"')})
    (found,) = bare.findings()
    assert (found.code, found.range.start.line) == ("ATLAS_SOURCE_UNREADABLE", 2)


@pytest.mark.parametrize("path", ["../secret.txt", "../secret.json", "a\0.lean", "\ud800.lean", ""])
def test_a_link_shows_nothing_of_a_file_that_is_no_source(project, path):
    project.write({"secret.txt": "theorem heron : 1 < 2 := sorry", "secret.json": '{"heron": 1}'})

    def point(top):
        top["imports"].append({"path": path})
        top["problems"][0]["lean_source"] = {"path": path, "name": "x"}

    edit_json(project.atlas / PROBLEMS, point)
    for form in "text", "json", "sarif", "github", "junit":
        done = project.run("--check", "--strict", "--format", form)
        assert "ATLAS_SOURCE_" in done.stdout and "heron" not in done.stdout + done.stderr


def test_no_finding_quotes_a_proof(project):
    project.replace(FILE, "i = n * (n + 1) := by sorry", "i = n * (n + 2) := by heron")
    project.write({"Lean/New.lean": "theorem a : 1 < 2 := by heron\ntheorem b ( := by heron"})
    done = project.run("--check", "--diff", "--fix", "--unsafe-fixes")
    assert "n + 2" in done.stdout and "heron" not in done.stdout + project.run("--check").stdout
