"""The fixes that bring an atlas up to its sources. Each writes what an import would."""

import os

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import CASES, PROBLEMS
from atlas_lsp.atlas.vocabulary import Vocabulary
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, InRecord, Part, Safety
from atlas_lsp.engine.queries import query
from atlas_lsp.engine.removal import can_change_records, removal_of
from atlas_lsp.evidence.splits.held_out import is_in_doubt
from atlas_lsp.importing.ids import Assigned
from atlas_lsp.importing.intake import Intake, take_in
from atlas_lsp.importing.links.files import Imports, reach
from atlas_lsp.importing.links.format import IMPORTS_KEY, LINK_KEY
from atlas_lsp.importing.links.survey import survey
from atlas_lsp.importing.records import holding_out, new_cases, new_link, new_members, new_problem
from atlas_lsp.importing.statements import SourceTheorem, Unread
from atlas_lsp.text.appending import NewRecord
from atlas_lsp.text.display import quote
from atlas_lsp.text.edits import Append, Assign
from atlas_lsp.text.values import Json


def atlas_name(context: Context) -> str:
    """Names the atlas in what is shown in a source, which several atlases may share."""
    return f"the atlas {quote(os.path.basename(context.folder or ''))}"


@query
def intake_of(context: Context, imports: Imports) -> Intake:
    """What an import would make of the theorems that have no link."""
    found = survey(context, imports)
    return take_in(context, found, found.new)


def take_statement(problem: Problem, theorem: SourceTheorem, context: Context, _: Finding) -> Fix:
    """Gives a problem its theorem's statement, and the tags and terms that follow from it."""
    members = new_members(Assigned("", theorem, problem), _vocabulary(context))
    change = InRecord(problem.record, Assign((), members))
    return Fix("Take the statement from its source", Safety.unsafe, change)


def mend_link(problem: Problem, theorem: SourceTheorem) -> Fix:
    """Points a problem's link at a theorem, and changes nothing else."""
    link = new_link(Assigned("", theorem, problem))[LINK_KEY]
    return Fix("Mend the link", Safety.safe, InRecord(problem.record, Assign((LINK_KEY,), link)))


def hold_out(problem: Problem, split: str, context: Context, _: Finding) -> Fix:
    """Puts an open problem into the held-out split that its source gives it."""
    parts: list[Part] = [InRecord(problem.record, Assign((), {"split": split}))]
    if split not in context.held_out and context.problems.envelope:
        parts.append(InRecord(context.problems.envelope, holding_out(context.problems, [split])))
    return Fix(f"Put it into the split {quote(split)}", Safety.unsafe, parts)


def remove_problem(context: Context, finding: Finding) -> Fix | None:
    """Removes a finding's problem and its cases."""
    problem = context.problems.entry_of(finding.record)
    return removal_of(context, problem) if problem else None


def import_theorem(
    imports: Imports, one: Assigned, context: Context, finding: Finding
) -> Fix | None:
    """Gives a theorem its problem and a case. Its alternative excludes the theorem."""
    problems, vocabulary = context.problems, _vocabulary(context)
    if not (can_change_records(context) and problems.envelope) or is_in_doubt(context.held_out):
        return None
    parts: list[Part] = [
        InRecord(one.existing.record, Assign((), new_members(one, vocabulary)))
        if one.existing
        else NewRecord(PROBLEMS.file, new_problem(one, vocabulary))
    ]
    if case := _new_cases(context, imports).get(one.id):
        parts.append(NewRecord(CASES.file, case))
    if one.split in (newly_held := intake_of(context, imports).newly_held):
        parts.append(InRecord(problems.envelope, holding_out(problems, newly_held)))
    title = f"Import {quote(one.theorem.name)} into {atlas_name(context)}"
    return Fix(title, Safety.unsafe, parts, exclude(imports, one.theorem, context, finding))


@query
def _new_cases(context: Context, imports: Imports) -> dict[str, Json]:
    return new_cases(
        context.cases.entries, (one.id for one in intake_of(context, imports).assigned)
    )


def exclude(
    imports: Imports, theorem: SourceTheorem | Unread, context: Context, _: Finding
) -> Fix | None:
    """Names a theorem under `exclude`, in the nearest import that holds it."""
    holding = reach(context, imports).files[theorem.origin.link or ""].imports
    envelope = context.problems.envelope
    if not (holding and envelope) or holding[0].place is None:
        return None
    path = IMPORTS_KEY, holding[0].place
    change = (
        Append((*path, "exclude"), [theorem.name])
        if holding[0].exclude
        else Assign(path, {"exclude": [theorem.name]})
    )
    title = f"Exclude {quote(theorem.name or '')} from {atlas_name(context)}"
    return Fix(title, Safety.manual, InRecord(envelope, change))


def _vocabulary(context: Context) -> Vocabulary | None:
    return context.tagging.vocabulary if context.tagging else None
