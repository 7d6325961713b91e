"""Links: what `import` records, and what a check and an import make of a change."""

import json
import shutil

import pytest

import atlas_lsp
from tests.support import PROBLEMS, ROOT, TOKEN, copy_atlas, edit_json, underlined
from tests.support.lean import rows
from tests.support.linked import BASIC, SQUARES, USUAL
from tests.support.repository import commit, git

FILE, IN_ATLAS = "Lean/Basic.lean", f"atlas/{PROBLEMS}"
NEW = "theorem fresh (n : ℕ) : 2 ∣ n * (n + 1) := by sorry\n"


def theorem(name, number=1, keyword="theorem"):
    return f"{keyword} {name} (n : ℕ) : n < n + {number} := by sorry\n"


def test_an_import_records_its_flags_and_each_theorem(bare):
    bare.write({"src/A.lean": f"namespace N\n{theorem('a', keyword='problem')}end N"})
    bare.imports("src", "--keyword", "problem", "--split", "valid")
    assert bare.top()["imports"] == [{"path": "../src", "keyword": "problem", "split": "valid"}]
    assert bare.links() == {"N.a": ("../src/A.lean", "N.a")}
    # One file again is read as its folder was, and needs no entry of its own.
    bare.write({"src/B.lean": theorem("b", 2, "problem") + theorem("helper")})
    assert bare.imports("src/B.lean")["added_by_split"] == {"valid": 1}
    assert len(bare.top()["imports"]) == 1 and bare.codes() == []


def test_the_nearest_import_says_how_a_file_is_read(project):
    project.write({"Lean/More/A.lean": theorem("a", keyword="problem")})
    project.imports("Lean/More", "--keyword", "problem", "--split", "dev")
    project.write({"Lean/More/B.lean": theorem("b", 2, "problem"), "Lean/C.lean": theorem("c", 3)})
    assert project.imports()["added_by_split"] == {"": 1, "dev": 1}


def test_two_files_with_their_own_main_are_two_problems(bare):
    bare.write({"a.lean": theorem("main", 1), "b.lean": theorem("main", 2)})
    bare.imports("a.lean")
    assert bare.imports("b.lean")["added"] == ["main#2"]
    bare.write({"a.lean": theorem("main", 3), "b.lean": theorem("main", 4)})
    assert bare.imports("b.lean")["updated"] == ["main#2"]
    assert [one["formal_statement"][-1] for one in bare.problems().values()] == ["1", "4"]


def test_a_changed_statement_is_shown_beside_its_theorem(project):
    project.replace(FILE, "0 ≤ n", "0 < n")
    (found,) = project.findings()
    assert 'file has "0 < n) : 6" where the problem has "0 ≤ n) : 6"' in found.message
    assert underlined(found).startswith('"(n : ℤ)') and underlined(found.related[0]) == "cube"
    assert atlas_lsp.seal(project.atlas).status == "blocked"
    assert project.fix().returncode == 1, "taking the statement is no safe fix"


def test_a_moved_theorem_keeps_its_id_and_the_seal_under_a_safe_fix(project):
    digest = atlas_lsp.seal(project.atlas).digest
    project.move(FILE, "Lean/Sub/Other.lean")
    project.replace("Lean/Sub/Other.lean", "theorem cube", "theorem third_power")
    assert project.codes() == ["MOVED", "MOVED"]
    assert project.fix("--strict").returncode == 0
    assert project.links()["cube"] == ("../Lean/Sub/Other.lean", "third_power")
    assert atlas_lsp.load(project.atlas).seal_digest == digest


def test_a_theorem_with_two_heirs_is_gone(project):
    twice = SQUARES.replace("squares", "one") + SQUARES.replace("squares", "two")
    assert project.write({"Lean/Squares.lean": twice}).codes() == ["GONE", *["NOT_IMPORTED"] * 2]


def test_one_statement_twice_moves_with_its_file(bare):
    bare.write({"src/A.lean": theorem("a") + theorem("b"), "src/Z.lean": NEW}).imports("src")
    bare.move("src/A.lean", "src/B.lean")
    assert bare.imports()["updated"] == ["a", "b"]
    assert bare.links()["b"] == ("../src/B.lean", "b")


