"""Which cards win the open cases, and which cards lose them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Case, Problem
from atlas_lsp.atlas.files import CASES, PROBLEMS
from atlas_lsp.atlas.scoring import Outcome, Scorer
from atlas_lsp.engine.columns import problem_ids, problem_tags, problems_named
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.engine.tag_usage import tags_of_problems
from atlas_lsp.evidence.splits.held_out import HeldOut, is_held_out
from atlas_lsp.text.differing import differing

# A problem's tags, the candidates if a case lists any, and what it selects.
Contest = tuple[frozenset[str], frozenset[str] | None, str]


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


@query
def open_contests(context: Context) -> Counter[Contest]:
    """How often each contest occurs in the cases that are not held out.

    It is slow to count, so it reads only the parts of a contest, which most edits leave alone.
    """
    tags = dict(zip(problem_ids(context), problem_tags(context), strict=True))
    held, named = _held_out_ids(context), problems_named(context)
    cases = zip(named, context.each(CASES, _candidates), _selections(context), strict=True)
    return Counter(
        (tags[problem] or frozenset(), candidates, selected)
        for problem, candidates, selected in cases
        if selected is not None and problem not in held
    )


def _candidates(case: Case) -> frozenset[str] | None:
    return None if case.candidates is None else frozenset(case.candidates)


@query
def open_selections(context: Context) -> Sequence[str | None]:
    """What each case selects that is not held out. None is a case with no score."""
    if not context.held_out:
        return _selections(context)
    held = _held_out_ids(context)
    pairs = zip(problems_named(context), _selections(context), strict=True)
    return tuple([selected for problem, selected in pairs if problem not in held])


@query
def _selections(context: Context) -> tuple[str | None, ...]:
    return _outcomes_and_selections(context)[1]


@query
def _outcomes_and_selections(
    context: Context,
) -> tuple[tuple[Outcome | None, ...], tuple[str | None, ...]]:
    """Updates only the selections whose outcomes differ, which saves an eighth of an edit."""
    (old, selected), new = context.previous or ((), ()), context.outcomes
    start, old_end, new_end = differing(old, new)
    fresh = tuple([outcome.strategy if outcome else None for outcome in new[start:new_end]])
    if fresh != selected[start:old_end]:
        selected = selected[:start] + fresh + selected[old_end:]
    return new, selected


@query
def _held_out_ids(context: Context) -> frozenset[str]:
    splits = context.held_out
    return frozenset(filter(None, context.each(PROBLEMS, _id_if_held, splits) if splits else ()))


def _id_if_held(problem: Problem, splits: HeldOut) -> str | None:
    return problem.id if is_held_out(problem, splits) else None


def beaten_by(
    scorer: Scorer, contests: Counter[Contest], cards: Iterable[str]
) -> dict[str, Counter[str]]:
    """For each of some cards, what is selected where it competes and a trigger matches."""
    beaten: dict[str, Counter[str]] = {name: Counter() for name in cards}
    triggered: dict[str, list[str]] = {}
    for name in beaten:
        for tag in scorer.strategy(name).triggers:
            triggered.setdefault(tag, []).append(name)
    wanted = frozenset(triggered)
    for (tags, candidates, winner), number in contests.items():
        for name in {name for tag in tags & wanted for name in triggered[tag]}:
            if candidates is None or name in candidates:
                beaten[name][winner] += number
    return beaten


@query
def tags_of_open_problems(context: Context) -> frozenset[str]:
    """Every tag that a problem has which is not held out."""
    if not context.held_out:
        return tags_of_problems(context)
    return frozenset[str]().union(*filter(None, context.each(PROBLEMS, _if_open, context.held_out)))


def _if_open(problem: Problem, splits: HeldOut) -> frozenset[str] | None:
    return None if is_held_out(problem, splits) else problem.tags
