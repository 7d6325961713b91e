from hypothesis import given

import atlas_lsp
from tests.support import atlas_texts, by_hand, card, case, problem
from tests.support.memory import ATLASES, snapshot_of


def assert_agrees(cards, problems, cases):
    atlas = snapshot_of(atlas_texts(cards, problems, cases)).atlas
    by_id = {one["problem_id"]: one for one in problems}
    for written, entry in zip(cases, atlas.cases.entries, strict=True):
        inputs = cards, by_id[written["problem_id"]], written
        evidence = atlas.evidence(entry)
        assert atlas.scorer.select(evidence)[:3] == by_hand.selection(*inputs)
        top = list(dict.fromkeys(row[:2] for row in by_hand.ranking(*inputs) if row[1] > 0))[:2]
        tied = top[1][0] if len(top) == 2 and top[0][1] == top[1][1] else None
        assert atlas.scorer.select(evidence).tied_with == tied
        assert atlas.scorer.ranking(evidence) == [row[:2] for row in by_hand.ranking(*inputs)]


@given(ATLASES)
def test_the_indexed_scorer_equals_the_one_by_hand_even_when_scores_outgrow_a_byte(parts):
    cards, problems, cases = parts
    assert_agrees(cards, problems, cases)
    many = [f"t{i}" for i in range(100)]
    problems[0]["feature_tags"] += many
    assert_agrees([*cards, card("high", many), card("low", ["nat"], many)], problems, cases)


def test_a_term_matches_as_a_substring_and_may_span_two_words(atlas):
    terms = ["IF", "if ", "f in", " ", "absent", "intro"]
    folder = atlas([card("a", ["x"], expansion=["iff", "Intro"])], [problem(terms=terms)])
    (result,) = atlas_lsp.score(folder).scored_cases
    assert (result.retrieval_term_hits, result.score) == (("IF", "f in", "intro"), 2)


def test_a_tie_goes_to_the_earlier_card_whatever_the_order_of_candidates(atlas):
    cards = [card("z", ["nat"]), card("a", ["nat"])]
    folder = atlas(cards, cases=[case(candidate_strategy_ids=["a", "z", "a", "unknown"])])
    (result,) = atlas_lsp.score(folder).scored_cases
    assert [row.strategy_id for row in result.candidate_scores] == ["z", "a", "a"]
