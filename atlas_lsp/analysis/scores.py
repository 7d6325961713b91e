"""Each case's result as plain data, in the reference scorer's words."""

from collections.abc import Callable
from typing import Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import claims
from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.atlas.scoring import UNKNOWN, Breakdown, Outcome, break_down

Json = dict[str, Any]


def scored_case(atlas: Atlas, case: Case, outcome: Outcome) -> Json:
    evidence = atlas.evidence(case)
    assert evidence
    card = atlas.cards.by_id[outcome.strategy] if outcome.score else None
    hits = break_down(card.strategy, evidence) if card else Breakdown(UNKNOWN, [], [], [])
    return {
        "case_id": case.id,
        "problem_id": case.problem_id,
        **claims.recomputed(outcome),
        "feature_overlap_count": card.overlap(evidence.tags) if card else 0,
        **hit_lists(hits),
        "retrieval_term_additions": card.term_additions if card else [],
        "expectation_met": not claims.unmet_expectations(case, outcome),
        "candidate_scores": [
            {"strategy_id": name, "score": score} for name, score in atlas.scorer.ranking(evidence)
        ],
    }


def hit_lists(breakdown: Breakdown) -> Json:
    return {
        "trigger_feature_hits": breakdown.trigger_hits,
        "negative_trigger_hits": breakdown.negative_hits,
        "retrieval_term_hits": breakdown.term_hits,
    }


def scored_by_id(snapshot: Snapshot) -> list[tuple[Case, Outcome]]:
    scored = [(case, outcome) for case, outcome in snapshot.cases() if outcome]
    return sorted(scored, key=lambda pair: pair[0].id or "")


def unscored(snapshot: Snapshot) -> list[Case]:
    pairs = zip(snapshot.atlas.cases.entries, snapshot.outcomes, strict=True)
    return [case for case, outcome in pairs if outcome is None]


def score_report(snapshot: Snapshot, only: str | None = None) -> Json:
    atlas = snapshot.atlas
    report = {
        "trusted": not snapshot.leaks,
        "scored_cases": [
            scored_case(atlas, case, outcome)
            for case, outcome in scored_by_id(snapshot)
            if only in (None, case.id)
        ],
        "unscored_cases": [
            {"case_id": case.id, "reason": atlas.why_unscored(case)}
            for case in unscored(snapshot)
            if only is None or only == case.id
        ],
    }
    return masked(report, snapshot)


def masked(data: Json, snapshot: Snapshot) -> Json:
    """`data` with no forbidden token in any key or string."""
    return dict(map_strings(data, snapshot.mask)) if snapshot.leaks else data


def map_strings(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {mask(key): map_strings(item, mask) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, mask) for item in value]
    return mask(value) if isinstance(value, str) else value
