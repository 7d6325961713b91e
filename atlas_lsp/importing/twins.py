"""Finds the theorems that come twice: with one name, one statement and one meaning."""

from collections import Counter
from collections.abc import Iterable, Sequence

from atlas_lsp.evidence.splits.held_out import HeldOut, will_be_held_out
from atlas_lsp.importing.statements import SourceTheorem
from atlas_lsp.lean.meaning import Meaning, meaning_of
from atlas_lsp.lean.sameness import identity_of


def standing(theorem: SourceTheorem, held_out: HeldOut) -> tuple[bool, bool]:
    """Ranks twins. A held-out one is kept before any other, and then one that has a split."""
    return will_be_held_out(theorem.split, held_out), theorem.split is not None


def twins_among(
    new: Sequence[SourceTheorem], linked: Iterable[SourceTheorem], held_out: HeldOut
) -> dict[SourceTheorem, SourceTheorem]:
    """For each new theorem that is the same as a `linked` one or another new one, that one."""
    names = Counter([theorem.name for theorem in new])
    old = dict.fromkeys(theorem for theorem in linked if theorem.name in names)
    names.update(theorem.name for theorem in old)
    # Reading a statement's structure is costly, so it is done only for a name that comes again.
    repeated = [one for one in new if names[one.name] > 1]
    repeated.sort(key=lambda one: standing(one, held_out), reverse=True)
    kept: dict[object, list[SourceTheorem]] = {}
    twins = {}
    for theorem in *old, *repeated:
        meaning = _meaning(theorem)
        alike = kept.setdefault((theorem.name, identity_of(theorem.text), meaning.definitions), [])
        twin = next((one for one in alike if _meaning(one).agrees_with(meaning)), None)
        if twin and theorem not in old:
            twins[theorem] = twin
        else:
            alike.append(theorem)
    return {theorem: twins[theorem] for theorem in new if theorem in twins}


def _meaning(theorem: SourceTheorem) -> Meaning:
    theorem.meaning = theorem.meaning or meaning_of(theorem.text, theorem.surroundings)
    return theorem.meaning
