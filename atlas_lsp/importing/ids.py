"""Decides which problem each theorem is: one that the atlas has, or a new one."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.table import Table
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.evidence.splits.held_out import split_of
from atlas_lsp.importing.statements import Found
from atlas_lsp.lean.statement import Statement

_NUMBER = re.compile(r"#[0-9]+$")


class Assigned(NamedTuple):
    """A theorem and its problem's id. `existing` is that problem, if the atlas has it already."""

    id: str
    theorem: Found
    existing: Problem | None
    has_same_statement: bool = False

    @property
    def gains_split(self) -> bool:
        """Whether its problem has no split so far, and the theorem has one."""
        return bool(self.existing and self.theorem.split and not split_of(self.existing))

    @property
    def is_unchanged(self) -> bool:
        """Whether the atlas has it just as it is."""
        return self.has_same_statement and not self.gains_split

    @property
    def split(self) -> str | None:
        """The split that its problem has after the import."""
        return (self.existing and split_of(self.existing)) or self.theorem.split


def name_of(problem_id: str) -> str:
    """An id less the `#2` that tells it from a namesake."""
    return _NUMBER.sub("", problem_id)


def existing_problems(theorems: Sequence[Found], problems: Table[Problem]) -> list[Assigned]:
    """Each theorem with the problem that it is or updates, or else with none and no id yet.

    No problem leaves its split, though one with none may gain one.
    """
    names = {theorem.name for theorem in theorems}
    # The problems that a theorem may be, under each thing that it can have in common with them.
    waiting: dict[tuple[object, ...], list[Problem]] = {}
    for problem_id, problem in reversed(problems.by_id.items()):
        if (name := problem_id if problem_id in names else name_of(problem_id)) in names:
            statement, split = parse_statement(problem), split_of(problem)
            coded = statement.coded if isinstance(statement, Statement) else ""
            for key in (name, coded, split), (name, coded, ...), (name, ..., split):
                waiting.setdefault(key, []).append(problem)
    assigned = [Assigned("", theorem, None) for theorem in theorems]
    taken: set[str | None] = set()
    for step in range(3) if waiting else ():
        for place, (name, statement, split, *_) in enumerate(theorems):
            keys = [
                (name, statement.coded, split),
                (name, statement.coded, None if split else ...),
                (name, ..., split),
            ]
            candidates = [] if assigned[place].existing else waiting.get(keys[step])
            while candidates and (problem := candidates.pop()):
                if problem.id not in taken:
                    taken.add(problem.id)
                    assigned[place] = Assigned(problem.id or "", theorems[place], problem, step < 2)
                    break
    return assigned


def with_new_ids(assigned: Sequence[Assigned], problems: Table[Problem]) -> list[Assigned]:
    """Gives each new theorem its name as its id, or if that is taken `name#2` and so on."""
    names, taken = {one.theorem.name for one in assigned}, set(problems.by_id)
    numbering: dict[str, Iterator[int]] = {}

    def named(one: Assigned) -> Assigned:
        name = wanted = one.theorem.name
        while name in taken or (name != wanted and name in names):
            name = f"{wanted}#{next(numbering.setdefault(wanted, count(2)))}"
        taken.add(name)
        return Assigned(name, one.theorem, None)

    return [one if one.existing else named(one) for one in assigned]
