"""Text as it comes from a web page, a TeX file, a table or another tool."""

import json

import pytest

import atlas_lsp
from tests.support import (
    CARDS,
    CASES,
    PROBLEMS,
    atlas_texts,
    card,
    case,
    cli,
    findings,
    problem,
    summary,
)

FIX = "--check", "--fix", "--unsafe-fixes", "--strict"
LOOKALIKES = [
    ("caf\u00e9", "cafe\u0301", "U+0301 COMBINING ACUTE ACCENT"),
    ("nat", "nat\u200b", "U+200B ZERO WIDTH SPACE"),
    ("n", "\ufeffn", "U+FEFF"),
    ("finite sum", "finite\u00a0sum", "U+00A0 NO-BREAK SPACE"),
    ("sum", "s\u00adu\ufe0fm", "U+00AD SOFT HYPHEN and U+FE0F"),
]
OF_NAMES_ONLY = [
    ("finite_2", "\ufb01nite_\uff12", "U+FB01"),
    ("odd", "\u043edd", "U+043E CYRILLIC SMALL LETTER O"),
    ("well-founded", "well\u2011founded", "U+2011"),
]


def score_of(folder):
    return atlas_lsp.score(folder).scored_cases[0].score


@pytest.mark.parametrize(("plain", "odd", "named"), LOOKALIKES + OF_NAMES_ONLY)
@pytest.mark.parametrize("in_card", [False, True])
def test_a_tag_that_only_looks_the_same_is_a_near_miss(atlas, plain, odd, named, in_card):
    of_card, of_problem = (odd, plain) if in_card else (plain, odd)
    folder = atlas([card("a", [of_card])], [problem(tags=[of_problem])])
    found = findings(folder, ["warning"])
    assert found and all(one.code == "ATLAS_TAG_NEAR_MISS" for one in found)
    assert all(named in one.message for one in found) and score_of(folder) == 0
    assert cli(*FIX, folder).returncode == 0 and score_of(folder) == 4
    assert json.loads((folder / CARDS).read_bytes())["strategies"][0]["trigger_features"] == [plain]


@pytest.mark.parametrize(("plain", "odd", "named"), LOOKALIKES + OF_NAMES_ONLY)
def test_an_unknown_id_names_the_character(atlas, plain, odd, named):
    cases = [case("c", odd), case("d", plain, candidate_strategy_ids=[odd])]
    cases.append(case(plain, plain, expected_strategy_id=odd))
    folder = atlas([card(plain, ["nat"])], [problem(plain)], cases)
    assert [named in one.message for one in findings(folder)] == [True] * 3
    assert named in cli("score", folder, "--case", odd).stderr


@pytest.mark.parametrize(("plain", "odd", "named"), LOOKALIKES)
@pytest.mark.parametrize("in_card", [False, True])
def test_a_term_that_only_looks_the_same_is_a_near_miss(atlas, plain, odd, named, in_card):
    of_card, term = (odd, plain) if in_card else (plain, odd)
    folder = atlas([card("a", ["nat"], expansion=[of_card])], [problem(terms=[term])])
    loses_match = term not in of_card
    assert [named in one.message for one in findings(folder, ["warning"])] == [True] * loses_match
    assert cli(*FIX, folder).returncode == 0 and score_of(folder) == 5
    assert not findings(atlas([card("a", ["nat"], expansion=[odd])], [problem(terms=[odd])]))


@pytest.mark.parametrize(
    "key", ["proof\u200b_body", "\ufeffproof_body", "pro\u00adof\u2060\u034fbody", "ｐroof‑bоdy"]
)
def test_a_forbidden_key_is_forbidden_whatever_is_hidden_in_it(atlas, key):
    text = json.dumps({"cases": [case(**{key: "HUSH"})]}, ensure_ascii=False)
    for written in text, text.replace('"HUSH"', '"HUSH",'), json.dumps(json.loads(text)):
        output = cli("--check", atlas(cases=written)).stdout
        assert "PROOF_BODY_FORBIDDEN" in output and "HUSH" not in output


