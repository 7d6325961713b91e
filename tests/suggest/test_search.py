"""What `suggest` finds, what it declines to find, and that its figures are the scorer's."""

import json
import os
import random
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import atlas_lsp
from tests.support import COMMAND, PROBLEMS, SHARED, card, cli, edit_json, needs_shared
from tests.support.planted_rule import NAMES, WORDS, planted


def suggest(folder, apply=False, max_changes=60, **how):
    table = planted(folder, **how)
    return atlas_lsp.suggest(folder, attempts=table, apply=apply, max_changes=max_changes)


def solved_first(folder, table):
    """Counted with the product's own tagger and scorer, from the statements alone."""
    rows = {tuple(line.lower().split(",")[:3]) for line in table.read_text().splitlines()}
    atlas = atlas_lsp.load(folder)
    return sum(
        (
            one["problem_id"].lower(),
            atlas.select(one["formal_statement"]).order[0].strategy_id,
            "true",
        )
        in rows
        for one in json.loads((folder / PROBLEMS).read_text(encoding="utf-8"))["problems"]
    )


def by_words(statement):
    return NAMES[sum(word in statement for word in WORDS[:4]) % 3]


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_rule_is_found_again_through_noise(tmp_path, seed):
    result = suggest(tmp_path, seed=seed, noise=0.1)
    (edit,) = result.edits
    assert (edit.kind, edit.strategy_id, edit.tag) == ("add_trigger", "induct", "has_append")
    assert edit.rule.when == {"contains": "++"} and "`++`" in edit.rule.description
    assert result.out_of_fold.gap_closed > 0.8 and result.today.gap_closed == 0


@pytest.mark.parametrize(
    ("holds", "name"),
    [
        (lambda text: "++" in text and "List" in text, "has_append_and_list"),
        (lambda text: "zip" in text or "++" in text, None),
        (lambda text: "List" in text and "zip" not in text and "++" not in text, None),
    ],
)
def test_a_rule_of_several_patterns_is_found(tmp_path, holds, name):
    result = suggest(tmp_path, size=400, solver=lambda text: NAMES[holds(text)])
    assert result.in_sample.gap_closed == 1 and len(result.edits) <= 3
    assert name in (None, result.edits[0].tag)


@pytest.mark.parametrize("is_poor", [False, True])
def test_shuffled_outcomes_give_no_rule_or_trigger(tmp_path, is_poor):
    cards = [card(name, [], [], []) for name in (NAMES[::-1] if is_poor else NAMES)]
    results = [
        suggest(tmp_path, size=100, seed=seed, noise=0.1, shuffled=True, cards=cards, max_changes=8)
        for seed in range(20)
    ]
    assert sum(any(edit.tag for edit in one.edits) for one in results) <= 1
    if is_poor:  # A better default is no noise.
        assert all(one.edits[0].kind == "move_card" for one in results)
    else:
        assert {one.reason for one in results} == {"no_better"}


def test_the_figures_are_those_of_the_scorer(tmp_path):
    cards = [
        card("omega", ["zips"], [], ["take"]),
        card("induct", [], ["zips"], []),
        card("simp", [], [], ["zip"]),
    ]
    rules = [{"tag_id": "zips", "when": {"contains": "zip"}, "terms": ["zip"]}]
    table = planted(tmp_path, size=400, noise=0.05, solver=by_words, cards=cards, rules=rules)
    before = solved_first(tmp_path, table)
    result = atlas_lsp.suggest(tmp_path, attempts=table, apply=True)
    after = solved_first(tmp_path, table)
    assert (result.today.solved, result.in_sample.solved) == (before, after)
    assert sum(edit.wins - edit.losses for edit in result.edits) == after - before > 100


def test_a_harmful_trigger_is_removed(tmp_path):
    cards = [
        card("simp", [], [], []),
        card("induct", ["appends"], [], []),
        card("omega", ["zips"], [], []),
    ]
    rules = [
        {"tag_id": "zips", "when": {"contains": "zip"}},
        {"tag_id": "appends", "when": {"contains": "++"}},
    ]
    (edit,) = suggest(tmp_path, cards=cards, rules=rules).edits
    assert (edit.kind, edit.strategy_id, edit.tag) == ("remove_trigger", "omega", "zips")


def test_a_lead_that_takes_several_edits_is_overturned(tmp_path):
    rules = [{"tag_id": name, "when": {"goal_is": "="}} for name in "abc"]
    cards = [card("omega", "abc", [], []), card("simp", [], [], []), card("induct", [], [], [])]
    assert suggest(tmp_path, cards=cards, rules=rules).in_sample.gap_closed == 1


def test_a_tag_that_the_atlas_has_is_not_written_again(tmp_path):
    (edit,) = suggest(tmp_path, rules=[{"tag_id": "appends", "when": {"contains": "++"}}]).edits
    assert (edit.tag, edit.rule) == ("appends", None)


def test_a_name_that_is_taken_is_not_used(tmp_path):
    (edit,) = suggest(tmp_path, rules=[{"tag_id": "has_append"}]).edits
    assert edit.tag == "has_append_2"


def test_max_changes_limits_the_edits(tmp_path):
    assert len(suggest(tmp_path, max_changes=2, size=400, solver=by_words).edits) == 2
    with pytest.raises(atlas_lsp.AtlasError, match="from 1 up"):
        suggest(tmp_path, max_changes=0)
    assert cli("suggest", tmp_path, "--attempts", "x", "--max-changes", "0").returncode == 2


