"""Open problems that are the same theorem as a held-out one."""

from collections.abc import Iterator

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.engine.checks import unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Fix, Link, Rule, Safety, Stage
from atlas_lsp.engine.removal import removal_of
from atlas_lsp.evidence.seal.standing import sealed_problems
from atlas_lsp.evidence.splits.held_out import is_held_out
from atlas_lsp.text.display import quote

SPLIT_OVERLAP = Rule(
    "ATLAS_SPLIT_OVERLAP",
    "An open problem has the same statement as a held-out one.",
    why="Tuning on the open one is tuning on the held-out one. Ids, layout, the names and grouping "
    "of binders, and brackets that change nothing make no difference.",
    example='"(a b : ℕ) : a + b = b + a" in valid, and "(x : ℕ) (y : ℕ) : x + y = y + x" in test',
    cure="Remove the open problem and its cases. If you have tuned on it, remove the other.",
    fix=Safety.unsafe,
    stage=Stage.removals,
)


@unrestricted_check
def overlapping_splits(context: Context) -> Iterator[Finding]:
    """Reports each open problem that has a held-out twin."""
    held_out = context.held_out
    if not (held_out and any(context.each(PROBLEMS, _has_statement))):
        return
    # An atlas with no statements never loads the Lean reader.
    from atlas_lsp.atlas.tagging import parse_statement
    from atlas_lsp.lean.not_lean import why_not_lean
    from atlas_lsp.lean.sameness import Twins
    from atlas_lsp.lean.statement import Statement

    columns = context.each(PROBLEMS, parse_statement), context.each(PROBLEMS, is_held_out, held_out)
    stated = [
        (problem, statement, is_held)
        for problem, statement, is_held in zip(context.problems.entries, *columns, strict=True)
        if isinstance(statement, Statement) and problem.readable
    ]
    twins = Twins((problem.id or "", statement) for problem, statement, held in stated if held)
    for problem, statement, is_held in stated:
        twin = None if is_held else twins.name_for(statement)
        if twin and not why_not_lean(statement.text):
            message = (
                f"Problem {quote(problem.id or '')} has the same statement as the held-out "
                f"{quote(twin)}, so tuning on one tunes on both. Remove this one."
            )
            detail = Detail(message, [Link("The held-out problem", PROBLEMS, twin)])
            yield Finding(SPLIT_OVERLAP, problem.record, ("formal_statement",), detail, _remove)


def _has_statement(problem: Problem) -> bool:
    return "formal_statement" in problem.fields


def _remove(context: Context, finding: Finding) -> Fix | None:
    problem = context.problems.entry_of(finding.record)
    assert problem
    return None if problem.id in sealed_problems(context) else removal_of(context, problem)
