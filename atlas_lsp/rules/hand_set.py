"""Advice on selections that depend on a tag, term or candidate list that no rule derives."""

from atlas_lsp.atlas.files import CASES, PROBLEMS
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.engine.checks import score_check
from atlas_lsp.engine.findings import Detail, Finding, Link, OfCase, Rule, Severity
from atlas_lsp.engine.suggestions import card_links
from atlas_lsp.text.display import listing, quote, series

HAND_SET_DECIDES = Rule(
    "ATLAS_HAND_SET_DECIDES",
    "A case would select another strategy if only its derived tags and terms counted, and every "
    "card competed.",
    why="A prover that is given only the statement would choose otherwise, so the selection rests "
    "on the author's word: a hand-set tag, an added term, a candidate list, or no statement.",
    example='A term "induction" that was added to one case, and tips it.',
    cure="Write a rule that derives the evidence, or remove it. Give the problem its statement.",
    severity=Severity.warning,
    guards_evidence=True,
)


@score_check
def hand_set_decides(view: ScoredView) -> list[Finding]:
    """Reports a case that its problem's statement alone would decide otherwise."""
    if not view.rests_on_hand_set():
        return []
    return [Finding(HAND_SET_DECIDES, view.case.record, (), OfCase(_explain))]


def _explain(view: ScoredView, _: Finding) -> Detail:
    derived, own, problem = view.derived_outcome(), view.outcome, view.problem
    assert derived and problem
    selects = f"selects {quote(own.strategy)}" if own.score else "is a miss"
    cards = card_links(own.strategy, derived.strategy)
    if problem.fields.get("formal_statement") is None:
        message = f"It {selects} on hand-set evidence alone: its problem has no statement."
        return Detail(message, [Link("The problem", PROBLEMS, problem.record), *cards])

    # Only what scores for one of the two cards can have made the difference.
    rivals = [view.breakdown(own.strategy), view.breakdown(derived.strategy)]
    hand_set_tags, added_terms = view.hand_set()
    tags = sorted(
        {t for one in rivals for t in one.trigger_matches + one.negative_matches} & hand_set_tags
    )
    terms = sorted({term for one in rivals for term in one.term_matches} & added_terms)
    causes, links = [], []
    if tags:
        causes.append(f"the hand-set tag{'s' if tags[1:] else ''} {listing(map(quote, tags))}")
        links.append(Link("The problem's tags", PROBLEMS, problem.record, ("feature_tags",)))
    if terms:
        causes.append(f"the added term{'s' if terms[1:] else ''} {listing(map(quote, terms))}")
        for kind, entry in (CASES, view.case), (PROBLEMS, problem):
            if not set(terms).isdisjoint(entry.terms):
                links.append(
                    Link(f"The {kind.noun}'s terms", kind, entry.record, ("retrieval_query_terms",))
                )
    if derived.score and not view.competes(derived.strategy):
        causes.append(f"its candidate list, which leaves out {quote(derived.strategy)}")
        links.append(Link("The candidates", CASES, view.case.record, ("candidate_strategy_ids",)))
    alone = f"selects {quote(derived.strategy)}" if derived.score else "is a miss"
    because = series(causes or ["the spelling of its terms"])
    message = f"It {selects} because of {because}. The statement alone {alone}."
    return Detail(message, links + cards)
