"""The ways in which an honest author lets the answer in, and honest text that looks like them."""

import json

import pytest

import atlas_lsp
from tests.support import CARDS, CASES, PROBLEMS, card, case, cli, problem, summary

LOUD = "error", "warning"
PLACEHOLDERS = "\nbegin\n  sorry\nend", "by exact sorry", "by { sorry }", "(sorry)", "by admit;"
THEOREM = "theorem t (n : ℕ) : n = n := by\n  HUSH"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"formal_proof": "HUSH"}, "ANSWER_LEAK"),
        ({"Informal-Solution": ["HUSH"]}, "ANSWER_LEAK"),
        ({"tracedTactics": [{"tactic": "HUSH"}]}, "ANSWER_LEAK"),
        ({"formal_statement": "(n : ℕ) : n = n := by HUSH"}, "ANSWER_LEAK"),
        ({"formal_statement": "theorem t : True := HUSH"}, "ANSWER_LEAK"),
        ({"formal_statement": "theorem t : ∀ n : ℕ, n = n\n  | _ => HUSH"}, "ANSWER_LEAK"),
        ({"formal_statement": "theorem t : True := by\n  HUSH\n  sorry"}, "ANSWER_LEAK"),
        ({"formal_statement": f"{THEOREM}\ntheorem u : True := sorry"}, "ANSWER_LEAK"),
        ({"statement_shape": f"It's \"this (:\r\n  private {THEOREM}"}, "ANSWER_LEAK"),
        (
            {"formal_statement": "/-- A. -/ lemma b : 1 = 1 := HUSH\ntheorem a : b := sorry"},
            "ANSWER_LEAK",
        ),
        ({"formal_statement": "example : 1 = 1 := HUSH\ntheorem a : b := sorry"}, "ANSWER_LEAK"),
        ({"note": f"open Nat in {THEOREM}"}, "ANSWER_LEAK"),
        ({"informal_proof": "-- HUSH"}, "ANSWER_LEAK"),
        ({"answer": "--3"}, "POSSIBLE_LEAK"),
        ({"formal_statement": "theorem a (n : ℕ : n = n := by exact HUSH (n)"}, "POSSIBLE_LEAK"),
        ({"answer": 0}, "POSSIBLE_LEAK"),
        ({"Ground Truth": "HUSH"}, "POSSIBLE_LEAK"),
        ({"statement_shape": "have h : 0 < n := by HUSH"}, "POSSIBLE_LEAK"),
        ({"formal_statement": "(n : ℕ : n = n := by HUSH"}, "POSSIBLE_LEAK"),
    ],
)
def test_a_careless_leak_is_reported_and_not_repeated(atlas, serve, fields, code):
    folder = atlas(problems=json.dumps({"problems": [problem(tags=["nat", "nat"], **fields)]}))
    assert (code, f"/problems/0/{next(iter(fields))}") in summary(folder, LOUD)
    assert len(summary(folder, LOUD)) == 2  # The repeated tag brings the line into a frame.
    assert atlas_lsp.score(folder).trusted == (code == "POSSIBLE_LEAK")
    commands = ["--check"], ["--check", "--diff"], ["score", "--case", "c"]
    assert "HUSH" not in "".join(cli(*words, cwd=folder).stdout for words in commands)
    client = serve(folder)
    assert client.hover(folder / CASES, '"problem_id": "|p"')
    client.request("workspace/symbol", {"query": ""})
    assert "HUSH" not in json.dumps(client.seen)


@pytest.mark.parametrize(
    "fields",
    [
        *({"formal_proof": value} for value in (None, "", " \n", [], {}, "sorry", "by\n  sorry")),
        *({"proof": value} for value in (None, ":=", ":= by", ":= by sorry -- to do")),
        {"formal_statement": "theorem t (n : ℕ) : n = n := by\n"},
        {"formal_statement": "theorem t : True := by\n  sorry\n\n#check t\n"},
        {"formal_statement": "(n : ℕ) (h : 0 < n := by decide) : (⟨0, by omega⟩ : Fin n) = 0"},
        {"formal_statement": "(n : ℕ) : let m := n + 1; n < m"},
        {"statement_shape": "(h : 0 < n := by decide) : n ≠ 0"},
        {"note": "theorem t : True := by sorry\nThat is all. A lemma x := y is none."},
        {"note": "lemma names are in snake case, where they matter := mostly"},
        {"note": "lemma choice: take one where n is odd"},
        {"formal_statement": "Find every n where n + 1 is prime."},
        *({"formal_statement": f"theorem t : True := {value}"} for value in PLACEHOLDERS),
        *({"note": f"lemma key : P := {value}"} for value in ("by ...", "_", "by sorry\n  use it")),
        {"formal_proof": "/- todo -/ sorry"},
        {"note": "Apply the binomial\ntheorem as follows: set n := 2k and expand."},
        {"formal_statement": "Let f(x) := x^2. Show that f is convex."},
        {"proof_style": "short", "has_answer": True},
    ],
)
def test_what_is_no_proof_draws_nothing(atlas, fields):
    assert summary(atlas(problems=[problem(**fields)]), LOUD) == []


