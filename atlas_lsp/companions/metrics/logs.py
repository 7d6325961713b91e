"""Reads what the logs tell of one variant of a search: its goals, iterations and outcome."""

import json
import os
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from atlas_lsp.companions.metrics.files import (
    NUMBER_LIMIT,
    LogError,
    LogObject,
    find,
    read_bytes,
    read_log,
)
from atlas_lsp.companions.metrics.results import SolvedSource
from atlas_lsp.companions.metrics.tactics import example_of
from atlas_lsp.text.display import count, quote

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


class VariantLogs(NamedTuple):
    """All that one variant's files say. A field is None if no file gives it."""

    goals: dict[str, Goal] | None  # By id, each before its subgoals.
    signatures: dict[str, str]  # By goal id.
    solved: bool | None
    solved_source: SolvedSource | None
    status: str | None
    solution: list[Step] | None  # Only of a variant that is solved.
    iterations: list[Iteration] | None  # From the history, or else from the trace.
    trace: Trace
    attempts: int | None


def read_variant(folder: str, name: str) -> VariantLogs:
    """Reads whichever logs the variant has in a theorem's folder. A bad one raises `LogError`."""
    goals, status = _read_goals(folder, name)
    trace = Trace([], skipped_lines=0, warning=None, solved=None)
    iterations = solution = attempts = solved = None
    source: SolvedSource | None = None
    # Each of these logs overrides the one before.
    if path := find(folder, f"{name}_mcts_trace.jsonl"):
        trace = _read_trace(path)
        iterations = trace.iterations
        if trace.solved is not None:
            solved, source = trace.solved, "trace"
    if history := read_log(folder, f"{name}_history.json"):
        solution = solution_in(history)
        solved, source = bool(solution), "history"
        if history.get("iterations") or iterations is None:
            records = enumerate(history.parts("iterations"))
            iterations = [_iteration(record, index) for index, record in records]
        attempts = _integer(history.part("detour_metrics").get("total_attempts"))
    if comparison := read_log(folder, f"{name}_comparison.json"):
        status = comparison.optional("status", str) or status
        if (verdict := comparison.optional("solved", bool)) is not None:
            solved, source = verdict, "comparison"
    if attempts is None and iterations is not None:
        attempts = sum(one.attempts for one in iterations)
    signatures = _signatures(goals or {}, trace.iterations + (iterations or []))
    solution = solution if solved else None
    return VariantLogs(
        goals, signatures, solved, source, status, solution, iterations, trace, attempts
    )


def _integer(value: object) -> int | None:
    """A recorded integer. None if the value is of another type, or too long to work with."""
    return value if type(value) is int and abs(value) < NUMBER_LIMIT else None


def _signatures(goals: dict[str, Goal], iterations: list[Iteration]) -> dict[str, str]:
    """Each goal's signature: the graph's, or else that of the first iteration to give one."""
    signatures = {goal_id: goal.signature for goal_id, goal in goals.items()}
    for iteration in iterations:
        if iteration.goal_id and iteration.signature is not None:
            signatures.setdefault(iteration.goal_id, iteration.signature)
    return signatures


def _read_goals(folder: str, name: str) -> tuple[dict[str, Goal] | None, str | None]:
    """A variant's goals, and the status "aborted" if its tree says so."""
    if tree := read_log(folder, f"{name}_mcts_tree.json"):
        status = "aborted" if tree.get("aborted") is True else None
        return _parents_first(_tree_goals(tree), tree.path), status
    if graph := read_log(folder, f"{name}_graph.json"):
        return _parents_first(_graph_goals(graph), graph.path), None
    return None, None


def _tree_goals(tree: LogObject) -> dict[str, Goal]:
    tree.require(tree.get("nodes"), dict, "nodes")
    goals = {}
    for goal_id, node in tree.named_parts("nodes"):
        written = node.part("children")
        children = {tactic: written.list_of(tactic, str, "children") for tactic in written.fields}
        goals[goal_id] = _goal(goal_id, node, children)
    if (root := tree.optional("root_mvar_id", str)) is not None and root not in goals:
        raise _dangling(tree.path, "root", root)
    return goals


def _graph_goals(graph: LogObject) -> dict[str, Goal]:
    goals = {}
    for node in graph.parts("nodes"):
        goal_id = str(node.get("id"))
        goals[goal_id] = _goal(goal_id, node, children={})
    for edge in graph.parts("edges"):
        source = str(edge.get("source"))
        if source not in goals:
            raise _dangling(graph.path, "source", source)
        if edge.get("tactic"):
            tactic = edge.string("tactic")
        else:
            tactic = example_of(edge.string("tactic_norm"))
        goals[source].children.setdefault(tactic, []).append(str(edge.get("target")))
    return goals


def _goal(goal_id: str, node: LogObject, children: dict[str, list[str]]) -> Goal:
    text = node.get("goal_type")
    return Goal(
        signature=node.string("goal_sig", f"the goal_sig of {quote(goal_id)}"),
        text=text if isinstance(text, str) else "",
        children=children,
        dead=node.get("is_dead") is True,
    )


def _dangling(path: str, role: str, goal_id: str) -> LogError:
    return LogError(path, f"the {role} id {quote(goal_id)} is dangling: no node has it")


def _parents_first(goals: dict[str, Goal], path: str) -> dict[str, Goal]:
    """The same goals, each before its subgoals. A dangling or cyclic id raises `LogError`."""
    order = TopologicalSorter[str](dict.fromkeys(goals, ()))
    for goal_id, goal in goals.items():
        for child, _ in goal.subgoals():
            if child not in goals:
                raise _dangling(path, "child", child)
            order.add(child, goal_id)
    try:
        return {goal_id: goals[goal_id] for goal_id in order.static_order()}
    except CycleError as error:
        raise LogError(path, f"the child ids are cyclic, at {quote(error.args[1][0])}") from None


def _read_trace(path: str) -> Trace:
    """Skips the lines that do not parse, since a search that was killed leaves a torn one."""
    lines = read_bytes(path).splitlines()
    iterations, skipped = [], []
    solved = None
    for index, line in enumerate(lines):
        try:
            record = LogObject(path, json.loads(line) if line.strip() else {})
            if record.require(record.fields, dict, "a line").get("event") == "iteration":
                iterations.append(_iteration(record, index))
                solved = record.part("tree").optional("solved", bool)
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


def _iteration(record: LogObject, index: int) -> Iteration:
    """One record of a history or a trace. Its `index` there stands in for a missing number."""
    selected = record.list_of("selected_path", str)
    node = record.part("node")
    attempts = record.parts("attempts")
    goal_id = None
    if selected:
        goal_id = selected[-1]
    elif "mvar_id" in node.fields:
        goal_id = node.string("mvar_id")
    signature = node.get("goal_sig")
    if not isinstance(signature, str) and attempts:
        signature = attempts[0].get("goal_sig")
    number = _integer(record.get("iteration"))
    succeeded = [attempt for attempt in attempts if attempt.get("outcome") == "success"]
    return Iteration(
        number=index if number is None else number,
        goal_id=goal_id,
        signature=signature if isinstance(signature, str) else None,
        successes=[attempt.string("tactic") for attempt in succeeded],
        attempts=len(attempts),
        candidates=[one.string("tactic") for one in record.parts("tactics")],
    )


def solution_in(history: LogObject) -> list[Step]:
    """The steps of a history's solution path. There are none if it found no proof."""
    steps = history.parts("solution_path")
    return [Step(step.string("mvar_id"), step.string("tactic")) for step in steps]