@pytest.mark.parametrize("edit", [("0 ≤ n", "0 < n"), ("theorem cube", "def cube")])
def test_no_fix_or_import_changes_or_deletes_a_sealed_problem(project, edit):
    atlas_lsp.seal(project.atlas)
    before = project.replace(FILE, *edit).stored()
    assert project.fix("--unsafe-fixes").returncode == 1
    project.run("import", "--into", "atlas", "--prune")
    project.run("import", FILE, "--into", "atlas", "--prune")
    assert project.stored() == before
    (found,) = project.findings()
    assert found.severity == "error" and "sealed" in found.message


def test_no_problem_leaves_a_held_out_split(bare):
    bare.write({"src/Test/A.lean": theorem("a"), "src/Valid/B.lean": theorem("b", 2)}).imports(
        "src"
    )
    bare.move("src/Test/A.lean", "src/Valid/A.lean")
    bare.fix("--unsafe-fixes")
    assert "none may leave a held-out" in str(bare.imports("src/Valid", "--split", "dev")["notes"])
    assert {name: one["split"] for name, one in bare.problems().items()} == {
        "a": "test",
        "b": "dev",
    }
    # Nor by being deleted, and coming in again.
    bare.write({"src/Valid/A.lean": theorem("c") + theorem("d")})
    bare.fix("--unsafe-fixes")
    assert bare.imports("--prune", status=1)["gone"] == ["a"]
    assert set(bare.problems()) == {"a", "b"}


def test_a_fix_that_brings_in_the_first_test_theorem_holds_it_out(project):
    project.write({"Lean/Test/A.lean": NEW + theorem("other")})
    assert "2 fixes applied" in project.fix("--unsafe-fixes").stdout
    assert project.top()["held_out_splits"] == ["test"] and project.codes() == []
    assert {"fresh", "other"} <= set(project.cases())


def test_what_an_import_merges_or_leaves_out_is_not_reported_as_new(bare):
    files = {"src/Test/A.lean": theorem("a"), "src/Valid/B.lean": theorem("twin") + NEW}
    result = bare.write(files | {"src/Valid/C.lean": NEW}).imports("src", status=1)
    assert (result["merged"], len(result["skipped"]), bare.codes()) == (["fresh"], 1, [])
    bare.write({"src/Valid/C.lean": NEW.replace("2 ∣", "1 ∣")})
    assert bare.codes() == ["NOT_IMPORTED"]


def test_an_excluded_theorem_is_neither_reported_nor_imported(project):
    project.write({"Lean/New.lean": NEW + "theorem scratch (n"})
    assert project.codes() == ["NOT_IMPORTED"] * 2
    exclude = {"exclude": ["fresh", "scratch"]}
    edit_json(project.atlas / PROBLEMS, lambda top: top["imports"][0].update(exclude))
    assert project.codes() == [] and project.imports("Lean")["written"] == []


def test_prune_deletes_only_what_is_gone_from_the_sources_that_are_named(project):
    project.replace(FILE, "theorem cube", "def cube")
    (project.root / "Lean/Squares.lean").unlink()
    assert project.imports()["gone"] == ["cube", "squares"]
    assert project.imports("--prune", "--dry-run")["pruned"] == ["cube", "squares"]
    assert project.imports(FILE, "--prune")["pruned"] == ["cube"]
    project.write({"Lean/New.lean": NEW}).imports("--prune")
    assert list(project.problems()) == list(project.cases()) == ["gauss", "fresh"]


def test_a_detached_atlas_stands_alone_and_can_be_linked_again(project):
    linked = project.top()
    assert project.imports("--detach")["detached"] == ["gauss", "cube", "squares"]
    assert b"lean_source" not in project.stored()[PROBLEMS] and "imports" not in project.top()
    project.replace(FILE, "0 ≤ n", "0 < n")
    assert project.codes() == [] and atlas_lsp.check(project.atlas).sources is None
    assert "has recorded no import" in project.imports(status=2)
    project.write(USUAL).imports("Lean")
    assert project.top() == linked


@pytest.mark.parametrize("words", [["--detach", "Lean"], ["--detach", "--prune"], ["--split", "a"]])
def test_flags_that_do_not_go_together_are_refused(project, words):
    assert "error: --" in project.imports(*words, status=2)


