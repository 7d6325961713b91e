"""An import holds out what is a test, and never opens or changes what is held out or sealed."""

import json

import pytest

import atlas_lsp
from tests.support import CASES, PROBLEMS, case, cli, problem, summary, write_atlas
from tests.support.lean import bytes_in, column, rows

SUM = "theorem t (a b : ℕ) : a + b = b + a := sorry"
TWIN = "theorem u (x : ℕ) (y : ℕ) : (x + y) = y + x := sorry"
OTHER = "theorem t (a b : ℕ) : a * b = b * a := sorry"
ROW = rows({"formal_statement": SUM})


def is_held_out(tmp_path):
    return {
        one.problem_id: one.held_out for one in atlas_lsp.score(tmp_path / "atlas").scored_cases
    }


@pytest.mark.parametrize(
    ("path", "text", "split"),
    [
        ("test.jsonl", ROW, "test"),
        ("minif2f_test.jsonl", ROW, "test"),
        ("Test.lean", SUM, "test"),
        ("Test/Algebra/a.lean", SUM, "test"),
        ("dev/data/test.jsonl", ROW, "test"),
        ("dev/minif2f_testing.jsonl", ROW, "test"),
        ("a.json", json.dumps({"valid": [], "test": [{"formal_statement": SUM}]}), "test"),
        ("contest.jsonl", ROW, None),
        ("ratio_test.lean", SUM, None),
        ("test.jsonl", rows({"formal_statement": SUM, "split": "valid"}), "valid"),
        ("a.jsonl", rows({"formal_statement": SUM, "Split": "Test"}), "test"),
        ("a.jsonl", rows({"formal_statement": SUM, "split": ["all", "test"]}), "test"),
        *(
            ("a.jsonl", rows({"formal_statement": SUM, "split": name}), name)
            for name in ("testing", "test_set", "minif2f_test")
        ),
    ],
)
def test_a_test_split_is_found_and_held_out(run, tmp_path, path, text, split):
    run({path: text}, named=[path])
    assert column(tmp_path, "split") == {"t": split}
    assert is_held_out(tmp_path) == {"t": "test" in (split or "")}
    assert summary(tmp_path / "atlas") == []


def test_the_search_for_a_folder_ends_at_the_projects_root(run, tmp_path):
    run({"test/p/lakefile.toml": "", "test/p/A/a.lean": SUM}, named=["test/p/A"])
    assert column(tmp_path, "split") == {"t": None}


def test_a_part_of_a_folder_that_was_imported_is_the_same_problems(run, tmp_path):
    run({"Test/Algebra/a.lean": SUM})
    assert "1 updated" in run({"Test/Algebra/a.lean": OTHER}, named=["Test/Algebra"]).stdout
    assert column(tmp_path, "split") == {"t": "test"}


def test_a_problem_with_no_split_gains_one(run, tmp_path):
    run({"a.lean": SUM})
    assert "1 updated" in run({"test/a.lean": SUM}).stdout
    assert is_held_out(tmp_path) == {"t": True}


def test_the_split_flag_is_no_filter(run, tmp_path):
    source = {"s/valid/a.lean": SUM, "s/test/a.lean": OTHER}
    done = run(source, "--split", "valid")
    assert done.returncode == 2 and "no filter" in done.stderr
    assert not (tmp_path / "atlas").exists()
    assert '1 theorem of "test"' in run(source, "--split", "train").stdout


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("path", "text", "says"),
    [("valid/a.lean", TWIN, 'the held-out "t"'), ("fixes/a.lean", OTHER, "name of a held-out")],
)
def test_a_twin_or_a_namesake_of_a_held_out_problem_is_left_out(
    run, tmp_path, together, path, text, says
):
    test = {"test/a.lean": SUM}
    if not together:
        run(test)
    done = run({path: text} | (test if together else {}))
    assert done.returncode == 1 and f"{path}:1: skipped" in done.stdout and says in done.stdout
    assert column(tmp_path, "formal_statement") == {"t": "(a b : ℕ) : a + b = b + a"}


def test_an_open_twin_that_came_first_is_an_error_whose_fix_removes_it(run, tmp_path):
    folder = tmp_path / "atlas"
    run({"valid/a.lean": f"{TWIN}\nlemma v : 1 = 1 := rfl"})
    assert 'the open "u"' in run({"test/a.lean": SUM}).stdout
    assert summary(folder) == [("SPLIT_OVERLAP", "/problems/0/formal_statement")]
    assert cli("--check", "--fix", folder).returncode == 1
    assert cli("--check", "--fix", "--unsafe-fixes", folder).returncode == 0
    assert is_held_out(tmp_path) == {"v": False, "t": True}


def twins(order):
    """An atlas with no rules. Each `o` is an open twin of `h`, and has two cases."""
    statements = {"h": SUM, "o": TWIN, "k": OTHER}
    problems = [
        problem(f"{kind}{n}", formal_statement=statements[kind], split="dev")
        | ({"split": "test"} if kind == "h" else {})
        for n, kind in enumerate(order)
    ]
    names = [one["problem_id"] for one in problems]
    cases = [case(f"{name}{copy}", name) for copy in "ab" for name in names]
    return {"held_out_splits": ["test"], "problems": problems}, cases


@pytest.mark.parametrize("order", ["ohk", "hoo", "kohook"])
def test_the_fix_leaves_the_files_as_if_the_twins_had_never_been_there(tmp_path, order):
    problems, cases = twins(order)
    folder = write_atlas(tmp_path / "fixed", None, problems, cases)
    cli("--check", "--fix", "--unsafe-fixes", folder)
    problems["problems"] = [one for one in problems["problems"] if one["problem_id"][0] != "o"]
    cases = [one for one in cases if one["problem_id"][0] != "o"]
    assert bytes_in(folder) == bytes_in(write_atlas(tmp_path / "clean", None, problems, cases))


def test_the_editor_removes_a_twin_and_its_cases_in_one_edit(tmp_path, serve):
    folder = write_atlas(tmp_path, None, *twins("ho"))
    client = serve(folder)
    client.open(folder / PROBLEMS)
    (found,), uri = client.diagnostics(folder / PROBLEMS), (folder / PROBLEMS).as_uri()
    params = {"textDocument": {"uri": uri}, "range": found["range"], "context": {"diagnostics": []}}
    actions = client.request("textDocument/codeAction", params)
    (action,) = [one for one in actions if one["title"] == "Remove this problem and its 2 cases"]
    assert CASES in json.dumps(action["edit"]) and PROBLEMS in json.dumps(action["edit"])


def test_a_sealed_statement_is_not_changed(run, tmp_path):
    run({"test/a.lean": SUM})
    assert cli("seal", tmp_path / "atlas").returncode == 0
    before = bytes_in(tmp_path / "atlas")
    done = run({"test/a.lean": OTHER})
    assert done.returncode == 1 and "but it is sealed" in done.stdout
    assert bytes_in(tmp_path / "atlas") == before
