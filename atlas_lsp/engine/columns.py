"""Queries for one field of every entry.

A check that reads only these fields is not rerun when another field changes.
"""

from operator import attrgetter

from atlas_lsp.atlas.files import CASES, PROBLEMS
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query

_ID, _TAGS, _PROBLEM_ID = attrgetter("id"), attrgetter("tags"), attrgetter("problem_id")


def problem_ids(context: Context) -> tuple[str | None, ...]:
    """Each problem's id."""
    return context.each(PROBLEMS, _ID)


def problem_tags(context: Context) -> tuple[frozenset[str] | None, ...]:
    """Each problem's tags."""
    return context.each(PROBLEMS, _TAGS)


def problems_named(context: Context) -> tuple[str | None, ...]:
    """The id of each case's problem."""
    return context.each(CASES, _PROBLEM_ID)


@query
def unlisted_cards(context: Context) -> frozenset[str]:
    """The cards that are certain to compete in no case."""
    cases, unlisted = context.cases, set(context.scorer.ids)
    if not cases.all_readable:
        return frozenset()
    for case in cases.entries:
        if case.candidates is None or not unlisted:
            return frozenset()
        unlisted.difference_update(case.candidates)
    return frozenset(unlisted)
