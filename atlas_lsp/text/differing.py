"""Finds the stretch in which two long sequences differ, so that work is redone just there."""

from collections.abc import Sequence
from typing import NamedTuple


class Splice(NamedTuple):
    """What an edit replaced: `[start:old_end]` of the earlier sequence became `[start:new_end]`."""

    start: int
    old_end: int
    new_end: int


def differing(
    old: Sequence[object],
    new: Sequence[object],
    kept: tuple[int, int] = (0, 0),
    at_once: int = 1024,
) -> Splice:
    """The range in each sequence outside of which the two are equal.

    `kept` is how many first and last items are known to be equal. Slices are compared in C, so
    this takes steps of `at_once` items, and then shorter ones.
    """
    most = min(len(old), len(new))
    start, step = kept[0], min(at_once, most)
    while step:
        if start + step <= most and old[start : start + step] == new[start : start + step]:
            start += step
        else:
            step //= 2
    end, step = min(kept[1], most - start), min(at_once, most - start)
    while step:
        stretch = slice(-end - step, -end or None)
        if start + end + step <= most and old[stretch] == new[stretch]:
            end += step
        else:
            step //= 2
    return Splice(start, len(old) - end, len(new) - end)
