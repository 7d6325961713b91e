"""One theorem's figures, but for the distances between its graphs, which are slow."""

import math
import os
import warnings
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from atlas_lsp.moves.openings import LogError
from atlas_lsp.moves.tactics import family
from atlas_lsp.search import figures
from atlas_lsp.search.efficiency import GoalCache, efficiency
from atlas_lsp.search.files import Run, Shape, find, read_object, variants_in
from atlas_lsp.search.logs import WILD_TYPE, Goal, Variant, read_variant, subgoals
from atlas_lsp.search.matching import Graph
from atlas_lsp.search.picture import Picture, picture
from atlas_lsp.source.values import Json


class Theorem(NamedTuple):
    report: Json
    graphs: dict[str, Graph]
    recorded: dict[tuple[str, str], float | None]  # For the pairs that cannot be recomputed.
    pictures: dict[str, Picture]


@lru_cache(maxsize=1)
def goal_cache(folder: str) -> GoalCache | None:
    path = find(folder, "goal_cache.json")
    return GoalCache(path) if path else None


def read_theorem(run: Run, name: str, draw: bool) -> Theorem:
    folder, cache = os.path.join(run.folder, name), None
    with suppress(LogError):  # It is reported once, for the run.
        cache = goal_cache(run.folder)
    variants = {one: read_variant(folder, one) for one in variants_in(folder)}
    graphs = {
        one: graph_of(variant.goals)
        for one, variant in variants.items()
        if variant.goals is not None
    }
    wild = variants.get(WILD_TYPE)
    reports, pictures = {}, {}
    for one, variant in variants.items():
        comparison = (
            "it is the wild type" if one == WILD_TYPE else _comparison(wild, variant, cache)
        )
        reasons = {} if one in graphs else {"structure_hash": "it has no tree and no graph"}
        trajectory = diverged = None
        if isinstance(comparison, str):
            reasons["trajectory_comparison"] = comparison
        elif iterations := variant.iterations:
            trajectory = figures.trajectory(
                comparison, [iteration.number for iteration in iterations]
            )
            diverged = (
                None if comparison.divergence is None else iterations[comparison.divergence].goal
            )
        reports[one] = {
            "structure_hash": structure_hash(graphs[one]) if one in graphs else None,
            "trajectory_comparison": trajectory,
            "k_search_efficiency": efficiency(variant, cache),
            "skipped_trace_lines": variant.skipped_lines,
            "reasons": reasons,
        }
        if draw and variant.goals:
            pictures[one] = picture(variant.goals, variant.solution, diverged)
    seeds = find(folder, "basin_analysis.json")
    report = {
        "name": name,
        "provider": run.provider,
        "variants": reports,
        "basin": figures.basin(seeds) if seeds else None,
        "first_tactic": wild.solution[0].tactic if wild and wild.solution else None,
        "reasons": {} if seeds else {"basin": "there is no basin_analysis.json"},
        "warnings": [warning for variant in variants.values() for warning in variant.warnings],
    }
    return Theorem(report, graphs, _recorded(folder, set(variants), set(graphs)), pictures)


def graph_of(goals: dict[str, Goal]) -> Graph:
    number = {name: index for index, name in enumerate(goals)}
    edges = {
        (number[name], number[child]): family(tactic)
        for name, goal in goals.items()
        for child, tactic in subgoals(goal)
    }
    return Graph([goal.signature for goal in goals.values()], edges)


def to_networkx(graph: Graph) -> nx.DiGraph:
    result = nx.DiGraph()
    for node, label in enumerate(graph.labels):
        result.add_node(node, label=label.encode("ascii", "backslashreplace").decode())
    result.add_edges_from((*edge, {"label": label}) for edge, label in graph.edges.items())
    return result


def structure_hash(graph: Graph) -> str:
    with warnings.catch_warnings(action="ignore"):  # It warns that directed hashes changed in 3.5.
        whole = nx.weisfeiler_lehman_graph_hash(
            to_networkx(graph), edge_attr="label", node_attr="label"
        )
    return str(whole)[:16]


def _comparison(
    wild: Variant | None, variant: Variant, cache: GoalCache | None
) -> figures.Comparison | str:
    """Or why there is none."""
    if not (wild and wild.solution):
        return "there is no wild-type history with a solution path"
    if not variant.iterations:
        return "it has no iterations, in a history or a trace"

    def signatures(of: Variant, goals: list[str]) -> list[str]:
        spare = cache.signatures if cache else {}
        return [of.signatures.get(goal) or spare.get(goal, "") for goal in goals]

    solved = signatures(wild, [step.goal for step in wild.solution])
    visited = signatures(variant, [iteration.goal or "" for iteration in variant.iterations])
    return (
        figures.compare(solved, visited)
        if all(solved + visited)
        else "a goal has no signature in the logs"
    )


def _recorded(
    folder: str, variants: set[str], drawn: set[str]
) -> dict[tuple[str, str], float | None]:
    if (path := find(folder, "ged_matrix.json")) is None:
        return {}
    shape = Shape(path)
    written = shape.mapping(read_object(path), "ged_matrix")
    matrix = {name: shape.mapping(written, name) for name in written}
    recorded: dict[tuple[str, str], float | None] = {}
    for a, b in combinations(sorted(variants.union(matrix, *matrix.values())), 2):
        if not {a, b} <= drawn:
            known = [
                v for v in (matrix.get(a, {}).get(b), matrix.get(b, {}).get(a)) if v is not None
            ]
            if not all(type(v) in (int, float) and 0 <= v < 1e15 for v in known):
                raise LogError(path, "each distance must be null, or a number that is not negative")
            recorded[a, b] = math.fsum(known) / len(known) if known else None
    return recorded
