"""Finds the stretch in which two long tuples differ, so that a result can be revised just there."""

from atlas_lsp.source.document import Splice

_COMPARED_AT_ONCE = 1024


def differing(old: tuple[object, ...], new: tuple[object, ...]) -> Splice:
    """The stretch of each outside of which they are equal.

    Slices are compared in C, so this takes long steps and then shorter ones.
    """
    most = min(len(old), len(new))
    start, step = 0, _COMPARED_AT_ONCE
    while step and most:
        if start + step <= most and old[start : start + step] == new[start : start + step]:
            start += step
        else:
            step //= 2
    end, step = 0, _COMPARED_AT_ONCE
    while step and most > start:
        stretch = slice(-end - step, -end or None)
        if start + end + step <= most and old[stretch] == new[stretch]:
            end += step
        else:
            step //= 2
    return Splice(start, len(old) - end, len(new) - end)
