"""What a case declares and expects, set against what was recomputed."""

from typing import Any

from atlas_lsp.atlas.entries import DECLARED_FIELDS, Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.text.edits import Kept
from atlas_lsp.text.values import whole_number

Ranking = list[tuple[str, int]]


def recomputed(outcome: Outcome) -> dict[str, str | int]:
    """The right value of each declared field but the ranking."""
    return {
        "selected_strategy_id": outcome.strategy,
        "score": outcome.score,
        "classifier": outcome.classifier,
        "retrieval_bonus": outcome.bonus,
    }


def agrees(written: Any, right: str | int) -> bool:
    """Whether a declared value is the recomputed one. A number may be spelt `14.0` or `"14"`."""
    return (written if type(right) is str else whole_number(written)) == right


def first_wrong_row(rows: list[dict[str, Any]], ranking: Ranking) -> int | None:
    """The first place at which `candidate_scores` departs from the ranking."""
    written = [(row.get("strategy_id"), whole_number(row.get("score"))) for row in rows]
    if written == ranking:
        return None
    differing = (
        i for i, (one, other) in enumerate(zip(written, ranking, strict=False)) if one != other
    )
    return next(differing, min(len(rows), len(ranking)))


def ranking_rows(ranking: Ranking) -> list[dict[str, Any]]:
    """A ranking, as the rows of `candidate_scores`."""
    return [{"strategy_id": name, "score": score} for name, score in ranking]


def rows_mended(ranking: Ranking, written: list[dict[str, Any]]) -> list[Kept | dict[str, Any]]:
    """The correct rows of `candidate_scores`. A row that the author wrote keeps its layout."""
    places: dict[object, list[int]] = {}
    for place, row in reversed(list(enumerate(written))):
        places.setdefault(row.get("strategy_id"), []).append(place)
    rows: list[Kept | dict[str, Any]] = []
    for row in ranking_rows(ranking):
        if own := places.get(row["strategy_id"]):
            place, score = own.pop(), row["score"]
            is_right = agrees(written[place].get("score"), score)
            rows.append(Kept(place, {} if is_right else {"score": score}))
        else:
            rows.append(row)
    return rows


def is_label_only(case: Case) -> bool:
    """Whether a case declares its selection, and none of the figures that would back it."""
    if "score" in case.fields or case.fields.get("selected_strategy_id") is None:
        return False
    # A field of the wrong type has its own finding, and still counts as written.
    return not any(field in case.record.value for field in DECLARED_FIELDS[1:])


def unmet_expectations(case: Case, outcome: Outcome) -> dict[str, str | int]:
    """Each expected field that differs, with the result that it should be."""
    fields = case.fields
    unmet: dict[str, str | int] = {}
    if (expected := fields.get("expected_strategy_id")) and expected != outcome.strategy:
        unmet["expected_strategy_id"] = outcome.strategy
    if (expected := fields.get("expected_classifier")) and expected != outcome.classifier:
        unmet["expected_classifier"] = outcome.classifier
    expected = fields.get("expected_score")
    if expected is not None and whole_number(expected) != outcome.score:
        unmet["expected_score"] = outcome.score
    return unmet
