"""Advice on selections that rest on little, and on records that nothing uses."""

from collections.abc import Iterator

from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS
from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.atlas.scoring import BONUS_CAP, MISSED, UNKNOWN, break_down, hit_kind
from atlas_lsp.rules.base import Cases, Detail, Finding, Rule, Severity, on_atlas, on_cases
from atlas_lsp.rules.declared import card_links, evidence_links, scored_case, why_selected
from atlas_lsp.source.display import listing, quote

RETRIEVAL_ONLY = Rule(
    "ATLAS_RETRIEVAL_ONLY_WIN",
    "The selected strategy has no trigger hit.",
    why="It won on keywords alone, with nothing in the problem's shape to speak for it.",
    example='A problem with the term "sum" and no tag that any candidate knows.',
    cure="Tag the problem with what calls for the strategy, or drop the term.",
    severity=Severity.warning,
)
FRAGMENT = Rule(
    "ATLAS_FRAGMENT_DECIDES",
    "The selection rests on a term that hits only inside a word.",
    why="Terms hit as substrings, so the hit may be an accident of spelling. A word is a run of "
    "letters and digits.",
    example='The term "ring" hits the expansion "string", and that breaks a tie.',
    cure="Use a longer term, or add the whole word to the card if the hit is meant.",
    severity=Severity.warning,
)
TIE = Rule(
    "ATLAS_TIE_BROKEN_BY_ORDER",
    "The top two candidates tie.",
    why="The earlier card wins, so moving a card would change the selection.",
    example="Two cards that each have one trigger hit.",
    cure="Add the tag or the negative trigger that tells them apart.",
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
    why="No candidate scores above 0, which may mean that a tag or a card is lacking.",
    example="A problem whose tags no card knows.",
    cure='Add the tag or the card. If the miss is right, set expected_strategy_id to "unknown".',
    severity=Severity.info,
)
UNUSED = Rule(
    "ATLAS_UNUSED",
    "No case lists a strategy, or uses a problem.",
    why="Nothing tests it.",
    example="A problem that was added without a case.",
    cure="Add a case, or remove the record.",
    severity=Severity.hint,
)


@on_cases
def weak_selections(atlas: Atlas, cases: Cases) -> Iterator[Finding]:
    scorer, known = atlas.scorer, {UNKNOWN, *atlas.cards.by_id}
    for case, evidence, (strategy, score, bonus, lead, tied_with, outsider) in cases.scored:
        if (outsider or not score) and not known.issuperset(case.candidates or ()):
            continue  # The unknown candidate is the cause, and has its own finding.
        if outsider:
            yield Finding(BETTER_EXCLUDED, case.record, (), _explain_outsider)
        if not score:
            if not _admits_miss(case):
                yield Finding(SELECTION_MISS, case.record, (), _explain_miss)
            continue
        if tied_with:
            yield Finding(TIE, case.record, (), _explain_tie)
        if score <= BONUS_CAP and evidence.tags.isdisjoint(scorer.strategy(strategy).triggers):
            yield Finding(RETRIEVAL_ONLY, case.record, (), _explain_keywords)
        # Without fragments every score falls or stays, so the winner must have a bonus to lose.
        at_risk = bonus and lead <= bonus and scorer.has_fragment(evidence.terms)
        if at_risk and scorer.select(evidence, whole_words=True).strategy != strategy:
            yield Finding(FRAGMENT, case.record, (), _explain_fragment)


def _admits_miss(case: Case) -> bool:
    get = case.fields.get
    return (
        UNKNOWN in (get("selected_strategy_id"), get("expected_strategy_id"))
        or MISSED in (get("classifier"), get("expected_classifier"))
        or any(get(field) in (0, "0") for field in ("score", "expected_score"))
    )


def _explain_outsider(atlas: Atlas, finding: Finding) -> Detail:
    _, evidence, outcome = scored_case(atlas, finding)
    best = atlas.scorer.select(evidence._replace(candidates=None))
    instead = f"{quote(outcome.strategy)} with {outcome.score}" if outcome.score else "a miss"
    message = (
        f"{quote(best.strategy)} is not a candidate, but would win with {best.score}, "
        f"in place of {instead}."
    )
    return Detail(message, card_links(best.strategy))


def _explain_miss(atlas: Atlas, finding: Finding) -> Detail:
    case, evidence, outcome = scored_case(atlas, finding)
    message = f"Nothing is selected: {why_selected(atlas, evidence, outcome)}."
    return Detail(message, evidence_links(case))


def _explain_tie(atlas: Atlas, finding: Finding) -> Detail:
    _, _, outcome = scored_case(atlas, finding)
    message = (
        f"{quote(outcome.strategy)} ties with {quote(outcome.tied_with or '')} at {outcome.score}, "
        "and wins only because its card comes earlier."
    )
    return Detail(message, card_links(outcome.tied_with))


def _explain_keywords(atlas: Atlas, finding: Finding) -> Detail:
    case, evidence, outcome = scored_case(atlas, finding)
    hits = break_down(atlas.scorer.strategy(outcome.strategy), evidence).term_hits
    message = (
        f"{quote(outcome.strategy)} wins with no trigger hit, "
        f"on query terms alone: {listing(map(quote, hits))}."
    )
    return Detail(message, evidence_links(case, outcome.strategy))


def _explain_fragment(atlas: Atlas, finding: Finding) -> Detail:
    case, evidence, outcome = scored_case(atlas, finding)
    winner = atlas.scorer.strategy(outcome.strategy)
    hits = break_down(winner, evidence).term_hits
    fragments = [term for term in hits if hit_kind(term, winner.expansion) == "fragment"]
    other = atlas.scorer.select(evidence, whole_words=True)
    result = f"{quote(other.strategy)} would win" if other.score else "the case would be a miss"
    message = (
        f"{quote(winner.id)} is hit only inside a word by {listing(map(quote, fragments))}. "
        f"Without such hits, {result}."
    )
    return Detail(message, evidence_links(case, winner.id))


@on_atlas(CARDS, CASES, only={CASES: lambda case: case.candidates})
def unused_strategies(atlas: Atlas) -> Iterator[Finding]:
    cases = atlas.cases
    if not cases.all_readable or any(case.candidates is None for case in cases.entries):
        return
    unlisted = set(atlas.scorer.ids)
    for case in cases.entries:
        unlisted.difference_update(case.candidates or ())
        if not unlisted:
            return
    for card in atlas.cards.entries:
        if card.id in unlisted and card.readable:
            yield Finding(UNUSED, card.record, (), _NOT_LISTED)


@on_atlas(
    PROBLEMS,
    CASES,
    only={PROBLEMS: lambda one: (one.id, one.readable), CASES: lambda one: one.problem_id},
)
def unused_problems(atlas: Atlas) -> Iterator[Finding]:
    if atlas.cases.all_readable:
        used = {case.problem_id for case in atlas.cases.entries}
        for problem in [problem for problem in atlas.problems.entries if problem.id not in used]:
            if problem.readable:
                yield Finding(UNUSED, problem.record, (), _NOT_USED)


_NOT_LISTED = Detail("No case lists this strategy as a candidate.")
_NOT_USED = Detail("No case uses this problem.")
