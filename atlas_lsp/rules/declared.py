"""Declared and expected outcomes, set against the recomputed ones."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.atlas import arithmetic, claims
from atlas_lsp.atlas.files import CARDS, PROBLEMS
from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.atlas.scoring import (
    BONUS_CAP,
    MATCHED,
    MISSED,
    UNKNOWN,
    Evidence,
    Outcome,
    break_down,
)
from atlas_lsp.rules.base import Cases, Detail, Finding, Fix, Link, Rule, Safety, on_cases
from atlas_lsp.source.display import count, describe, listing, quote
from atlas_lsp.source.edits import Assign, Replace


def _stale(name: str, field: str, example: str) -> Rule:
    return Rule(
        f"MATH_STRATEGY_DECLARED_{name}_STALE",
        f"The declared {field} is not the recomputed one.",
        why="A declaration is a claim about the evidence, and the evidence now says otherwise.",
        example=example,
        cure="If the tags, terms and cards are as you want them, write the recomputed value.",
        fix=Safety.unsafe,
    )


STALE = {
    "selected_strategy_id": _stale(
        "SELECTION", "selected_strategy_id", '"selected_strategy_id": "induction", when parity wins'
    ),
    "score": _stale("SCORE", "score", '"score": 10, when the sum comes to 6'),
    "classifier": _stale("VERDICT", "classifier", '"classifier": "matched_strategy", on a miss'),
    "retrieval_bonus": _stale(
        "RETRIEVAL_BONUS", "retrieval_bonus", '"retrieval_bonus": 3, when the cap is 2'
    ),
    "candidate_scores": _stale(
        "RANKING", "candidate_scores", "A ranking that leaves out the candidates that score 0."
    ),
}
LABEL_ONLY = Rule(
    "MATH_STRATEGY_DECLARED_SELECTION_LABEL_ONLY_FORBIDDEN",
    "selected_strategy_id is a case's only declared field.",
    why="A bare label, right or wrong, could have been copied from the answer. A score shows "
    "that it was computed.",
    example='{"case_id": "first", "problem_id": "gauss", "selected_strategy_id": "induction"}',
    cure="Declare the score, classifier and bonus too. If the label is a test, call it "
    "expected_strategy_id.",
    fix=Safety.unsafe,
)
EXPECTATION = Rule(
    "ATLAS_EXPECTATION_NOT_MET",
    "An expected field differs from the result.",
    why="Expected fields are the author's regression tests, and this one fails.",
    example='"expected_strategy_id": "induction", when parity wins',
    cure="Mend the tags or the cards. Change the expectation only if the new result is right.",
    fix=Safety.manual,
)


def scored_case(atlas: Atlas, finding: Finding) -> tuple[Case, Evidence, Outcome]:
    """The case that a finding about a score is in."""
    case = finding.record and atlas.cases.entry_of(finding.record)
    evidence = case and atlas.evidence(case)
    assert case and evidence
    return case, evidence, atlas.scorer.select(evidence)


def evidence_links(case: Case, *strategies: object) -> list[Link]:
    assert case.problem_id
    tags = Link("The problem's tags", PROBLEMS, case.problem_id, ("feature_tags",))
    return [tags, *card_links(*strategies)]


def card_links(*strategies: object) -> list[Link]:
    names = dict.fromkeys(name for name in strategies if isinstance(name, str) and name != UNKNOWN)
    return [Link(f"The card {quote(name)}", CARDS, name) for name in names]


def why_selected(atlas: Atlas, evidence: Evidence, outcome: Outcome) -> str:
    if outcome.score:
        breakdown = break_down(atlas.scorer.strategy(outcome.strategy), evidence)
        return f"{quote(outcome.strategy)} wins with {arithmetic.reason(breakdown)}"
    if not (ranking := atlas.scorer.ranking(evidence)):
        return "the case has no candidate with a card, so it is a miss"
    best = break_down(atlas.scorer.strategy(ranking[0][0]), evidence)
    return (
        "no candidate scores above 0, so the case is a miss; "
        f"the best, {quote(best.strategy)}, has {arithmetic.reason(best)}"
    )


@on_cases
def declarations(atlas: Atlas, cases: Cases) -> Iterator[Finding]:
    for case, evidence, outcome in cases.scored:
        fields = case.fields
        strategy, score, bonus = outcome[:3]
        verdict = MATCHED if score else MISSED
        # One look settles most cases. `is` tells 1 from true, and at worst takes the long way.
        if not (
            fields.get("selected_strategy_id", strategy) == strategy
            and fields.get("classifier", verdict) == verdict
            and fields.get("score", score) is score
            and fields.get("retrieval_bonus", bonus) is bonus
        ):
            for field, right in claims.recomputed(outcome).items():
                if not claims.agrees(fields.get(field, right), right):
                    yield Finding(STALE[field], case.record, (field,), _explain_value)
        if (rows := fields.get("candidate_scores")) is not None:
            row = claims.first_wrong_row(rows, atlas.scorer.ranking(evidence))
            if row is not None:
                yield _stale_ranking(case, row, len(rows))
        if (
            "expected_strategy_id" in fields
            or "expected_score" in fields
            or "expected_classifier" in fields
        ):
            for field in claims.unmet_expectations(case, outcome):
                yield Finding(EXPECTATION, case.record, (field,), _explain_value)


def _stale_ranking(case: Case, row: int, rows: int) -> Finding:
    path = ("candidate_scores",)
    at = (*path, row) if row < rows else path
    rule = STALE["candidate_scores"]
    return Finding(rule, case.record, path, _explain_ranking, at=at, key=row >= rows)


def _explain_value(atlas: Atlas, finding: Finding) -> Detail:
    case, evidence, outcome = scored_case(atlas, finding)
    field = str(finding.path[0])
    written = case.fields[field]
    right = (claims.recomputed(outcome) | claims.unmet_expectations(case, outcome))[field]
    reason = why_selected(atlas, evidence, outcome)
    if field == "retrieval_bonus" and outcome.score:
        hits = break_down(atlas.scorer.strategy(outcome.strategy), evidence).term_hits
        named = f" ({listing(map(quote, hits), 4)})" if hits else ""
        reason = (
            f"the winner {quote(outcome.strategy)} has {count(len(hits), 'term hit')}{named}, "
            f"and the cap is {BONUS_CAP}"
        )
    elif field.endswith("strategy_id") and written != UNKNOWN:
        reason += f"; {_standing(atlas, evidence, outcome, written)}"
    message = f"{field} is {describe(written)}, but recomputes to {describe(right)}: {reason}."
    safety = Safety.manual if finding.rule is EXPECTATION else Safety.unsafe
    return Detail(
        message,
        evidence_links(case, outcome.strategy, written),
        Fix(f"Update {field} to {describe(right)}", safety, Replace((field,), right)),
    )


def _standing(atlas: Atlas, evidence: Evidence, outcome: Outcome, name: str) -> str:
    if evidence.candidates is not None and name not in evidence.candidates:
        return f"{quote(name)} is not a candidate"
    if name not in atlas.cards.by_id:
        return f"{quote(name)} has no card"
    score = break_down(atlas.scorer.strategy(name), evidence).score
    ties = score == outcome.score > 0
    return f"{quote(name)} scores {score}" + (" too, but its card comes later" if ties else "")


def _explain_ranking(atlas: Atlas, finding: Finding) -> Detail:
    case, evidence, _ = scored_case(atlas, finding)
    rows: list[dict[str, Any]] = case.fields["candidate_scores"]
    ranking = atlas.scorer.ranking(evidence)
    row = claims.first_wrong_row(rows, ranking) or 0
    if row < len(rows):
        name, score = (
            describe(rows[row][key]) if key in rows[row] else f"no {key}"
            for key in ("strategy_id", "score")
        )
        message = f"Row {row + 1} of candidate_scores is {name} at {score}, but "
    else:
        message = f"candidate_scores has no row {row + 1}, but "
    links = evidence_links(case, *(name for name, _ in ranking[row : row + 1]))
    if row < len(ranking):
        breakdown = break_down(atlas.scorer.strategy(ranking[row][0]), evidence)
        message += (
            f"rank {row + 1} is {quote(breakdown.strategy)} with {arithmetic.reason(breakdown)}."
        )
    else:
        message += f"the case has only {count(len(ranking), 'candidate')}."
    if ranking:
        message += f" The ranking is {listing([f'{quote(n)} {s}' for n, s in ranking], 5)}."
    change = Replace(finding.path, claims.ranking_rows(ranking, rows))
    return Detail(message, links, Fix("Update candidate_scores", Safety.unsafe, change))


@on_cases
def label_only(_: Atlas, cases: Cases) -> Iterator[Finding]:
    for case in filter(claims.is_label_only, cases.every):
        yield Finding(LABEL_ONLY, case.record, ("selected_strategy_id",), _explain_label)


def _explain_label(atlas: Atlas, finding: Finding) -> Detail:
    message = (
        "selected_strategy_id is the only declared field, and a label alone is no evidence. "
        "Declare score, classifier and retrieval_bonus too"
    )
    case = finding.record and atlas.cases.entry_of(finding.record)
    if not case or not (evidence := atlas.evidence(case)):
        return Detail(message + ".")
    outcome = atlas.scorer.select(evidence)
    backing = claims.recomputed(outcome)
    del backing["selected_strategy_id"]
    return Detail(
        f"{message}: they recompute to {listing(map(describe, backing.values()))}.",
        evidence_links(case, outcome.strategy),
        Fix("Add the recomputed evidence", Safety.unsafe, Assign((), backing)),
    )
