"""Finds the theorems that come twice in one import."""

from collections.abc import Iterable
from typing import NamedTuple

from atlas_lsp.evidence.splits.held_out import is_test
from atlas_lsp.importing.statements import Found
from atlas_lsp.lean.meaning import Meaning, meaning_of
from atlas_lsp.lean.sameness import identity_of


class Merged(NamedTuple):
    """A theorem that was dropped, as the one at `kept` among the distinct ones is the same."""

    theorem: Found
    kept: int


def distinct_among(
    theorems: Iterable[Found], held_out: frozenset[str]
) -> tuple[list[Found], list[Merged]]:
    """The theorems less each that has the name, the statement and the meaning of an earlier one."""
    distinct: list[Found] = []
    merged: list[Merged] = []
    first_of: dict[str, int] = {}
    # Only for a name that comes again, since reading a statement's structure is the costly part.
    places: dict[tuple[object, ...], list[tuple[int, Meaning]]] = {}

    def twins_of(theorem: Found) -> tuple[list[tuple[int, Meaning]], Meaning]:
        text = theorem.statement.text
        meaning = meaning_of(text, theorem.surroundings)
        key = theorem.name, identity_of(text), meaning.definitions
        return places.setdefault(key, []), meaning

    for theorem in theorems:
        first = first_of.setdefault(theorem.name, len(distinct))
        if first == len(distinct):
            distinct.append(theorem)
            continue
        if first >= 0:
            twins, meaning = twins_of(distinct[first])
            twins.append((first, meaning))
            first_of[theorem.name] = -1
        twins, meaning = twins_of(theorem)
        kept = next((place for place, other in twins if other.agrees_with(meaning)), None)
        if kept is None:
            twins.append((len(distinct), meaning))
            distinct.append(theorem)
            continue
        # What is held out anywhere is held out everywhere.
        ranks = [
            (is_test(one.split) or one.split in held_out, one.split is not None)
            for one in (theorem, distinct[kept])
        ]
        if ranks[0] > ranks[1]:
            distinct[kept], theorem = theorem, distinct[kept]
        merged.append(Merged(theorem, kept))
    return distinct, merged
