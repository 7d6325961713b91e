"""What would change a selection. Each answer comes from scoring the changed evidence."""

from typing import NamedTuple

from atlas_lsp.atlas.scoring import TRIGGER_WEIGHT, UNKNOWN, Evidence, Scorer, query_terms

MOST_TRIED = 60


class Sensitivity(NamedTuple):
    """The single changes to a case's evidence that would select another card."""

    without_tag: dict[str, str]  # A tag, and what is selected once it is removed.
    without_term: dict[str, str]
    challenger: str | None  # The runner-up, or for a miss the nearest card if any is near.
    with_tag: list[str]  # The tags that would each let the challenger win.
    # The problem's tags that would let the challenger win as triggers of its card.
    with_trigger: list[str]
    exhaustive: bool


def sensitivity(scorer: Scorer, evidence: Evidence) -> Sensitivity:
    """Tries removing each tag and term, and adding each helpful tag: `MOST_TRIED` of each."""
    tags = frozenset(t for t in evidence.tags if t in scorer.triggered or t in scorer.penalised)
    terms = query_terms(evidence.terms)
    selected = scorer.select(evidence).strategy

    def selection(tags: frozenset[str], terms: list[str]) -> str:
        return scorer.select(Evidence(tags, terms, evidence.candidates)).strategy

    without_tag = {tag: selection(tags - {tag}, terms) for tag in sorted(tags)[:MOST_TRIED]}
    without_term = {
        term: selection(tags, [other for other in terms if other != term])
        for term in terms[:MOST_TRIED]
    }
    ranking = scorer.ranking(evidence)
    challenger = next((name for name, _ in ranking if name != selected), None)
    if selected == UNKNOWN:
        challenger = scorer.nearest(evidence)
    # Only the challenger's triggers and the winner's negative triggers can close the gap.
    helpful = scorer.strategy(challenger).triggers if challenger else frozenset()
    if challenger and selected in scorer.position:
        helpful |= scorer.strategy(selected).negatives
    additions = sorted(helpful - tags)
    return Sensitivity(
        {tag: other for tag, other in without_tag.items() if other != selected},
        {term: other for term, other in without_term.items() if other != selected},
        challenger,
        [tag for tag in additions[:MOST_TRIED] if selection(tags | {tag}, terms) == challenger],
        _missing_triggers(scorer, evidence, dict(ranking), selected, challenger),
        max(len(tags), len(terms), len(additions)) <= MOST_TRIED,
    )


def _missing_triggers(
    scorer: Scorer,
    evidence: Evidence,
    scores: dict[str, int],
    selected: str,
    challenger: str | None,
) -> list[str]:
    if challenger is None:
        return []
    gap, card = scores.get(selected, 0) - scores[challenger], scorer.strategy(challenger)
    wins_ties = scorer.position[challenger] < scorer.position.get(selected, -1)
    is_enough = gap < TRIGGER_WEIGHT + wins_ties
    return sorted(evidence.tags - card.triggers - card.negatives) if is_enough else []
