"""K: the orders of magnitude of attempts that the search saved over a blind one."""

import math
from collections import Counter
from statistics import fmean

from atlas_lsp.moves.tactics import FAMILIES, family
from atlas_lsp.search.files import Shape, read_object
from atlas_lsp.search.logs import Iteration, Step, Variant
from atlas_lsp.source.values import Json

BY_CANDIDATE, BY_FAMILY = "blind_uniform_candidate", "blind_uniform_family"


class GoalCache:
    """How often each family of tactics succeeded, at each signature and over all of them."""

    def __init__(self, path: str) -> None:
        cache, shape = read_object(path), Shape(path)
        named = shape.mapping(cache, "mvar_to_sig").items()
        self.signatures = {
            goal: signature for goal, signature in named if isinstance(signature, str)
        }
        self._trials: Counter[tuple[str | None, str]] = Counter()
        self._successes: Counter[tuple[str | None, str]] = Counter()
        for signature, entry in shape.mapping(cache, "entries").items():
            for seen in shape.mapping(
                shape.check(entry, dict, "each entry"), "occurrences"
            ).values():
                outcomes = shape.mapping(shape.check(seen, dict, "each occurrence"), "outcomes")
                for index, name in enumerate(FAMILIES):
                    results = shape.check(outcomes.get(str(index), []), list, "each of outcomes")
                    for key in ((signature, name), (None, name)) if results else ():
                        self._trials[key] += len(results)
                        self._successes[key] += results.count(True)

    def tried_at(self, signature: str) -> list[str]:
        return [name for name in FAMILIES if self._trials[signature, name]]

    def chance(self, signature: str, name: str) -> float:
        key = (signature if self._trials[signature, name] else None, name)
        return (self._successes[key] + 1) / (self._trials[key] + 2)


def _first_successes(iterations: list[Iteration]) -> dict[Step, Iteration]:
    return {
        Step(one.goal or "", tactic): one
        for one in reversed(iterations)
        for tactic in one.successes
    }


def efficiency(variant: Variant, cache: GoalCache | None) -> Json:
    """The candidate model if every step has candidates, or else the family model throughout."""
    attempts = variant.attempts
    figures: Json = {"K": None, "tau_agent": attempts, "tau_blind": None, "null_model": None}
    figures |= {"valid": False, "null_models": {BY_CANDIDATE: None, BY_FAMILY: None}}
    lacking = {
        "no readable goal cache": not cache,
        "no history with a solution path": not variant.solution,
        "no attempt": not attempts,
    }
    if not (cache and variant.solution and attempts and attempts > 0):
        missing = [what for what, lacks in lacking.items() if lacks] or ["no attempt"]
        return figures | {"reason": f"the logs have {' and '.join(missing)}"}

    succeeded, traced = _first_successes(variant.iterations or []), _first_successes(variant.trace)
    lines = {(one.number, one.goal): one for one in reversed(variant.trace)}
    steps = []  # A signature, its candidates' families, and the family model's alphabet.
    for step in variant.solution:
        signature = variant.signatures.get(step.goal) or cache.signatures.get(step.goal)
        if signature and step in succeeded:
            line = traced.get(step) or lines.get((succeeded[step].number, step.goal))
            candidates = [family(tactic) for tactic in line.candidates] if line else []
            if alphabet := sorted(set(candidates)) or cache.tried_at(signature):
                steps.append((signature, candidates, alphabet))
    if not steps:
        return figures | {
            "reason": "no step of the solution is usable: none has an iteration and tactics"
        }

    def model(alphabets: list[tuple[str, list[str]]]) -> Json:
        blind = sum(1 / fmean(cache.chance(at, name) for name in names) for at, names in alphabets)
        return {"tau_blind": round(blind, 6), "K": round(math.log10(blind / attempts), 6)}

    models = figures["null_models"]
    models[BY_FAMILY] = model([(signature, alphabet) for signature, _, alphabet in steps])
    remarks = []
    if all(candidates for _, candidates, _ in steps):
        models[BY_CANDIDATE] = model(
            [(signature, candidates) for signature, candidates, _ in steps]
        )
    else:
        remarks.append("the candidate model needs a trace with each step's tactics")
    if dropped := len(variant.solution) - len(steps):
        remarks.append(f"not valid: {dropped} of {len(variant.solution)} steps had to be dropped")
    chosen = BY_CANDIDATE if models[BY_CANDIDATE] else BY_FAMILY
    verdict = {"null_model": chosen, "valid": not dropped, "reason": "; ".join(remarks) or None}
    return figures | dict(models[chosen]) | verdict
