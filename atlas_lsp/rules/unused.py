"""Advice on cards and problems that no case uses."""

from collections.abc import Iterator

from atlas_lsp.atlas.files import CASES
from atlas_lsp.engine.checks import atlas_check
from atlas_lsp.engine.columns import problem_ids, problems_named
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule, Severity
from atlas_lsp.engine.queries import query
from atlas_lsp.text.display import quote

UNUSED = Rule(
    "ATLAS_UNUSED",
    "No case lists a strategy, or uses a problem.",
    why="Nothing tests it.",
    example="A problem that was added without a case.",
    cure="Add a case, or remove the record.",
    severity=Severity.hint,
)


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


@atlas_check
def unused_strategies(context: Context) -> Iterator[Finding]:
    """Reports the cards that compete in no case."""
    unlisted = unlisted_cards(context)
    for card in context.cards.entries:
        if card.id in unlisted and card.readable:
            message = f"No case lists the strategy {quote(card.id)} as a candidate."
            yield Finding(UNUSED, card.record, (), message)


@query
def _unnamed(context: Context) -> tuple[object, set[str | None]]:
    """The ids that no case named when the cases could last be read, after what they came from.

    Mending a half-typed case mostly brings back the same ids, and saves a tenth of that edit.
    """
    known: tuple[object, set[str | None]] = context._previous or (None, set())
    ids, named = columns = problem_ids(context), problems_named(context)
    if not context.all_readable(CASES) or columns == known[0]:
        return known
    return columns, set(ids).difference(named)


@atlas_check
def unused_problems(context: Context) -> Iterator[Finding]:
    """Reports the problems that no case names."""
    if (unused := _unnamed(context)[1]) and context.all_readable(CASES):
        for problem in context.problems.entries:
            if problem.id in unused and problem.readable:
                message = f"No case uses the problem {quote(problem.id)}."
                yield Finding(UNUSED, problem.record, (), message)
