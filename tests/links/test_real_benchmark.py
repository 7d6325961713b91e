"""miniF2F in a git repository: each kind of edit draws its finding wherever a user looks."""

import json
import shutil

import pytest

from tests.support import CASES, PROBLEMS, SHARED, copy_atlas, needs_shared
from tests.support.linked import Project
from tests.support.repository import commit, git

pytestmark = needs_shared

FILE, OWN = "Lean/amc12_2000_p5.lean", "Lean/own.lean"
IN_ATLAS = f"atlas/{PROBLEMS}"
NEW = "theorem fresh (n : ℕ) : 2 ∣ n * (n + 1) := by sorry\n"


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("minif2f"))
    copy_atlas(SHARED / "real/lean/minif2f-valid", project.root / "Lean")
    project.write({OWN: "variable (x : ℝ)\ntheorem own : 0 ≤ x ^ 2 := by sorry\n"})
    project.imports("Lean", "--split", "valid")
    project.run("declare", "atlas")
    return commit(project.root)


@pytest.fixture
def project(committed, tmp_path):
    git(tmp_path, "clone", "--quiet", committed, "clone")
    return Project(tmp_path / "clone")


# The code, the files that git would name, and the edit.
EDITS = {
    "a hypothesis": ("CHANGED", [FILE], lambda p: p.replace(FILE, "x < 2", "x ∣ 2")),
    "a rename": ("MOVED", [FILE], lambda p: p.replace(FILE, "theorem amc12", "theorem b12")),
    "a move": ("MOVED", [FILE, "Lean/A/p5.lean"], lambda p: p.move(FILE, "Lean/A/p5.lean")),
    "a deletion": ("GONE", [FILE], lambda p: (p.root / FILE).unlink()),
    "a new one": ("NOT_IMPORTED", ["Lean/B/n.lean"], lambda p: p.write({"Lean/B/n.lean": NEW})),
    "a variable": ("CHANGED", [OWN], lambda p: p.replace(OWN, "(x : ℝ)", "(x : ℤ)")),
    "the JSON": ("CHANGED", [IN_ATLAS], lambda p: p.replace(IN_ATLAS, '0 ≤ x ^ 2"', '0 ≤ x ^ 02"')),
}


def source_codes(findings):
    return {one["code"] for one in findings if "SOURCE" in one["code"]}


def by_link(project):
    """Each problem with its case, less the ids."""
    cases = {one["problem_id"]: one for one in project.cases().values()}
    return {
        tuple(one["lean_source"].values()): {
            key: sorted(value) if isinstance(value, list) else value
            for key, value in (one | cases[name]).items()
            if key not in ("problem_id", "case_id")
        }
        for name, one in project.problems().items()
    }


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_reported_everywhere_and_its_fix_equals_a_fresh_import(project, serve, edit):
    code, files, make = EDITS[edit]
    wanted, ids = {f"ATLAS_SOURCE_{code}"}, set(project.problems())
    client = serve(project.root)
    assert client.diagnostics(project.atlas / PROBLEMS) == []
    make(project)

    for words in [[], *(["--changed", file] for file in files)]:
        done = project.run("--check", "--strict", "--format", "json", *words)
        assert (done.returncode, source_codes(json.loads(done.stdout)["findings"])) == (1, wanted)
    client.changed_on_disk(*(project.root / file for file in files))
    shown_in = [project.root / file for file in files if (project.root / file).exists()]
    for path in shown_in + [project.atlas / PROBLEMS] * (code != "NOT_IMPORTED"):
        client.diagnostics(path, lambda found: source_codes(found) == wanted, severity=None)

    assert project.fix("--unsafe-fixes", "--strict").returncode == 0
    project.run("declare", "atlas")
    fixed = by_link(project)
    assert len(ids ^ set(project.problems())) == (code in ("GONE", "NOT_IMPORTED"))
    shutil.rmtree(project.atlas)
    project.imports("Lean", "--split", "valid")
    project.run("declare", "atlas")
    assert fixed == by_link(project)


def test_a_proof_a_comment_and_another_layout_draw_nothing(project):
    project.replace(FILE, "sorry", "\n  rw [abs_of_neg] at h₁ <;> linarith")
    project.replace(FILE, "(h₀ : x < 2) ", "-- Small.\n    (h₀ :x<2) /- and -/\n    ")
    project.replace(OWN, "≤", "<=")
    before = project.stored()
    assert project.codes() == []
    assert project.imports()["written"] == []
    assert project.stored() == before


def test_a_clone_with_crlf_passes_and_counts_what_was_compared(committed, tmp_path):
    git(tmp_path, "-c", "core.autocrlf=true", "clone", "--quiet", committed, "crlf")
    project = Project(tmp_path / "crlf")
    assert all(b"\r\n" in (project.root / one).read_bytes() for one in (FILE, f"atlas/{CASES}"))
    done = project.run("--check", "--strict")
    assert done.returncode == 0
    assert "Sources: 245 problems compared with a source, 0 not compared." in done.stdout


def test_a_file_that_is_no_input_touches_no_atlas(project):
    project.write({"Other/a.lean": NEW, "Lean/notes.md": "", "Lean/.lake/b.lean": NEW})
    done = project.run("--check", "--changed", "Other/a.lean", "Lean/notes.md", "Lean/.lake/b.lean")
    assert "in 0 atlases" in done.stdout


def test_diff_reads_each_sides_sources_from_its_own_revision(project):
    project.replace(FILE, "x < 2", "x ≤ 2")

    def departures():
        done = project.run("diff", "HEAD:atlas", "atlas", "--format", "json")
        return tuple(json.loads(done.stdout)["source_findings"].values())

    assert departures() == (0, 1)
    assert "new side departs from its Lean sources" in project.run("diff", "HEAD:atlas", ".").stdout
    commit(project.root)
    project.imports()
    assert departures() == (1, 0)
