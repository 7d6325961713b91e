"""What some edits make of the orders of some cases, exactly as the scorer would have it."""

from collections.abc import Iterable
from copy import copy

import numpy as np

from atlas_lsp.companions.attempts.suggesting.columns import Reals
from atlas_lsp.companions.attempts.suggesting.plan import Move, NewRule, Step
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample

LAST = -(1 << 40)  # Below the standing of any candidate.


class Orders:
    """The scores of some `rows` of a sample, and the cards' order. Arrays have a row a card."""

    def __init__(self, sample: Sample, rows: Numbers) -> None:
        self.sample, self.rows = sample, rows
        self.scores: Numbers = np.ascontiguousarray(sample.scores[rows].T)
        self.tried: Flags = np.ascontiguousarray(sample.tried[rows].T)
        self.solved: Flags = np.ascontiguousarray(sample.solved[rows].T) & self.tried
        self.order = list(range(len(sample.cards)))
        self._holds: dict[object, Flags] = {}

    def after(self, steps: Iterable[Step]) -> "Orders":
        """These orders after some more edits."""
        changed = copy(self)
        changed.scores = self.scores.copy()
        for step in steps:
            if isinstance(step, Move):
                changed.order = step.made_in(changed.order)
                continue
            changed.scores[step.card] += step.points * self.holds(step.tag)
        return changed

    def holds(self, tag: str | NewRule) -> Flags:
        """The cases of which a tag or a new rule holds."""
        if tag not in self._holds:
            self._holds[tag] = self.sample.holds(tag)[self.rows]
        return self._holds[tag]

    def standing(self) -> Numbers:
        """A number by which each case's candidates are in their order, the highest first."""
        return np.where(
            self.tried, self.scores * len(self.order) - np.argsort(self.order)[:, None], LAST
        )

    def gains(self, worth: Reals, points: int) -> Reals:
        """For each card and case, what the first try gains in `worth` if that card gets points."""
        standing, cases = self.standing(), np.arange(len(self.rows))
        first, is_first = standing.argmax(0), standing == standing.max(0)
        second = np.where(is_first, LAST, standing).argmax(0)
        if points > 0:
            overtakes = standing + points * len(self.order) > standing[first, cases]
            return np.asarray(overtakes * (worth - worth[first, cases]))
        falls = standing[first, cases] + points * len(self.order) < standing[second, cases]
        falls &= second != first
        return np.asarray(is_first * (falls * (worth[second, cases] - worth[first, cases])))

    def tries(self) -> Numbers:
        """The try at which each case is solved, or 0 if none of its candidates solves it."""
        standing = self.standing()
        solver = np.where(self.solved, standing, LAST).max(0, initial=LAST)
        return np.where(solver > LAST, (standing >= solver).sum(0), 0)


def gain(before: Numbers, after: Numbers) -> tuple[int, int]:
    """How many more cases are solved at the first try, and then how many tries are saved."""
    return int((after == 1).sum() - (before == 1).sum()), int(before.sum() - after.sum())


def first_tries_won(before: Numbers, after: Numbers) -> Numbers:
    """For each case, 1 if it is won, -1 if it is lost, and otherwise 0."""
    return np.asarray((after == 1).astype(np.int64) - (before == 1))


def is_telling(differences: Numbers, deviations: float) -> bool:
    """Whether a sum of paired differences is above 0 by so many of its standard deviations."""
    return bool(differences.sum() > deviations * np.sqrt((differences**2).sum()))
