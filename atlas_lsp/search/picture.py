"""A search tree laid out for drawing."""

from typing import NamedTuple

from atlas_lsp.search.logs import Goal, Step, subgoals

MOST_GOALS = 250


class Spot(NamedTuple):
    column: float
    depth: int
    parent: int | None
    tactic: str  # That led here.
    goal: str
    closed_by: str | None
    solves: bool
    dead: bool
    diverges: bool


class Picture(NamedTuple):
    spots: list[Spot]
    goals: int
    inferred: bool  # The solution is read off the tree, since no history gives it.


def _proof(goals: dict[str, Goal]) -> set[str]:
    """The goals of a proof of the first, if the tree holds one. Each stands before its subgoals."""
    proofs: dict[str, list[str]] = {}
    for name in reversed(goals):
        for children in goals[name].children.values():
            if all(child in proofs for child in children):
                proofs.setdefault(name, children)
    used = {name for name in list(goals)[:1] if name in proofs}
    for name in goals:
        used.update(proofs[name] if name in used else ())
    return used


def picture(goals: dict[str, Goal], solution: list[Step] | None, diverged: str | None) -> Picture:
    solving = {step.goal for step in solution} if solution else _proof(goals)
    names = list(goals)[:MOST_GOALS]
    above: dict[str, Step] = {}
    below: dict[str, list[str]] = {name: [] for name in names}
    for name in names:
        for child, tactic in subgoals(goals[name]):
            if child in below and child not in above:
                above[child] = Step(name, tactic)
                below[name].append(child)
    leaves: dict[str, int] = {}
    for name in reversed(names):
        leaves[name] = sum(leaves[child] for child in below[name]) or 1

    spots: list[Spot] = []
    number = {name: index for index, name in enumerate(names)}
    next_free: dict[str | None, int] = {None: 0}
    for name in names:
        parent, tactic = above.get(name) or (None, "")
        left = next_free[name] = next_free[parent]
        next_free[parent] += leaves[name]
        goal = goals[name]
        spots.append(
            Spot(
                column=left + (leaves[name] - 1) / 2,
                depth=0 if parent is None else spots[number[parent]].depth + 1,
                parent=None if parent is None else number[parent],
                tactic=tactic,
                goal=goal.text or goal.signature,
                closed_by=next((tactic for tactic, ids in goal.children.items() if not ids), None),
                solves=name in solving,
                dead=goal.dead,
                diverges=name == diverged,
            )
        )
    return Picture(spots, len(goals), inferred=bool(solving) and not solution)
