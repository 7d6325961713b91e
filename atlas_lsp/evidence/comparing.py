"""What a comparison of two atlases may show, and how their splits and seals differ."""

from dataclasses import dataclass
from typing import Literal

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.evidence.seal.standing import SealStanding
from atlas_lsp.evidence.splits.held_out import is_held_out, split_of

SealMovement = Literal["added", "replaced", "removed"]


@dataclass(frozen=True, slots=True)
class SplitChange:
    """A problem that is in another split than it was."""

    problem_id: str
    old: str | None
    new: str | None


def withheld_cases(old: Atlas, new: Atlas) -> set[str | None]:
    """The ids of the cases not to compare."""
    problems = _held_out(old, new)
    return {c.id for side in (old, new) for c in side.cases.entries if c.problem_id in problems}


def open_in_both(old: Atlas, new: Atlas) -> set[str]:
    """The ids of the problems that both atlases have, and that may be compared."""
    return (old.problems.by_id.keys() & new.problems.by_id.keys()) - _held_out(old, new)


def _held_out(old: Atlas, new: Atlas) -> set[str | None]:
    """The ids of the problems that are held out in either atlas, by the splits of either."""
    splits = old.held_out | new.held_out
    return {p.id for side in (old, new) for p in side.problems.entries if is_held_out(p, splits)}


def split_changes(old: Atlas, new: Atlas) -> list[SplitChange]:
    """The problems that both atlases have, and put in different splits."""
    before, after = old.problems.by_id, new.problems.by_id
    every = [
        SplitChange(name, split_of(before[name]), split_of(after[name]))
        for name in sorted(before.keys() & after.keys())
    ]
    return [change for change in every if change.old != change.new]


def seal_change(old: SealStanding | None, new: SealStanding | None) -> SealMovement | None:
    """How the seal changed, or None if it did not."""
    if old is None or new is None:
        return "added" if new else "removed" if old else None
    return None if (old.digest, old.damage) == (new.digest, new.damage) else "replaced"