def test_a_released_atlas_gains_links_and_keeps_its_ids_and_its_seal(bare):
    copy_atlas(ROOT / "tests/evidence/sealed-v1", bare.atlas)
    before, (seal,) = bare.problems(), atlas_lsp.check(bare.atlas).seals
    for name, one in before.items():
        path = f"src/{one['split']}/{name}.lean"
        bare.write({path: f"theorem {name} {one['formal_statement']} := sorry"})
    assert bare.codes() == [] and bare.imports("src")["added"] == []
    assert {name: bare.problems()[name] | {"lean_source": 0} for name in bare.problems()} == {
        name: one | {"lean_source": 0} for name, one in before.items()
    }
    checked = atlas_lsp.check(bare.atlas)
    assert (checked.status, checked.seals, checked.sources.not_compared) == ("pass", (seal,), 0)


def test_an_authors_own_keys_of_these_names_pass_and_are_not_overwritten(project):
    project.imports("--detach")
    edit_json(project.atlas / PROBLEMS, lambda top: top.update(imports=["Mathlib"]))
    assert project.codes() == [] and "rename or remove" in project.imports("Lean", status=2)
    edit_json(project.atlas / PROBLEMS, lambda top: top.pop("imports"))
    edit_json(project.atlas / PROBLEMS, lambda top: top["problems"][0].update(lean_source="a.lean"))
    assert project.codes() == [] and "rename or remove" in project.imports("Lean", status=2)


@pytest.mark.parametrize(
    "entry", [{}, {"path": None}, {"keyword": 1}, {"exclude": "a"}, {"column": {"id": 1}}]
)
def test_a_malformed_import_is_an_error_and_never_a_pass(project, entry):
    new = entry and {"path": "../Lean"} | entry
    edit_json(project.atlas / PROBLEMS, lambda top: top.update(imports=[new]))
    assert project.codes() == ["SCHEMA"]


def test_links_are_followed_without_their_import(project):
    edit_json(project.atlas / PROBLEMS, lambda top: top.pop("imports"))
    assert project.replace(FILE, "0 ≤ n", "0 < n").codes() == ["CHANGED"]


def test_a_problem_that_lost_its_link_gets_it_back(project):
    before = project.top()
    edit_json(project.atlas / PROBLEMS, lambda top: top["problems"][1].pop("lean_source"))
    assert project.codes() == ["NOT_IMPORTED"]
    project.fix("--unsafe-fixes")
    assert project.top() == before


def test_copies_of_a_problem_share_its_theorem(project):
    copy = project.problems()["cube"] | {"problem_id": "copy"}
    edit_json(project.atlas / PROBLEMS, lambda top: top["problems"].append(copy))
    assert project.codes() == []
    assert project.replace(FILE, "0 ≤ n", "0 < n").codes() == ["CHANGED"] * 2


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_rows_are_linked_by_their_ids(bare, name):
    def write(*pairs):
        table = "".join(f"{one},: {number} < 9\n" for one, number in pairs)
        lines = rows(*({"key": one, "text": f": {number} < 9"} for one, number in pairs))
        return bare.write({name: lines if name.endswith("l") else f"key,text\n{table}"})

    write(("a", 1), ("a", 2), ("b", 3), ("c", 4))
    bare.imports(name, "--column", "formal_statement=text", "--column", "problem_id=key")
    assert write(("c", 4), ("a", 2), ("a", 1), ("b", 3)).codes() == []
    write(("a", 2), ("a", 5), ("d", 3), ("e", 6))
    assert bare.codes() == ["CHANGED", "GONE", "MOVED", "NOT_IMPORTED"]
    assert bare.fix("--unsafe-fixes", "--strict").returncode == 0
    statements = {name: one["formal_statement"][2] for name, one in bare.problems().items()}
    assert statements == {"a": "5", "a#2": "2", "b": "3", "e": "6"}


