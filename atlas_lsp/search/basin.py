"""Counts which structures a theorem's seeds ended in."""

from collections import Counter

from atlas_lsp.search.files import FieldReader, find, read_object
from atlas_lsp.search.results import Basin, Missing


def read_basin(folder: str) -> Basin | Missing:
    """The basin of the theorem in `folder`, counted afresh from its seeds' results."""
    path = find(folder, "basin_analysis.json")
    if path is None:
        return Missing("there is no basin_analysis.json")
    seeds = FieldReader(path).mappings(read_object(path), "seed_results")
    solved = [seed for seed in seeds if seed.get("solved") is True]
    hashes = Counter(
        seed["structure_hash"] for seed in solved if isinstance(seed.get("structure_hash"), str)
    )
    reason = None if seeds else "no seed is recorded"
    if unhashed := len(solved) - hashes.total():
        reason = f"{unhashed} of the solved have no structure hash"
    return Basin(len(seeds), len(solved), dict(hashes.most_common()), reason)
