"""Finds the edit distance of two graphs: exactly where time allows, and otherwise between bounds.

It works with savings, which `matching` explains. The best saving found gives the upper bound, and
a ceiling on every possible saving gives the lower one.
"""

import math
import time
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from atlas_lsp.companions.metrics.matching import Graph, Matcher, Matching

# Limits on the number of pairs of nodes, and in the 0-1 program also of edges.
_MOST_TO_SOLVE = 900  # Past this, the 0-1 program seldom ends in seconds.
_MOST_TO_RELAX = 5000  # Past this, not even its first relaxation does.
_MOST_TO_TABULATE = 1_000_000  # Past this, a table of all pairs takes too much time and memory.

# The steps that cannot be interrupted start only if these estimates fit the time that is left.
_SECONDS_TO_TABULATE_PAIR = 1e-7
_SECONDS_AN_ASSIGNMENT_STEP = 1e-9  # At worst there is a step for each pair and each small node.
_SECONDS_TO_SET_UP_EDGE_PAIR = 1e-4
_GRACE_SECONDS = 0.01  # For the first bounds, so that small graphs get good ones on any budget.

# Annealing, in swaps for each node.
_SHORT_ANNEAL, _LONG_ANNEAL = 500, 100_000
_LONG_ANNEAL_SHARE = 0.4  # Of the time that is left, when the 0-1 program is still to come.

_SOLVER_TOLERANCE = 1e-4  # So that a bound a hair under a whole number is not rounded down past it.
_SOURCE, _TARGET = 0, 1  # The ends of an edge.


class Savings(NamedTuple):
    """What some matching is known to save, and what no matching can exceed."""

    found: int
    ceiling: int


def distance_bounds(one: Graph, other: Graph, seconds: float) -> tuple[int, int]:
    """A lower and an upper bound, from ever slower methods until they meet or time runs out."""
    deadline = time.monotonic() + seconds
    small, large = sorted((one, other), key=lambda graph: len(graph.labels))
    nodes = len(small.labels)
    pairs = nodes * len(large.labels)
    edge_pairs = len(small.edges) * len(large.edges)
    matcher = Matcher(small, large)

    ceiling = _label_ceiling(small.labels, large.labels)
    ceiling += _label_ceiling(small.edges.values(), large.edges.values())
    first_deadline = deadline + _GRACE_SECONDS
    starts = [matcher.greedy(first_deadline, by_label=True)]
    if time.monotonic() < first_deadline:
        starts.append(matcher.greedy(first_deadline, by_label=False))
    if 0 < pairs <= _MOST_TO_TABULATE:
        for its_ceiling, matching in _assignments(small, large, first_deadline):
            ceiling = min(ceiling, its_ceiling)
            starts.append(matching)

    best = max(starts, key=matcher.saving)
    best = matcher.anneal(best, _SHORT_ANNEAL * nodes, deadline, ceiling)
    can_relax = max(pairs, edge_pairs) <= _MOST_TO_RELAX
    if pairs > _MOST_TO_SOLVE or not can_relax:
        share = _LONG_ANNEAL_SHARE if can_relax else 1
        now = time.monotonic()
        best = matcher.anneal(best, _LONG_ANNEAL * nodes, now + share * (deadline - now), ceiling)
    found = matcher.saving(best)

    seconds_left = deadline - time.monotonic()
    if found < ceiling and can_relax and seconds_left > edge_pairs * _SECONDS_TO_SET_UP_EDGE_PAIR:
        solved = solve_exactly(small, large, seconds_left)
        found, ceiling = max(found, solved.found), min(ceiling, solved.ceiling)
    full_cost = small.size + large.size
    return full_cost - max(ceiling, found), full_cost - found


def _label_ceiling(labels: Collection[str], others: Collection[str]) -> int:
    """The most that can be saved on these labels, wherever they stand."""
    return min(len(labels), len(others)) + (Counter(labels) & Counter(others)).total()


def _node_savings(small: Graph, large: Graph) -> NDArray[np.float64]:
    """For each pair of nodes, what matching them saves on the nodes themselves."""
    code_of = {label: code for code, label in enumerate({*small.labels, *large.labels})}
    rows = [code_of[label] for label in small.labels]
    columns = [code_of[label] for label in large.labels]
    savings: NDArray[np.float64] = 1.0 + np.equal.outer(rows, columns)
    return savings