def test_an_absent_import_is_an_error_only_where_git_should_have_it(project):
    def severity():
        (found,) = project.findings()
        assert (found.code, underlined(found)) == ("ATLAS_SOURCE_UNAVAILABLE", '"../Lean"')
        counts = atlas_lsp.check(project.atlas).sources
        assert (counts.compared, counts.not_compared) == (0, 3)
        return found.severity

    project.move("Lean", "Renamed")
    assert severity() == "info"
    commit(project.root)
    assert severity() == "error"
    assert project.write({".gitignore": "Lean/\n"}) and severity() == "info"
    (project.root / ".gitignore").unlink()
    (project.root / "Lean").mkdir()
    assert severity() == "error"
    assert project.imports("--prune", status=1)["pruned"] == []
    assert project.imports("Renamed")["added"] == []
    assert project.top()["imports"] == [{"path": "../Renamed"}] and project.codes() == []


def test_a_corrected_path_of_an_import_lets_a_safe_fix_mend_every_link(project):
    project.move("Lean", "Renamed")
    project.replace(IN_ATLAS, '"../Lean"', '"../Renamed"')
    assert "3 fixes applied" in project.fix().stdout and project.codes() == []


def test_a_submodule_that_is_not_checked_out_is_an_error(bare, tmp_path):
    (tmp_path / "upstream").mkdir()
    (tmp_path / "upstream/Basic.lean").write_text(BASIC, encoding="utf-8")
    git(commit(bare.root), "submodule", "add", commit(tmp_path / "upstream"), "bench")
    bare.imports("bench")
    git(tmp_path, "clone", "--quiet", commit(bare.root), "clone")
    (found,) = [one for one in atlas_lsp.check(tmp_path / "clone").findings if "SOURCE" in one.code]
    assert (found.code, found.severity) == ("ATLAS_SOURCE_UNAVAILABLE", "error")


def test_a_link_to_the_sources_is_recorded_as_it_was_spelt(bare, tmp_path):
    (bare.write(USUAL).root / "Lean").rename(tmp_path / "elsewhere")
    (bare.root / "Lean").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "way_in").symlink_to(bare.root)
    atlas_lsp.import_statements(tmp_path / "way_in/Lean", tmp_path / "way_in/atlas")
    assert bare.top()["imports"] == [{"path": "../Lean"}] and bare.codes() == []


def test_an_atlas_may_lie_inside_its_source(bare):
    bare.write(USUAL).imports(".")
    assert bare.links()["cube"] == ("../Lean/Basic.lean", "cube")
    assert bare.write({"New.lean": NEW}).fix("--unsafe-fixes", "--strict").returncode == 0


@pytest.mark.parametrize("name", ["notes.txt", f"{TOKEN}.lean"])
def test_a_source_that_may_not_be_followed_comes_in_with_no_link(bare, name):
    result = bare.write({name: BASIC}).imports(name)
    assert "Not linked" in str(result["notes"]) and TOKEN not in json.dumps([result, bare.top()])
    assert len(bare.imports(name)["unchanged"]) == 2 and bare.codes() == []


def test_a_folder_with_another_keyword_says_so(bare):
    problems = {
        f"src/P{n}.lean": theorem("l", 99) + theorem(f"p{n}", n, "problem") for n in range(30)
    }
    assert "--keyword problem --prune" in str(bare.write(problems).imports("src")["notes"])
    result = bare.imports("src", "--keyword", "problem", "--prune")
    assert set(bare.problems()) == {f"p{n}" for n in range(30)}, result
    shutil.rmtree(bare.atlas)
    bare.write({"one.lean": theorem("p", keyword="exercise")})
    assert "--keyword exercise" in bare.imports("one.lean", status=2)


@pytest.mark.parametrize("heir", [theorem("t", 5), theorem("renamed", 3).replace("n ", "m ")])
def test_a_held_out_theorem_that_is_moved_and_edited_does_not_come_in_as_open(bare, heir):
    bare.write({"src/Valid/A.lean": NEW, "src/Test/T.lean": theorem("t", 3)}).imports("src")
    before = bare.write({"src/Valid/T.lean": heir, "src/Test/T.lean": "-- none"}).stored()
    bare.fix("--unsafe-fixes")
    bare.imports("--prune", status=1)
    assert bare.stored() == before and "GONE" in bare.codes()


