"""Declared and expected outcomes, set against the recomputed ones."""

from collections.abc import Iterator

from atlas_lsp.atlas import arithmetic, declarations
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.scoring import BONUS_CAP, MATCHED, MISSED, UNKNOWN
from atlas_lsp.engine.case_view import CaseView, ScoredView
from atlas_lsp.engine.checks import case_check, score_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Fix, Link, OfCase, Rule, Safety, Stage
from atlas_lsp.engine.suggestions import card_links
from atlas_lsp.text.display import count, describe, listing, quote
from atlas_lsp.text.edits import Arrange, Assign, Remove, Replace
from atlas_lsp.text.lookalikes import skeleton, unseen_difference


def _stale(name: str, field: str, example: str) -> Rule:
    return Rule(
        f"MATH_STRATEGY_DECLARED_{name}_STALE",
        f"The declared {field} is not the recomputed one.",
        why="A declaration is a claim about the evidence, and the evidence now says otherwise.",
        example=example,
        cure="If the tags, terms and cards are as you want them, write the recomputed value.",
        fix=Safety.unsafe,
        stage=Stage.declarations,
        is_stale=True,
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
    stage=Stage.declarations,
)
EXPECTATION = Rule(
    "ATLAS_EXPECTATION_NOT_MET",
    "An expected field differs from the result.",
    why="Expected fields are the author's regression tests, and this one fails.",
    example='"expected_strategy_id": "induction", when parity wins',
    cure="Mend the tags or the cards. Change the expectation only if the new result is right.",
    fix=Safety.manual,
)


def evidence_links(case: Case, *strategies: object) -> list[Link]:
    """Links to the tags of a case's problem, and to these cards."""
    assert case.problem_id
    tags = Link("The problem's tags", PROBLEMS, case.problem_id, ("feature_tags",))
    return [tags, *card_links(*strategies)] if strategies else [tags]


def why_selected(view: ScoredView) -> str:
    """The sum that decided a case, as a clause."""
    if view.outcome.score:
        winner = view.outcome.strategy
        return f"{quote(winner)} wins with {arithmetic.reason(view.breakdown(winner))}"
    if (nearest := view.nearest_candidate()) is None:
        return "no candidate scores above 0, so the case is a miss, and no card is near"
    return (
        "no candidate scores above 0, so the case is a miss; "
        f"the nearest, {quote(nearest.strategy)}, has {arithmetic.reason(nearest)}"
    )


@score_check
def declared_and_expected(view: ScoredView) -> Iterator[Finding]:
    """Reports each declared or expected field that is not what was recomputed."""
    case, outcome = view.case, view.outcome
    fields = case.fields
    strategy, score, bonus = outcome[:3]
    classifier = MATCHED if score else MISSED
    # A quick test that passes most cases. `is` tells 1 from true, and if it fails for equal
    # numbers, the full comparison below still decides.
    if not (
        fields.get("selected_strategy_id", strategy) == strategy
        and fields.get("classifier", classifier) == classifier
        and fields.get("score", score) is score
        and fields.get("retrieval_bonus", bonus) is bonus
    ):
        for field, right in declarations.recomputed(outcome).items():
            if not declarations.agrees(fields.get(field, right), right):
                yield _wrong_value(STALE[field], case, field)
    if "candidate_scores" in fields:
        if (rows := fields["candidate_scores"]) is None:
            yield _wrong_value(STALE["candidate_scores"], case, "candidate_scores")
        elif (row := declarations.first_wrong_row(rows, view.ranking())) is not None:
            yield _wrong_ranking(case, row, len(rows))
    if (
        "expected_strategy_id" in fields
        or "expected_score" in fields
        or "expected_classifier" in fields
    ):
        for field in declarations.unmet_expectations(case, outcome):
            yield _wrong_value(EXPECTATION, case, field)


def _wrong_value(rule: Rule, case: Case, field: str) -> Finding:
    if case.fields[field] is None:
        fix = Fix(f"Remove {field}", Safety.unsafe, Remove((), frozenset([field])))
        return Finding(rule, case.record, (field,), OfCase(_explain_null), fix)
    return Finding(rule, case.record, (field,), OfCase(_explain_value), _update_value)


def _explain_null(view: ScoredView, finding: Finding) -> Detail:
    field = str(finding.path[0])
    right = declarations.recomputed(view.outcome).get(field)
    instead = "a ranking must be a list" if right is None else f"recomputes to {describe(right)}"
    message = f"{field} is null, but {instead}. To declare nothing, leave the field out."
    return Detail(message, evidence_links(view.case, view.outcome.strategy))


def _right_value(view: ScoredView, field: str) -> str | int:
    right = declarations.recomputed(view.outcome)
    if field in right:
        return right[field]
    return declarations.unmet_expectations(view.case, view.outcome)[field]


