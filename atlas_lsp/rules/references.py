"""Ids that lead nowhere, or to two places."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from atlas_lsp.atlas.files import CARDS, TABLES
from atlas_lsp.atlas.model import Atlas, Table
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.rules.base import (
    Cases,
    Detail,
    Finding,
    Fix,
    Link,
    Rule,
    Safety,
    on_atlas,
    on_cases,
)
from atlas_lsp.source import faults
from atlas_lsp.source.display import quote
from atlas_lsp.source.edits import Replace
from atlas_lsp.source.record import Layout, Record
from atlas_lsp.source.tree import Path

UNKNOWN_ID = Rule(
    "MATH_STRATEGY_UNKNOWN_ID",
    "A candidate has no card.",
    why="The candidate is left out of the ranking, so the selection may not be the one intended.",
    example='{"candidate_strategy_ids": ["inductoin"]}',
    cure="Correct the id, or write the card.",
    fix=Safety.unsafe,
)
UNKNOWN_PROBLEM = Rule(
    "ATLAS_UNKNOWN_PROBLEM",
    "A case's problem does not exist.",
    why="Without the problem's tags there is nothing to score.",
    example='{"case_id": "first", "problem_id": "sum_of_ods"}',
    cure="Correct the id, or write the problem.",
    fix=Safety.unsafe,
)
DUPLICATE_ID = Rule(
    "ATLAS_DUPLICATE_ID",
    "An id is defined again.",
    why="The last definition counts, at the position of the first, which no reader would expect.",
    example='[{"problem_id": "gauss"}, {"problem_id": "gauss"}]',
    cure="Rename or remove one of the two.",
)


def unresolved(message: str, table: Table[Any], name: str, path: Path) -> Detail:
    """`message`, with the id that was probably meant."""
    near = table.speller.nearest(name)
    if near is None or table.document is None:
        return Detail(message)
    return Detail(
        f"{message} Did you mean {quote(near)}?",
        [Link("The nearest id", table.document.layout, near)],
        Fix(f"Change to {quote(near)}", Safety.unsafe, Replace(path, near)),
    )


@on_cases
def unknown_problems(atlas: Atlas, cases: Cases) -> Iterator[Finding]:
    if len(cases.scored) < len(cases.every) and atlas.problems.knows_every_id:
        for case in cases.every:
            if case.problem_id and case.problem_id not in atlas.problems.by_id:
                explain = partial(_explain_problem, case.problem_id)
                yield Finding(UNKNOWN_PROBLEM, case.record, ("problem_id",), explain)


def _explain_problem(name: str, atlas: Atlas, finding: Finding) -> Detail:
    message = f"There is no problem {quote(name)} in problem_features.json, so no score."
    return unresolved(message, atlas.problems, name, finding.path)


@on_cases
def unknown_candidates(atlas: Atlas, cases: Cases) -> Iterator[Finding]:
    if not atlas.cards.knows_every_id:
        return
    known = {UNKNOWN, *atlas.cards.by_id}
    for case in cases.every:
        if case.candidates and not known.issuperset(case.candidates):
            for index, name in enumerate(case.candidates):
                if name not in known:
                    path = ("candidate_strategy_ids", index)
                    yield Finding(UNKNOWN_ID, case.record, path, partial(_explain_candidate, name))


def _explain_candidate(name: str, atlas: Atlas, finding: Finding) -> Detail:
    message = f"There is no card {quote(name)} in {CARDS.file}, so it is left out of the ranking."
    return unresolved(message, atlas.cards, name, finding.path)


def _duplicate_ids(layout: Layout, atlas: Atlas) -> Iterator[Finding]:
    table = atlas.table(layout)
    if table.document is None or not table.repeats_id:
        return
    if any(fault.cause == faults.CONFLICT for _, fault in table.document.faults()):
        return  # The two sides of a merge conflict define the same ids.
    first: dict[str, Record] = {}
    for entry in table.entries:
        if entry.id and first.setdefault(entry.id, entry.record) is not entry.record:
            if entry.record.broken:
                continue
            message = (
                f"The {layout.noun} {quote(entry.id)} is already defined. "
                "The last definition counts, at the position of the first."
            )
            detail = Detail(message, [Link("First defined here", layout, first[entry.id])])
            yield Finding(DUPLICATE_ID, entry.record, (layout.id_key,), detail)


for _layout in TABLES:
    on_atlas(_layout)(partial(_duplicate_ids, _layout))
