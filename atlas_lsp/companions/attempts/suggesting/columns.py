"""A sparse matrix of which cases have which features.

Its products take time in proportion to the size of the statements. They call no BLAS, whose threads
would take every core, and make results differ between machines.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from atlas_lsp.companions.attempts.suggesting.sample import Numbers

Reals = NDArray[np.float64]


class Columns:
    """For each feature, a list of the cases that have it, out of so many `cases`."""

    def __init__(self, lists: Sequence[Numbers], cases: int) -> None:
        self.sizes = np.array([*map(len, lists)], np.int64)
        self._cases = cases
        self._members = np.concatenate([np.zeros(0, np.int64), *lists])
        self._filled = np.flatnonzero(self.sizes)
        self._starts = (self.sizes.cumsum() - self.sizes)[self._filled]

    def sums(self, by_case: Reals) -> Reals:
        """For each feature, the sum over the cases that have it."""
        sums = np.zeros(len(self.sizes))
        if by_case.any():
            sums[self._filled] = np.add.reduceat(by_case.take(self._members), self._starts)
        return sums

    def totals(self, by_feature: Reals) -> Reals:
        """For each case, the sum over the features that it has."""
        return np.asarray(
            np.bincount(self._members, by_feature.repeat(self.sizes), self._cases), np.float64
        )
