"""Compares an atlas with a run: did each proof open with a tactic of the selected card?"""

from collections import Counter

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.companions.metrics.results import (
    BestCardRate,
    ComparedCase,
    Ending,
    Join,
    MatchRate,
    StrategyRate,
    Theorem,
    UncomparedCase,
)
from atlas_lsp.companions.metrics.tactics import blocked_affordances, family, matches_first_move
from atlas_lsp.evidence.disclosure import seal_note
from atlas_lsp.evidence.seal.summary import summary_of
from atlas_lsp.evidence.searches import shows_search


def join(
    snapshot: Snapshot,
    provider: str | None,
    theorems: list[Theorem],
    endings: list[Ending],
    blocked: tuple[str, ...],
) -> Join:
    """Pairs the cases with one provider's theorems by id, and counts the first-move matches."""
    atlas = snapshot.atlas
    endings = [one for one in endings if one.provider in (None, provider)]
    crashed = {name for one in endings for name in one.crashed}
    first_tactics = {one.name: one.first_tactic for one in theorems if one.provider == provider}
    compared: list[ComparedCase] = []
    left_out: list[UncomparedCase] = []
    problems_with_a_case = set()
    held_out = 0
    for case, outcome in snapshot.every_case():
        case_id, problem_id = case.id or "", case.problem_id
        problems_with_a_case.add(problem_id)
        if not shows_search(snapshot.context, case):
            held_out += 1
        elif outcome is None:
            left_out.append(UncomparedCase(case_id, problem_id, "the case has no score"))
        elif tactic := first_tactics.get(problem_id or ""):
            strategy = outcome.strategy
            match = matches_first_move(atlas, strategy, tactic, blocked)
            barred = tuple(blocked_affordances(atlas, strategy, blocked))
            compared.append(
                ComparedCase(case_id, problem_id, strategy, tactic, family(tactic), match, barred)
            )
        elif problem_id in crashed:
            left_out.append(UncomparedCase(case_id, problem_id, "its search crashed"))
        else:
            lack = "no wild-type solution" if problem_id in first_tactics else "no readable theorem"
            left_out.append(UncomparedCase(case_id, problem_id, f"the run has {lack} for it"))

    best_card = max(
        atlas.scorer.ids if compared else (),
        key=lambda card: _matches_if_always(atlas, card, compared, blocked),
        default=None,
    )

    def matches_of_best(cases: list[ComparedCase]) -> int:
        return 0 if best_card is None else _matches_if_always(atlas, best_card, cases, blocked)

    by_strategy: dict[str, list[ComparedCase]] = {}
    for one in compared:
        by_strategy.setdefault(one.selected_strategy_id, []).append(one)
    return Join(
        provider=provider,
        trusted=not snapshot.leaks,
        run_incomplete=any(one.complete is False for one in endings),
        cases=tuple(compared),
        strategies=tuple(
            StrategyRate(*_rate(sum(one.hit for one in its), len(its)), name, matches_of_best(its))
            for name, its in sorted(by_strategy.items())
        ),
        overall=MatchRate(*_rate(sum(one.hit for one in compared), len(compared))),
        best_single_card=BestCardRate(*_rate(matches_of_best(compared), len(compared)), best_card),
        unmatched_cases=tuple(left_out),
        unmatched_theorems=tuple(
            name for name in first_tactics if name not in problems_with_a_case
        ),
        test_cases_left_out=held_out,
        seal=summary_of(snapshot.seal),
        seal_note=seal_note(snapshot.seal) if snapshot.seal else None,
    )


def _rate(matches: int, cases: int) -> tuple[int, int, float | None]:
    """The fields of a `MatchRate`."""
    return matches, cases, round(matches / cases, 3) if cases else None


def _matches_if_always(
    atlas: Atlas, strategy: str, cases: list[ComparedCase], blocked: tuple[str, ...]
) -> int:
    """How many of the cases would be first-move matches if each selected this strategy."""
    tactics = Counter(case.first_tactic for case in cases)
    return sum(
        times
        for tactic, times in tactics.items()
        if matches_first_move(atlas, strategy, tactic, blocked)
    )
