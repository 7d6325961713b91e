"""The figures that need only counting: trajectories and basins."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from atlas_lsp.search.files import Shape, read_object
from atlas_lsp.source.values import Json

CUT = 3.0  # The distance, inclusive, within which variants share an attractor.


class Comparison(NamedTuple):
    """Places in the intervention's iterations."""

    divergence: int | None
    reconvergence: int | None


def compare(wild: Sequence[str], visited: Sequence[str]) -> Comparison:
    """It reconverges where all the rest of `visited` is a suffix of the wild type's solution."""
    differing = (at for at, goal in enumerate(visited) if at >= len(wild) or goal != wild[at])
    if (divergence := next(differing, None)) is None:
        return Comparison(None, None)
    shared = 0
    while shared < min(len(wild), len(visited)) and wild[-1 - shared] == visited[-1 - shared]:
        shared += 1
    return Comparison(divergence, max(divergence, len(visited) - shared) if shared else None)


def trajectory(comparison: Comparison, numbers: Sequence[int]) -> Json:
    left, back = (None if place is None else numbers[place] for place in comparison)
    return {
        "divergence_iteration": left,
        "reconvergence_iteration": back,
        "recovery_iterations": None if left is None or back is None else back - left,
        "shared_prefix_length": len(numbers)
        if comparison.divergence is None
        else comparison.divergence,
    }


def basin(path: str) -> Json:
    seeds = Shape(path).items(read_object(path), "seed_results")
    solved = [seed for seed in seeds if seed.get("solved") is True]
    hashes = Counter(
        seed["structure_hash"] for seed in solved if isinstance(seed.get("structure_hash"), str)
    )
    reason = None if seeds else "no seed is recorded"
    if unhashed := len(solved) - hashes.total():
        reason = f"{unhashed} of the solved have no structure hash"
    return {
        "seeds": len(seeds),
        "solved": len(solved),
        "solve_rate": len(solved) / len(seeds) if seeds else None,
        "structure_distribution": dict(hashes.most_common()),
        "unique_structures": len(hashes),
        "dominant_structure_frequency": round(max(hashes.values()) / len(solved), 3)
        if hashes
        else 0,
        "reason": reason,
    }
