"""The findings on statements, tag rules, and the tags that they derive."""

import json

import pytest

import atlas_lsp
from atlas_lsp.companions.reference.facts import Facts
from atlas_lsp.rules.cards import RICH_CARD
from atlas_lsp.workspace.load import Workspace
from tests.support import (
    CASES,
    PROBLEMS,
    card,
    case,
    cli,
    edit_json,
    findings,
    problem,
    summary,
    underlined,
)
from tests.support.lean import RULES, SUM, problems_in, rule, usual_rules, write_lean_atlas

SERIOUS = ("error", "warning")


def one_problem(folder, tags=("nat", "sum"), terms=("range",), statement=SUM, **in_case):
    stated = {} if statement is None else {"formal_statement": statement}
    problems = [problem("p", tags, terms, **stated)]
    return write_lean_atlas(folder, problems=problems, cases=[case(**in_case)])


def test_an_atlas_in_step_passes(tmp_path):
    assert summary(write_lean_atlas(tmp_path), SERIOUS) == []


def test_without_rules_no_statement_is_read(tmp_path):
    (one_problem(tmp_path, ["nat", "even"], [], "((( -- x") / RULES).unlink()
    assert summary(tmp_path, SERIOUS) == []


@pytest.mark.parametrize(
    ("tags", "terms", "named", "place"),
    [
        (["nat", "sum", "even"], ["range"], '"even"', "feature_tags"),
        (["sum"], ["range"], '"nat"', "feature_tags"),
        (["nat", "sum"], [], '"range"', "retrieval_query_terms"),
    ],
    ids=["a tag added", "a tag removed", "a term removed"],
)
def test_a_list_that_is_out_of_step_is_stale(tmp_path, tags, terms, named, place):
    (found,) = findings(one_problem(tmp_path, tags, terms))
    assert found.code == "ATLAS_TAGS_STALE" and named in found.message
    assert found.path.endswith(PROBLEMS) and found.pointer == f"/problems/0/{place}"
    assert [related.path.endswith(RULES) for related in found.related] == [True]


def test_one_unsafe_fix_mends_tags_and_then_declarations_and_keeps_what_is_hand_set(tmp_path):
    one_problem(tmp_path, ["olympiad", "even"], ["mine"], selected_strategy_id="parity", score=8)
    assert cli("--check", tmp_path, "--fix").returncode == 1
    assert cli("--check", tmp_path, "--fix", "--unsafe-fixes").returncode == 0
    mended = problems_in(tmp_path)["p"]
    assert sorted(mended["feature_tags"]) == ["nat", "olympiad", "sum"]
    assert sorted(mended["retrieval_query_terms"]) == ["mine", "range"]
    (declared,) = json.loads((tmp_path / CASES).read_bytes())["cases"]
    assert (declared["selected_strategy_id"], declared["score"]) == ("induct", 9)


def test_a_problem_with_no_statement_is_never_stale(tmp_path):
    assert summary(one_problem(tmp_path, ["even"], [], None)) == []


def test_a_tag_outside_the_vocabulary_is_undefined_and_no_near_miss(tmp_path):
    cards = [card("induct", ["nat", "sum"], ["reel"], ["range"])]
    problems = [problem("p", ["nat", "sum", "Nat"], formal_statement=SUM)]
    write_lean_atlas(tmp_path, problems=problems, cases=[case()], cards=cards)
    on_problem, on_card = findings(tmp_path, SERIOUS)
    assert on_problem.code == on_card.code == "ATLAS_TAG_UNDEFINED"
    assert (underlined(on_problem), underlined(on_card)) == ('"Nat"', '"reel"')
    assert '"nat"' in on_problem.message and '"real"' in on_card.message


@pytest.mark.parametrize(
    "when",
    [{"tag": "sum"}, {"tag": "nothing"}, {"tag": "olympiad"}, {"contains": " "}, {"contans": "x"}],
)
def test_an_invalid_rule_holds_back_what_depends_on_it_and_no_more(tmp_path, when):
    write_lean_atlas(tmp_path)
    edit_json(tmp_path / RULES, lambda data: data["tags"][1].update(when=when))
    assert {code for code, _ in summary(tmp_path)} == {"TAG_RULE_INVALID"}
    with pytest.raises(atlas_lsp.AtlasError, match=RULES):
        atlas_lsp.load(tmp_path)
    edit_json(tmp_path / PROBLEMS, lambda data: data["problems"][1]["feature_tags"].remove("nat"))
    assert "TAGS_STALE" in {code for code, _ in summary(tmp_path)}


@pytest.mark.parametrize(
    "statement",
    ["(n : ℕ : p", "p /- x", "(n : ℕ) :", ": " + "(" * 100_000 + ")" * 100_000, 7],
    ids=["bracket", "comment", "no goal", "deep", "no string"],
)
def test_a_statement_that_cannot_be_read_is_an_error(tmp_path, statement):
    found = summary(one_problem(tmp_path, statement=statement))
    assert found == [("STATEMENT_UNREADABLE", "/problems/0/formal_statement")]


