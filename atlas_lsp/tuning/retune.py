"""Summarises a change to an atlas: its misses and ties, and its changed cases by cause."""

from collections import Counter
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.evidence.comparing import open_in_both, withheld_cases
from atlas_lsp.evidence.splits.open_cases import Rates, rates_of
from atlas_lsp.tuning.differences import Cause, Difference, differences
from atlas_lsp.tuning.renames import Renames, find_renames


class Retune(NamedTuple):
    """The difference between two atlases, leaving out held-out cases and mere renames.

    Attributes:
        moves: How many selections went from one card to another, the most first.
        by_cause: Each case that flipped or was re-scored, under the commonest cause that drove it.
    """

    before: Rates
    after: Rates
    withheld: int
    renames: Renames
    changes: list[Difference]
    moves: list[tuple[tuple[str, str], int]]
    by_cause: dict[Cause, list[Difference]]


def retune(old: Snapshot, new: Snapshot) -> Retune:
    """Sums up the difference between two atlases in which every case has a score."""
    withheld = withheld_cases(old.atlas, new.atlas)
    before, after = (
        rates_of([outcome for case, outcome in side.every_case() if case.id not in withheld])
        for side in (old, new)
    )
    renames = find_renames(old.atlas, new.atlas, open_in_both(old.atlas, new.atlas))
    changes = differences(old, new, renames)
    moves = Counter(
        (one.old.strategy, one.new.strategy)
        for one in changes
        if one.movement == "flipped" and one.old and one.new
    )
    ranked = sorted(moves.items(), key=lambda move: (-move[1], move[0]))
    return Retune(before, after, len(withheld), renames, changes, ranked, _by_cause(changes))


def _by_cause(changes: list[Difference]) -> dict[Cause, list[Difference]]:
    """Groups the changes by their main cause. The groups with the most flips come first."""
    uses = Counter(cause for change in changes for cause in change.causes)
    groups: dict[Cause, list[Difference]] = {}
    for change in changes:
        if change.causes:
            groups.setdefault(max(_driving(change), key=uses.__getitem__), []).append(change)
    return dict(sorted(groups.items(), key=lambda one: (-flips_among(one[1]), -len(one[1]))))


def _driving(change: Difference) -> list[Cause]:
    """The causes that favour the case's new outcome, or all of its causes if none does."""
    assert change.old and change.new
    winner, rose = change.new.strategy, change.new.score > change.old.score

    def drives(cause: Cause) -> bool:
        return cause.helps == (cause.strategy == winner if change.movement == "flipped" else rose)

    return list(filter(drives, change.causes)) or change.causes


def flips_among(changes: list[Difference]) -> int:
    """How many of the changes select another card."""
    return sum(change.movement == "flipped" for change in changes)
