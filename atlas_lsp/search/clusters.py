"""Attractors: variants that ended in nearly the same search graph."""

from itertools import combinations, product
from statistics import fmean

from scipy.cluster import hierarchy

from atlas_lsp.search.figures import CUT
from atlas_lsp.source.values import Json

_ROUNDING = 1e-9


def clusters(names: list[str], distances: list[Json]) -> Json:
    """Average linkage on the upper bounds. `names` are sorted, and `distances` in their order."""
    apart = {(one["a"], one["b"]): one["upper"] for one in distances}
    apart |= {(b, a): value for (a, b), value in apart.items()}
    merges: list[list[float]] = []
    groups: dict[int, list[str]] = {0: names} if names else {}
    if distances:
        tree = hierarchy.linkage([one["upper"] for one in distances], method="average")
        merges, groups = tree[:, :3].tolist(), {}
        labels = hierarchy.fcluster(tree, CUT + _ROUNDING, criterion="distance")
        for name, label in zip(names, labels, strict=True):
            groups.setdefault(label, []).append(name)

    def summary(members: list[str]) -> Json:
        inner = [apart[pair] for pair in combinations(members, 2)] or [0]
        return {
            "members": members,
            "representative": min(
                members, key=lambda a: sum(apart.get((a, b), 0) for b in members)
            ),
            "mean_distance": round(fmean(inner), 3),
            "max_distance": round(max(inner), 3),
        }

    return {
        "clusters": [summary(members) for members in groups.values()],
        "cluster_distances": [
            {
                "a": i,
                "b": j,
                "mean_distance": round(fmean(apart[pair] for pair in product(a, b)), 3),
            }
            for (i, a), (j, b) in combinations(enumerate(groups.values()), 2)
        ],
        "clusters_depend_on_inexact": _could_differ(names, distances),
        "linkage": [[int(left), int(right), height] for left, right, height in merges],
    }


def _could_differ(names: list[str], distances: list[Json]) -> bool:
    """Groups merge only through a pair within the cut, so only those it might link can matter."""
    linked = {name: {name} for name in names}
    for one in distances:
        if (one["lower"] or 0) <= CUT:
            joined = linked[one["a"]] | linked[one["b"]]
            linked |= dict.fromkeys(joined, joined)
    return any(not one["exact"] and one["b"] in linked[one["a"]] for one in distances)
