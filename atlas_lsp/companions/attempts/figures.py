"""Counts what an atlas's orders solve, beside the best single card and the best possible."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import fsum
from typing import Literal

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.companions.attempts.results import (
    AttemptFigures,
    BestSingle,
    CardFigures,
    Cost,
    FixedOrder,
    LostCase,
)
from atlas_lsp.companions.attempts.statistics import ratio_interval, sign_test
from atlas_lsp.companions.attempts.table import Attempts
from atlas_lsp.companions.attempts.trials import CaseTrial, lean_file_of, trial_of

ENOUGH_FILES = 20  # With so many Lean files, the interval resamples files and not cases.
TELLING = 0.05  # The largest p-value that gives a verdict.


def figures_of(
    atlas: Atlas, cases: Sequence[Case], attempts: Attempts, *, fixes_orders: bool
) -> AttemptFigures:
    """Judges a split's cases. Unless the seal `fixes_orders`, held-out ones have only one try."""
    cards = attempts.cards
    in_order = sorted(cases, key=lambda case: case.id or "")
    found = (trial_of(atlas, case, attempts.named_cards, attempts.solved) for case in in_order)
    scored = [trial for trial in found if trial]
    # A problem's attempts are one observation, however many cases it has.
    counted: dict[str, CaseTrial] = {}
    for trial in scored:
        counted.setdefault(trial.problem_id, trial)
    trials = [trial for trial in counted.values() if trial.is_complete]
    solvable = [trial for trial in trials if trial.solvers]

    held_out = any(atlas.holds_out(case.problem_id) for case in cases)
    first_try_only = held_out and not fixes_orders
    tries = (1 if first_try_only else len(cards)) if trials else 0
    fixed = _fixed_order(cards, solvable, tries)
    best = BestSingle(fixed.strategy_ids[0], fixed.solved_by_try[0]) if tries else None
    rival = best.strategy_id if best else ""
    # For each case, what its first try and the best possible gain over the best single card.
    gains = [
        (one.is_solved_first - (rival in one.solvers), bool(one.solvers) - (rival in one.solvers))
        for one in trials
    ]
    leads = Counter(lead for lead, _ in gains)
    wins, losses, gap = leads[1], leads[-1], sum(room for _, room in gains)
    by_file = _by_file(atlas, trials, gains)
    interval, p_value = ratio_interval(by_file or gains) if gap else None, sign_test(wins, losses)
    return AttemptFigures(
        case_count=len(trials),
        incomplete_count=len(counted) - len(trials),
        solvable=len(solvable),
        solved_by_try=_solved_by_try(solvable, tries),
        best_single=best,
        fixed_order=fixed,
        gap_closed=(wins - losses) / gap if gap else None,
        gap_closed_interval=interval,
        wins=wins,
        losses=losses,
        p_value=p_value,
        verdict=_verdict(wins - losses, p_value, interval) if trials else None,
        resampled="files" if by_file else "cases",
        cost=None if first_try_only else _cost(trials, fixed.strategy_ids, attempts),
        held_out=held_out,
        first_try_only=first_try_only,
        unequal_samples=_has_unequal_samples(trials, attempts),
        cases_lacking_other_cards=sum(len(one.verdicts) < len(cards) for one in trials),
        cases_without_score=len(cases) - len(scored),
        cases_of_counted_problems=len(scored) - len(counted),
        strategies=tuple(_by_card(cards, trials, attempts)) if trials else (),
        lost_cases=tuple(
            LostCase(
                one.case.id or "",
                one.first,
                tuple(filter(one.solvers.__contains__, cards)) if first_try_only else one.solvers,
            )
            for one in solvable
            if one.is_lost
        ),
    )


def _solved_by_try(solvable: Iterable[CaseTrial], tries: int) -> tuple[int, ...]:
    places = Counter(
        one.order.index(one.solvers[0]) for one in solvable if one.solvers[0] in one.order
    )
    return tuple(accumulate(places[place] for place in range(tries)))


def _fixed_order(cards: Sequence[str], solvable: Iterable[CaseTrial], tries: int) -> FixedOrder:
    left = Counter(frozenset(one.solvers) for one in solvable)
    gains: dict[str, int] = {}
    for _ in range(tries):
        solves = {name: 0 for name in cards if name not in gains}
        for solvers, number in left.items():
            for name in solvers:
                solves[name] += number
        best = max(solves, key=solves.__getitem__)
        gains[best] = solves[best]
        left = Counter({solvers: n for solvers, n in left.items() if best not in solvers})
    return FixedOrder(tuple(gains), tuple(accumulate(gains.values())))


def _by_file(
    atlas: Atlas, trials: Sequence[CaseTrial], gains: Sequence[tuple[int, int]]
) -> list[tuple[int, int]] | None:
    """The gains summed by Lean file, if there are enough. A problem of no file stands alone."""
    files: dict[str, tuple[int, int]] = {}
    alone = []
    for trial, (lead, room) in zip(trials, gains, strict=True):
        if path := lean_file_of(atlas.problems.by_id[trial.problem_id]):
            so_far = files.get(path, (0, 0))
            files[path] = so_far[0] + lead, so_far[1] + room
        else:
            alone.append((lead, room))
    return [*files.values(), *alone] if len(files) >= ENOUGH_FILES else None


def _verdict(
    lead: int, p_value: float, interval: tuple[float, float] | None
) -> Literal["better", "no better", "worse"]:
    # The sign test takes cases for independent, and the interval does not. So both must agree.
    if p_value > TELLING or (interval and interval[0] <= 0 <= interval[1]):
        return "no better"
    return "better" if lead > 0 else "worse"


def _cost(trials: Sequence[CaseTrial], fixed: Sequence[str], attempts: Attempts) -> Cost | None:
    costs = attempts.costs
    if not trials or any(len(costs[one.problem_id]) < len(one.verdicts) for one in trials):
        return None

    def spent(order: Sequence[str] | None) -> Iterator[float]:
        for trial in trials:
            own = costs[trial.problem_id]
            for name in trial.order if order is None else order:
                yield own.get(name, 0)
                if name in trial.solvers:
                    break

    totals = fsum(spent(None)), fsum(spent(fixed))
    return Cost(*(int(total) if total.is_integer() else total for total in totals))


def _has_unequal_samples(trials: Iterable[CaseTrial], attempts: Attempts) -> bool:
    samples = attempts.samples
    return bool(samples) and any(
        len({samples.get((one.problem_id, name), 1) for name in one.verdicts}) > 1 for one in trials
    )


def _by_card(
    cards: Iterable[str], trials: Sequence[CaseTrial], attempts: Attempts
) -> Iterator[CardFigures]:
    solved = Counter(name for one in trials for name in one.solvers)
    alone = Counter(one.solvers[0] for one in trials if len(one.solvers) == 1)
    first = Counter(one.first for one in trials)
    right = Counter(one.first for one in trials if one.is_solved_first)
    rows = Counter(name for one in trials for name in one.verdicts)
    problems = {one.problem_id for one in trials}
    for (problem, name), number in attempts.samples.items():
        rows[name] += number - 1 if problem in problems else 0
    for name in cards:
        yield CardFigures(name, solved[name], alone[name], first[name], right[name], rows[name])