@pytest.mark.parametrize("extra", ["/- it is 42 -/ {}", "import Mathlib\ntheorem t {} := by sorry"])
def test_a_statement_that_is_not_bare_is_reduced_by_its_fix(tmp_path, extra):
    one_problem(tmp_path, statement=extra.format(SUM))
    assert summary(tmp_path, SERIOUS) == [("STATEMENT_NOT_BARE", "/problems/0/formal_statement")]
    cli("--check", tmp_path, "--fix", "--unsafe-fixes")
    assert problems_in(tmp_path)["p"]["formal_statement"] == SUM


def test_no_report_repeats_a_proof(tmp_path):
    one_problem(tmp_path, statement=f"theorem t {SUM} := by heron_tactic")
    assert findings(tmp_path, SERIOUS)
    for words in ["--check"], ["--check", "--format", "json"], ["score", "--case", "c"]:
        assert "heron" not in cli(*words, tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"retrieval_query_terms": ["successor"]}, '"successor"'),
        ({"terms": ["successor"]}, '"successor"'),
        ({"candidate_strategy_ids": ["induct"]}, "candidate"),
        ({"statement": None}, "statement"),
        (
            {"statement": SUM, "tags": ["nat", "sum", "olympiad"], "terms": ["range", "modulo"]},
            '"olympiad"',
        ),
    ],
)
def test_a_selection_that_rests_on_the_authors_word_names_the_cause(tmp_path, arguments, cause):
    one_problem(tmp_path, **{"tags": ["nat"], "terms": [], "statement": "(n : ℕ) : p"} | arguments)
    (found,) = [one for one in findings(tmp_path, SERIOUS) if "HAND_SET" in one.code]
    assert found.severity == "warning" and cause in found.message


def test_hand_set_evidence_that_decides_nothing_is_not_reported(tmp_path):
    one_problem(tmp_path, ["nat", "sum", "olympiad"], ["range", "successor"])
    assert summary(tmp_path, SERIOUS) == []


def test_references_that_double_at_each_level_are_each_worked_out_once(tmp_path):
    chain = [rule(f"t{n}", {"all": [{"tag": f"t{n + 1}"}] * 2}) for n in range(1500)]
    write_lean_atlas(tmp_path, [*chain, rule("t1500", {"contains": "∑"}), *usual_rules()])
    assert len(atlas_lsp.load(tmp_path).select(SUM).feature_tags) == 1503


def test_one_fix_adds_every_new_tag_as_hand_set_and_corrects_a_typo(tmp_path):
    new = [f"year_{number}" for number in range(150)]
    cards = [card("induct", ["nat", "sum"], ["reel", new[0]], ["range"])]
    problems = [problem("p", ["nat", "sum", *new, "solved_by_search"], formal_statement=SUM)]
    write_lean_atlas(tmp_path, problems=problems, cases=[case()], cards=cards)
    cli("--check", tmp_path, "--fix", "--unsafe-fixes")
    added = json.loads((tmp_path / RULES).read_bytes())["tags"][len(usual_rules()) :]
    assert added == [rule(tag, description="Set by hand.") for tag in new]
    assert [underlined(one) for one in findings(tmp_path)] == ['"solved_by_search"']


@pytest.mark.parametrize(
    "field", ["trigger_features", "negative_triggers", "retrieval_expansion_terms"]
)
def test_with_rules_an_empty_list_is_a_complete_answer_except_to_run(tmp_path, field):
    cards = [card("induct", ["nat", "sum"], ["real"], ["range"]), card("other", ["even"], ["real"])]
    cards[1][field] = []
    problems = [problem("p", formal_statement=SUM)]
    folder = write_lean_atlas(tmp_path / "a", problems=problems, cases=[case()], cards=cards)
    assert summary(folder, SERIOUS) == []
    assert atlas_lsp.load(folder).select(SUM).selected_strategy_id == "induct"
    facts = Facts(Workspace().check(str(folder)).snapshot, "a", bundle=True)
    assert [one.record.id for one in facts.errors if one.rule is RICH_CARD] == ["other"]
    (folder / RULES).unlink()
    assert summary(folder) == [("RICH_CARD_FIELDS_REQUIRED", "/strategies/1")]


@pytest.mark.parametrize(
    "lacking",
    [{"negative_triggers": None}, {"proof_plan_template": ""}, {"proof_plan_template": []}],
)
def test_with_rules_a_null_or_an_empty_plan_is_still_no_answer(tmp_path, lacking):
    write_lean_atlas(tmp_path)
    edit_json(tmp_path / "strategy_atlas.json", lambda data: data["strategies"][0].update(lacking))
    assert ("RICH_CARD_FIELDS_REQUIRED", "/strategies/0") in summary(tmp_path)
