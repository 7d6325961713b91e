"""Selections set against the proofs that were found."""

import json

import pytest

from tests.support import CARDS, CASES, PROBLEMS, card, case, cli, edit_json, problem, write_atlas

PROOFS = """
theorem a : True := by
  induction' n with n ih
@[simp] theorem b : induction = 1 := by
  -- induction
  exact "induction" ▸ h.induction
theorem c : True := by
  simp
  sorry
theorem c : True := by simp?
theorem c : True := by induction HUSH
theorem m : True := by simp <;> induction n
theorem t : True := by simp
theorem stranger : True := trivial
"""


@pytest.fixture
def folder(tmp_path):
    """`a` and `b` select induct, `c` and the held-out `t` select tidy, and `m` is a miss."""
    cards = [
        card("induct", ["nat"], lean_tactic_affordances=["induction n with", "omega"]),
        card("tidy", ["real"], lean_tactic_affordances=["simp! only"]),
    ]
    tags = {"a": "nat", "b": "nat", "c": "real", "m": "other", "unproved": "nat", "t": "real"}
    problems = [problem(n, [t], [], split="test" if n == "t" else "dev") for n, t in tags.items()]
    whole = {"held_out_splits": ["test"], "problems": problems}
    (tmp_path / "proofs.lean").write_text(PROOFS, encoding="utf-8")
    return write_atlas(tmp_path, cards, whole, [case(name, name) for name in tags])


def evaluated(folder, *sources):
    words = "evaluate", "--proofs", *(sources or ["proofs.lean"]), "--format", "json"
    return json.loads(cli(*words, cwd=folder).stdout)


def test_hits_and_chance_are_as_counted_by_hand(folder):
    report = evaluated(folder)
    (split,) = report["splits"]
    assert (report["withheld_splits"], report["unmatched_proofs"]) == (["test"], 1)
    assert [split[key] for key in ("case_count", "hits", "chance")] == [4, 2, 1.5]
    assert [list(one.values()) for one in split["strategies"]] == [
        ["induct", 2, 1, 1.0],
        ["tidy", 1, 1, 0.5],
        ["unknown", 1, 0, 0.0],
    ]
    # Of the 24 ways to deal the four proofs, 12 give two hits or more.
    assert split["p_value"] == pytest.approx(12 / 24, abs=0.02) and evaluated(folder) == report
    text = cli("evaluate", "--proofs", "proofs.lean", "--tactics", cwd=folder).stdout
    assert "induct: induction 1/1.0, omega 0/0.0 |" in text
    assert "gives 1.5" in text and "Withheld: 1 case" in text and "HUSH" not in text


def test_rows_give_proofs_too_and_the_first_source_counts(folder):
    rows = [
        {"name": "a", "formal_proof": "  ring"},
        {"name": "b", "formal_proof": None},
        {"id": "b", "formal_proof": "theorem b : omega = 1 := by\n  ring"},
        {"formal_statement": "theorem c : True := by", "formal_proof": "  simp"},
    ]
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for sources, figures in [(["rows.jsonl"], [3, 1]), (["rows.jsonl", "proofs.lean"], [4, 1])]:
        (split,) = evaluated(folder, *sources)["splits"]
        assert [split["case_count"], split["hits"]] == figures


@pytest.mark.parametrize(
    ("name", "text", "hits"),
    [
        ("a.json", "theorem a : P := by omega\n\nlemma z : P := by rfl", 1),
        ("a.json", "theorem a : P := by sorry\n\ntheorem z : P := by omega", None),
        ("a.json", "Use omega?\n```lean4\ntheorem a : P := by rfl\n```\nOr omega.", 0),
        ("a.json", "  rfl\n```\nWe could also use omega.", 0),
        ("a.json", "/- no proof found -/", None),
        ("a.lean", 'theorem a : P := by rfl\nmacro "m" : tactic => `(tactic| omega)', 0),
        ("a.lean", "theorem a : P := by rfl\n  @[omega] lemma z : P := rfl", 0),
        ("a.lean", "theorem a : P := by\nopen Real in\nomega", 1),
        ("a.lean", "theorem a : P := by\n  have : 0 ≤\n#s := by omega", 1),
        ("a.lean", "theorem a : P := by omega; admit", None),
    ],
)
def test_a_proof_is_read_to_its_end_and_no_further(folder, name, text, hits):
    row = json.dumps({"name": "a", "formal_proof": text})
    (folder / name).write_text(row if name == "a.json" else text, encoding="utf-8")
    result = cli("evaluate", "--proofs", name, "--format", "json", cwd=folder)
    assert (json.loads(result.stdout)["splits"][0]["hits"] if result.stdout else None) == hits


def test_a_held_out_split_is_shown_while_its_seal_is_whole_and_only_as_sealed(folder):
    cli("seal", folder)
    edit_json(folder / CASES, lambda data: data["cases"].append(case("late", "t")))
    report = evaluated(folder)
    assert [(one["split"], one["case_count"]) for one in report["splits"]] == [
        ("dev", 4),
        ("test", 1),
    ]
    assert (report["withheld_splits"], report["unsealed_cases"], report["seal"]["number"]) == (
        [],
        1,
        1,
    )
    for file, change in [
        (CARDS, lambda data: data["strategies"][1].update(lean_tactic_affordances=["simp"])),
        (PROBLEMS, lambda data: data["problems"][-1].update(split="dev")),
    ]:
        edit_json(folder / CASES, lambda data: data.update(cases=data["cases"][:6]))
        edit_json(folder / file, change)
        report = evaluated(folder)
        assert [(one["split"], one["case_count"]) for one in report["splits"]] == [("dev", 4)]
        assert report["withheld_splits"] == ["test"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("theorem z : True := trivial", "matches a problem"),
        ("theorem a : True := sorry", "no finished"),
    ],
)
def test_a_source_with_no_match_is_a_failure(folder, text, says):
    (folder / "other.lean").write_text(text)
    result = cli("evaluate", "--proofs", "proofs.lean", "other.lean", cwd=folder)
    assert (result.returncode, result.stdout) == (2, "") and says in result.stderr
