"""Reads one theorem and works out its quick figures: all but the distances between its graphs."""

import math
import os
import warnings
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from atlas_lsp.companions.metrics.basin import read_basin
from atlas_lsp.companions.metrics.efficiency import GoalCache, efficiency, signature_of
from atlas_lsp.companions.metrics.files import FieldReader, Run, find, read_object, variants_in
from atlas_lsp.companions.metrics.logs import WILD_TYPE, Goal, VariantLogs, read_variant
from atlas_lsp.companions.metrics.matching import Graph
from atlas_lsp.companions.metrics.openings import LogError
from atlas_lsp.companions.metrics.picture import lay_out
from atlas_lsp.companions.metrics.results import Basin, Distance, Missing, Trajectory, Variant
from atlas_lsp.companions.metrics.tactics import family
from atlas_lsp.companions.metrics.trajectory import compare

_UNRECORDED_DISTANCE = 100
_DISTANCE_LIMIT = 1e15  # Keeps sums of recorded distances finite.


class QuickFigures(NamedTuple):
    """A theorem's figures so far, and the graphs whose distances are still to be computed."""

    variants: dict[str, Variant]
    basin: Basin | Missing
    first_tactic: str | None
    warnings: list[str]
    graphs: dict[str, Graph]
    recorded_distances: list[Distance]  # For the pairs that lack a graph.


@lru_cache(maxsize=1)
def read_goal_cache(folder: str) -> GoalCache | None:
    """The goal cache of the run in `folder`, if it has one. It is kept for the next theorem."""
    path = find(folder, "goal_cache.json")
    return GoalCache(path) if path else None


def read_theorem(run: Run, theorem: str, *, with_pictures: bool) -> QuickFigures:
    """The quick figures of one theorem of a run. Any bad log of its own raises `LogError`."""
    folder = os.path.join(run.folder, theorem)
    cache = None
    with suppress(LogError):  # It is reported once, for the run.
        cache = read_goal_cache(run.folder)
    all_logs = {name: read_variant(folder, name) for name in variants_in(folder)}
    wild = all_logs.get(WILD_TYPE)

    variants, graphs = {}, {}
    for name, logs in all_logs.items():
        structure_hash: str | Missing = Missing("it has no tree and no graph")
        if logs.goals is not None:
            graphs[name] = _graph_of(logs.goals)
            structure_hash = _structure_hash(graphs[name])
        trajectory = _trajectory(wild, logs, cache)
        variants[name] = Variant(
            outcome=logs.outcome,
            structure_hash=structure_hash,
            trajectory=trajectory,
            efficiency=efficiency(logs, cache),
            skipped_trace_lines=logs.trace.skipped_lines,
            picture=lay_out(logs, _diverging_goal(logs, trajectory)) if with_pictures else None,
        )
    return QuickFigures(
        variants=variants,
        basin=read_basin(folder),
        first_tactic=wild.solution[0].tactic if wild and wild.solution else None,
        warnings=[logs.trace.warning for logs in all_logs.values() if logs.trace.warning],
        graphs=graphs,
        recorded_distances=_recorded_distances(folder, set(variants), set(graphs)),
    )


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


def _trajectory(
    wild: VariantLogs | None, logs: VariantLogs, cache: GoalCache | None
) -> Trajectory | Missing:
    if logs is wild:
        return Missing("it is the wild type")
    if wild and wild.outcome.solved is False:
        return Missing("the wild type is not solved")
    if not (wild and wild.solution):
        return Missing("there is no wild-type history with a solution path")
    if not logs.iterations:
        return Missing("it has no iterations, in a history or a trace")
    solution = [signature_of(step.goal_id, wild, cache) for step in wild.solution]
    visited = [signature_of(one.goal_id or "", logs, cache) for one in logs.iterations]
    if not all(solution + visited):
        return Missing("a goal has no signature in the logs")
    return compare(solution, visited, [iteration.number for iteration in logs.iterations])


def _diverging_goal(logs: VariantLogs, trajectory: Trajectory | Missing) -> str | None:
    """The id of the first goal that the variant visited off the wild type's solution."""
    if isinstance(trajectory, Missing) or trajectory.divergence_iteration is None:
        return None
    assert logs.iterations, "a trajectory is made from them"
    return logs.iterations[trajectory.shared_prefix_length].goal_id


def _recorded_distances(folder: str, variants: set[str], with_graph: set[str]) -> list[Distance]:
    """The harness's own distances, for the pairs that cannot be computed afresh."""
    path = find(folder, "ged_matrix.json")
    if path is None:
        return []
    fields = FieldReader(path)
    rows = fields.mapping(read_object(path), "ged_matrix")
    matrix = {name: fields.mapping(rows, name) for name in rows}
    names = variants.union(matrix, *matrix.values())
    distances = []
    for a, b in combinations(sorted(names), 2):
        if a in with_graph and b in with_graph:
            continue
        both_ways = matrix.get(a, {}).get(b), matrix.get(b, {}).get(a)
        known = [value for value in both_ways if value is not None]
        if not all(type(one) in (int, float) and 0 <= one < _DISTANCE_LIMIT for one in known):
            raise LogError(path, "each distance must be null, or a number that is not negative")
        if known:
            distances.append(Distance(a, b, None, math.fsum(known) / len(known), "recorded"))
        else:
            distances.append(Distance(a, b, None, _UNRECORDED_DISTANCE, "missing"))
    return distances
