"""A seal fixes all that a prover is handed, and says what it does not fix."""

import json
import threading

import pytest

import atlas_lsp
from atlas_lsp.evidence.seal.format import digest_of
from atlas_lsp.workspace.writing import locked
from tests.support import (
    CARDS,
    CASES,
    PROBLEMS,
    ROOT,
    card,
    case,
    cli,
    copy_atlas,
    edit_json,
    findings,
    problem,
    summary,
)
from tests.support.lean import EVEN, RULES, SUM, bytes_in, rule

SEAL = "atlas_seal.json"
# Written by the release that had only version 1 of the format. Never write it again.
VERSION_1 = ROOT / "tests/evidence/sealed-v1"
DIGEST_1 = "72dfc35b2e01c3149018d7f20408297be8b0c5139fc29e141f0233f12eb5bfc7"
TRUE = "(k : ℕ) : k = k"


@pytest.fixture
def version_1(tmp_path):
    """The test case `c` has the order induct 9, parity 4, bound -3, and `f` is a miss."""
    return copy_atlas(VERSION_1, tmp_path / "atlas")


@pytest.fixture
def unsealed(version_1):
    (version_1 / SEAL).unlink()
    return version_1


@pytest.fixture
def sealed(unsealed):
    assert cli("seal", unsealed).returncode == 0
    return unsealed


def edit(folder, file, change):
    """Changes the list of records of a file."""
    edit_json(folder / file, lambda data: change([*data.values()][-1]))


def update(folder, file, number, **fields):
    edit(folder, file, lambda records: records[number].update(fields))


def add_test_problem(folder, *, with_case, split="test"):
    added = problem("new", ["nat"], [], formal_statement=TRUE, split=split)
    edit(folder, PROBLEMS, lambda problems: problems.append(added))
    if with_case:
        edit(folder, CASES, lambda cases: cases.append(case("n", "new")))


def broken(folder):
    return [one for one in findings(folder) if one.code == "ATLAS_SEAL_BROKEN"]


def edited_places(finding):
    related = [one for one in finding.related if "edited since" in one.message]
    return [one.pointer for one in related]


def sealed_splits(folder):
    return {row["split"] for row in json.loads((folder / SEAL).read_bytes())["cases"]}


LATER_EDITS = {
    "second and third swap": lambda f: update(f, CARDS, 2, trigger_features=["real", "nat", "sum"]),
    "the last one's score": lambda f: update(f, CARDS, 2, negative_triggers=["even"]),
    "a tie turns round": lambda f: edit(f, CARDS, lambda cards: cards.reverse()),
    "a new card": lambda f: edit(
        f, CARDS, lambda cards: cards.append(card("z", ["even"], ["sum"]))
    ),
    "a loser is deleted": lambda f: edit(f, CARDS, lambda cards: cards.pop(0)),
    "a loser's tactics": lambda f: update(f, CARDS, 0, lean_tactic_affordances=["simp"]),
    "a loser's plan": lambda f: update(f, CARDS, 0, proof_plan_template="Other."),
    "a script": lambda f: update(f, CARDS, 1, lean_script="induction n <;> simp"),
    "candidates are cut": lambda f: update(f, CASES, 0, candidate_strategy_ids=["induct", "bound"]),
    "a rule loses its when": lambda f: edit(f, RULES, lambda rules: rules[1].pop("when")),
    "a rule's condition": lambda f: update(f, RULES, 1, when={"contains": "∏"}),
    "a rule's terms": lambda f: update(f, RULES, 0, terms=["modulo"]),
    "a winner's term additions": lambda f: update(f, CARDS, 1, retrieval_term_additions=["hint"]),
    "terms that are handed on": lambda f: update(f, CARDS, 2, retrieval_expansion_terms=["cube"]),
    "a case's term that scores nothing": lambda f: update(
        f, CASES, 0, retrieval_query_terms=["zz"]
    ),
    "a rule's term that scores nothing": lambda f: update(f, RULES, 1, terms=["range", "zz"]),
    "a derived tag that no card reads": lambda f: edit(
        f, RULES, lambda rules: rules.append(rule("unread", {"contains": "^"}))
    ),
    "the rules are deleted": lambda f: (f / RULES).unlink(),
}


@pytest.mark.parametrize("name", LATER_EDITS)
def test_what_gives_a_prover_anything_else_breaks_the_seal_at_once(sealed, name):
    LATER_EDITS[name](sealed)
    assert broken(sealed) and "is broken" in cli("--check", sealed).stdout
    with pytest.raises(atlas_lsp.AtlasError, match="seal is broken"):
        atlas_lsp.load(sealed)
    cli("--check", "--fix", "--unsafe-fixes", sealed)
    assert broken(sealed)


