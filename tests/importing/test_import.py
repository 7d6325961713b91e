"""`import` and `declare`."""

import json

import pytest

import atlas_lsp
from tests.support import (
    CARDS,
    CASES,
    FIXTURES,
    PROBLEMS,
    SHARED,
    TOKEN,
    card,
    case,
    cli,
    copy_atlas,
    needs_shared,
    problem,
    write_atlas,
)
from tests.support.lean import RULES, bytes_in, column, problems_in, rows

GOOD = "theorem good (n : ℕ) : 2 ∣ n * (n + 1) := by heron\n"


@needs_shared
@pytest.mark.parametrize(
    ("source", "size"),
    [
        ("minif2f-valid", 244),
        ("minif2f-valid.jsonl", 244),
        ("minif2f-valid-proofs", 221),
        ("minif2f-valid-with-proofs.jsonl", 67),
        ("putnam", 191),
    ],
)
def test_a_real_source_comes_in_bare_and_select_agrees_with_each_case(tmp_path, source, size):
    words = "import", SHARED / "real/lean" / source, "--into", tmp_path
    assert cli(*words).returncode == 0
    first, problems = bytes_in(tmp_path), problems_in(tmp_path)
    assert cli(*words).returncode == 0 and bytes_in(tmp_path) == first
    assert len(problems) == size and atlas_lsp.check(tmp_path, strict=True).status == "pass"
    fields = {"problem_id", "split", "formal_statement", "feature_tags", "retrieval_query_terms"}
    assert set().union(*problems.values()) <= fields | {"lean_source"}
    for trace in "--", "/-", "sorry", ":= by", "abbrev", "linarith", "norm_num", "$":
        assert trace.encode() not in first[PROBLEMS], trace
    atlas = atlas_lsp.load(tmp_path)
    for scored in atlas_lsp.score(tmp_path).scored_cases:
        selection = atlas.select(problems[scored.problem_id]["formal_statement"])
        shared = set(selection.__dataclass_fields__) & set(scored.__dataclass_fields__)
        assert len(shared) == 11
        assert all(getattr(selection, name) == getattr(scored, name) for name in shared)


def test_an_empty_folder_gets_the_starter_and_nothing_is_claimed(run, tmp_path):
    done = run({"a.lean": GOOD})
    assert done.returncode == 0 and "1 problem added" in done.stdout
    assert "atlas-lsp declare atlas" in done.stdout
    files = bytes_in(tmp_path / "atlas")
    assert set(files) == {CARDS, PROBLEMS, CASES, RULES}
    assert json.loads(files[CASES]) == {"cases": [{"case_id": "good", "problem_id": "good"}]}
    assert cli("--check", "--strict", tmp_path).returncode == 0


def test_a_dry_run_writes_nothing(run, tmp_path):
    assert "1 problem added" in run({"a.lean": GOOD}, "--dry-run").stdout
    assert not (tmp_path / "atlas").exists()


def test_a_keyword_leaves_out_the_lemmas(run, tmp_path):
    text = "lemma step : p := h\nproblem main : q := h"
    run(
        {"a.lean": text, "b.jsonl": rows({"id": "row", "formal_statement": text})},
        "--keyword",
        "problem",
    )
    assert column(tmp_path, "formal_statement") == {"main": ": q", "row": ": q"}


def test_a_row_gives_its_last_theorem_its_first_id_and_its_split(run, tmp_path):
    two = "lemma a : p := heron\ntheorem b : q := by heron\ndef c : r := heron"
    listed = [{"id": 7, "formal_statement": "example : r := by", "informal": "heron"}]
    sources = {
        "a.jsonl": rows({"id": "x", "name": "n", "split": "Valid", "formal_statement": two}),
        "b.json": json.dumps(listed),
    }
    assert run(sources).returncode == 0
    assert column(tmp_path, "formal_statement") == {"n": ": q", "7": ": r"}
    assert column(tmp_path, "split") == {"n": "valid", "7": None}


def test_the_nearest_folder_gives_the_split_unless_the_flag_does(run, tmp_path):
    run({"s/train/Test/a.lean": GOOD, "s/b.lean": "lemma b : p := h", "s/.lake/c.lean": "lemma c"})
    run({"valid/d.lean": "lemma d : p := h"}, "--split", "DEV")
    assert column(tmp_path, "split") == {"b": None, "good": "test", "d": "dev"}


def test_a_name_that_comes_again_is_numbered_or_an_update(run, tmp_path):
    sources = {f"test/{n}.lean": f"lemma t : {goal} := h" for n, goal in enumerate("pqp")}
    assert '"t#2"' in run(sources).stdout
    first = bytes_in(tmp_path / "atlas")
    assert run(sources).returncode == 0 and bytes_in(tmp_path / "atlas") == first
    assert "1 updated" in run({"test/1.lean": "lemma t : r := h"}).stdout
    run({"train/a.lean": "lemma t : s := h"})
    assert column(tmp_path, "formal_statement") == {"t": ": p", "t#2": ": r", "t#3": ": s"}
    assert column(tmp_path, "split") == {"t": "test", "t#2": "test", "t#3": "train"}


