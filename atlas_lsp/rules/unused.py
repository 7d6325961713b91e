"""Advice on cards and problems that no case uses."""

from collections.abc import Iterator

from atlas_lsp.engine.checks import atlas_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule, Severity
from atlas_lsp.engine.queries import query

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
    if (used := _problems_used(context)) is not None:
        for problem in [one for one in context.problems.entries if one.id not in used]:
            if problem.readable:
                yield Finding(UNUSED, problem.record, (), "No case uses this problem.")


@query
def _problems_used(context: Context) -> frozenset[str | None] | None:
    """The ids that the cases name. None if some case cannot be read."""
    cases = context.cases
    return frozenset([case.problem_id for case in cases.entries]) if cases.all_readable else None