@pytest.mark.parametrize("name", LATER_EDITS)
def test_a_seal_of_version_1_fixes_no_more_than_it_did(version_1, name):
    LATER_EDITS[name](version_1)
    assert atlas_lsp.score(version_1).seal.is_whole and not broken(version_1)


def test_a_seal_of_version_1_opens_whole_and_still_fixes_the_winners(version_1):
    seal = atlas_lsp.score(version_1).seal
    assert (seal.digest, seal.number, seal.format_version) == (DIGEST_1, 2, 1) and seal.is_whole
    result = cli("--check", version_1, "--strict")
    assert "SEAL" not in result.stdout and "fixes only the winners" in result.stdout
    assert atlas_lsp.load(version_1).select(SUM).sealed
    assert not atlas_lsp.load(version_1).select(SUM, candidates=["parity"]).sealed
    for fields in {"lean_tactic_affordances": []}, {"trigger_features": ["nat"]}:
        update(version_1, CARDS, 1, **fields)
        assert [one.pointer for one in broken(version_1)] == ["/cases/0"]
    assert cli("seal", version_1, "--reseal").returncode == 0
    again = atlas_lsp.score(version_1).seal
    assert (again.format_version, again.earlier_digests) == (2, (*seal.earlier_digests, DIGEST_1))


def test_stale_tags_are_their_own_error_under_a_seal_of_version_1(version_1):
    update(version_1, RULES, 1, when={"contains": "∏"})
    assert summary(version_1) == [("TAGS_STALE", "/problems/0/feature_tags")]
    assert atlas_lsp.score(version_1).seal.is_whole
    with pytest.raises(atlas_lsp.AtlasError, match="tags of a sealed problem are stale"):
        atlas_lsp.load(version_1)


def test_the_finding_says_which_place_differs_and_leads_to_the_edited_card(sealed):
    LATER_EDITS["second and third swap"](sealed)
    (found,) = broken(sealed)
    assert 'place 2 had "parity" with score 4, and now has "bound" with score 5' in found.message
    assert edited_places(found) == ["/strategies/2"]


def test_the_finding_leads_to_the_edited_rule_before_and_after_a_refresh(unsealed):
    update(unsealed, RULES, 1, when={"tag": "sigma"})
    edit(unsealed, RULES, lambda rules: rules.append(rule("sigma", {"contains": "∑"})))
    cli("--check", "--fix", "--unsafe-fixes", unsealed)
    assert cli("seal", unsealed).returncode == 0
    update(unsealed, RULES, 5, when={"contains": "∏"})
    update(unsealed, RULES, 2, when={"goal_is": ["Even", "Odd"]})  # No card of these reads it.
    for _ in "before", "after":
        (found,) = broken(unsealed)
        assert (found.pointer, edited_places(found)) == ("/cases/0", ["/tags/5"])
        cli("--check", "--fix", "--unsafe-fixes", unsealed)


def test_edits_that_change_no_sealed_order_leave_it_whole(sealed):
    update(sealed, CARDS, 0, title="New", trigger_features=["nat"], lean_script=None)
    update(sealed, PROBLEMS, 0, feature_tags=["sum", "nat"])
    update(sealed, CASES, 0, candidate_strategy_ids=["bound", "parity", "induct", "unknown"])
    update(sealed, RULES, 2, when={"goal_is": ["Even", "Odd"]})
    edit(sealed, RULES, lambda rules: rules.append(rule("unread", {"contains": "∏"})))
    assert not broken(sealed)
    assert cli("--check", "--fix", "--unsafe-fixes", sealed).returncode == 0
    assert atlas_lsp.load(sealed).select(SUM).sealed


def test_a_tag_that_moves_no_score_is_traced_to_its_rule_before_and_after_a_refresh(sealed):
    LATER_EDITS["a derived tag that no card reads"](sealed)
    for _ in "before", "after":
        found = broken(sealed)[0]
        assert "other tags or query terms" in found.message and edited_places(found) == ["/tags/5"]
        cli("--check", "--fix", "--unsafe-fixes", sealed)


def test_a_card_that_is_in_no_sealed_order_may_change(atlas):
    cards = [card(name, ["nat"]) for name in "abc"]
    folder = atlas(cards, cases=[case(candidate_strategy_ids=["c", "a"])])
    cli("seal", folder)
    update(folder, CARDS, 1, trigger_features=["nat", "sum"], proof_plan_template="Other.")
    edit(folder, CARDS, lambda cards: cards.insert(0, card("new", ["nat"])))
    assert not broken(folder)
    update(folder, CARDS, 3, proof_plan_template="Other.")
    assert 'card "c", whose proof_plan_template' in broken(folder)[0].message


