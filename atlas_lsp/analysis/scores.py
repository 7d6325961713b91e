"""Each case's result in full, under the reference scorer's names for its parts."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from typing import Any, Literal

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.declarations import Ranking, recomputed, unmet_expectations
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import UNKNOWN, Breakdown, Evidence, Outcome, Scorer, break_down


@dataclass(frozen=True, slots=True)
class CandidateScore:
    """One card's score for a case."""

    strategy_id: str
    score: int


@dataclass(frozen=True, slots=True)
class SelectedCard:
    """The card that was selected, and the matches behind its score."""

    selected_strategy_id: str
    score: int
    classifier: Literal["matched_strategy", "STRATEGY_SELECTION_MISS"]
    retrieval_bonus: int
    feature_overlap_count: int
    trigger_feature_hits: tuple[str, ...]
    negative_trigger_hits: tuple[str, ...]
    retrieval_term_hits: tuple[str, ...]
    retrieval_term_additions: tuple[str, ...]


@dataclass(frozen=True)
class _CaseIds:
    __slots__ = ()  # Only one base of a class can have slots, so `ScoredCase` holds these.

    case_id: str
    problem_id: str


# A dataclass takes the fields of its last base first, so the ids lead in JSON.
@dataclass(frozen=True, slots=True)
class ScoredCase(SelectedCard, _CaseIds):
    """A case's recomputed selection, the matches behind it, and its candidates, best first."""

    expectation_met: bool
    candidate_scores: tuple[CandidateScore, ...]
    held_out: bool = False
    sealed: bool = False


# Rankings mostly repeat the same few rows, and a frozen dataclass is slow to make.
_candidate_score = lru_cache(maxsize=1 << 14)(CandidateScore)


def breakdown_fields(breakdown: Breakdown) -> dict[str, tuple[str, ...]]:
    """The three lists of what scored for or against a card."""
    return {
        "trigger_feature_hits": tuple(breakdown.trigger_matches),
        "negative_trigger_hits": tuple(breakdown.negative_matches),
        "retrieval_term_hits": tuple(breakdown.term_matches),
    }


def outcome_fields(
    scorer: Scorer, evidence: Evidence, outcome: Outcome, ranking: Ranking
) -> dict[str, Any]:
    """The ranking, and the fields of `SelectedCard` that the scorer alone can give."""
    breakdown = Breakdown(UNKNOWN, [], [], [])
    if outcome.score:
        breakdown = break_down(scorer.strategy(outcome.strategy), evidence)
    rows = tuple(starmap(_candidate_score, ranking))
    return {**recomputed(outcome), **breakdown_fields(breakdown), "candidate_scores": rows}


def scored_case(snapshot: Snapshot, case: Case, outcome: Outcome) -> ScoredCase:
    """A case's outcome in full, with its matches and its ranking."""
    atlas = snapshot.atlas
    evidence = atlas.evidence(case)
    assert evidence
    card = atlas.cards.by_id[outcome.strategy] if outcome.score else None
    return ScoredCase(
        case_id=case.id or "",
        problem_id=case.problem_id or "",
        feature_overlap_count=card.overlap(evidence.tags) if card else 0,
        retrieval_term_additions=tuple(card.term_additions if card else ()),
        expectation_met=not unmet_expectations(case, outcome),
        held_out=atlas.holds_out(case.problem_id),
        sealed=snapshot.is_sealed(case),
        **outcome_fields(atlas.scorer, evidence, outcome, atlas.scorer.ranking(evidence)),
    )


def scored_by_id(snapshot: Snapshot) -> list[tuple[Case, Outcome]]:
    """The cases that have a score, with their outcomes, sorted by id."""
    scored = [(case, outcome) for case, outcome in snapshot.every_case() if outcome]
    return sorted(scored, key=lambda pair: pair[0].id or "")


def unscored(snapshot: Snapshot) -> list[Case]:
    """The cases that have no score, in file order."""
    pairs = zip(snapshot.atlas.cases.entries, snapshot.outcomes, strict=True)
    return [case for case, outcome in pairs if outcome is None]