def _edge_savings(small: Graph, large: Graph, end: int) -> NDArray[np.float64]:
    """For each pair of nodes, the most to be saved on the edges with this `end` there."""

    def degrees(graph: Graph, only_label: str | None) -> NDArray[np.intp]:
        nodes = [edge[end] for edge, label in graph.edges.items() if only_label in (None, label)]
        return np.bincount(nodes, minlength=len(graph.labels))

    total = np.zeros((len(small.labels), len(large.labels)))
    # Any two edges save 1, and two with the same label save 1 more.
    for label in None, *set(small.edges.values()):
        total += np.minimum.outer(degrees(small, label), degrees(large, label))
    return total


def _assignments(small: Graph, large: Graph, deadline: float) -> Iterator[tuple[int, Matching]]:
    """Ceilings from assignment problems, each with the matching that reaches it.

    However an edge's saving is shared between its two ends, no matching beats the best assignment.
    """
    pairs = len(small.labels) * len(large.labels)
    latest_start = deadline - pairs * len(small.labels) * _SECONDS_AN_ASSIGNMENT_STEP
    if time.monotonic() + pairs * _SECONDS_TO_TABULATE_PAIR > latest_start:
        return
    nodes = _node_savings(small, large)
    outgoing, incoming = _edge_savings(small, large, _SOURCE), _edge_savings(small, large, _TARGET)
    for share in 0, 0.5, 1:
        if time.monotonic() > latest_start:
            return
        table = nodes + share * outgoing + (1 - share) * incoming
        rows, columns = optimize.linear_sum_assignment(table, maximize=True)
        yield math.floor(table[rows, columns].sum()), columns.tolist()


def solve_exactly(small: Graph, large: Graph, seconds: float) -> Savings:
    """Seeks the best saving with a 0-1 program. The two figures are equal unless time ran out."""
    deadline = time.monotonic() + seconds
    savings, constraints = _program(small, large)
    result = optimize.milp(
        -np.array(savings),  # It minimises.
        constraints=constraints,
        integrality=np.ones(len(savings)),
        bounds=optimize.Bounds(0, 1),
        options={"time_limit": max(0, deadline - time.monotonic()), "mip_rel_gap": 0},
    )
    found = 0 if result.x is None else round(-result.fun)
    if result.mip_dual_bound is None or not math.isfinite(result.mip_dual_bound):
        return Savings(found, ceiling=2 * small.size)
    return Savings(found, ceiling=math.floor(_SOLVER_TOLERANCE - result.mip_dual_bound))


def _program(small: Graph, large: Graph) -> tuple[list[float], optimize.LinearConstraint]:
    """What each variable saves, and the constraints on them.

    There is a variable for each pair of nodes, and then one for each pair of edges. It is 1 if the
    two are matched. A constraint is a row of coefficients by variable, with a limit on their sum.
    """
    width = len(large.labels)
    savings: list[float] = _node_savings(small, large).ravel().tolist()

    # A node is matched at most once.
    node_rows: dict[Hashable, dict[int, int]] = {}
    for node_pair in range(len(savings)):
        node, image = divmod(node_pair, width)
        node_rows.setdefault(("small", node), {})[node_pair] = 1
        node_rows.setdefault(("large", image), {})[node_pair] = 1

    # An edge is matched at most once at a node, and only if its end there is matched to that node.
    edge_rows: dict[Hashable, dict[int, int]] = {}
    for edge, label in small.edges.items():
        for edge_image, image_label in large.edges.items():
            edge_pair = len(savings)
            savings.append(1 + (label == image_label))
            for end in _SOURCE, _TARGET:
                node_pair = edge[end] * width + edge_image[end]
                for key in ("small", edge, end, node_pair), ("large", edge_image, end, node_pair):
                    edge_rows.setdefault(key, {node_pair: -1})[edge_pair] = 1

    limits = [1] * len(node_rows) + [0] * len(edge_rows)
    cells = [
        (row, variable, coefficient)
        for row, coefficients in enumerate([*node_rows.values(), *edge_rows.values()])
        for variable, coefficient in coefficients.items()
    ]
    rows, variables, values = zip(*cells, strict=True)
    matrix = sparse.csr_matrix((values, (rows, variables)), shape=(len(limits), len(savings)))
    return savings, optimize.LinearConstraint(matrix, ub=limits)