@pytest.mark.parametrize("word", ["\\binom", "\\frac", "a\\neq b", "\\rho\\theta", "é\\times"])
def test_a_single_backslash_draws_a_warning_and_is_doubled(atlas, word):
    right = atlas_texts([card("a", ["nat"], expansion=[word])], [problem(terms=[word, "\\\\n"])])
    single = right[PROBLEMS].replace(json.dumps(word), json.dumps(word).replace("\\\\", "\\"))
    folder = atlas(right[CARDS], single)
    pointer = "/problems/0/retrieval_query_terms/0"
    assert summary(folder, ["error", "warning"]) == [("BACKSLASH_NOT_DOUBLED", pointer)]
    assert "must be doubled" in findings(folder, ["warning"])[0].message and score_of(folder) == 4
    assert cli(*FIX, folder).returncode == 0 and score_of(folder) == 5
    assert (folder / PROBLEMS).read_text() == right[PROBLEMS]


def test_a_line_break_in_prose_is_no_lost_backslash(atlas):
    cards = [card("a", ["nat"], proof_plan_template="First this.\nThen\tthat.")]
    assert not findings(atlas(cards), ["warning"])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f"{json.dumps(case())}\n{json.dumps(case('d'))}\n", "JSON Lines"),
        (f"\ufeff{json.dumps(case(cases=[]))}\r\n\r\n{json.dumps(case('d'))}", "JSON Lines"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "git lfs pull"),
        (f"../common/{CASES}", "core.symlinks"),
    ],
)
def test_a_file_that_is_something_else_is_named_for_what_it_is(atlas, text, says):
    assert [says in one.message for one in findings(atlas(cases=text))] == [True]


def test_a_null_in_an_optional_field_is_absent(atlas):
    def nulls(*keys):
        return dict.fromkeys(keys)

    cited = [{"claim_id": "l", "target_domain": "n", "boundary_digest": None}]
    cards = [
        card("a", ["nat"], **nulls("title", "match_features", "lemma_refs")),
        card("b", ["even"], lemma_refs=cited, **nulls("lean_tactic_affordances")),
    ]
    model = nulls("trigger_feature_weight", "retrieval_bonus_cap", "model_id")
    claim = {"claim_id": "l", "symbolic_statement": "n = n", "proof_type": "DEDUCTIVE_PROOF"}
    claim |= {"proof_receipt": "r", "domain_of_validity": "n"}
    rules = [{"tag_id": tag, "when": None, "terms": None} for tag in ("nat", "sum", "even")]
    rules += [{"tag_id": "never", "when": {"not": None, "any": [{"contains": "x", "in": None}]}}]
    optional = nulls("retrieval_query_terms", "split", "formal_statement", "oracle_labels_visible")
    folder = atlas(
        {"strategies": cards, "scoring_model": model, "known_strategy_ids": None},
        [problem() | optional],
        [case(**nulls("candidate_strategy_ids", "pre_oracle", "selection_stage"), score=4)],
        lemma_claims=[claim | nulls("lemma_statement", "is_binding", "boundary_digest")],
        tag_rules={"tags": rules},
    )
    assert summary(folder) == [] and score_of(folder) == 4
    required = atlas(problems=[problem() | nulls("feature_tags")])
    assert ("SCHEMA", "/problems/0/feature_tags") in summary(required)


@pytest.mark.parametrize(
    "field", ["selected_strategy_id", "score", "classifier", "retrieval_bonus", "candidate_scores"]
)
def test_a_declared_null_is_stale_and_its_fix_removes_it(atlas, field):
    folder = atlas(cases=[case(**{field: None})])
    ((code, pointer),) = summary(folder)
    assert code.endswith("_STALE") and pointer == f"/cases/0/{field}"
    assert cli(*FIX, folder).returncode == 0
    assert (folder / CASES).read_text() == atlas_texts()[CASES]