@pytest.mark.parametrize(
    ("file", "fields"),
    [
        (CASES, {"candidate_strategy_ids": ["parity", "bound"]}),
        (
            PROBLEMS,
            {"feature_tags": ["nat", "sum", "olympiad"], "retrieval_query_terms": ["range", "mod"]},
        ),
    ],
)
@pytest.mark.parametrize("settings", ["", 'ignore = ["ATLAS_HAND_SET_DECIDES"]'])
def test_a_case_that_hand_set_evidence_decides_is_not_sealed(unsealed, file, fields, settings):
    (unsealed / "atlas-lsp.toml").write_text(settings)
    update(unsealed, file, 0, **fields)
    result = cli("seal", unsealed)
    assert (
        result.returncode == 1 and 'Case "c"' in result.stderr and "another card" in result.stderr
    )
    assert not (unsealed / SEAL).exists()
    assert cli("seal", unsealed, "--split", "valid").returncode == 0
    edit(unsealed, PROBLEMS, lambda problems: problems[0].pop("formal_statement"))
    assert cli("seal", unsealed, "--reseal", "--split", "test").returncode == 0


def test_where_hand_set_evidence_changes_only_the_later_order_both_are_fixed(unsealed):
    update(unsealed, CASES, 0, candidate_strategy_ids=["induct", "parity"])
    edit(unsealed, CASES, lambda cases: cases.__delitem__(slice(1, None)))
    assert "Both are sealed" in cli("seal", unsealed).stderr
    assert atlas_lsp.load(unsealed).select(SUM).sealed
    assert atlas_lsp.load(unsealed).select(SUM, candidates=["parity", "induct"]).sealed
    LATER_EDITS["second and third swap"](unsealed)  # That card is no candidate of the case.
    assert "its statement now gets another" in broken(unsealed)[0].message


@pytest.mark.parametrize(
    ("file", "fields"),
    [
        (PROBLEMS, {"proof": "by omega"}),
        (PROBLEMS, {"generated_proof": "omega"}),
        (PROBLEMS, {"full_code": "omega"}),
        (CASES, {"proofs": ["omega"]}),
        (PROBLEMS, {"note": "h := by omega"}),
        (CASES, {"meta": {"Answer": "omega"}}),
        (CARDS, {"match_features": ["solved_by_simp"]}),
    ],
)
@pytest.mark.parametrize("settings", ["", 'ignore = ["ATLAS_POSSIBLE_LEAK"]'])
def test_a_possible_leak_is_not_sealed(unsealed, file, fields, settings):
    (unsealed / "atlas-lsp.toml").write_text(settings)
    edit(unsealed, RULES, lambda rules: rules.append(rule("solved_by_simp")))
    update(unsealed, file, 0, **fields)
    result = cli("seal", unsealed)
    assert result.returncode == 1 and "1 possible leak" in result.stderr and file in result.stderr
    assert "omega" not in result.stderr and not (unsealed / SEAL).exists()
    assert cli("seal", unsealed, "--split", "valid").returncode == (file == CARDS)


def test_a_script_is_handed_on_and_is_no_leak_unless_it_holds_a_proved_theorem(unsealed):
    script = "have h : 0 ≤ n := by omega\ninduction ‹Nat› with\n| zero => simp\n| succ k _ => grind"
    update(unsealed, CARDS, 1, lean_script=script)
    assert not [code for code, _ in summary(unsealed, ("error", "warning")) if "LEAK" in code]
    loaded = atlas_lsp.load(unsealed)
    assert [loaded.select(one).lean_script for one in (SUM, EVEN, ": True")] == [script, "", ""]
    update(unsealed, CARDS, 1, lean_script=f"simp\ntheorem odd {SUM} := by\n  induction n <;> simp")
    assert summary(unsealed) == [("ANSWER_LEAK", "/strategies/1/lean_script")]
    update(unsealed, CARDS, 1, lean_script=["simp"])
    assert summary(unsealed) == [("SCHEMA", "/strategies/1/lean_script")]


def test_a_selection_is_sealed_only_if_the_seal_fixes_that_answer_to_that_statement(sealed):
    select = atlas_lsp.load(sealed).select
    spelt_otherwise = "theorem other (x : ℝ) :\n  x^2 >= 0 := by sorry"
    assert all(select(one).sealed for one in (SUM, spelt_otherwise, ": True", "True"))
    assert not select(f"{SUM} + 0").sealed and not select(EVEN).sealed
    assert not select(SUM, tags=["olympiad"]).sealed and not select(SUM, terms=["zz"]).sealed
    assert not select(tags=["nat", "sum"], terms=["range"]).sealed
    (sealed / SEAL).unlink()
    assert not atlas_lsp.load(sealed).select(SUM).sealed


