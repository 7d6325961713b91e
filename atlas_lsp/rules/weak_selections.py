"""Advice on misses, and on selections that a tie, a keyword or a candidate list decided."""

from collections.abc import Iterator

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import BONUS_CAP, MISSED, UNKNOWN
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.engine.checks import score_check
from atlas_lsp.engine.findings import Detail, Finding, OfCase, Rule, Severity
from atlas_lsp.engine.suggestions import card_link
from atlas_lsp.rules.declared import evidence_links, why_selected
from atlas_lsp.text.display import listing, quote, series

_MOST_LINKS = 5

RETRIEVAL_ONLY = Rule(
    "ATLAS_RETRIEVAL_ONLY_WIN",
    "The selected strategy has no trigger match.",
    why="It won on keywords alone, with nothing in the problem's shape to speak for it.",
    example='A problem with the term "sum" and no tag that any candidate knows.',
    cure="Give the card a trigger that such problems have, or drop the term.",
    severity=Severity.warning,
)
FRAGMENT = Rule(
    "ATLAS_FRAGMENT_DECIDES",
    "The selection depends on a term that matches only inside a word.",
    why="Terms match as substrings, so a match may be an accident of spelling. A word is a run of "
    "letters and digits, and a capital inside it starts another, as in ContinuousOn.",
    example='The term "ring" matches the expansion "string", and that breaks a tie.',
    cure="Use a longer term, or add the whole word to the card if the match is meant.",
    severity=Severity.warning,
)
TIE = Rule(
    "ATLAS_TIE_BROKEN_BY_ORDER",
    "Two or more candidates tie for the top.",
    why="The earlier card wins, so moving a card would change the selection.",
    example="Two cards that each have one trigger match.",
    cure="Give a card the trigger or the negative trigger that tells them apart. If the winner is "
    "right, say so in expected_strategy_id.",
    severity=Severity.info,
)
BETTER_EXCLUDED = Rule(
    "ATLAS_BETTER_STRATEGY_EXCLUDED",
    "A card outside the case's candidates would win.",
    why="The candidate list, and not the evidence, decided the selection.",
    example="A new card that older cases do not list.",
    cure="List the card, or drop the list so that every card competes.",
    severity=Severity.info,
)
SELECTION_MISS = Rule(
    "ATLAS_SELECTION_MISS",
    "A case is a miss, and neither declares nor expects one.",
    why="No candidate scores above 0, which may mean that a rule or a card is lacking.",
    example="A problem whose tags no card knows.",
    cure="Let a card read a tag that the problem has, or write a rule or a card for it. If the "
    'miss is right, set expected_strategy_id to "unknown".',
    severity=Severity.info,
)


@score_check
def weak_selections(view: ScoredView) -> Iterator[Finding]:
    """Reports a selection that something other than the problem's shape decided."""
    strategy, score, bonus, lead, tied_with, outsider, _ = view.outcome
    record = view.case.record
    if (outsider or not score) and view.unknown_candidates():
        return  # The unknown candidate is the cause, and has its own finding.
    if outsider:
        yield Finding(BETTER_EXCLUDED, record, (), OfCase(_explain_outsider))
    if not score:
        if not _admits_miss(view.case):
            yield Finding(SELECTION_MISS, record, (), OfCase(_explain_miss))
        return
    if tied_with and view.case.fields.get("expected_strategy_id") != strategy:
        yield Finding(TIE, record, (), OfCase(_explain_tie))
    if score <= BONUS_CAP and not view.breakdown(strategy).trigger_matches:
        yield Finding(RETRIEVAL_ONLY, record, (), OfCase(_explain_keywords))
    # Ignoring fragments can only lower scores, so the winner can lose only if its lead is within
    # its bonus.
    if bonus and lead <= bonus and view.without_fragments().strategy != strategy:
        yield Finding(FRAGMENT, record, (), OfCase(_explain_fragment))


def _admits_miss(case: Case) -> bool:
    get = case.fields.get
    return (
        UNKNOWN in (get("selected_strategy_id"), get("expected_strategy_id"))
        or MISSED in (get("classifier"), get("expected_classifier"))
        or get("score") in (0, "0")
        or get("expected_score") in (0, "0")
    )


def _explain_outsider(view: ScoredView, _: Finding) -> Detail:
    outcome = view.outcome
    instead = f"{quote(outcome.strategy)} with {outcome.score}" if outcome.score else "a miss"
    message = (
        f"{quote(outcome.outsider or '')} is not a candidate, but would win with "
        f"{outcome.top_score}, in place of {instead}."
    )
    return Detail(message, [card_link(outcome.outsider or "")])


def _explain_miss(view: ScoredView, _: Finding) -> Detail:
    return Detail(f"{why_selected(view)}.", evidence_links(view.case))


def _explain_tie(view: ScoredView, _: Finding) -> Detail:
    winner, *rivals = view.tied()
    message = (
        f"{quote(winner)} ties with {series(list(map(quote, rivals)))} at {view.outcome.score}, "
        "and wins only because its card comes earlier."
    )
    return Detail(message, list(map(card_link, rivals[:_MOST_LINKS])))


def _explain_keywords(view: ScoredView, _: Finding) -> Detail:
    winner = view.outcome.strategy
    terms = listing(map(quote, view.breakdown(winner).term_matches))
    message = f"{quote(winner)} wins with no trigger match, on query terms alone: {terms}."
    return Detail(message, evidence_links(view.case, winner))


def _explain_fragment(view: ScoredView, _: Finding) -> Detail:
    winner, other = view.outcome.strategy, view.without_fragments()
    result = f"{quote(other.strategy)} would win" if other.score else "the case would be a miss"
    terms = [f"{quote(term)} in {quote(word)}" for term, word in view.fragments().items()]
    message = (
        f"Terms match {quote(winner)} only inside a word: {listing(terms)}. Without them, {result}."
    )
    return Detail(message, evidence_links(view.case, winner))
