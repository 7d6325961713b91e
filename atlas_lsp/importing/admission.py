"""Keeps an import from changing a sealed problem, and from opening a held-out one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.evidence.seal.standing import sealed_problems
from atlas_lsp.evidence.splits.held_out import HeldOut, is_held_out
from atlas_lsp.importing.ids import Assigned, name_of
from atlas_lsp.importing.links.format import LINK_KEY
from atlas_lsp.lean.sameness import Twins
from atlas_lsp.lean.statement import Statement
from atlas_lsp.text.display import quote


class Refused(NamedTuple):
    """A theorem that may not come in. It `is_twin` if a held-out problem has its statement."""

    assigned: Assigned
    cause: str
    is_twin: bool = False


class Admission:
    """Judges the theorems of one import. `held_out` are the held-out splits once it is done."""

    def __init__(
        self,
        context: Context,
        assigned: Sequence[Assigned],
        held_out: HeldOut,
        gone: Sequence[Problem],
    ) -> None:
        self._gone = {
            one.fields[LINK_KEY]["name"]: one.id or "" for one in gone if is_held_out(one, held_out)
        }
        self._context = context
        self._assigned = assigned
        self._held_out = held_out
        self._sealed = sealed_problems(context)
        self._coming = [one for one in assigned if not one.is_unchanged and one.split in held_out]
        self._twins = Twins(
            (one.id or one.theorem.name, one.theorem.statement) for one in self._coming
        )
        self._names = {name_of(one.id or one.theorem.name) for one in self._coming}

    def refusal(self, one: Assigned) -> Refused | None:
        """Why a theorem may not come in, or None if it may."""
        if one.is_unchanged:
            return None
        if one.id in self._sealed:
            what = "split" if one.has_same_statement else "statement"
            return Refused(one, f"its {what} has changed, but it is sealed: put the old one back")
        if one.split in self._held_out or not self._held_out:
            return None
        theorem = one.theorem
        stored, names = _held_out_problems(self._context, self._held_out)
        if twin := stored.name_for(theorem.statement) or self._twins.name_for(theorem.statement):
            why = f"its statement is that of the held-out {quote(twin)}, so it is left out"
            return Refused(one, why, is_twin=True)
        if not one.existing and (problem := self._gone.get(theorem.name)):
            why = f"it may be the held-out {quote(problem)}, whose theorem is gone"
            return Refused(one, f"{why}: correct that problem's {LINK_KEY}, or delete it by hand")
        is_namesake = theorem.name in names or theorem.name in self._names
        if is_namesake and not (one.existing or theorem.split):
            why = "it has the name of a held-out problem, and no split of its own"
            return Refused(one, f"{why}: give its split with --split")
        return None

    def stored_twins(self) -> list[str]:
        """The atlas's open problems that have the statement of a held-out theorem coming in."""
        if not self._coming:
            return []
        moved = {one.id for one in self._assigned if not one.is_unchanged}
        stored = _stored(self._context, self._held_out, held=False)
        return [name for name, one in stored if name not in moved and self._twins.name_for(one)]


@query
def _held_out_problems(context: Context, splits: HeldOut) -> tuple[Twins, set[str]]:
    """The statements and the names of the atlas's held-out problems."""
    problems = context.problems.by_id.items()
    names = {name_of(name) for name, problem in problems if is_held_out(problem, splits)}
    return Twins(_stored(context, splits, held=True)), names


def _stored(context: Context, splits: HeldOut, *, held: bool) -> Iterator[tuple[str, Statement]]:
    statements = context.each(PROBLEMS, parse_statement)
    for problem, statement in zip(context.problems.entries, statements, strict=True):
        if isinstance(statement, Statement) and is_held_out(problem, splits) == held:
            yield problem.id or "", statement
