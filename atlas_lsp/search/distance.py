"""Graph edit distance: exact where time allows, and otherwise between honest bounds."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from atlas_lsp.search.matching import Graph, Matcher

# In pairs of nodes. Past the first, the 0-1 program seldom ends in seconds; past the second, its
# first relaxation does not; past the third, a table of all pairs takes too much time and memory.
_SOLVABLE, _RELAXABLE, _TABULABLE = 900, 5000, 1_000_000


class Distance(NamedTuple):
    lower: int
    upper: int


def distance(one: Graph, other: Graph, seconds: float) -> Distance:
    """Works with savings (see `matching`): the best found, and a ceiling on the best there is."""
    deadline = time.monotonic() + seconds
    small, large = sorted((one, other), key=lambda graph: len(graph.labels))
    nodes, pairs = len(small.labels), len(small.labels) * len(large.labels)
    matcher = Matcher(small, large)
    ceiling = _common(small.labels, large.labels) + _common(
        [*small.edges.values()], [*large.edges.values()]
    )
    matchings = [matcher.greedy(by_label=True), matcher.greedy(by_label=False)]
    for bound, matching in _assignments(small, large) if 0 < pairs <= _TABULABLE else ():
        ceiling = min(ceiling, bound)
        matchings.append(matching)

    best = matcher.anneal(max(matchings, key=matcher.saving), 500 * nodes, deadline, ceiling)
    if pairs > _SOLVABLE:
        share = 0.4 if pairs <= _RELAXABLE else 1
        pause = time.monotonic() + share * (deadline - time.monotonic())
        best = matcher.anneal(best, 100_000 * nodes, pause, ceiling)
    found = matcher.saving(best)
    if found < ceiling and pairs <= _RELAXABLE and (left := deadline - time.monotonic()) > 0:
        solved, proven = _solve(small, large, left)
        found, ceiling = max(found, solved), min(ceiling, proven)
    whole = small.size + large.size
    return Distance(whole - max(ceiling, found), whole - found)


def _common(labels: list[str], others: list[str]) -> int:
    """The most that can be saved on these labels, wherever they stand."""
    return min(len(labels), len(others)) + (Counter(labels) & Counter(others)).total()


def _node_savings(small: Graph, large: Graph) -> Any:
    numbers = {label: number for number, label in enumerate({*small.labels, *large.labels})}
    rows, columns = ([numbers[label] for label in graph.labels] for graph in (small, large))
    return 1.0 + np.equal.outer(rows, columns)


def _edge_savings(small: Graph, large: Graph, end: int) -> Any:
    """For each pair of nodes, the most that their outgoing (0) or incoming (1) edges can save."""
    total = np.zeros((len(small.labels), len(large.labels)))
    for wanted in None, *set(small.edges.values()):
        rows, columns = (
            np.bincount(
                [edge[end] for edge, label in graph.edges.items() if wanted in (None, label)],
                minlength=len(graph.labels),
            )
            for graph in (small, large)
        )
        total += np.minimum.outer(rows, columns)
    return total


def _assignments(small: Graph, large: Graph) -> Iterator[tuple[int, list[int]]]:
    """With each edge's saving shared between its two ends, the best assignment is a ceiling."""
    nodes = _node_savings(small, large)
    outgoing, incoming = _edge_savings(small, large, 0), _edge_savings(small, large, 1)
    for share in 0, 0.5, 1:
        table = nodes + share * outgoing + (1 - share) * incoming
        rows, columns = optimize.linear_sum_assignment(table, maximize=True)
        yield math.floor(table[rows, columns].sum()), columns.tolist()


def _solve(small: Graph, large: Graph, seconds: float) -> tuple[int, int]:
    """A 0-1 program over pairs of nodes and pairs of edges. Gives a saving and a ceiling."""
    width = len(large.labels)
    savings = _node_savings(small, large).ravel().tolist()
    node_pairs = len(savings)
    # A node is matched at most once.
    rows: dict[Any, dict[int, int]] = {}
    for pair in range(node_pairs):
        rows.setdefault(("row", pair // width), {})[pair] = 1
        rows.setdefault(("column", pair % width), {})[pair] = 1
    limits = [1] * len(rows)
    # An edge is matched at most once at a node, and only if its end there is matched to that node.
    for edge, label in small.edges.items():
        for image, its_label in large.edges.items():
            for end in 0, 1:
                pair = edge[end] * width + image[end]
                for key in ("edge", edge, end, pair), ("image", image, end, pair):
                    rows.setdefault(key, {pair: -1})[len(savings)] = 1
            savings.append(1 + (label == its_label))
    limits += [0] * (len(rows) - len(limits))
    entries = [
        (at, column, value) for at, row in enumerate(rows.values()) for column, value in row.items()
    ]
    at, columns, values = zip(*entries, strict=True)
    matrix = sparse.csr_matrix((values, (at, columns)), shape=(len(rows), len(savings)))
    result = optimize.milp(
        -np.array(savings),
        constraints=optimize.LinearConstraint(matrix, ub=limits),
        integrality=np.ones(len(savings)),
        bounds=optimize.Bounds(0, 1),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    bound = result.mip_dual_bound
    proven = (
        math.floor(1e-4 - bound) if bound is not None and math.isfinite(bound) else 2 * small.size
    )
    return 0 if result.x is None else round(-result.fun), proven
