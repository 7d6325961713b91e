"""Finds where an intervention leaves the wild type's solution, and where it comes back."""

from collections.abc import Iterable, Sequence

from atlas_lsp.companions.metrics.efficiency import GoalCache, signature_of
from atlas_lsp.companions.metrics.logs import VariantLogs
from atlas_lsp.companions.metrics.results import Trajectory


def trajectory_of(
    wild: VariantLogs | None, logs: VariantLogs, cache: GoalCache | None
) -> Trajectory | str:
    """How a variant's path compares with the wild type's solution, or why that is not known."""
    if logs is wild:
        return "it is the wild type"
    if wild and wild.solved is False:
        return "the wild type is not solved"
    if not (wild and wild.solution):
        return "there is no wild-type history with a solution path"
    if not logs.iterations:
        return "it has no iterations, in a history or a trace"
    solution = [signature_of(step.goal_id, wild, cache) for step in wild.solution]
    visited = [signature_of(one.goal_id or "", logs, cache) for one in logs.iterations]
    if not all(solution + visited):
        return "a goal has no signature in the logs"
    return compare(solution, visited, [iteration.number for iteration in logs.iterations])


def diverging_goal(logs: VariantLogs, trajectory: Trajectory | str) -> str | None:
    """The id of the first goal that the variant visited off the wild type's solution."""
    if isinstance(trajectory, str) or trajectory.divergence_iteration is None:
        return None
    assert logs.iterations, "a trajectory is made from them"
    return logs.iterations[trajectory.shared_prefix_length].goal_id


def compare(solution: Sequence[str], visited: Sequence[str], numbers: Sequence[int]) -> Trajectory:
    """Compares the signatures that an intervention `visited` with the wild type's solution.

    `numbers` has the iteration of each visit. The intervention reconverges where all the rest of
    its visits are the end of the solution.
    """
    prefix = _shared_length(solution, visited)
    if prefix == len(visited):
        return Trajectory(None, None, None, prefix)
    suffix = _shared_length(reversed(solution), reversed(visited))
    reconvergence = numbers[max(prefix, len(visited) - suffix)] if suffix else None
    recovery = None if reconvergence is None else reconvergence - numbers[prefix]
    return Trajectory(numbers[prefix], reconvergence, recovery, prefix)


def _shared_length(one: Iterable[str], other: Iterable[str]) -> int:
    """How many items the two have in common at their start."""
    length = 0
    for left, right in zip(one, other, strict=False):
        if left != right:
            break
        length += 1
    return length
