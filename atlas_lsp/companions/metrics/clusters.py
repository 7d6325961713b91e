"""Groups variants into attractors: those that ended in nearly the same search graph."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product
from statistics import fmean

from atlas_lsp.companions.metrics.results import (
    CLUSTER_CUT,
    Cluster,
    ClusterDistance,
    Distance,
    Fork,
    Theorem,
)

_TOLERANCE = 1e-9  # So that rounding cannot push a mean that is exactly at the cut past it.

_UpperBounds = dict[tuple[str, str], float]


def with_clusters(theorem: Theorem, names: list[str]) -> Theorem:
    """The theorem with these variants clustered, by average linkage on the upper bounds.

    `names` must be sorted, and its distances must have every pair in that order, for SciPy.
    """
    distances = theorem.distances
    upper = {(pair.a, pair.b): pair.upper for pair in distances}
    upper |= {(pair.b, pair.a): pair.upper for pair in distances}
    groups, forks = _link(names, distances)
    between = [
        ClusterDistance(a, b, _mean([upper[pair] for pair in product(groups[a], groups[b])]))
        for a, b in combinations(range(len(groups)), 2)
    ]
    unsolved = {name for name, variant in theorem.variants.items() if variant.solved is False}
    return replace(
        theorem,
        clusters=tuple(_summarise(members, upper, unsolved) for members in groups),
        cluster_distances=tuple(between),
        clusters_depend_on_inexact=_depends_on_inexact(names, distances),
        linkage=tuple(forks),
    )


def _link(names: list[str], distances: Sequence[Distance]) -> tuple[list[list[str]], list[Fork]]:
    """The members of each cluster, and the whole dendrogram."""
    if not distances:  # SciPy needs two variants.
        return [[name] for name in names], []
    from scipy.cluster import hierarchy  # Here, so that only a worker loads it.

    linkage = hierarchy.linkage([pair.upper for pair in distances], method="average")
    labels = hierarchy.fcluster(linkage, CLUSTER_CUT + _TOLERANCE, criterion="distance")
    groups: dict[int, list[str]] = {}
    for name, label in zip(names, labels, strict=True):
        groups.setdefault(label, []).append(name)
    forks = [(int(left), int(right), height) for left, right, height, _ in linkage.tolist()]
    return list(groups.values()), forks


def _mean(values: list[float]) -> float:
    return round(fmean(values), 3)


def _summarise(members: list[str], upper: _UpperBounds, unsolved: set[str]) -> Cluster:
    def distance_to_others(name: str) -> float:
        return sum(upper[name, other] for other in members if other != name)

    inner = [upper[pair] for pair in combinations(members, 2)] or [0]
    representative = min(members, key=distance_to_others)
    failed = tuple(name for name in members if name in unsolved)
    return Cluster(tuple(members), representative, _mean(inner), round(max(inner), 3), failed)


def _depends_on_inexact(names: list[str], distances: Sequence[Distance]) -> bool:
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