def test_a_problem_follows_its_theorem_into_a_held_out_split(bare):
    bare.write({"src/Valid/A.lean": NEW, "src/Valid/B.lean": theorem("b")}).imports("src")
    bare.move("src/Valid/B.lean", "src/Test/B.lean")
    bare.fix()
    assert bare.codes() == ["HELD_OUT"]
    assert bare.fix("--unsafe-fixes", "--strict").returncode == 0
    assert (bare.problems()["b"]["split"], bare.top()["held_out_splits"]) == ("test", ["test"])


def test_a_pruned_problems_id_is_free_for_the_same_import(project):
    project.move(FILE, "Lean/Moved.lean")
    result = project.replace("Lean/Moved.lean", "0 ≤ n", "0 < n").imports("--prune")
    assert result["pruned"] == result["added"] == ["cube"]
    assert project.cases()["cube"] == {"case_id": "cube", "problem_id": "cube"}


def test_an_import_within_another_keeps_its_flags(bare):
    bare.write({"src/A.lean": NEW, "src/H/B.lean": theorem("b", 2, "problem")})
    bare.imports("src/H", "--split", "test", "--keyword", "problem")
    bare.imports("src", "--split", "valid", "--keyword", "theorem")
    bare.write({"src/H/C.lean": theorem("c", 3, "problem")})
    assert bare.imports("--prune")["added_by_split"] == {"test": 1} and len(bare.problems()) == 3


def test_a_part_of_an_import_that_is_unavailable_loses_no_problem(bare, tmp_path):
    (tmp_path / "upstream").mkdir()
    (tmp_path / "upstream/Basic.lean").write_text(BASIC, encoding="utf-8")
    bare.write({"src/A.lean": NEW, "outside/B.lean": theorem("b")})
    (bare.root / "src/linked").symlink_to("../outside")
    git(commit(bare.root), "submodule", "add", commit(tmp_path / "upstream"), "src/module")
    bare.imports("src")
    git(commit(bare.root), "submodule", "deinit", "--all")
    bare.move("outside", "away")
    assert bare.codes() == ["UNAVAILABLE"] * 2
    bare.fix("--unsafe-fixes")
    assert bare.imports("--prune", status=1)["pruned"] == [] and len(bare.problems()) == 4


def test_a_stray_file_does_not_change_what_a_folder_yields(project):
    for name in USUAL:
        (project.root / name).unlink()
    assert project.write({"Lean/lake-manifest.json": '{"a": 1}'}).codes() == ["UNAVAILABLE"]
    first, second = ({"name": name, "formal_statement": f": {name} < 9"} for name in "ab")
    project.write(USUAL | {"data/rows.jsonl": rows(first)}).imports("data")
    project.write({"data/Scratch.lean": "-- none", "data/rows.jsonl": rows(first, second)})
    assert project.codes() == ["NOT_IMPORTED"]


def test_a_deleted_file_that_was_named_is_pruned_once_its_entry_is_gone(bare):
    bare.write(USUAL).imports(FILE)
    (commit(bare.root) / FILE).unlink()
    assert "remove its entry" in bare.findings()[0].message
    edit_json(bare.atlas / PROBLEMS, lambda top: top.update(imports=[]))
    assert bare.imports("--prune")["pruned"] == ["gauss", "cube"]


def test_a_problem_from_before_links_is_found_though_its_statement_and_split_differ(bare):
    bare.write({"a.lean": theorem("v", 2) + NEW}).imports("a.lean")
    bare.imports("--detach")
    result = bare.write({"Valid.lean": theorem("v", 5)}).imports("Valid.lean")
    assert (result["updated"], result["added"]) == (["v"], [])
    assert 'no source: "fresh"' in result["notes"][-1]


def test_a_statement_that_was_sealed_without_its_variables_is_compared_in_part(bare):
    copy_atlas(ROOT / "tests/evidence/sealed-v1", bare.atlas)
    name, sealed = next(one for one in bare.problems().items() if one[1]["split"] == "test")
    text = f"variable (h : 0 < 1)\ninclude h\ntheorem {name} {sealed['formal_statement']} := sorry"
    assert bare.write({"Test.lean": text}).imports("Test.lean")["unchanged"] == [name]
    assert bare.codes() == [] and atlas_lsp.check(bare.atlas).sources.compared == 0
    assert bare.replace("Test.lean", " := sorry", " ∨ True := sorry").codes() == ["CHANGED"]