def _explain_value(view: ScoredView, finding: Finding) -> Detail:
    field, outcome = str(finding.path[0]), view.outcome
    written = view.case.fields[field]
    reason = why_selected(view)
    if field == "retrieval_bonus" and outcome.score:
        matches = view.breakdown(outcome.strategy).term_matches
        named = f" ({listing(map(quote, matches), 4)})" if matches else ""
        terms = count(len(matches), "term match", "term matches")
        reason = (
            f"the winner {quote(outcome.strategy)} has {terms}{named}, and the cap is {BONUS_CAP}"
        )
    elif field.endswith("strategy_id") and written != UNKNOWN:
        reason += f"; {_standing(view, written)}"
    right = _right_value(view, field)
    message = f"{field} is {describe(written)}, but recomputes to {describe(right)}: {reason}."
    if isinstance(written, str) and isinstance(right, str) and skeleton(written) == skeleton(right):
        message += unseen_difference(written, right)
    return Detail(message, evidence_links(view.case, outcome.strategy, written))


def _update_value(context: Context, finding: Finding) -> Fix:
    view, field = context.case_at(finding.record), str(finding.path[0])
    assert isinstance(view, ScoredView)
    right = _right_value(view, field)
    safety = Safety.manual if finding.rule is EXPECTATION else Safety.unsafe
    return Fix(f"Update {field} to {describe(right)}", safety, Replace((field,), right))


def _standing(view: ScoredView, name: str) -> str:
    """How a strategy that was not selected fared."""
    if view.case.candidates is not None and name not in view.case.candidates:
        return f"{quote(name)} is not a candidate"
    if not view.competes(name):
        return f"{quote(name)} has no card"
    score = view.breakdown(name).score
    ties = score == view.outcome.score > 0
    return f"{quote(name)} scores {score}" + (" too, but its card comes later" if ties else "")


def _wrong_ranking(case: Case, row: int, rows: int) -> Finding:
    """The finding for a wrong ranking: at the wrong row, or at the key if a row is missing."""
    path = ("candidate_scores",)
    return Finding(
        STALE["candidate_scores"],
        case.record,
        path,
        OfCase(_explain_ranking),
        _update_ranking,
        at=(*path, row) if row < rows else path,
        on_key=row >= rows,
    )


def _explain_ranking(view: ScoredView, _: Finding) -> Detail:
    rows, ranking = view.case.items("candidate_scores"), view.ranking()
    row = declarations.first_wrong_row(rows, ranking) or 0
    if row < len(rows):
        name, score = (
            describe(rows[row][key]) if key in rows[row] else f"no {key}"
            for key in ("strategy_id", "score")
        )
        message = f"Row {row + 1} of candidate_scores is {name} at {score}, but "
    else:
        message = f"candidate_scores has no row {row + 1}, but "
    if row < len(ranking):
        breakdown = view.breakdown(ranking[row][0])
        message += (
            f"rank {row + 1} is {quote(breakdown.strategy)} with {arithmetic.reason(breakdown)}."
        )
    else:
        message += f"the case has only {count(len(ranking), 'candidate')}."
    if ranking:
        message += f" The ranking is {listing([f'{quote(n)} {s}' for n, s in ranking], 5)}."
    return Detail(message, evidence_links(view.case, *(name for name, _ in ranking[row : row + 1])))


def _update_ranking(context: Context, finding: Finding) -> Fix:
    view = context.case_at(finding.record)
    assert isinstance(view, ScoredView)
    rows = declarations.rows_mended(view.ranking(), view.case.items("candidate_scores"))
    return Fix("Update candidate_scores", Safety.unsafe, Arrange(finding.path, rows))


@case_check
def label_only(view: CaseView) -> list[Finding]:
    """Reports a case that declares a selection and nothing to back it."""
    if not declarations.is_label_only(view.case):
        return []
    path = ("selected_strategy_id",)
    return [Finding(LABEL_ONLY, view.case.record, path, OfCase(_explain_label), _back_label)]


def _backing(view: ScoredView) -> dict[str, str | int]:
    backing = declarations.recomputed(view.outcome)
    del backing["selected_strategy_id"]
    return backing


def _explain_label(view: CaseView, _: Finding) -> Detail:
    message = (
        "selected_strategy_id is the only declared field, and a label alone is no evidence. "
        "Declare score, classifier and retrieval_bonus too"
    )
    if not isinstance(view, ScoredView):
        return Detail(message + ".")
    return Detail(
        f"{message}: they recompute to {listing(map(describe, _backing(view).values()))}.",
        evidence_links(view.case, view.outcome.strategy),
    )


def _back_label(context: Context, finding: Finding) -> Fix | None:
    view = context.case_at(finding.record)
    if not isinstance(view, ScoredView):
        return None
    return Fix("Add the recomputed evidence", Safety.unsafe, Assign((), _backing(view)))
