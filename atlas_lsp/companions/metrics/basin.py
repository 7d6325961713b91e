"""Counts which structures a theorem's seeds ended in."""

from collections import Counter

from atlas_lsp.companions.metrics.files import FieldReader, find, read_object
from atlas_lsp.companions.metrics.openings import LogError
from atlas_lsp.companions.metrics.results import Basin, Missing
from atlas_lsp.text.values import Json

_K_FIGURES = ("K", "lower_bound_censored_at_H", "conditional_on_both_solved")
_NUMBER_LIMIT = 1e15  # A longer whole number may not fit a float.


def read_basin(folder: str) -> Basin | Missing:
    """The basin of the theorem in `folder`, counted afresh from its seeds' results."""
    path = find(folder, "basin_analysis.json")
    if path is None:
        return Missing("there is no basin_analysis.json")
    recorded, fields = read_object(path), FieldReader(path)
    seeds = fields.mappings(recorded, "seed_results")
    solved = [seed for seed in seeds if seed.get("solved") is True]
    hashes = Counter(
        seed["structure_hash"] for seed in solved if isinstance(seed.get("structure_hash"), str)
    )
    reason = None if seeds else "no seed is recorded"
    if unhashed := len(solved) - hashes.total():
        reason = f"{unhashed} of the solved have no structure hash"
    paper_k = fields.mapping(recorded, "paper_k")
    if isinstance(paper_k.get("K"), dict):  # Otherwise the figures stand beside a plain K.
        paper_k = paper_k["K"]
    return Basin(
        seeds=len(seeds),
        solved=len(solved),
        seeds_by_structure=dict(hashes.most_common()),
        reason=reason,
        blind_solve_rate=_number(recorded, "blind_solve_rate", path),
        blind_k={key: k for key in _K_FIGURES if (k := _number(paper_k, key, path)) is not None},
    )


def _number(holder: Json, key: str, path: str) -> float | None:
    value = holder.get(key)
    if value is None or (isinstance(value, int | float) and abs(value) < _NUMBER_LIMIT):
        return value
    raise LogError(path, f"{key} must be null, or a number of at most 15 digits")
