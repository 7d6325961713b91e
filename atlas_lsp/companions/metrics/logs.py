"""Reads what the logs tell of one variant of a search: its goals, iterations and outcome."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from atlas_lsp.companions.metrics.configuration import read_configuration
from atlas_lsp.companions.metrics.files import FieldReader, find, read_bytes, read_object, runs_in
from atlas_lsp.companions.metrics.openings import LogError, Opening
from atlas_lsp.companions.metrics.tactics import example_of
from atlas_lsp.text.display import count, quote
from atlas_lsp.text.values import Json

WILD_TYPE = "wild_type"


class Goal(NamedTuple):
    """One node of a search graph."""

    signature: str
    text: str
    children: dict[str, list[str]]  # Ids, by tactic. A tactic with none closes the goal.
    dead: bool

    def subgoals(self) -> Iterator[tuple[str, str]]:
        """The id of each child, with the tactic that leads to it."""
        for tactic, child_ids in self.children.items():
            for child_id in child_ids:
                yield child_id, tactic


class Step(NamedTuple):
    """A tactic, applied to a goal."""

    goal_id: str
    tactic: str


class Iteration(NamedTuple):
    """One round of a search: it selects a goal, and tries tactics on it."""

    number: int
    goal_id: str | None  # The last that it selected.
    signature: str | None  # Of that goal, if this iteration's record gives it.
    successes: list[str]
    attempts: int
    candidates: list[str]


class Trace(NamedTuple):
    """What could be read of a trace file."""

    iterations: list[Iteration]
    skipped_lines: int
    warning: str | None
    solved: bool | None  # As of its last iteration.


class SearchOutcome(NamedTuple):
    """How one variant's search ended, and which log tells that."""

    solved: bool | None
    source: Literal["comparison", "history", "trace"] | None
    status: str | None


class VariantLogs(NamedTuple):
    """All that one variant's files say. A field is None if no file gives it."""

    goals: dict[str, Goal] | None  # By id, each before its subgoals.
    signatures: dict[str, str]  # By goal id.
    outcome: SearchOutcome
    solution: list[Step] | None  # Only of a variant that is solved.
    iterations: list[Iteration] | None  # From the history, or else from the trace.
    trace: Trace
    attempts: int | None


def read_variant(folder: str, name: str) -> VariantLogs:
    """Reads whichever logs the variant has in a theorem's folder. A bad one raises `LogError`."""
    goals, aborted = _read_goals(folder, name)
    outcome = SearchOutcome(solved=None, source=None, status="aborted" if aborted else None)
    trace = Trace([], skipped_lines=0, warning=None, solved=None)
    iterations = solution = attempts = None
    if path := find(folder, f"{name}_mcts_trace.jsonl"):
        trace = _read_trace(path)
        iterations = trace.iterations
        if trace.solved is not None:
            outcome = SearchOutcome(trace.solved, "trace", outcome.status)
    if path := find(folder, f"{name}_history.json"):
        history, fields = read_object(path), FieldReader(path)
        solution = _solution(history, fields)
        outcome = SearchOutcome(bool(solution), "history", outcome.status)
        if history.get("iterations") or iterations is None:
            records = enumerate(fields.mappings(history, "iterations"))
            iterations = [_iteration(record, index, fields) for index, record in records]
        attempts = fields.mapping(history, "detour_metrics").get("total_attempts")
    if type(attempts) is not int:
        attempts = None if iterations is None else sum(one.attempts for one in iterations)
    signatures = _signatures(goals or {}, trace.iterations + (iterations or []))
    solved, status = _read_comparison(folder, name)
    if solved is not None:
        outcome = SearchOutcome(solved, "comparison", outcome.status)
    outcome = outcome._replace(status=status or outcome.status)
    solution = solution if outcome.solved else None
    return VariantLogs(goals, signatures, outcome, solution, iterations, trace, attempts)


def _read_comparison(folder: str, name: str) -> tuple[bool | None, str | None]:
    """Whether the harness counts a variant as solved, and its status. This overrides other logs."""
    path = find(folder, f"{name}_comparison.json")
    if path is None:
        return None, None
    comparison, fields = read_object(path), FieldReader(path)
    return fields.optional(comparison, "solved", bool), fields.optional(comparison, "status", str)


def _signatures(goals: dict[str, Goal], iterations: list[Iteration]) -> dict[str, str]:
    """Each goal's signature: the graph's, or else that of the first iteration to give one."""
    signatures = {goal_id: goal.signature for goal_id, goal in goals.items()}
    for iteration in iterations:
        if iteration.goal_id and iteration.signature is not None:
            signatures.setdefault(iteration.goal_id, iteration.signature)
    return signatures


def _read_goals(folder: str, name: str) -> tuple[dict[str, Goal] | None, bool]:
    """A variant's goals, and whether its tree says that the search was aborted."""
    if path := find(folder, f"{name}_mcts_tree.json"):
        tree = read_object(path)
        return _parents_first(_tree_goals(tree, path), path), tree.get("aborted") is True
    if path := find(folder, f"{name}_graph.json"):
        return _parents_first(_read_graph(path), path), False
    return None, False


def _tree_goals(tree: Json, path: str) -> dict[str, Goal]:
    fields = FieldReader(path)
    goals = {}
    for goal_id, node in fields.require(tree.get("nodes"), dict, "nodes").items():
        written = fields.mapping(fields.require(node, dict, "each node"), "children")
        children = {tactic: fields.list_of(str, ids, "children") for tactic, ids in written.items()}
        goals[goal_id] = _goal(goal_id, node, fields, children)
    root = tree.get("root_mvar_id")
    if root is not None and fields.string(tree, "root_mvar_id") not in goals:
        raise LogError(path, f"the root id {quote(root)} is dangling: no node has it")
    return goals


