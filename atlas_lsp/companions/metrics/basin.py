"""Counts which structures a theorem's seeds ended in."""

from collections import Counter

from atlas_lsp.companions.metrics.files import FieldReader, find, read_object
from atlas_lsp.companions.metrics.openings import LogError
from atlas_lsp.companions.metrics.results import Basin
from atlas_lsp.text.values import Json

_K_FIGURES = ("K", "lower_bound_censored_at_H", "conditional_on_both_solved")
_NUMBER_LIMIT = 1e15  # A longer whole number may not fit a float.


def read_basin(folder: str) -> Basin | None:
    """The basin of the theorem in `folder`, counted afresh from its seeds, if they are logged."""
    path = find(folder, "basin_analysis.json")
    if path is None:
        return None
    recorded, fields = read_object(path), FieldReader(path)
    seeds = fields.mappings(recorded, "seed_results")
    solved = [seed for seed in seeds if seed.get("solved") is True]
    hashes = Counter(
        seed["structure_hash"] for seed in solved if isinstance(seed.get("structure_hash"), str)
    )
    reason = None if seeds else "no seed is recorded"
    if unhashed := len(solved) - hashes.total():
        reason = f"{unhashed} of the solved seeds have no structure hash"
    paper_k = fields.mapping(recorded, "paper_k")
    if isinstance(paper_k.get("K"), dict):  # Otherwise the figures stand beside a plain K.
        paper_k = paper_k["K"]
    figures = {key: k for key in _K_FIGURES if (k := _number(paper_k, key, path)) is not None}
    return Basin(
        seeds=len(seeds),
        solved=len(solved),
        solve_rate=len(solved) / len(seeds) if seeds else None,
        structure_distribution=dict(hashes.most_common()),
        unique_structures=len(hashes),
        dominant_structure_frequency=round(max(hashes.values()) / len(solved), 3) if hashes else 0,
        reason=reason,
        blind_solve_rate=_number(recorded, "blind_solve_rate", path),
        paper_k=figures or None,
    )


def _number(holder: Json, key: str, path: str) -> float | None:
    value = holder.get(key)
    if value is None or (isinstance(value, int | float) and abs(value) < _NUMBER_LIMIT):
        return value
    raise LogError(path, f"{key} must be null, or a number of at most 15 digits")
