"""Works out K: the orders of magnitude of attempts that a search saved over a blind one."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from atlas_lsp.companions.metrics.files import LogObject, read_log
from atlas_lsp.companions.metrics.logs import Iteration, Step, VariantLogs
from atlas_lsp.companions.metrics.results import Baseline, Efficiency, NullModels
from atlas_lsp.companions.metrics.tactics import FAMILIES, family

_ANY_SIGNATURE = None


class GoalCache:
    """A run's record of how often each family of tactics succeeded at each signature."""

    def __init__(self, cache: LogObject) -> None:
        self.signatures = {
            goal_id: signature
            for goal_id, signature in cache.part("mvar_to_sig").fields.items()
            if isinstance(signature, str)
        }
        self._trials: Counter[tuple[str | None, str]] = Counter()
        self._successes: Counter[tuple[str | None, str]] = Counter()
        for signature, entry in cache.named_parts("entries"):
            for _, occurrence in entry.named_parts("occurrences"):
                outcomes = occurrence.part("outcomes")
                for index, name in enumerate(FAMILIES):
                    if results := outcomes.optional(str(index), list, "each value of outcomes"):
                        self._record(signature, name, results)

    def _record(self, signature: str, family_name: str, results: list[object]) -> None:
        for key in (signature, family_name), (_ANY_SIGNATURE, family_name):
            self._trials[key] += len(results)
            self._successes[key] += results.count(True)

    def tried_at(self, signature: str) -> list[str]:
        """The families that have a trial at this signature."""
        return [name for name in FAMILIES if self._trials[signature, name]]

    def chance(self, signature: str, family_name: str) -> float:
        """The family's smoothed chance of success here, or anywhere if it has no trial here."""
        where = signature if self._trials[signature, family_name] else _ANY_SIGNATURE
        return (self._successes[where, family_name] + 1) / (self._trials[where, family_name] + 2)


def read_goal_cache(folder: str) -> GoalCache | None:
    """The goal cache of the run in `folder`, if it has one."""
    cache = read_log(folder, "goal_cache.json")
    return GoalCache(cache) if cache else None


def signature_of(goal_id: str, logs: VariantLogs, cache: GoalCache | None) -> str:
    """A goal's signature, from its variant's logs or else the cache. Empty if neither has it."""
    return logs.signatures.get(goal_id) or (cache.signatures.get(goal_id, "") if cache else "")


class _StepChances(NamedTuple):
    """A blind attempt's chance of success at one step of the solution, under each null model."""

    by_candidate: float | None
    by_family: float


def efficiency(logs: VariantLogs, cache: GoalCache | None) -> Efficiency:
    """A variant's K under the family model, and the candidate model if every step allows that."""
    attempts, solution = logs.attempts, logs.solution
    if not (cache and solution and attempts and attempts > 0):
        return Efficiency(tau_agent=attempts, reason=_what_is_lacking(logs, cache))
    steps = list(_usable_steps(solution, logs, cache))
    if not steps:
        reason = "no step of the solution is usable: none has an iteration and tactics"
        return Efficiency(tau_agent=attempts, reason=reason)

    remarks = []
    by_candidate = None
    candidate_chances = [step.by_candidate for step in steps if step.by_candidate is not None]
    if len(candidate_chances) == len(steps):
        by_candidate = _baseline(candidate_chances, attempts)
    else:
        remarks.append("the candidate model needs a trace with each step's tactics")
    if dropped := len(solution) - len(steps):
        remarks.append(f"not valid: {dropped} of {len(solution)} steps had to be dropped")
    by_family = _baseline([step.by_family for step in steps], attempts)
    headline = by_candidate or by_family
    return Efficiency(
        K=headline.K,
        tau_agent=attempts,
        tau_blind=headline.tau_blind,
        null_model="blind_uniform_candidate" if by_candidate else "blind_uniform_family",
        valid=not dropped,
        null_models=NullModels(by_candidate, by_family),
        reason="; ".join(remarks) or None,
    )


def _what_is_lacking(logs: VariantLogs, cache: GoalCache | None) -> str:
    lacking = []
    if not cache:
        lacking.append("no readable goal cache")
    if logs.solved_source == "comparison" and not logs.solved:
        lacking.append("no solution")
    elif not logs.solution:
        lacking.append("no history with a solution path")
    if not logs.attempts or logs.attempts < 0:
        lacking.append("no attempt")
    return f"the logs have {' and '.join(lacking)}"


def _usable_steps(
    solution: list[Step], logs: VariantLogs, cache: GoalCache
) -> Iterator[_StepChances]:
    """The chances at each step that the logs show succeeding, among known alternatives."""

    def mean_chance(signature: str, families: list[str]) -> float:
        return fmean(cache.chance(signature, name) for name in families)

    succeeded = _first_successes(logs.iterations or [])
    traced = _first_successes(logs.trace.iterations)
    # A trace line may list the candidates and no attempts. Then its number and goal identify it.
    lines = {(line.number, line.goal_id): line for line in reversed(logs.trace.iterations)}
    for step in solution:
        signature = signature_of(step.goal_id, logs, cache)
        if not signature or step not in succeeded:
            continue
        line = traced.get(step) or lines.get((succeeded[step].number, step.goal_id))
        candidates = [family(tactic) for tactic in line.candidates] if line else []
        if distinct := sorted(set(candidates)) or cache.tried_at(signature):
            yield _StepChances(
                by_candidate=mean_chance(signature, candidates) if candidates else None,
                by_family=mean_chance(signature, distinct),
            )


def _first_successes(iterations: list[Iteration]) -> dict[Step, Iteration]:
    first: dict[Step, Iteration] = {}
    for iteration in iterations:
        for tactic in iteration.successes:
            first.setdefault(Step(iteration.goal_id or "", tactic), iteration)
    return first


def _baseline(chances: list[float], attempts: int) -> Baseline:
    blind_attempts = sum(1 / chance for chance in chances)
    return Baseline(round(blind_attempts, 6), round(math.log10(blind_attempts / attempts), 6))
