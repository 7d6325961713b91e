"""Groups variants into attractors: those that ended in nearly the same search graph."""

from itertools import combinations, product
from statistics import fmean

from scipy.cluster import hierarchy

from atlas_lsp.companions.metrics.results import (
    CLUSTER_CUT,
    Cluster,
    ClusterDistance,
    Clustering,
    Distance,
    Merge,
)

_TOLERANCE = 1e-9  # So that rounding cannot push a mean that is exactly at the cut past it.

_UpperBounds = dict[tuple[str, str], float]


def cluster(names: list[str], distances: list[Distance]) -> Clustering:
    """Clusters the variants by average linkage on the upper bounds.

    `names` must be sorted, and `distances` must have every pair in that order, as SciPy expects.
    """
    upper = {(pair.a, pair.b): pair.upper for pair in distances}
    upper |= {(pair.b, pair.a): pair.upper for pair in distances}
    groups, merges = _link(names, distances)
    between = [
        ClusterDistance(a, b, _mean([upper[pair] for pair in product(groups[a], groups[b])]))
        for a, b in combinations(range(len(groups)), 2)
    ]
    clusters = [_summarise(members, upper) for members in groups]
    return Clustering(clusters, between, _depends_on_inexact(names, distances), merges)


def _link(names: list[str], distances: list[Distance]) -> tuple[list[list[str]], list[Merge]]:
    """The members of each cluster, and the whole dendrogram."""
    if not distances:  # SciPy needs two variants.
        return [[name] for name in names], []
    linkage = hierarchy.linkage([pair.upper for pair in distances], method="average")
    labels = hierarchy.fcluster(linkage, CLUSTER_CUT + _TOLERANCE, criterion="distance")
    groups: dict[int, list[str]] = {}
    for name, label in zip(names, labels, strict=True):
        groups.setdefault(label, []).append(name)
    merges = [Merge(int(left), int(right), height) for left, right, height, _ in linkage.tolist()]
    return list(groups.values()), merges


def _mean(values: list[float]) -> float:
    return round(fmean(values), 3)


def _summarise(members: list[str], upper: _UpperBounds) -> Cluster:
    def distance_to_others(name: str) -> float:
        return sum(upper[name, other] for other in members if other != name)

    inner = [upper[pair] for pair in combinations(members, 2)] or [0]
    representative = min(members, key=distance_to_others)
    return Cluster(members, representative, _mean(inner), round(max(inner), 3))


def _depends_on_inexact(names: list[str], distances: list[Distance]) -> bool:
    """Whether the true value of an inexact distance could change the clusters.

    Groups merge only through a pair within the cut. So a distance matters only between variants
    that a chain of such pairs might link.
    """
    linked = {name: {name} for name in names}
    for pair in distances:
        if (pair.lower or 0) <= CLUSTER_CUT and pair.b not in linked[pair.a]:
            group = linked[pair.a] | linked[pair.b]
            linked |= dict.fromkeys(group, group)
    return any(not pair.exact and pair.b in linked[pair.a] for pair in distances)
