"""`scored_cases`, with every field that the reference scorer's have."""

import math
from typing import Any

from atlas_lsp.analysis.scores import breakdown_fields, scored_case
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import declarations, scoring
from atlas_lsp.atlas.entries import DECLARED_FIELDS, Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import WEIGHTS, Evidence, Outcome
from atlas_lsp.text.values import Json

RECOMPUTED = "recomputed_from_problem_and_strategy_evidence"
MODEL = WEIGHTS | {
    "model_id": "weighted_trigger_negative_retrieval_v1",
    "feature_overlap_is_diagnostic_only": True,
}


def full_cases(snapshot: Snapshot, scored: list[tuple[Case, Outcome]]) -> list[Json]:
    """Each scored case as a record lists it, with every candidate's breakdown."""
    order = {name: index for index, name in enumerate(snapshot.atlas.cards.by_id)}
    return [_full_case(snapshot, order, case, outcome) for case, outcome in scored]


def _full_case(snapshot: Snapshot, order: dict[str, int], case: Case, outcome: Outcome) -> Json:
    atlas, score = snapshot.atlas, scored_case(snapshot, case, outcome)
    evidence = atlas.evidence(case)
    assert evidence
    ranking = atlas.scorer.ranking(evidence)
    ours_alone = "held_out", "sealed"
    unmet = declarations.unmet_expectations(case, outcome)
    listed = atlas.scorer.ids if case.candidates is None else case.candidates
    return (
        {name: getattr(score, name) for name in score.__match_args__ if name not in ours_alone}
        | _declarations(case, outcome, ranking)
        | {
            "body_redacted": True,
            "candidate_scores": [
                _candidate(atlas, name, order[name], evidence) for name, _ in ranking
            ],
            "candidate_strategy_ids": list(listed),
            "feature_tags": sorted(evidence.tags),
            "retrieval_query_terms": sorted(scoring.query_terms(evidence.terms)),
            "pre_oracle": case.fields.get("pre_oracle", True),
            "expected_strategy_id": case.fields.get("expected_strategy_id"),
            "expected_classifier": case.fields.get("expected_classifier"),
            "expected_score": _finite(case.fields.get("expected_score")),
            "classifier_expectation_met": "expected_classifier" not in unmet,
            "score_expectation_met": "expected_score" not in unmet,
            "derivation_status": RECOMPUTED,
            "scoring_model": MODEL,
        }
    )


def _candidate(atlas: Atlas, name: str, order: int, evidence: Evidence) -> Json:
    card = atlas.cards.by_id[name]
    breakdown = scoring.break_down(card.strategy, evidence)
    matches = breakdown_fields(breakdown)
    counts = {f"{field.removesuffix('s')}_count": len(found) for field, found in matches.items()}
    return matches | {
        "strategy_id": name,
        "strategy_order": order,
        "score": breakdown.score,
        "retrieval_bonus": breakdown.bonus,
        "feature_overlap_count": card.overlap(evidence.tags),
        "score_components": WEIGHTS | counts,
    }


def _declarations(case: Case, outcome: Outcome, ranking: declarations.Ranking) -> Json:
    """The fields that compare what a case declares with what was recomputed."""
    fields = case.fields
    present = [field for field in DECLARED_FIELDS if field in fields]
    wrong: list[tuple[str, Any, Any]] = [
        (field, _finite(fields[field]), right)
        for field, right in declarations.recomputed(outcome).items()
        if not declarations.agrees(fields.get(field, right), right)
    ]
    rows = fields.get("candidate_scores")
    if rows is not None and declarations.first_wrong_row(rows, ranking) is not None:
        written = [(row.get("strategy_id"), _finite(row.get("score"))) for row in rows]
        wrong.append(("candidate_scores", _ranked(written), _ranked(ranking)))
    label_only = declarations.is_label_only(case)
    if wrong:
        status = "declared_outcomes_contradict_recomputed_evidence"
    elif label_only:
        status = "declared_selection_label_only_forbidden"
    else:
        status = "declared_outcomes_match_recomputed_evidence"
    return {
        "declared_outcome_fields_present": present,
        "declared_outcome_mismatches": [
            {"field": field, "declared_value": declared, "derived_value": derived}
            for field, declared, derived in wrong
        ],
        "declared_outcome_status": status if present else "no_declared_outcomes_present",
        "declared_outcome_verification_pass": not (wrong or label_only),
        "declared_selection_label_only": label_only,
    }


def _ranked(rows: list[Any]) -> list[Json]:
    return [
        {"rank": n, "strategy_id": name, "score": score} for n, (name, score) in enumerate(rows, 1)
    ]


def _finite(value: object) -> object:
    """The value, or None for one such as 1e999: it reads as infinity, which JSON cannot write."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
