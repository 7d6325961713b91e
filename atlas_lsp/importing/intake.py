"""Decides what becomes of each theorem of an import: which problem it is, or why it is none."""

from collections.abc import Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.evidence.seal.standing import sealed_problems, sealed_without_variables
from atlas_lsp.evidence.splits.held_out import HeldOut, is_held_out, newly_held_out, split_of
from atlas_lsp.importing.admission import Admission, Refused
from atlas_lsp.importing.ids import Assigned, unlinked_problems, with_new_ids
from atlas_lsp.importing.links.format import imports_in, link_of
from atlas_lsp.importing.links.pairing import lacks_only_variables
from atlas_lsp.importing.links.survey import Survey
from atlas_lsp.importing.statements import SourceTheorem
from atlas_lsp.importing.twins import standing, twins_among


class Intake(NamedTuple):
    """Each theorem's fate.

    Attributes:
        assigned: Those that are problems, new or old.
        merged: Those that came twice, each with the id of the one problem that stands for it.
        refused: Those that may not come in.
        newly_held: The splits that the atlas must hold out from now on.
        admission: What decided which may come in.
    """

    assigned: list[Assigned]
    merged: dict[SourceTheorem, str]
    refused: list[Refused]
    newly_held: list[str]
    admission: Admission


def take_in(
    context: Context,
    found: Survey,
    new: Sequence[SourceTheorem],
    linked: Sequence[Assigned] = (),
    pruned: Sequence[Problem] = (),
    *,
    sets_split: bool = False,
) -> Intake:
    """The fate of some `new` theorems, and of those that are `linked` to their problems already.

    The ids of the `pruned` problems are free. `sets_split` says that the user named the split, so
    that open problems leave the one that they have.
    """
    paired = [one for file in found.files.values() for one in (*file.same, *file.changed)]
    problem_of = {theorem: one for one, theorem in (*paired, *found.moved, *found.rehomed)}
    twins = twins_among(new, problem_of, context.held_out)
    distinct = [theorem for theorem in new if theorem not in twins]
    changed = {theorem for file in found.files.values() for _, theorem in file.changed}
    # A problem goes over to a twin with a better claim, as it would if both came in together.
    heirs = {
        old: Assigned(problem.id or "", theorem, problem, old not in changed)
        for theorem, old in twins.items()
        if (problem := problem_of.get(old))
        and standing(theorem, context.held_out) > standing(old, context.held_out)
    }
    for one in heirs.values():
        del twins[one.theorem]
    candidates = [one for one in linked if one.theorem not in heirs]
    candidates += [*heirs.values(), *_by_name(context, distinct)]
    # A sealed problem keeps its split, whatever its source says, unless the user names another.
    fixed = frozenset() if sets_split else sealed_problems(context)
    splits = (one.theorem.split for one in candidates if one.id not in fixed)
    newly_held = newly_held_out(context.problems, context.held_out, splits)
    held_out = context.held_out.union(newly_held)
    candidates = [
        one if one.id in fixed else _with_split(one, held_out, is_named=sets_split)
        for one in candidates
    ]
    admission = Admission(context, candidates, held_out, found.gone)
    refusals = list(map(admission.refusal, candidates))
    admitted = [one for one, refusal in zip(candidates, refusals, strict=True) if not refusal]
    known, freed = context.problems.by_id.keys(), {problem.id for problem in pruned}
    assigned = with_new_ids(admitted, known - freed if freed else known)
    ids = {one.theorem: one.id for one in assigned} if twins else {}
    ids |= {kept: problem_of[kept].id or "" for kept in twins.values() if kept in problem_of}
    merged = {theorem: ids[kept] for theorem, kept in twins.items() if kept in ids}
    return Intake(assigned, merged, list(filter(None, refusals)), newly_held, admission)


def _by_name(context: Context, theorems: Sequence[SourceTheorem]) -> list[Assigned]:
    """Pairs each theorem with the problem that has its name and no link, if there is one."""
    is_first, sealed = not imports_in(context.problems), sealed_without_variables(context)
    # An atlas with no import on record may lack the splits that its sources give now.
    assigned = unlinked_problems(
        theorems,
        _unlinked(context),
        lambda problem: is_first and not is_held_out(problem, context.held_out),
    )
    return [
        one._replace(has_same_statement=True)
        if one.existing and one.id in sealed and lacks_only_variables(one.existing, one.theorem)
        else one
        for one in assigned
    ]


@query
def _unlinked(context: Context) -> list[Problem]:
    links = context.each(PROBLEMS, link_of)
    return [one for one, link in zip(context.problems.entries, links, strict=True) if not link]


def _with_split(one: Assigned, held_out: HeldOut, *, is_named: bool) -> Assigned:
    """Moves an open problem to its theorem's split, if that is named, held out or its first."""
    problem, split = one.existing, one.theorem.split
    if problem is None or split in (None, split_of(problem)) or is_held_out(problem, held_out):
        return one
    moves = is_named or split in held_out or not split_of(problem)
    return one._replace(new_split=split) if moves else one