@pytest.mark.parametrize("with_case", [True, False])
def test_a_test_problem_that_the_seal_lacks_draws_a_warning(sealed, with_case):
    add_test_problem(sealed, with_case=with_case)
    (sealed / "atlas-lsp.toml").write_text("strict = true")
    (found,) = (one for one in findings(sealed, ["warning"]) if one.code == "ATLAS_NOT_SEALED")
    assert found.pointer == "/problems/4" and ("has no case" not in found.message) == with_case
    assert atlas_lsp.score(sealed).seal.is_whole and not atlas_lsp.load(sealed).select(TRUE).sealed
    result = cli("seal", sealed, "--reseal")
    assert result.returncode == 0 and ("with no case" not in result.stderr) == with_case
    assert atlas_lsp.load(sealed).select(TRUE).sealed == with_case
    assert (cli("--check", sealed).returncode == 0) == with_case


def test_an_open_problem_draws_no_warning_and_an_unsealed_held_out_split_draws_one(sealed):
    add_test_problem(sealed, with_case=True, split="valid")
    assert summary(sealed, ["warning"]) == []
    assert 'split "test" were in' in cli("seal", sealed, "--reseal", "--split", "valid").stderr
    assert summary(sealed, ["warning"]) == [("NOT_SEALED", "/problems/0")]


def test_sealing_again_keeps_the_splits_unless_others_are_named(unsealed):
    cli("seal", unsealed, "--split", "valid")
    assert cli("seal", unsealed, "--reseal").returncode == 0
    assert sealed_splits(unsealed) == {"valid"}
    update(unsealed, PROBLEMS, 1, split="dev")
    result = cli("seal", unsealed, "--reseal")
    assert result.returncode == 2 and "--split" in result.stderr
    cli("seal", unsealed, "--reseal", "--split", "dev", "--split", "test")
    assert sealed_splits(unsealed) == {"dev", "test"}


def test_sealing_again_does_not_open_a_split_that_came_after_a_seal_of_everything(atlas):
    folder = atlas()
    cli("seal", folder)
    add_test_problem(folder, with_case=True)
    edit_json(folder / PROBLEMS, lambda data: data.update(held_out_splits=["test"]))
    assert cli("seal", folder, "--reseal").returncode == 0
    assert sealed_splits(folder) == {None}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (CARDS, '"omega"', '"omega",'),
        (CARDS, '"Begin."', '"Begin.", "lean_script": 1'),
        (CASES, '"p"', '"p",'),
        (PROBLEMS, '"range"', '"range",'),
        (RULES, '"Even"', '"Even",'),
        (RULES, '"Even"', '""'),
        (CASES, None, None),
    ],
)
def test_an_error_that_hides_the_answer_is_not_called_broken_and_blocks(sealed, file, old, new):
    path, says = sealed / file, f"cannot be checked until {file} is mended"
    path.write_text(path.read_text().replace(old, new, 1)) if old else path.unlink()
    result = cli("--check", sealed)
    assert result.returncode == 1 and says in result.stdout and not broken(sealed)
    with pytest.raises(atlas_lsp.AtlasError, match=says):
        atlas_lsp.load(sealed)
    if old:
        seal = atlas_lsp.score(sealed).seal
        assert (seal.is_whole, seal.files_to_mend) == (False, (file,))
        stats = cli("stats", sealed).stdout
        assert f"held out, while the seal {says}" in " ".join(stats.split())
        assert cli("seal", sealed, "--reseal").returncode == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda seal: seal.pop("card_order"),
        lambda seal: seal["cards"].pop(),
        lambda seal: seal["cards"][0].pop("script_digest"),
        lambda seal: seal["cards"][0].pop("additions_digest"),
        lambda seal: seal["cases"][0].pop("features_digest"),
        lambda seal: seal["cases"][0].pop("scores"),
        lambda seal: seal["cases"][0]["scores"].pop(),
        lambda seal: seal["cases"][0].update(statement_scores=None),
    ],
)
def test_a_seal_that_matches_its_digest_and_lacks_a_part_vouches_for_nothing(sealed, change):
    edit_json(sealed / SEAL, change)
    edit_json(sealed / SEAL, lambda seal: seal.update(digest=digest_of(seal)))
    assert summary(sealed) == [("SEAL_BROKEN", "/version")]


def test_seal_waits_for_another_writer_and_seals_what_that_wrote(unsealed):
    sealing = threading.Thread(target=cli, args=("seal", unsealed))
    with locked(str(unsealed)):
        sealing.start()
        sealing.join(0.3)
        assert SEAL not in bytes_in(unsealed)
        add_test_problem(unsealed, with_case=True)
    sealing.join()
    assert atlas_lsp.load(unsealed).select(TRUE).sealed