def test_an_update_changes_only_the_bytes_that_it_must(run, tmp_path):
    run({"a.lean": GOOD})
    path = tmp_path / "atlas" / PROBLEMS
    own = path.read_bytes().replace(b'"good",', b'"good",  "weight": 1.10,')
    path.write_bytes(own := b"\xef\xbb\xbf" + own.replace(b"\n", b"\r\n"))
    run({"a.lean": GOOD.replace("n + 1", "n + 3")})
    assert path.read_bytes() == own.replace(b"n + 1", b"n + 3")


def test_an_atlas_with_no_rules_keeps_its_tags_as_hand_set_and_still_passes(run, tmp_path):
    folder = copy_atlas(FIXTURES / "clean", tmp_path / "atlas")
    before, scores = bytes_in(folder), set(atlas_lsp.score(folder).scored_cases)
    assert "hand-set" in run({"a.lean": GOOD}).stdout
    assert atlas_lsp.check(folder).status == "pass"
    assert scores < set(atlas_lsp.score(folder).scored_cases)
    assert (folder / CARDS).read_bytes() == before[CARDS]


def test_a_problem_that_gets_its_first_statement_keeps_its_terms(run, tmp_path):
    problems = [problem(terms=["range", "induction"])]
    folder = write_atlas(tmp_path / "atlas", problems=problems, cases=[case(score=9)])
    assert "1 updated" in run({"a.lean": GOOD.replace("good", "p")}).stdout
    assert column(tmp_path, "retrieval_query_terms") == {"p": ["range", "induction"]}
    assert atlas_lsp.check(folder).status == "pass"


def test_a_tag_in_use_wins_over_a_starter_rule_and_those_that_read_it(run, tmp_path):
    cards = [card("a", ["finite_sum"])]
    folder = write_atlas(tmp_path / "atlas", cards, [problem(tags=["finite_sum"])])
    assert "left out" in run({"a.lean": GOOD}).stdout
    rules = {one["tag_id"]: one for one in json.loads((folder / RULES).read_bytes())["tags"]}
    assert "when" not in rules["finite_sum"] and "integers" in rules
    assert atlas_lsp.check(folder).status == "pass"


BAD = {
    "cut short": ("b.lean", "\ntheorem b (n : ℕ) : n =", "b.lean:2: "),
    "not UTF-8": ("b.lean", b"\n\ntheorem \xff : p := heron", "b.lean:3: "),
    "open comment": ("b.lean", "\n/- heron\ntheorem b : p := h", "b.lean:2: "),
    "open bracket": ("b.lean", "\ntheorem b (n : ℕ : p := by heron", "b.lean:2: "),
    "too deep": ("b.lean", f"lemma b : {'(' * 100_000}p{')' * 100_000} := h", "200"),
    "not JSON": ("b.jsonl", '\n{"formal_statement": "heron', "b.jsonl:2: "),
    "no statement": (
        "b.jsonl",
        rows({"name": "b", "proof": "heron"}),
        "no formal_statement column",
    ),
    "row cut short": ("b.jsonl", rows({"formal_statement": "theorem b : x = "}), "cut short"),
    "prose": ("b.jsonl", rows({"formal_statement": "lemma b : p\n```\nheron"}), "not clear"),
    "forbidden token": ("b.lean", f"theorem b : {TOKEN} := h", "forbidden token"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_theorem_is_named_and_the_rest_come_in(run, tmp_path, fault):
    name, text, said = BAD[fault]
    done = run({"a.lean": GOOD, name: text})
    assert done.returncode == 1 and said in done.stdout and TOKEN not in done.stdout
    assert list(problems_in(tmp_path / "atlas")) == ["good"]


def test_a_source_with_no_theorem_is_refused(run, tmp_path):
    done = run({"a.lean": GOOD, "b.lean": "def f := heron"})
    assert done.returncode == 2 and "b.lean has no theorem" in done.stderr
    assert not (tmp_path / "atlas").exists()


@pytest.mark.parametrize("file", [CARDS, PROBLEMS, CASES, RULES])
def test_a_broken_target_is_named_and_left_alone(run, tmp_path, file):
    run({"a.lean": GOOD})
    path = tmp_path / "atlas" / file
    path.write_bytes(path.read_bytes().replace(b'",', b'"', 1))
    before = bytes_in(path.parent)
    done = run({"b.lean": "theorem b : p := h"})
    assert done.returncode == 2 and f"{file}:" in done.stderr
    assert bytes_in(path.parent) == before


def test_declare_writes_the_four_fields_into_one_case_or_all(atlas):
    folder = atlas(cases=[case("c", score=1, note="mine"), case("d"), case("e", "nothing")])

    def cases():
        return json.loads((folder / CASES).read_bytes())["cases"]

    right = {"selected_strategy_id": "induct", "score": 9, "retrieval_bonus": 1}
    right["classifier"] = "matched_strategy"
    assert cli("declare", folder, "--case", "c").returncode == 0
    assert cases()[:2] == [case("c", note="mine", **right), case("d")]
    done = cli("declare", folder)
    assert done.returncode == 1 and '"e" was not declared' in done.stdout
    assert cases()[1:] == [case("d", **right), case("e", "nothing")]
    assert cli("declare", folder, "--case", "nothing").returncode == 2
