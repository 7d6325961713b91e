"""Decides which problem each theorem is: one that the atlas has, or a new one."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.evidence.splits.held_out import split_of
from atlas_lsp.importing.links.format import SourceLink, link_of
from atlas_lsp.importing.links.pairing import statement_key
from atlas_lsp.importing.statements import SourceTheorem
from atlas_lsp.lean.statement import tokens_of

_NUMBER = re.compile(r"#[0-9]+$")


class Assigned(NamedTuple):
    """A theorem and its problem's id. `existing` is that problem, if the atlas has it already.

    `new_split` is the split that an existing problem is to be put in, if that is another.
    """

    id: str
    theorem: SourceTheorem
    existing: Problem | None
    has_same_statement: bool = False
    new_split: str | None = None

    @property
    def is_unchanged(self) -> bool:
        """Whether the atlas has its statement and its split just as they are."""
        return self.has_same_statement and not self.new_split

    @property
    def split(self) -> str | None:
        """The split that its problem has after the import."""
        if self.existing is None:
            return self.theorem.split
        return self.new_split or split_of(self.existing)

    @property
    def new_link(self) -> SourceLink | None:
        """The link that its problem is to be given, unless it has that one or gets none."""
        path = self.theorem.origin.link
        link = SourceLink(path, self.theorem.name) if path else None
        return None if self.existing and link_of(self.existing) == link else link


def name_of(problem_id: str) -> str:
    """An id less the `#2` that tells it from a namesake."""
    return _NUMBER.sub("", problem_id)


def unlinked_problems(
    theorems: Sequence[SourceTheorem],
    unlinked: Sequence[Problem],
    is_lenient: Callable[[Problem], bool],
) -> list[Assigned]:
    """Pairs each theorem with an unlinked problem of its name. One that gets none has the id "".

    Among namesakes the statement decides, and then the split. A problem that differs in both is
    taken only if it `is_lenient`, and either it or the theorem has no split.
    """
    names = {theorem.name for theorem in theorems}
    # Each problem is filed under all that a theorem can share with it. `...` stands for any value.
    waiting: dict[tuple[object, ...], list[Problem]] = {}
    for problem in reversed(unlinked):
        name = problem.id if problem.id in names else name_of(problem.id or "")
        if name in names:
            tokens, split = statement_key(problem), split_of(problem)
            for key in (name, tokens, split), (name, tokens, ...), (name, ..., split):
                waiting.setdefault(key, []).append(problem)
            if is_lenient(problem):
                waiting.setdefault((name, bool(split)), []).append(problem)
    assigned = [Assigned("", theorem, None) for theorem in theorems]
    taken: set[str | None] = set()
    for step in range(4) if waiting else ():
        for place, theorem in enumerate(theorems):
            name, tokens, split = theorem.name, tokens_of(theorem.statement), theorem.split
            keys = [
                (name, tokens, split),
                (name, tokens, None if split else ...),
                (name, ..., split),
                (name, not split),
            ]
            candidates = [] if assigned[place].existing else waiting.get(keys[step])
            while candidates and (problem := candidates.pop()):
                if problem.id not in taken:
                    taken.add(problem.id)
                    assigned[place] = Assigned(problem.id or "", theorem, problem, step < 2)
                    break
    return assigned


def with_new_ids(assigned: Sequence[Assigned], known: Container[str]) -> list[Assigned]:
    """Gives an id to each theorem that is new."""
    names = [one.theorem.name for one in assigned if not one.existing]
    fresh = unused_ids(names, known)
    return [one if one.existing else Assigned(next(fresh), one.theorem, None) for one in assigned]


def unused_ids(names: Sequence[str], known: Container[str]) -> Iterator[str]:
    """An id for each name: the name itself, or if that is taken, `name#2` and so on."""
    reserved, taken = set(names), set()
    numbering: dict[str, Iterator[int]] = {}
    for wanted in names:
        name = wanted
        while name in known or name in taken or (name != wanted and name in reserved):
            name = f"{wanted}#{next(numbering.setdefault(wanted, count(2)))}"
        taken.add(name)
        yield name