@settings(max_examples=5, deadline=None)
@given(seed=st.integers(), sealed=st.booleans())
def test_what_is_held_out_changes_no_suggestion(tmp_path_factory, seed, sealed):
    folder, chance = tmp_path_factory.mktemp("atlas"), random.Random(seed)
    table = planted(folder, size=80, noise=0.1, held_out=60)

    def run():
        if sealed:
            atlas_lsp.check(folder, fix=True, unsafe_fixes=True)
            atlas_lsp.seal(folder, reseal=(folder / "atlas_seal.json").exists())
            assert atlas_lsp.load(folder).select("1 = 1").seal_digest
        return atlas_lsp.suggest(folder, attempts=table, max_changes=4)

    def change(data):
        for number, one in enumerate(data["problems"][80:]):
            one["formal_statement"] = f"(xs : Set Nat) : {chance.choice(WORDS)} ++ xs = {number}"

    before, lines = run(), table.read_text().splitlines()
    edit_json(folder / PROBLEMS, change)
    verdicts = ("true", "false", "", "maybe")
    held = [f"{x.rpartition(',')[0]},{chance.choice(verdicts)}" for x in lines[241:]]
    table.write_text("\n".join(lines[:241] + chance.sample(held, chance.randrange(180))) + "\n")
    assert run() == before and before.edits


def test_moving_sealed_cases_to_an_open_split_does_not_let_them_be_learnt_from(tmp_path):
    table = planted(tmp_path, size=80, noise=0.1, held_out=60)
    atlas_lsp.check(tmp_path, fix=True, unsafe_fixes=True)
    assert atlas_lsp.seal(tmp_path).case_count == 60
    before = atlas_lsp.suggest(tmp_path, attempts=table, max_changes=1)
    edit_json(tmp_path / PROBLEMS, lambda data: [one.pop("split", 0) for one in data["problems"]])
    after = atlas_lsp.suggest(tmp_path, attempts=table, max_changes=1)
    assert (after.case_count, after.edits) == (80, before.edits)


@pytest.mark.parametrize(
    ("how", "reason", "words"),
    [
        ({"size": 30}, "too_few", "too few attempts"),
        ({"solver": lambda _: "omega"}, "no_gap", '"omega" alone solves'),
        ({"solver": lambda _: None}, "no_gap", "no card solves"),
        ({"size": 0, "held_out": 60}, "only_held_out", "held-out"),
        ({"size": 0}, "too_few", "0 open cases"),
    ],
)
def test_with_nothing_to_learn_it_says_so(tmp_path, how, reason, words):
    result = suggest(tmp_path, apply=True, **how)
    assert (result.reason, result.edits, result.applied) == (reason, (), False)
    printed = cli("suggest", tmp_path, "--attempts", tmp_path / "attempts.csv")
    assert printed.returncode == 0 and words in printed.stdout and "Nothing is" in printed.stdout


def test_a_rule_of_one_file_is_no_forecast_for_others(tmp_path):
    """Each file has its own word and its own card, which folds of cases would take for a rule."""
    table = planted(tmp_path, size=360)
    solver = [NAMES[number // 30 % 3] for number in range(360)]
    rows = [f"p{at},{name},{name == one}" for at, one in enumerate(solver) for name in NAMES]
    table.write_text("\n".join(["problem_id,strategy_id,solved", *rows, ""]))

    def reword(data):
        for number, one in enumerate(data["problems"]):
            one["formal_statement"] = f"word{number // 30} = value{number}"

    def link(data):
        for number, one in enumerate(data["problems"]):
            one["lean_source"] = {"path": f"{number // 30}.lean", "name": one["problem_id"]}

    edit_json(tmp_path / PROBLEMS, reword)
    by_case = atlas_lsp.suggest(tmp_path, attempts=table)
    edit_json(tmp_path / PROBLEMS, link)
    by_file = atlas_lsp.suggest(tmp_path, attempts=table)
    assert (by_case.folds, by_case.reason) == ("cases", None)
    assert (by_file.folds, by_file.reason) == ("files", "no_better")


def test_the_output_is_the_same_under_any_hash_seed(tmp_path):
    table = planted(tmp_path, noise=0.1, solver=by_words)
    command = [COMMAND, "suggest", tmp_path, "--attempts", table, "--max-changes", "10"]
    (one,) = {
        subprocess.check_output(
            command, env=os.environ | {"PYTHONHASHSEED": seed}, encoding="utf-8"
        )
        for seed in "12"
    }
    assert one.startswith("Out of fold") and ", as in p" in one and "Nothing was written" in one


def test_without_numpy_it_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr("atlas_lsp.operations.suggest.find_spec", lambda _: None)
    with pytest.raises(atlas_lsp.AtlasError, match=r"atlas-lsp\[suggest\]"):
        suggest(tmp_path)


@needs_shared
def test_on_leans_own_library_it_matches_a_random_forest(tmp_path):
    source = SHARED / "real/lean-core"
    (tmp_path / "strategy_atlas.json").write_bytes((source / "cards.json").read_bytes())
    (tmp_path / "tag_rules.json").write_text('{"tags": []}')
    atlas_lsp.import_statements(source / "statements", into=tmp_path)
    result = atlas_lsp.suggest(tmp_path, attempts=source / "attempts.csv", apply=True)
    assert (result.best_single_solved, result.solvable, result.folds) == (478, 1038, "files")
    assert result.out_of_fold.gap_closed >= 0.37 and len(result.edits) <= 60
    assert solved_first(tmp_path, source / "attempts.csv") == result.in_sample.solved
    problems = json.loads((tmp_path / PROBLEMS).read_text(encoding="utf-8"))["problems"]
    for rule in filter(None, (edit.rule for edit in result.edits)):
        assert sum(rule.tag_id in one["feature_tags"] for one in problems) >= 20
        assert str(rule.when).count("'contains'") + str(rule.when).count("'goal_is'") <= 3
        assert rule.tag_id.isidentifier() and rule.tag_id.isascii()
    assert atlas_lsp.check(tmp_path, strict=True).status == "pass"
