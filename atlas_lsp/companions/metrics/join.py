"""Sets an atlas beside a run, to see whether the move that it chose was the one that worked."""

from collections import Counter
from collections.abc import Iterable

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.companions.metrics.openings import blocked_affordances, is_hit
from atlas_lsp.companions.metrics.results import (
    Ending,
    Join,
    MatchedCase,
    Tally,
    Theorem,
    UnmatchedCase,
)
from atlas_lsp.companions.metrics.tactics import family
from atlas_lsp.evidence.disclosure import is_closed_to_searches, withholds_search


def join(
    snapshot: Snapshot,
    provider: str | None,
    theorems: list[Theorem],
    endings: list[Ending],
    blocked: list[str],
) -> Join:
    """Matches the cases to one provider's theorems by problem id, and counts the hits."""
    atlas = snapshot.atlas
    endings = [one for one in endings if one.provider in (None, provider)]
    crashed = {name for one in endings for name in one.crashed}
    first_tactics = {one.name: one.first_tactic for one in theorems if one.provider == provider}
    matched: list[MatchedCase] = []
    unmatched: list[UnmatchedCase] = []
    problems_with_a_case = set()
    held_out = 0
    for case, outcome in snapshot.every_case():
        case_id, problem_id = case.id or "", case.problem_id
        problems_with_a_case.add(problem_id)
        if withholds_search(snapshot.context, case):
            held_out += 1
        elif outcome is None:
            unmatched.append(UnmatchedCase(case_id, problem_id, "the case has no score"))
        elif tactic := first_tactics.get(problem_id or ""):
            strategy = outcome.strategy
            hit = is_hit(atlas, strategy, tactic, blocked)
            barred = blocked_affordances(atlas, strategy, blocked)
            matched.append(
                MatchedCase(case_id, problem_id, strategy, tactic, family(tactic), hit, barred)
            )
        elif problem_id in crashed:
            unmatched.append(UnmatchedCase(case_id, problem_id, "its search crashed"))
        else:
            lack = "no wild-type solution" if problem_id in first_tactics else "no readable theorem"
            unmatched.append(UnmatchedCase(case_id, problem_id, f"the run has {lack} for it"))

    best_card = _best_card(atlas, matched, blocked)

    def tally(cases: list[MatchedCase]) -> Tally:
        best_card_hits = (
            0 if best_card is None else _hits_if_always(atlas, best_card, cases, blocked)
        )
        return Tally(len(cases), sum(case.hit for case in cases), best_card_hits)

    by_strategy: dict[str, list[MatchedCase]] = {}
    for one in matched:
        by_strategy.setdefault(one.strategy, []).append(one)
    return Join(
        provider=provider,
        trusted=not snapshot.leaks,
        run_incomplete=any(one.complete is False for one in endings),
        matched=matched,
        by_strategy={strategy: tally(by_strategy[strategy]) for strategy in sorted(by_strategy)},
        overall=tally(matched),
        best_card=best_card,
        unmatched_cases=unmatched,
        unmatched_theorems=[name for name in first_tactics if name not in problems_with_a_case],
        held_out_cases=held_out,
        seal=snapshot.seal,
    )


def withheld_among(snapshot: Snapshot, theorems: Iterable[str]) -> set[str]:
    """The theorems of which a report may show nothing, since the atlas holds their problems out."""
    atlas, seal = snapshot.atlas, snapshot.seal
    has_case_to_show: dict[str | None, bool] = {}
    for case, _ in snapshot.every_case():
        name = case.problem_id
        has_case_to_show[name] = has_case_to_show.get(name) or not withholds_search(
            snapshot.context, case
        )

    def is_withheld(name: str) -> bool:
        if name not in atlas.problems.by_id:
            # A syntax error may hide a held-out problem, and deleting a sealed one opens nothing.
            was_sealed = seal is not None and name in seal.problem_ids
            return was_sealed or not atlas.problems.knows_every_id
        return not has_case_to_show.get(name, not is_closed_to_searches(atlas, name))

    return set(filter(is_withheld, theorems))


def _best_card(atlas: Atlas, cases: list[MatchedCase], blocked: list[str]) -> str | None:
    if not cases:
        return None
    return max(
        atlas.scorer.ids,
        key=lambda card: _hits_if_always(atlas, card, cases, blocked),
        default=None,
    )


def _hits_if_always(
    atlas: Atlas, strategy: str, cases: list[MatchedCase], blocked: list[str]
) -> int:
    """How many of the cases would be hits if each selected this strategy."""
    tactics = Counter(case.first_tactic for case in cases)
    return sum(
        times for tactic, times in tactics.items() if is_hit(atlas, strategy, tactic, blocked)
    )
