"""One variant of a search, as its logs tell it."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from atlas_lsp.moves import tactics
from atlas_lsp.moves.openings import LogError, Opening
from atlas_lsp.search.files import Shape, find, read_bytes, read_object, runs_in
from atlas_lsp.source.display import count, quote
from atlas_lsp.source.values import Json

WILD_TYPE = "wild_type"


class Goal(NamedTuple):
    signature: str
    text: str
    children: dict[str, list[str]]  # By tactic. A tactic with none closes the goal.
    dead: bool


class Step(NamedTuple):
    goal: str
    tactic: str


class Iteration(NamedTuple):
    number: int
    goal: str | None  # The last that it selected.
    successes: list[str]
    attempts: int
    candidates: list[str]


class Variant(NamedTuple):
    goals: dict[str, Goal] | None
    signatures: dict[str, str]
    solution: list[Step] | None
    iterations: list[Iteration] | None
    trace: list[Iteration]
    attempts: int | None
    skipped_lines: int
    warnings: list[str]


def read_variant(folder: str, name: str) -> Variant:
    goals = None
    if path := find(folder, f"{name}_mcts_tree.json"):
        goals = _checked(_tree(path), path)
    elif path := find(folder, f"{name}_graph.json"):
        goals = _checked(_graph(path), path)
    signatures: dict[str, str] = {}
    trace: list[Iteration] = []
    skipped: list[int] = []
    warnings = []
    iterations = solution = attempts = None
    if path := find(folder, f"{name}_mcts_trace.jsonl"):
        lines = read_bytes(path).splitlines()
        iterations = trace = list(_trace(lines, Shape(path), signatures, skipped))
        if skipped:
            torn = "; the last line is torn" if skipped[-1] == len(lines) else ""
            warnings.append(
                f"{os.path.basename(path)}: skipped {count(len(skipped), 'line')} that did not "
                f"parse, from line {skipped[0]}{torn}"
            )
    if path := find(folder, f"{name}_history.json"):
        history, shape = read_object(path), Shape(path)
        solution = _solution(history, shape)
        if history.get("iterations") or iterations is None:
            listed = enumerate(shape.items(history, "iterations"))
            iterations = [_iteration(record, place, shape, signatures) for place, record in listed]
        attempts = shape.mapping(history, "detour_metrics").get("total_attempts")
    if type(attempts) is not int:
        attempts = None if iterations is None else sum(one.attempts for one in iterations)
    signatures |= {goal_id: goal.signature for goal_id, goal in (goals or {}).items()}
    return Variant(goals, signatures, solution, iterations, trace, attempts, len(skipped), warnings)


def _tree(path: str) -> dict[str, Goal]:
    tree, shape = read_object(path), Shape(path)
    goals = {}
    for name, node in shape.check(tree.get("nodes"), dict, "nodes").items():
        moves = shape.mapping(shape.check(node, dict, "each of nodes"), "children")
        children = {
            tactic: shape.items({"children": ids}, "children", str) for tactic, ids in moves.items()
        }
        goals[name] = _goal(name, node, shape, children)
    root = tree.get("root_mvar_id")
    if root is not None and shape.text(tree, "root_mvar_id") not in goals:
        raise LogError(path, f"the root id {quote(root)} is dangling: no node has it")
    return goals


def _goal(name: str, node: Json, shape: Shape, children: dict[str, list[str]]) -> Goal:
    text = node.get("goal_type")
    shown = text if isinstance(text, str) else ""
    signature = shape.check(node.get("goal_sig"), str, f"the goal_sig of {quote(name)}")
    return Goal(signature, shown, children, node.get("is_dead") is True)


def _graph(path: str) -> dict[str, Goal]:
    graph, shape = read_object(path), Shape(path)
    goals = {
        str(node.get("id")): _goal(str(node.get("id")), node, shape, {})
        for node in shape.items(graph, "nodes")
    }
    for edge in shape.items(graph, "edges"):
        source = str(edge.get("source"))
        if source not in goals:
            raise LogError(path, f"the source id {quote(source)} is dangling: no node has it")
        tactic = shape.text(edge, "tactic" if edge.get("tactic") else "tactic_norm")
        if not edge.get("tactic"):
            tactic = tactics.example_of(tactic)
        goals[source].children.setdefault(tactic, []).append(str(edge.get("target")))
    return goals


def subgoals(goal: Goal) -> Iterator[Step]:
    for tactic, ids in goal.children.items():
        yield from (Step(child, tactic) for child in ids)


def _checked(goals: dict[str, Goal], path: str) -> dict[str, Goal]:
    """The same goals, each before its subgoals."""
    parents = Counter(child for goal in goals.values() for child, _ in subgoals(goal))
    for child in parents.keys() - goals.keys():
        raise LogError(path, f"the child id {quote(child)} is dangling: no node has it")
    order = [name for name in goals if not parents[name]]
    for name in order:
        for child, _ in subgoals(goals[name]):
            parents[child] -= 1
            if not parents[child]:
                order.append(child)
    if len(order) < len(goals):
        stuck = next(name for name in goals if parents[name])
        raise LogError(path, f"the child ids are cyclic, at or above {quote(stuck)}")
    return {name: goals[name] for name in order}


def _trace(
    lines: list[bytes], shape: Shape, signatures: dict[str, str], skipped: list[int]
) -> Iterator[Iteration]:
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else {}
            if shape.check(record, dict, "a line").get("event") == "iteration":
                yield _iteration(record, number - 1, shape, signatures)
        except (ValueError, RecursionError, LogError):
            skipped.append(number)


def _iteration(record: Json, place: int, shape: Shape, signatures: dict[str, str]) -> Iteration:
    path, node = shape.items(record, "selected_path", str), shape.mapping(record, "node")
    attempts = shape.items(record, "attempts")
    goal = path[-1] if path else shape.text(node, "mvar_id") if "mvar_id" in node else None
    for holder in node, *attempts[:1]:
        if goal and isinstance(holder.get("goal_sig"), str):
            signatures.setdefault(goal, holder["goal_sig"])
    number = record.get("iteration")
    return Iteration(
        number if type(number) is int else place,
        goal,
        [
            shape.text(attempt, "tactic")
            for attempt in attempts
            if attempt.get("outcome") == "success"
        ],
        len(attempts),
        [shape.text(candidate, "tactic") for candidate in shape.items(record, "tactics")],
    )


def _solution(history: Json, shape: Shape) -> list[Step] | None:
    steps = shape.items(history, "solution_path")
    return [Step(shape.text(step, "mvar_id"), shape.text(step, "tactic")) for step in steps] or None


def openings(folder: str, theorem: str) -> list[Opening]:
    """The first tactic of each provider's wild-type solution. It reads no other log."""
    found: list[Opening] = []
    if os.path.basename(theorem) != theorem or theorem.startswith("."):
        return found
    try:
        for run in runs_in(folder):
            path = find(os.path.join(run.folder, theorem), f"{WILD_TYPE}_history.json")
            if path and (tactic := _first_tactic(path, os.stat(path).st_mtime_ns)):
                found.append(Opening(run.provider, tactic))
    except (OSError, ValueError):
        pass  # The id is no name that a folder could have.
    return found


@lru_cache(maxsize=1024)
def _first_tactic(path: str, _modified: int) -> str | None:
    solution = _solution(read_object(path), Shape(path))
    return solution[0].tactic if solution else None
