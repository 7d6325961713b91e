"""Reads one theorem's logs, and works out all its figures but the computed distances."""

import os
import warnings
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from statistics import fmean

import networkx as nx

from atlas_lsp.companions.metrics.basin import read_basin
from atlas_lsp.companions.metrics.efficiency import efficiency, read_goal_cache
from atlas_lsp.companions.metrics.files import NUMBER_LIMIT, LogError, Run, read_log, variants_in
from atlas_lsp.companions.metrics.logs import WILD_TYPE, Goal, read_variant
from atlas_lsp.companions.metrics.matching import Graph
from atlas_lsp.companions.metrics.picture import Pictures, lay_out
from atlas_lsp.companions.metrics.results import Distance, Theorem, Variant
from atlas_lsp.companions.metrics.tactics import family
from atlas_lsp.companions.metrics.trajectory import diverging_goal, trajectory_of

_UNRECORDED_DISTANCE = 100

# A worker reads the cache once for all its theorems. It ends with the call, so this is never stale.
_kept_goal_cache = lru_cache(maxsize=1)(read_goal_cache)


def read_theorem(
    run: Run, theorem: str, *, with_pictures: bool
) -> tuple[Theorem, dict[str, Graph], Pictures]:
    """A theorem's figures so far, the graphs still to be compared, and the pictures.

    Its only distances are the recorded ones, and it has no clusters. A bad log raises `LogError`.
    """
    folder = os.path.join(run.folder, theorem)
    cache = None
    with suppress(LogError):  # It is reported once, for the run.
        cache = _kept_goal_cache(run.folder)
    all_logs = {name: read_variant(folder, name) for name in variants_in(folder)}
    wild = all_logs.get(WILD_TYPE)

    variants, graphs, pictures = {}, {}, {}
    for name, logs in all_logs.items():
        reasons = {}
        if logs.goals is None:
            reasons["structure_hash"] = "it has no tree and no graph"
        else:
            graphs[name] = _graph_of(logs.goals)
        if isinstance(trajectory := trajectory_of(wild, logs, cache), str):
            reasons["trajectory_comparison"] = trajectory
        variants[name] = Variant(
            solved=logs.solved,
            solved_source=logs.solved_source,
            status=logs.status,
            structure_hash=_structure_hash(graphs[name]) if name in graphs else None,
            trajectory_comparison=None if isinstance(trajectory, str) else trajectory,
            k_search_efficiency=efficiency(logs, cache),
            skipped_trace_lines=logs.trace.skipped_lines,
            reasons=reasons,
        )
        if with_pictures and (picture := lay_out(logs, diverging_goal(logs, trajectory))):
            pictures[name] = picture
    basin = read_basin(folder)
    figures = Theorem(
        name=theorem,
        provider=run.provider,
        variants=variants,
        first_tactic=wild.solution[0].tactic if wild and wild.solution else None,
        basin=basin,
        reasons={} if basin else {"basin": "there is no basin_analysis.json"},
        warnings=tuple(logs.trace.warning for logs in all_logs.values() if logs.trace.warning),
        distances=tuple(_recorded_distances(folder, set(variants), set(graphs))),
    )
    return figures, graphs, pictures


def _graph_of(goals: dict[str, Goal]) -> Graph:
    node_of = {goal_id: node for node, goal_id in enumerate(goals)}
    edges = {
        (node_of[goal_id], node_of[child]): family(tactic)
        for goal_id, goal in goals.items()
        for child, tactic in goal.subgoals()
    }
    return Graph([goal.signature for goal in goals.values()], edges)


def to_networkx(graph: Graph) -> nx.DiGraph:
    """The same graph for networkx, with each node's and edge's label as the attribute `label`."""
    result = nx.DiGraph()
    for node, label in enumerate(graph.labels):
        # Its hash function takes only ASCII.
        result.add_node(node, label=label.encode("ascii", "backslashreplace").decode())
    result.add_edges_from((*edge, {"label": label}) for edge, label in graph.edges.items())
    return result


def _structure_hash(graph: Graph) -> str:
    with warnings.catch_warnings(action="ignore"):  # It warns that directed hashes changed in 3.5.
        digest = nx.weisfeiler_lehman_graph_hash(
            to_networkx(graph), edge_attr="label", node_attr="label"
        )
    return str(digest)[:16]


def _recorded_distances(folder: str, variants: set[str], with_graph: set[str]) -> list[Distance]:
    """The harness's own distances, for the pairs that cannot be computed afresh."""
    if (recorded := read_log(folder, "ged_matrix.json")) is None:
        return []
    rows = recorded.part("ged_matrix")
    matrix = {name: rows.part(name).fields for name in rows.fields}
    names = variants.union(matrix, *matrix.values())
    distances = []
    for a, b in combinations(sorted(names), 2):
        if a in with_graph and b in with_graph:
            continue
        both_ways = matrix.get(a, {}).get(b), matrix.get(b, {}).get(a)
        known = [value for value in both_ways if value is not None]
        if not all(type(one) in (int, float) and 0 <= one < NUMBER_LIMIT for one in known):
            raise LogError(rows.path, "each distance must be null, or a number from 0 to 10^15")
        upper = fmean(known) if known else _UNRECORDED_DISTANCE
        distances.append(
            Distance(a, b, None, upper, exact=False, source="recorded" if known else "missing")
        )
    return distances
