"""Advice on cards and problems that no case uses."""

from collections.abc import Iterator

from atlas_lsp.atlas.files import CASES
from atlas_lsp.engine.checks import unrestricted_check
from atlas_lsp.engine.columns import problem_ids, problems_named, unlisted_cards
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule, Severity
from atlas_lsp.engine.queries import query
from atlas_lsp.text.display import quote

UNUSED = Rule(
    "ATLAS_UNUSED",
    "A card is a candidate in no case, or a problem is used by no case.",
    why="No case tests that card or problem, so a mistake in it goes unnoticed.",
    example="A problem that was added without a case.",
    cure="Add a case, or remove the record.",
    severity=Severity.hint,
)


@unrestricted_check
def unused_strategies(context: Context) -> Iterator[Finding]:
    """Reports the cards that compete in no case."""
    unlisted = unlisted_cards(context)
    for card in context.cards.entries:
        if card.id in unlisted and card.readable:
            message = f"No case lists the strategy {quote(card.id)} as a candidate."
            yield Finding(UNUSED, card.record, (), message)


@query
def _unnamed(context: Context) -> frozenset[str | None]:
    """The ids of the problems that no case names."""
    return frozenset(problem_ids(context)).difference(problems_named(context))


@unrestricted_check
def unused_problems(context: Context) -> Iterator[Finding]:
    """Reports the problems that no case names."""
    if context.all_readable(CASES) and (unused := _unnamed(context)):
        for problem in context.problems.entries:
            if problem.id in unused and problem.readable:
                message = f"No case uses the problem {quote(problem.id)}."
                yield Finding(UNUSED, problem.record, (), message)
