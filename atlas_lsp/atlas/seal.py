"""The seal as it is stored: what it fixes of each case and card, and its digest.

A published digest must stay right for ever, so what is digested here can never change within one
`VERSION`.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from atlas_lsp.atlas.entries import Card, Case, Problem
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.atlas.splits import split_of
from atlas_lsp.source.file import File
from atlas_lsp.source.values import Json

VERSION = 1
# For each part of a card that a prover acts on, its digest's key and its value where it is absent.
CARD_PARTS: dict[str, tuple[str, Any]] = {
    "lean_tactic_affordances": ("tactics_digest", []),
    "proof_plan_template": ("plan_digest", ""),
}


def _digest(value: Any) -> str:
    return File(json.dumps(value, sort_keys=True, separators=(",", ":"))).sha256


def statement_digest(problem: Problem) -> str | None:
    """The digest of a problem's statement, whatever its spacing. None if it has no statement."""
    written = problem.fields.get("formal_statement")
    if written is None:
        return None
    return _digest(" ".join(written.split()) if isinstance(written, str) else written)


def card_row(card: Card) -> Json:
    """What a seal fixes of a card that wins."""
    parts = CARD_PARTS.items()
    digests = {key: _digest(card.fields.get(field, absent)) for field, (key, absent) in parts}
    return {"strategy_id": card.id, **digests}


def case_row(case: Case, problem: Problem, outcome: Outcome) -> Json:
    """What a seal fixes of a case."""
    return {
        "case_id": case.id,
        "problem_id": problem.id,
        "split": split_of(problem),
        "selected_strategy_id": outcome.strategy,
        "score": outcome.score,
        "statement_digest": statement_digest(problem),
    }


def digest_of(seal: Json) -> str:
    """The digest of all that a seal holds but that digest, whatever the order of its rows."""
    rows = {
        "cards": sorted(seal["cards"], key=lambda row: row["strategy_id"]),
        "cases": sorted(seal["cases"], key=lambda row: row["case_id"]),
    }
    return _digest({key: value for key, value in seal.items() if key != "digest"} | rows)


def new_seal(atlas: Atlas, cases: Iterable[tuple[Case, Outcome]], earlier: Sequence[str]) -> Json:
    """The seal of some cases. `earlier` are the digests of the seals before it, oldest first."""
    problems = atlas.problems.by_id
    rows = [case_row(case, problems[case.problem_id or ""], outcome) for case, outcome in cases]
    winners = {row["selected_strategy_id"] for row in rows if row["score"]}
    seal = {
        "version": VERSION,
        "digest": "",
        "earlier_digests": list(earlier),
        "cards": [card_row(atlas.cards.by_id[name]) for name in sorted(winners)],
        "cases": sorted(rows, key=lambda row: row["case_id"]),
    }
    return seal | {"digest": digest_of(seal)}
