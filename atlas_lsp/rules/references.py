"""Ids that are used but not defined, and ids that are defined twice."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.atlas.files import (
    CARDS,
    FILE_KINDS,
    KIND_DEFINING,
    PROBLEMS,
    TAG_RULES,
    WITH_RECORDS,
)
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.case_view import CaseView
from atlas_lsp.engine.checks import case_check, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Fix, Link, OfCase, Rule, Safety
from atlas_lsp.engine.suggestions import change_to, with_suggestion
from atlas_lsp.evidence.leaks.policy import WITHHELD, is_secret
from atlas_lsp.text import faults
from atlas_lsp.text.display import quote
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path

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
UNKNOWN_REFERENCE = Rule(
    "ATLAS_UNKNOWN_REFERENCE",
    "A file uses an id that the atlas does not define, and no more specific rule applies.",
    why="Whatever the file says about that id is about nothing.",
    example="A record that names a case which was renamed or removed.",
    cure="Correct the id, or define it.",
    fix=Safety.unsafe,
)
DUPLICATE_ID = Rule(
    "ATLAS_DUPLICATE_ID",
    "An id is defined again.",
    why="The last definition counts, at the position of the first, which no reader would expect.",
    example='[{"problem_id": "gauss"}, {"problem_id": "gauss"}]',
    cure="Rename or remove one of the two.",
)


@case_check
def unknown_ids(view: CaseView) -> list[Finding]:
    """Reports a case's problem that does not exist, and its candidates that have no card."""
    record, found = view.case.record, []
    if view.lacks_problem:
        detail = OfCase(_explain_problem)
        found.append(Finding(UNKNOWN_PROBLEM, record, ("problem_id",), detail, _correct_problem))
    for index, _ in view.unknown_candidates():
        path, detail = ("candidate_strategy_ids", index), OfCase(_explain_candidate)
        found.append(Finding(UNKNOWN_ID, record, path, detail, _correct_candidate))
    return found


def _explain_problem(view: CaseView, _: Finding) -> Detail:
    name = view.case.problem_id or ""
    message = f"There is no problem {quote(name)} in {PROBLEMS.file}, so this case has no score."
    return with_suggestion(message, PROBLEMS, name, view.nearest_problem())


def _correct_problem(context: Context, finding: Finding) -> Fix | None:
    return change_to(context.case_at(finding.record).nearest_problem(), finding.path)


def _explain_candidate(view: CaseView, finding: Finding) -> Detail:
    index = int(finding.path[1])
    name = view.case.items("candidate_strategy_ids")[index]
    message = f"There is no card {quote(name)} in {CARDS.file}, so it is left out of the ranking."
    return with_suggestion(message, CARDS, name, view.nearest_card(index))


def _correct_candidate(context: Context, finding: Finding) -> Fix | None:
    near = context.case_at(finding.record).nearest_card(int(finding.path[1]))
    return change_to(near, finding.path)


@file_check(*(kind for kind in FILE_KINDS if kind.uses and not kind.has_own_use_checks))
def unknown_references(context: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports undefined ids at the places in a kind's `uses`, if it has no check of its own."""
    for record, path, category, name in _uses_in(table):
        if (home := KIND_DEFINING.get(category)) is None:
            continue  # No file defines such names, so any name is valid.
        defined = context.table(home)
        if name in defined.by_id or (home is CARDS and name == UNKNOWN):
            continue
        # An absent optional file defines nothing, except that without tag rules any tag is valid.
        defines_nothing = not (defined.file or home.required or home is TAG_RULES)
        if defined.knows_every_id or defines_nothing:
            near = defined.speller.nearest(name)
            message = f"There is no {home.noun} {quote(name)} in {home.file}."
            detail = with_suggestion(message, home, name, near)
            yield Finding(UNKNOWN_REFERENCE, record, path, detail, change_to(near, path))


def _uses_in(table: Table[Any]) -> Iterator[tuple[Record, Path, str, str]]:
    """Each name that a file uses and that may be shown: its record, path, category and text."""
    kind = table.kind
    holders = [(table.envelope, table.top_level)] if table.envelope else []
    holders += [(entry.record, entry.fields) for entry in table.entries]
    for record, fields in holders:
        own = record.pattern()
        for pattern, category in kind.uses.items():
            if pattern[: len(own)] == own:
                for path, name in kind.strings_at(fields, pattern[len(own) :]):
                    if name != WITHHELD and not is_secret(record, path):
                        yield record, path, category, name


@file_check(*WITH_RECORDS)
def duplicate_ids(_: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports each definition of an id after its first."""
    if table.document is None or not table.repeats_id:
        return
    if any(fault.cause == faults.CONFLICT for _, fault in table.document.faults()):
        return  # The two sides of a merge conflict define the same ids.
    kind = table.kind
    first: dict[str, Record] = {}
    for entry in table.entries:
        if entry.id and first.setdefault(entry.id, entry.record) is not entry.record:
            if entry.record.broken:
                continue
            message = (
                f"The {kind.noun} {quote(entry.id)} is already defined. "
                "The last definition counts, at the position of the first. Rename or remove one."
            )
            detail = Detail(message, [Link("First defined here", kind, first[entry.id])])
            yield Finding(DUPLICATE_ID, entry.record, (kind.id_key,), detail)
