"""A sparse matrix of which cases have which features.

Its products take time in proportion to the size of the statements. They call no BLAS, whose threads
would take every core, and make results differ between machines.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from atlas_lsp.companions.attempts.suggesting.sample import Numbers

Reals = NDArray[np.float64]

_SPARSE = 24  # A table is sparse if at most one entry in so many is not 0.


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

    def sums_by_line(self, table: Reals) -> Reals:
        """The `sums` of each line of a table. If most of it is 0, only the rest is looked at."""
        filled = np.flatnonzero(table != 0)
        if _SPARSE * len(filled) > table.size:
            return np.array([*map(self.sums, table)])
        lines, cases = np.divmod(filled, self._cases)
        features, counts, ends = self._by_case
        counts = counts[cases]
        places = np.arange(counts.sum()) + (ends[cases] - counts.cumsum()).repeat(counts)
        bins = features[places] + (lines * len(self.sizes)).repeat(counts)
        sums = np.bincount(bins, table[lines, cases].repeat(counts), len(table) * len(self.sizes))
        return np.asarray(sums, np.float64).reshape(len(table), -1)

    @cached_property
    def _by_case(self) -> tuple[Numbers, Numbers, Numbers]:
        """Each case's features, end to end; how many a case has; and where they end."""
        features = np.arange(len(self.sizes)).repeat(self.sizes)
        counts = np.bincount(self._members, minlength=self._cases)
        return features[self._members.argsort(kind="stable")], counts, counts.cumsum()

    def totals(self, by_feature: Reals) -> Reals:
        """For each case, the sum over the features that it has."""
        return np.asarray(
            np.bincount(self._members, by_feature.repeat(self.sizes), self._cases), np.float64
        )
