"""What some edits make of the orders of some cases, exactly as the scorer would have it."""

from collections.abc import Callable, Iterable
from copy import copy

import numpy as np

from atlas_lsp.companions.attempts.suggesting.columns import Reals
from atlas_lsp.companions.attempts.suggesting.plan import CardMove, NewRule, Step
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample

LAST = -(1 << 40)  # Below the standing of any candidate.


class Orders:
    """The order in which some `rows` of a sample try their cards. Arrays have a row a card.

    Attributes:
        order: The cards as the atlas lists them, which breaks ties.
        standing: The higher it is, the sooner a case tries a card. It is the score times the
            number of cards, less the card's place in `order`, or `LAST` if the card is not tried.
    """

    def __init__(self, sample: Sample, rows: Numbers) -> None:
        self.sample, self.rows = sample, rows
        self.tried: Flags = np.ascontiguousarray(sample.tried[rows].T)
        self.solved: Flags = np.ascontiguousarray(sample.solved[rows].T) & self.tried
        self.order = list(range(len(sample.cards)))
        standing = np.ascontiguousarray((sample.scores[rows] * len(self.order) - self.order).T)
        self.standing: Numbers = np.where(self.tried, standing, LAST)
        self._holds: dict[object, Flags] = {}

    def after(self, steps: Iterable[Step]) -> "Orders":
        """These orders after some more edits."""
        new = copy(self)
        new.standing = self.standing.copy()
        for step in steps:
            if isinstance(step, CardMove):
                new.order = step.made_in(new.order)
            else:
                where = self.holds(step.tag) & self.tried[step.card]
                new.standing[step.card] += step.points * len(self.order) * where
        if new.order != self.order:
            new.standing += (np.argsort(self.order) - np.argsort(new.order))[:, None] * self.tried
        return new

    def holds(self, tag: str | NewRule) -> Flags:
        """The cases of which a tag or a new rule holds."""
        if tag not in self._holds:
            self._holds[tag] = self.sample.holds(tag)[self.rows]
        return self._holds[tag]

    def gains(self, worth: Reals) -> Callable[[int], Reals]:
        """A function from points to what each case's first try gains if each card gets them."""
        cards, cases, size = np.array(self.order), np.arange(len(self.rows)), len(self.order)
        top = self.standing.max(0)
        next_best = np.where(self.standing < top, self.standing, LAST).max(0)
        first, second = cards[-top % size], cards[-next_best % size]
        change = worth - worth[first, cases]

        def of(points: int) -> Reals:
            if points > 0:
                return np.asarray((self.standing > top - points * size) * change)
            gains = np.zeros_like(worth)
            gains[first, cases] = (top + points * size < next_best) * change[second, cases]
            return gains

        return of

    def tries(self) -> Numbers:
        """The try at which each case is solved, or 0 if none of its candidates solves it."""
        solver = np.where(self.solved, self.standing, LAST).max(0, initial=LAST)
        return np.asarray((self.standing >= solver).sum(0) * (solver > LAST))


def gain(before: Numbers, after: Numbers) -> tuple[int, int]:
    """How many more cases are solved at the first try, and then how many tries are saved."""
    return int((after == 1).sum() - (before == 1).sum()), int(before.sum() - after.sum())


def first_tries_won(before: Numbers, after: Numbers) -> Numbers:
    """For each case, 1 if it is won, -1 if it is lost, and otherwise 0."""
    return np.asarray((after == 1).astype(np.int64) - (before == 1))


def is_telling(differences: Numbers, deviations: float) -> bool:
    """Whether a sum of paired differences is above 0 by so many of its standard deviations."""
    return bool(differences.sum() > deviations * np.sqrt((differences**2).sum()))
