"""Each case's result in full, for the doors that report scores."""

from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import declarations
from atlas_lsp.atlas.declarations import ranking_rows, recomputed
from atlas_lsp.atlas.entries import Card, Case
from atlas_lsp.atlas.scoring import UNKNOWN, Breakdown, Evidence, Outcome, break_down
from atlas_lsp.text.values import Json


class CaseScore(NamedTuple):
    """A case, what it selects and why. A miss has no `card`, and no hits."""

    case: Case
    evidence: Evidence
    outcome: Outcome
    card: Card | None
    hits: Breakdown
    ranking: declarations.Ranking
    is_held_out: bool
    is_sealed: bool

    @property
    def overlap(self) -> int:
        """How many of the problem's tags are in the selected card's `match_features`."""
        return self.card.overlap(self.evidence.tags) if self.card else 0

    @property
    def term_additions(self) -> list[str]:
        """The words that the selected card adds to a search's query."""
        return self.card.term_additions if self.card else []

    @property
    def expectation_met(self) -> bool:
        """Whether each of the case's expected fields is right."""
        return not declarations.unmet_expectations(self.case, self.outcome)


def case_score(snapshot: Snapshot, case: Case, outcome: Outcome) -> CaseScore:
    """All that there is to say of a case's outcome."""
    atlas = snapshot.atlas
    evidence = atlas.evidence(case)
    assert evidence
    card = atlas.cards.by_id[outcome.strategy] if outcome.score else None
    hits = break_down(card.strategy, evidence) if card else Breakdown(UNKNOWN, [], [], [])
    standing = atlas.holds_out(case.problem_id), snapshot.is_sealed(case)
    return CaseScore(case, evidence, outcome, card, hits, atlas.scorer.ranking(evidence), *standing)


def scored_by_id(snapshot: Snapshot) -> list[tuple[Case, Outcome]]:
    """The cases that have a score, with their outcomes, sorted by id."""
    scored = [(case, outcome) for case, outcome in snapshot.every_case() if outcome]
    return sorted(scored, key=lambda pair: pair[0].id or "")


def unscored(snapshot: Snapshot) -> list[Case]:
    """The cases that have no score, in file order."""
    pairs = zip(snapshot.atlas.cases.entries, snapshot.outcomes, strict=True)
    return [case for case, outcome in pairs if outcome is None]


def case_json(score: CaseScore) -> Json:
    """A scored case, in the reference scorer's words."""
    return {
        "case_id": score.case.id,
        "problem_id": score.case.problem_id,
        **recomputed(score.outcome),
        "feature_overlap_count": score.overlap,
        **hits_json(score.hits),
        "retrieval_term_additions": score.term_additions,
        "expectation_met": score.expectation_met,
        "candidate_scores": ranking_rows(score.ranking),
    }


def hits_json(hits: Breakdown) -> Json:
    """The three lists of hits, in the reference scorer's words."""
    return {
        "trigger_feature_hits": hits.trigger_hits,
        "negative_trigger_hits": hits.negative_hits,
        "retrieval_term_hits": hits.term_hits,
    }
