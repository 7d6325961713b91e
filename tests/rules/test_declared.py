import pytest

from tests.support import case, findings, problem, short, summary, underlined

ROWS = [{"strategy_id": "induct", "score": 9, "rank": 1}, {"strategy_id": "parity", "score": "4"}]


@pytest.mark.parametrize("score", [9, 9.0, "9"])
def test_right_declarations_pass(atlas, score):
    declared = case(
        selected_strategy_id="induct",
        score=score,
        classifier="matched_strategy",
        retrieval_bonus=1,
        candidate_scores=ROWS,
        expected_strategy_id="",
        expected_score=None,
    )
    assert summary(atlas(cases=[declared])) == []


@pytest.mark.parametrize(
    ("field", "value", "code", "text", "says"),
    [
        ("selected_strategy_id", "parity", "DECLARED_SELECTION_STALE", '"parity"', "scores 4"),
        ("score", 9.5, "DECLARED_SCORE_STALE", "9.5", "4 × 2 − 3 × 0 + min(1, 2) = 9"),
        ("score", None, "DECLARED_SCORE_STALE", "null", "recomputes to 9"),
        (
            "retrieval_bonus",
            True,
            "DECLARED_RETRIEVAL_BONUS_STALE",
            "true",
            '1 term match ("range")',
        ),
        ("classifier", "x", "DECLARED_VERDICT_STALE", '"x"', '"matched_strategy"'),
        ("candidate_scores", ROWS[:1], "DECLARED_RANKING_STALE", '"candidate_scores"', "parity"),
        ("expected_strategy_id", "parity", "EXPECTATION_NOT_MET", '"parity"', '"induct" wins'),
        ("expected_classifier", "x", "EXPECTATION_NOT_MET", '"x"', '"matched_strategy"'),
        ("expected_score", 0, "EXPECTATION_NOT_MET", "0", "recomputes to 9"),
    ],
)
def test_a_wrong_value_is_underlined_and_explained(atlas, field, value, code, text, says):
    (found,) = findings(atlas(cases=[case(**{"score": 9, field: value})]))
    assert (short(found.code), found.pointer, underlined(found)) == (
        code,
        f"/cases/0/{field}",
        text,
    )
    assert says in found.message
    assert found.related[0].pointer == "/problems/0/feature_tags"
    assert found.related[1].pointer.startswith("/strategies/")


def test_a_stale_ranking_underlines_the_first_row_that_differs(atlas):
    rows = [ROWS[0], {"strategy_id": "parity", "score": 77}]
    (found,) = findings(atlas(cases=[case(candidate_scores=rows)]))
    assert "77" in underlined(found) and "induct" not in underlined(found)


def test_a_label_alone_is_forbidden_and_a_wrong_one_is_stale_too(atlas):
    cases = [case("a", selected_strategy_id="induct"), case("b", selected_strategy_id="parity")]
    assert summary(atlas(cases=cases)) == [
        ("DECLARED_SELECTION_LABEL_ONLY_FORBIDDEN", "/cases/0/selected_strategy_id"),
        ("DECLARED_SELECTION_LABEL_ONLY_FORBIDDEN", "/cases/1/selected_strategy_id"),
        ("DECLARED_SELECTION_STALE", "/cases/1/selected_strategy_id"),
    ]


def test_a_miss_says_why(atlas):
    (found,) = findings(atlas(problems=[problem(tags=["real"])], cases=[case(score=9)]))
    assert "no candidate scores above 0" in found.message and "no card is near" in found.message