def _read_graph(path: str) -> dict[str, Goal]:
    graph, fields = read_object(path), FieldReader(path)
    goals = {}
    for node in fields.mappings(graph, "nodes"):
        goal_id = str(node.get("id"))
        goals[goal_id] = _goal(goal_id, node, fields, children={})
    for edge in fields.mappings(graph, "edges"):
        source = str(edge.get("source"))
        if source not in goals:
            raise LogError(path, f"the source id {quote(source)} is dangling: no node has it")
        if edge.get("tactic"):
            tactic = fields.string(edge, "tactic")
        else:
            tactic = example_of(fields.string(edge, "tactic_norm"))
        goals[source].children.setdefault(tactic, []).append(str(edge.get("target")))
    return goals


def _goal(goal_id: str, node: Json, fields: FieldReader, children: dict[str, list[str]]) -> Goal:
    text = node.get("goal_type")
    return Goal(
        signature=fields.require(node.get("goal_sig"), str, f"the goal_sig of {quote(goal_id)}"),
        text=text if isinstance(text, str) else "",
        children=children,
        dead=node.get("is_dead") is True,
    )


def _parents_first(goals: dict[str, Goal], path: str) -> dict[str, Goal]:
    """The same goals, each before its subgoals. A dangling or cyclic id raises `LogError`."""
    parents_left = Counter(child for goal in goals.values() for child, _ in goal.subgoals())
    for child in parents_left:
        if child not in goals:
            raise LogError(path, f"the child id {quote(child)} is dangling: no node has it")
    order = [goal_id for goal_id in goals if not parents_left[goal_id]]
    for goal_id in order:  # The list is its own queue: it grows as it is walked.
        for child, _ in goals[goal_id].subgoals():
            parents_left[child] -= 1
            if not parents_left[child]:
                order.append(child)
    if len(order) < len(goals):
        stuck = next(goal_id for goal_id in goals if parents_left[goal_id])
        raise LogError(path, f"the child ids are cyclic, at or above {quote(stuck)}")
    return {goal_id: goals[goal_id] for goal_id in order}


def _read_trace(path: str) -> Trace:
    """Skips the lines that do not parse, since a search that was killed leaves a torn one."""
    lines, fields = read_bytes(path).splitlines(), FieldReader(path)
    iterations, skipped = [], []
    solved = None
    for index, line in enumerate(lines):
        try:
            record = json.loads(line) if line.strip() else {}
            if fields.require(record, dict, "a line").get("event") == "iteration":
                iterations.append(_iteration(record, index, fields))
                solved = fields.optional(fields.mapping(record, "tree"), "solved", bool)
        except (ValueError, RecursionError, LogError):
            solved = solved or None  # The lost line may be the one that found the proof.
            skipped.append(index + 1)
    warning = None
    if skipped:
        torn = "; the last line is torn" if skipped[-1] == len(lines) else ""
        warning = (
            f"{os.path.basename(path)}: skipped {count(len(skipped), 'line')} that did not "
            f"parse, from line {skipped[0]}{torn}"
        )
    return Trace(iterations, len(skipped), warning, solved)


def _iteration(record: Json, index: int, fields: FieldReader) -> Iteration:
    """One record of a history or a trace. Its `index` there stands in for a missing number."""
    selected = fields.list_of(str, record.get("selected_path"), "selected_path")
    node = fields.mapping(record, "node")
    attempts = fields.mappings(record, "attempts")
    goal_id = None
    if selected:
        goal_id = selected[-1]
    elif "mvar_id" in node:
        goal_id = fields.string(node, "mvar_id")
    signature = node.get("goal_sig")
    if not isinstance(signature, str) and attempts:
        signature = attempts[0].get("goal_sig")
    number = record.get("iteration")
    succeeded = [attempt for attempt in attempts if attempt.get("outcome") == "success"]
    return Iteration(
        number=number if type(number) is int else index,
        goal_id=goal_id,
        signature=signature if isinstance(signature, str) else None,
        successes=[fields.string(attempt, "tactic") for attempt in succeeded],
        attempts=len(attempts),
        candidates=[fields.string(one, "tactic") for one in fields.mappings(record, "tactics")],
    )


def _solution(history: Json, fields: FieldReader) -> list[Step] | None:
    steps = [
        Step(fields.string(step, "mvar_id"), fields.string(step, "tactic"))
        for step in fields.mappings(history, "solution_path")
    ]
    return steps or None


def openings(folder: str, theorem: str) -> list[Opening]:
    """How each provider's proof of a theorem opened, for a hover. It reads no tree or trace."""
    found: list[Opening] = []
    # The name is a problem's id, which must not lead out of the run.
    if os.path.basename(theorem) != theorem or theorem.startswith("."):
        return found
    try:
        for run in runs_in(folder):
            logs = os.path.join(run.folder, theorem)
            solved, _ = _read_comparison(logs, WILD_TYPE)
            path = find(logs, f"{WILD_TYPE}_history.json")
            tactic = _first_tactic(path, os.stat(path).st_mtime_ns) if path else None
            if solved is False or (path and not tactic and not solved):
                found.append(Opening(run.provider, tactic=None, blocked=()))
            elif tactic:
                blocked = read_configuration(run).blocked
                found.append(Opening(run.provider, tactic, blocked))
    except (OSError, ValueError):
        pass  # The id is no name that a folder could have.
    return found


@lru_cache(maxsize=1024)
def _first_tactic(path: str, _modified: int) -> str | None:
    """The first tactic of a history's solution. `_modified` makes a changed file miss the cache."""
    solution = _solution(read_object(path), FieldReader(path))
    return solution[0].tactic if solution else None
