"""Finds the cases of a problem, and makes the fix that removes the problem with them."""

from atlas_lsp.atlas.entries import Case, Problem, problem_of
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Fix, Safety
from atlas_lsp.engine.queries import query
from atlas_lsp.text.display import count
from atlas_lsp.text.removing import Removal


@query
def can_change_records(context: Context) -> bool:
    """Whether the files of problems and cases are sound enough to gain or lose whole records."""
    documents = context.problems.document, context.cases.document
    is_sound = all(one and one.has_list and not one.faults() for one in documents)
    return is_sound and not context.problems.repeats_id


def cases_of(context: Context, problem: Problem) -> list[Case]:
    """The cases of a problem."""
    cases = context.cases
    return [cases.entries[place] for place in cases.places_of(problem_of, [problem.id])]


def removal_of(context: Context, problem: Problem) -> Fix | None:
    """The fix that removes a problem and its cases, if that can be done safely just now."""
    if not can_change_records(context):
        return None
    own = [case.record for case in cases_of(context, problem)]
    title = f"Remove this problem and its {count(len(own), 'case')}"
    return Fix(title, Safety.unsafe, Removal((problem.record, *own)))
