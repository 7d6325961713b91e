"""Decides which problem each theorem is: one that the atlas has, or a new one."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.splits import split_of
from atlas_lsp.atlas.table import Table
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.importing.sources import Found
from atlas_lsp.lean.statement import Statement

_NUMBER = re.compile(r"#[0-9]+$")


class Assigned(NamedTuple):
    """A theorem and its problem's id. `existing` is that problem, if the atlas has it already."""

    id: str
    theorem: Found
    existing: Problem | None
    is_unchanged: bool = False


def assign_ids(theorems: Iterable[Found], problems: Table[Problem]) -> list[Assigned]:
    """Gives each distinct theorem its id, and keeps their order. No problem changes its split."""
    distinct: dict[tuple[str, str], Found] = {}
    for theorem in theorems:
        first = distinct.setdefault(key := (theorem.name, theorem.statement.coded), theorem)
        if theorem.split == "test" != first.split:  # What is a test anywhere is one everywhere.
            distinct[key] = first._replace(split="test")
    names = {name for name, _ in distinct}
    families: dict[str, list[Problem]] = {}  # For a name, the problems `name`, `name#2` and so on.
    for name, problem in problems.by_id.items():
        families.setdefault(name if name in names else _NUMBER.sub("", name), []).append(problem)

    assigned = _recognised(distinct, families)
    waiting: dict[tuple[str, str | None], list[Problem]] = {}
    kept = {one.id for one in assigned.values()}
    for name, family in families.items():
        for problem in reversed(family):
            if problem.id not in kept:
                waiting.setdefault((name, split_of(problem)), []).append(problem)
    taken = set(problems.by_id)
    numbering: dict[str, Iterator[int]] = {}
    for key, theorem in distinct.items():
        if key in assigned:
            continue
        if same_split := waiting.get((theorem.name, theorem.split)):
            problem = same_split.pop()
            assigned[key] = Assigned(problem.id or "", theorem, problem)
            continue
        name = theorem.name
        while name in taken or (name != theorem.name and name in names):
            name = f"{theorem.name}#{next(numbering.setdefault(theorem.name, count(2)))}"
        taken.add(name)
        assigned[key] = Assigned(name, theorem, None)
    return [assigned[key] for key in distinct]


def _recognised(
    distinct: dict[tuple[str, str], Found], families: dict[str, list[Problem]]
) -> dict[tuple[str, str], Assigned]:
    """The theorems that the atlas has with the very same statement, and in no other split."""
    found = {}
    for name in families.keys() & {name for name, _ in distinct}:
        for problem in families[name]:
            statement = parse_statement(problem)
            key = name, statement.coded if isinstance(statement, Statement) else ""
            if (theorem := distinct.get(key)) and theorem.split in (None, split_of(problem)):
                is_better = key not in found or theorem.split == split_of(problem)
                if is_better:
                    found[key] = Assigned(problem.id or "", theorem, problem, is_unchanged=True)
    return found