def test_a_plan_may_sketch_tactics_and_no_card_may_hold_a_proved_theorem(atlas, serve):
    plan = "Try\nhave h : 0 ≤ x ^ 2 := by nlinarith"
    assert summary(atlas([card("a", ["nat"], proof_plan_template=plan, proof="x")]), LOUD) == []
    fields = {"title": THEOREM, "proof_plan_template": THEOREM, "match_features": THEOREM}
    folder = atlas([card("a", ["nat"], expansion=[THEOREM], **fields)])
    assert [code for code, _ in summary(folder)].count("ANSWER_LEAK") == 4
    client = serve(folder)
    assert "[withheld]" in client.hover(folder / CARDS, '"|a"')
    assert client.hover(folder / CARDS, "HU|SH") is None
    outputs = [cli(*words, cwd=folder) for words in (["--check"], ["board", "--output", "-"])]
    assert "HUSH" not in repr((outputs, client.seen, atlas_lsp.score(folder)))
    with pytest.raises(atlas_lsp.AtlasError, match="it leaks"):
        atlas_lsp.load(folder)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"formal_statement": ": 1 = 1 := by HUSH"}]),
        json.dumps({"problems": [problem(source={"formal_statement": ": 1 = 1 := HUSH"})]}),
        json.dumps({"problems": [problem(THEOREM, ["nat", "nat"])]}),
        "theorem t : 1 = 1 := by HUSH",
        '{"problems": []} theorem t : 1 = 1 := by HUSH',
    ],
)
def test_a_proof_in_an_unlikely_place_blocks_and_is_not_repeated(atlas, text):
    result = cli("--check", atlas(problems=text, cases=[case(THEOREM, "p")]))
    assert "problem_features.json:1" in result.stdout and result.returncode == 1
    assert "HUSH" not in result.stdout + cli("score", atlas(cases=[case(THEOREM)])).stdout


def test_an_encoder_that_escapes_signs_hides_no_proof(atlas):
    text = json.dumps({"cases": [case(note=THEOREM)]}).replace("=", "\\u003d")
    assert summary(atlas(cases=text)) == [("ANSWER_LEAK", "/cases/0/note")]


def test_a_forbidden_key_inside_a_withheld_value_is_still_an_error(atlas):
    folder = atlas(cases=[case(solution={"HUSH": {"proof_body": "x"}})])
    assert summary(folder) == [("PROOF_BODY_FORBIDDEN", "/cases/0/solution")]


@pytest.mark.parametrize(
    ("tag", "tells"),
    [
        *(
            (tag, True)
            for tag in ("solved_by_linarith", "ProvedBySimp", "is-oracle", "ground truth")
        ),
        *((tag, False) for tag in ("pre_oracle", "PreOracle_ok", "unsolved_by_hand", "oracles")),
    ],
)
def test_a_tag_that_tells_of_the_answer_is_a_possible_leak(atlas, tag, tells):
    folder = atlas([card("a", [tag])], [problem(tags=[tag])])
    assert [code for code, _ in summary(folder, LOUD)] == ["POSSIBLE_LEAK"] * 2 * tells
    assert tag not in cli("--check", folder).stdout


def test_the_settings_add_forbidden_keys_in_the_editor_too(atlas, serve, tmp_path):
    folder = atlas(problems=[problem(goldTactic="HUSH", statement_shape="HUSH", hint=None)])
    client, settings = serve(tmp_path), tmp_path / "atlas-lsp.toml"
    client.diagnostics(folder / PROBLEMS)
    settings.write_text('forbidden_keys = ["gold_tactic", "Statement Shape", "hint"]')
    client.changed_on_disk(settings)
    found = client.diagnostics(folder / PROBLEMS, bool)
    assert [one["code"] for one in found] == ["ATLAS_ANSWER_LEAK"] * 2
    assert "HUSH" not in client.hover(folder / PROBLEMS, '"|p"') + cli("--check", folder).stdout


@pytest.mark.parametrize(
    ("listed", "is_label"),
    [(["induct"], True), (["unknown", "parity"], True), (["induct", "parity"], False), ([], False)],
)
def test_one_candidate_of_several_is_a_label(atlas, listed, is_label):
    cases = [case(candidate_strategy_ids=listed)]
    found = [("SINGLE_CANDIDATE", "/cases/0/candidate_strategy_ids")]
    assert summary(atlas(cases=cases), LOUD) == found * is_label
    assert summary(atlas([card("induct", ["nat"])], cases=cases), ["warning"]) == []


@pytest.mark.parametrize(
    ("problems", "private", "memorises"), [(50, 5, True), (49, 5, False), (50, 4, False)]
)
def test_a_card_memorises_by_five_private_triggers(atlas, problems, private, memorises):
    own = [problem(f"p{n}", ["nat", f"is_{n}", f"pair_{n // 2}"]) for n in range(problems)]
    cards = [card("a", ["nat", "pair_0", *(f"is_{n}" for n in range(private))])]
    found = summary(atlas(cards, own, []), LOUD)
    assert found == [("CARD_MEMORISES", "/strategies/0")] * memorises
