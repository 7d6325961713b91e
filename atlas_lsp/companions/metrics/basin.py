"""Counts which structures a theorem's seeds ended in."""

from collections import Counter

from atlas_lsp.companions.metrics.files import NUMBER_LIMIT, LogError, LogObject, read_log
from atlas_lsp.companions.metrics.results import Basin

_K_FIGURES = ("K", "lower_bound_censored_at_H", "conditional_on_both_solved")


def read_basin(folder: str) -> Basin | None:
    """The basin of the theorem in `folder`, counted afresh from its seeds, if they are logged."""
    if (recorded := read_log(folder, "basin_analysis.json")) is None:
        return None
    seeds = recorded.parts("seed_results")
    solved = [seed.get("structure_hash") for seed in seeds if seed.get("solved") is True]
    hashes = Counter(one for one in solved if isinstance(one, str))
    reason = None if seeds else "no seed is recorded"
    if unhashed := len(solved) - hashes.total():
        reason = f"{unhashed} of the solved seeds have no structure hash"
    paper_k = recorded.part("paper_k")
    if isinstance(paper_k.get("K"), dict):  # Otherwise the figures stand beside a plain K.
        paper_k = paper_k.part("K")
    figures = {key: k for key in _K_FIGURES if (k := _number(paper_k, key)) is not None}
    return Basin(
        seeds=len(seeds),
        solved=len(solved),
        solve_rate=len(solved) / len(seeds) if seeds else None,
        structure_distribution=dict(hashes.most_common()),
        unique_structures=len(hashes),
        dominant_structure_frequency=round(max(hashes.values()) / len(solved), 3) if hashes else 0,
        reason=reason,
        blind_solve_rate=_number(recorded, "blind_solve_rate"),
        paper_k=figures or None,
    )


def _number(holder: LogObject, key: str) -> float | None:
    value = holder.get(key)
    if value is None or (isinstance(value, int | float) and abs(value) < NUMBER_LIMIT):
        return value
    raise LogError(holder.path, f"{key} must be null, or a number of at most 15 digits")
