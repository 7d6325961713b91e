import json

import pytest

import atlas_lsp
from atlas_lsp.atlas.files import WITH_SCHEMA
from atlas_lsp.schemas import file_schema
from tests.support import (
    CARDS,
    CASES,
    atlas_texts,
    card,
    case,
    findings,
    problem,
    summary,
    underlined,
)


def test_one_finding_names_all_that_a_card_lacks(atlas):
    sparse = {"strategy_id": "a", "trigger_features": None, "proof_plan_template": " "}
    (found,) = findings(atlas([sparse | {"negative_triggers": []}, {"strategy_id": "unknown"}]))
    assert (found.pointer, underlined(found)) == ("/strategies/0", '"a"')
    assert all(field in found.message for field in list(card("a", []))[1:])


def test_an_unknown_candidate_is_left_out_of_the_ranking(atlas):
    folder = atlas(cases=[case(candidate_strategy_ids=["unknown", "inudct", "parity"], score=4)])
    (found,) = findings(folder)
    assert found.pointer == "/cases/0/candidate_strategy_ids/1"
    assert 'Did you mean "induct"?' in found.message


def test_an_unknown_problem_draws_no_stale_finding(atlas):
    folder = atlas(cases=[case(problem_id="q", score=1, expected_score=1)])
    assert summary(folder) == [("UNKNOWN_PROBLEM", "/cases/0/problem_id")]


def test_a_repeated_id_scores_with_its_last_definition_at_its_first_position(atlas):
    cards = [card("a", ["other"]), card("b", ["nat"]), card("a", ["nat"])]
    folder = atlas(cards, [problem(), problem()], [case(), case()])
    assert [pointer for _, pointer in summary(folder)] == [
        "/cases/1/case_id",
        "/problems/1/problem_id",
        "/strategies/2/strategy_id",
    ]
    assert [one.selected_strategy_id for one in atlas_lsp.score(folder).scored_cases] == ["a"]


def test_the_weights_are_fixed(atlas):
    model = {"trigger_feature_weight": 5, "negative_trigger_penalty": "3", "retrieval_bonus_cap": 1}
    folder = atlas(
        {"scoring_model": model, "strategies": [card("a", ["nat"])]}, cases=[case(score=4)]
    )
    assert summary(folder) == [
        ("SCORING_MODEL_MISMATCH", "/scoring_model/trigger_feature_weight"),
        ("SCORING_MODEL_MISMATCH", "/scoring_model/retrieval_bonus_cap"),
    ]


@pytest.mark.parametrize(
    ("parts", "pointer", "says"),
    [
        (
            {"problems": [problem() | {"feature_tags": "nat"}]},
            "/problems/0/feature_tags",
            "a list of strings",
        ),
        (
            {"problems": [problem(tags=["nat", 3])]},
            "/problems/0/feature_tags/1",
            "must be a string, not 3",
        ),
        ({"problems": [{"problem_id": "p"}]}, "/problems/0", "has no feature_tags"),
        ({"problems": [7]}, "/problems/0", "must be an object"),
        (
            {"cards": [card("a", ["nat"]) | {"negative_triggers": 1}]},
            "/strategies/0/negative_triggers",
            "list",
        ),
        (
            {"cases": [case(score=[9])]},
            "/cases/0/score",
            'a whole number (14 or 14.0) or a string that holds one ("14")',
        ),
        (
            {"cases": [case(expected_strategy_id=3)]},
            "/cases/0/expected_strategy_id",
            "a string or null",
        ),
        ({"cases": [case(name="")]}, "/cases/0/case_id", "not empty"),
        ({"cases": {"cases": {}}}, "/cases", "a list of objects"),
    ],
)
def test_a_wrong_shape_is_one_finding_that_names_the_permitted_forms(atlas, parts, pointer, says):
    (found,) = findings(atlas(**{"cases": [case(score=1)]} | parts))
    assert (found.code, found.pointer) == ("ATLAS_SCHEMA", pointer)
    assert says in found.message


def test_a_repeated_key_is_found_at_the_later_one(atlas):
    text = '{"cases": [{"case_id": "a:", "problem_id": "p", "x": {"k": 1, "\\u006b" : 2}}]}'
    (found,) = findings(atlas(cases=text))
    assert (found.pointer, underlined(found)) == ("/cases/0/x/k", '"\\u006b"')


def test_a_missing_file_is_reported_once_and_nothing_follows_from_it(atlas):
    folder = atlas(cases=[case(score=1, candidate_strategy_ids=["induct"])])
    (folder / CARDS).unlink()
    (found,) = findings(folder)
    assert (found.code, found.range.start.line) == ("ATLAS_FILE_MISSING", 1)
    assert CARDS in found.message


HALF_TYPED = [
    '{"case_id": "x',
    '{"case_id": "x", "problem_id": }',
    '{"case_id": "x", "candidate_strategy_ids": [',
    '{"case_id": "x", "candidate_strategy_ids": ["ind], "score": 1}',
    '{"case_id": "x", "problem_id": "p"',
    '{"case_id": "x" "problem_id": "p"}',
    '{"case_id":',
    '{"',
    "{",
    '"case_id": "x", "problem_id": "p"}',
]


@pytest.mark.parametrize("half", HALF_TYPED)
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("gap", ["\n", ""])
def test_a_half_typed_record_is_one_finding_and_the_others_are_checked(atlas, half, place, gap):
    records = [json.dumps(case(name, score=1), sort_keys=name == "a") for name in "ab"]
    records.insert(place, half)
    folder = atlas(cases=f'{{"cases": [{gap}{f",{gap}".join(records)}{gap}], "anti_claim": ""}}')
    codes = sorted(code for code, _ in summary(folder))
    assert codes == ["DECLARED_SCORE_STALE", "DECLARED_SCORE_STALE", "SYNTAX"]


def test_a_half_typed_card_holds_back_only_what_depends_on_it(atlas):
    cases = [
        case("all", score=1),
        case("both", score=1, candidate_strategy_ids=["induct", "parity"]),
        case("sound", score=1, candidate_strategy_ids=["induct"]),
    ]
    folder = atlas(atlas_texts()[CARDS].replace('"parity"', '"pari'), cases=cases)
    assert summary(folder) == [
        ("DECLARED_SCORE_STALE", "/cases/2/score"),
        ("SYNTAX", "/strategies/1"),
    ]


def test_a_fault_in_the_first_line_leaves_the_records_checked(atlas):
    text = atlas_texts(cases=[case(score=1)])[CASES].replace("{", '{"oops', 1)
    assert [code for code, _ in summary(atlas(cases=text))] == ["SYNTAX", "DECLARED_SCORE_STALE"]


def test_every_field_of_every_schema_has_a_description():
    def below(schema):
        if "$ref" not in schema:
            yield schema
        named = schema.get("properties", {}) | schema.get("definitions", {})
        for child in [*named.values(), *filter(None, [schema.get("items")])]:
            yield from below(child)

    assert all(one["description"] for kind in WITH_SCHEMA for one in below(file_schema(kind)))
