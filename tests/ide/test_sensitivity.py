from hypothesis import given

from atlas_lsp.atlas.sensitivity import sensitivity
from tests.support import FIXTURES, atlas_texts, by_hand, cli
from tests.support.memory import ATLASES, snapshot_of

EVERY_TAG = ["nat", "sum", "even", "real", "Nat", "∀"]


@given(ATLASES)
def test_each_statement_holds_when_it_is_applied_and_none_is_left_out(parts):
    cards, problems, (case, *_) = parts
    atlas = snapshot_of(atlas_texts(*parts)).atlas
    said = sensitivity(atlas.scorer, atlas.evidence(atlas.cases.entries[0]))
    problem = next(one for one in problems if one["problem_id"] == case["problem_id"])
    tags = problem["feature_tags"]
    terms = problem["retrieval_query_terms"] + case.get("retrieval_query_terms", [])

    def selected(tags, terms):
        changed = {"feature_tags": tags, "retrieval_query_terms": terms}
        return by_hand.selection(cards, changed, case | {"retrieval_query_terms": []})[0]

    def key(term):
        return term.strip().lower()

    now = selected(tags, terms)
    for tag in EVERY_TAG:
        assert selected([t for t in tags if t != tag], terms) == said.without_tag.get(tag, now)
        assert (selected([*tags, tag], terms) == said.challenger) == (tag in said.with_tag)
    flips = {key(term): other for term, other in said.without_term.items()}
    for term in terms:
        assert selected(tags, [t for t in terms if key(t) != key(term)]) == flips.get(
            key(term), now
        )


def test_score_says_how_firm_a_selection_is():
    def explained(name):
        return cli("score", FIXTURES / "clean", "--case", name).stdout

    assert "Without the tag finite_sum, residues wins." not in explained("open_gauss_sum")
    assert "Without the tag forall_nat, residues wins." in explained("open_consecutive_product")
    assert "no card is near" in explained("open_compact_image")
