"""Judges the whole search on cases that it has not seen."""

import random
from collections.abc import Callable, Iterator

import numpy as np

from atlas_lsp.companions.attempts.suggesting.orders import Orders
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample
from atlas_lsp.companions.attempts.suggesting.search import EditSearch

FOLDS = 5
_MOST_SPLITS = 5
_ENOUGH_VERDICTS = 20_000


def splits_for(sample: Sample) -> int:
    """How often to split into folds. On a small table, one split is off by several points."""
    return max(1, min(_MOST_SPLITS, _ENOUGH_VERDICTS // int(sample.counted.sum())))


def out_of_fold(sample: Sample, search: Callable[[Flags], EditSearch]) -> tuple[Numbers, Numbers]:
    """For each counted case, in how many of the splits its first try solves it.

    The first figures are of plans that may add triggers, and the second of plans that may not.
    """
    full, plain = np.zeros((2, len(sample.cases)), np.int64)
    for unseen in _folds(sample):
        found = search(~unseen)
        orders = Orders(sample, np.flatnonzero(unseen & sample.counted))
        full[orders.rows] += orders.after(found.plan(adds=True)).tries() == 1
        plain[orders.rows] += orders.after(found.plan(adds=False)).tries() == 1
    return full[sample.counted], plain[sample.counted]


def _folds(sample: Sample) -> Iterator[Flags]:
    """Each fold of each split. Groups are dealt at random, each to the fold that is smallest."""
    sizes = np.bincount(sample.groups, sample.counted).tolist()
    chance = random.Random(0)
    for _ in range(splits_for(sample)):
        fold_of, filled = np.zeros(len(sizes), np.int64), [0.0] * FOLDS
        for group in sorted(range(len(sizes)), key=lambda _: chance.random()):
            fold_of[group] = smallest = filled.index(min(filled))
            filled[smallest] += sizes[group]
        yield from (fold_of[sample.groups] == fold for fold in range(FOLDS))
