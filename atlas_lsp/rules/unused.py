"""Advice on cards and problems that no case uses."""

from collections.abc import Iterator
from operator import attrgetter

from atlas_lsp.atlas.files import CASES, PROBLEMS
from atlas_lsp.engine.checks import atlas_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule, Severity

_ID, _PROBLEM_ID = attrgetter("id"), attrgetter("problem_id")

UNUSED = Rule(
    "ATLAS_UNUSED",
    "No case lists a strategy, or uses a problem.",
    why="Nothing tests it.",
    example="A problem that was added without a case.",
    cure="Add a case, or remove the record.",
    severity=Severity.hint,
)


@atlas_check
def unused_strategies(context: Context) -> Iterator[Finding]:
    """Reports the cards that compete in no case."""
    cases = context.cases
    if not cases.all_readable:
        return
    unlisted = set(context.scorer.ids)
    for case in cases.entries:
        if case.candidates is None or not unlisted:
            return
        unlisted.difference_update(case.candidates)
    for card in context.cards.entries:
        if card.id in unlisted and card.readable:
            yield Finding(UNUSED, card.record, (), "No case lists this strategy as a candidate.")


@atlas_check
def unused_problems(context: Context) -> Iterator[Finding]:
    """Reports the problems that no case names."""
    named, ids = context.each(CASES, _PROBLEM_ID), context.each(PROBLEMS, _ID)
    if context.all_readable(CASES) and (unused := set(ids).difference(named)):
        for problem in context.problems.entries:
            if problem.id in unused and problem.readable:
                yield Finding(UNUSED, problem.record, (), "No case uses this problem.")
