"""Lays a search tree out for drawing."""

from typing import NamedTuple

from atlas_lsp.companions.metrics.logs import Goal, Step, VariantLogs

_MOST_GOALS = 250


class PlacedGoal(NamedTuple):
    """One goal of a picture, with its place and its marks."""

    column: float
    depth: int
    parent: int | None  # An index into the picture's goals.
    reached_by: str  # The tactic that led here.
    text: str
    closed_by: str | None
    on_solution: bool
    dead: bool
    diverges: bool


class Picture(NamedTuple):
    """The top of a search tree, laid out for drawing."""

    goals: list[PlacedGoal]
    total_goals: int  # Counting those that did not fit.
    solution_inferred: bool  # Whether it was read off the tree, since no history gives it.


Pictures = dict[str, Picture]  # One theorem's, by variant.


def lay_out(logs: VariantLogs, diverges_at: str | None) -> Picture | None:
    """Places the first goals, each centred above its subgoals, with a column for each leaf.

    `diverges_at` is the id of the goal to mark. A variant with no goals has no picture.
    """
    goals, solution = logs.goals, logs.solution
    if not goals:
        return None
    on_solution = {step.goal_id for step in solution or ()}
    if logs.solved and not solution:
        on_solution = _infer_solution(goals)
    shown = list(goals)[:_MOST_GOALS]
    index_of = {goal_id: index for index, goal_id in enumerate(shown)}

    # A goal with several parents is drawn under the first.
    parent_of: dict[str, Step] = {}
    children_of: dict[str, list[str]] = {goal_id: [] for goal_id in shown}
    for goal_id in shown:
        for child, tactic in goals[goal_id].subgoals():
            if child in index_of and child not in parent_of:
                parent_of[child] = Step(goal_id, tactic)
                children_of[goal_id].append(child)
    width_of: dict[str, int] = {}
    for goal_id in reversed(shown):
        width_of[goal_id] = sum(width_of[child] for child in children_of[goal_id]) or 1

    placed: list[PlacedGoal] = []
    next_column_under: dict[str | None, int] = {None: 0}  # The roots are under None.
    for goal_id in shown:
        goal = goals[goal_id]
        parent, reached_by = parent_of.get(goal_id, (None, ""))
        left = next_column_under[goal_id] = next_column_under[parent]
        next_column_under[parent] += width_of[goal_id]
        closers = [tactic for tactic, children in goal.children.items() if not children]
        placed.append(
            PlacedGoal(
                column=left + (width_of[goal_id] - 1) / 2,
                depth=0 if parent is None else placed[index_of[parent]].depth + 1,
                parent=None if parent is None else index_of[parent],
                reached_by=reached_by,
                text=goal.text or goal.signature,
                closed_by=closers[0] if closers else None,
                on_solution=goal_id in on_solution,
                dead=goal.dead,
                diverges=goal_id == diverges_at,
            )
        )
    return Picture(placed, len(goals), solution_inferred=bool(on_solution) and not solution)


def _infer_solution(goals: dict[str, Goal]) -> set[str]:
    """The ids of the goals in a proof of the root. Empty if the tree holds no proof."""
    proved_through: dict[str, list[str]] = {}
    for goal_id in reversed(goals):
        for children in goals[goal_id].children.values():
            if all(child in proved_through for child in children):
                proved_through.setdefault(goal_id, children)
    root = next(iter(goals))
    used = {root} if root in proved_through else set()
    for goal_id in goals:
        if goal_id in used:
            used.update(proved_through[goal_id])
    return used
