"""Who wins the open cases, and who is beaten there."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Case, Problem
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.atlas.splits import HeldOut, is_held_out
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query

Scored = tuple[Case, Outcome | None]


class Rates(NamedTuple):
    """Some cases, and how many of them are misses and ties. A tie is won by order alone."""

    cases: int
    misses: int
    ties: int


def rates_of(outcomes: Sequence[Outcome | None]) -> Rates:
    """The rates of some outcomes. A case with no score is neither a miss nor a tie."""
    scored = list(filter(None, outcomes))
    misses = len([outcome for outcome in scored if not outcome.score])
    return Rates(len(outcomes), misses, len([outcome for outcome in scored if outcome.tied_with]))


@query
def open_outcomes(context: Context) -> Sequence[Outcome | None]:
    """The outcomes of the cases that are not held out."""
    if not context.held_out:
        return context.outcomes
    held, pairs = _held_out_ids(context), zip(context.cases.entries, context.outcomes, strict=True)
    return [outcome for case, outcome in pairs if case.problem_id not in held]


def open_pairs(context: Context) -> Iterable[Scored]:
    """Each case that is not held out, with its outcome."""
    held, pairs = _held_out_ids(context), zip(context.cases.entries, context.outcomes, strict=True)
    return (pair for pair in pairs if pair[0].problem_id not in held) if held else pairs


@query
def _held_out_ids(context: Context) -> frozenset[str]:
    splits = context.held_out
    return frozenset(filter(None, context.each(PROBLEMS, _id_if_held, splits) if splits else ()))


def _id_if_held(problem: Problem, splits: HeldOut) -> str | None:
    return problem.id if is_held_out(problem, splits) else None


def beaten_by(
    atlas: Atlas, cases: Iterable[Scored], cards: Iterable[str]
) -> dict[str, Counter[str]]:
    """For each of some cards, what is selected where it competes with a trigger hit."""
    beaten: dict[str, Counter[str]] = {name: Counter() for name in cards}
    triggered: dict[str, list[str]] = {}
    for name in beaten:
        for tag in atlas.scorer.strategy(name).triggers:
            triggered.setdefault(tag, []).append(name)
    if not triggered:
        return beaten
    # This runs at each edit. Counting equal contests first halves its time at 10,000 cases.
    problems = atlas.problems.by_id
    contests = [
        (
            problems[case.problem_id or ""].tags,
            None if case.candidates is None else tuple(case.candidates),
            outcome.strategy,
        )
        for case, outcome in cases
        if outcome
    ]
    wanted = frozenset(triggered)
    for (tags, candidates, winner), number in Counter(contests).items():
        for name in {name for tag in tags & wanted for name in triggered[tag]}:
            if candidates is None or name in candidates:
                beaten[name][winner] += number
    return beaten
