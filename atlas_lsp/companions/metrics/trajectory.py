"""Finds where an intervention leaves the wild type's solution, and where it comes back."""

from collections.abc import Iterable, Sequence

from atlas_lsp.companions.metrics.results import Trajectory


def compare(solution: Sequence[str], visited: Sequence[str], numbers: Sequence[int]) -> Trajectory:
    """Compares the signatures that an intervention `visited` with the wild type's solution.

    `numbers` has the iteration of each visit. The intervention reconverges where all the rest of
    its visits are the end of the solution.
    """
    prefix = _shared_length(solution, visited)
    if prefix == len(visited):
        return Trajectory(None, None, None, prefix)
    suffix = _shared_length(reversed(solution), reversed(visited))
    reconvergence = numbers[max(prefix, len(visited) - suffix)] if suffix else None
    recovery = None if reconvergence is None else reconvergence - numbers[prefix]
    return Trajectory(numbers[prefix], reconvergence, recovery, prefix)


def _shared_length(one: Iterable[str], other: Iterable[str]) -> int:
    """How many items the two have in common at their start."""
    length = 0
    for left, right in zip(one, other, strict=False):
        if left != right:
            break
        length += 1
    return length
